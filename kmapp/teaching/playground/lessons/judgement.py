"""Lessons in judging a result."""

from dataclasses import replace

import numpy as np

from kmapp.engine.fit import fit_kmeans
from kmapp.engine.rows import nearest
from kmapp.engine.silhouette import silhouette
from kmapp.phrases import listed, number, percent
from kmapp.settings import Fitting
from kmapp.teaching.playground import photos
from kmapp.teaching.playground.lessons.parts import (
    Lesson,
    bar_chart,
    best_start,
    final_inertia,
    in_right_group,
    without_centers,
)
from kmapp.teaching.playground.scene import Axes, Pane, Scene, Start
from kmapp.teaching.playground.shapes import clouds, on_board, shape_points
from kmapp.teaching.replay.mixture import SURE_FROM

NOISE_BOARDS = 20
_SET_ASIDE = 1e-4  # a column's unit: too small to count, and yet the board can be drawn by dividing by it
_DOLLARS, _TOTAL_AND_SHARE = 100.0, (125.0, 7.0)  # per unit of the board
_RGB = (1.0, 1.0, 1.0)
_PURE = {
    "red": (255, 0, 0),
    "green": (0, 255, 0),
    "blue": (0, 128, 255),
    "yellow": (255, 200, 0),
    "white": (255, 255, 255),
    "black": (0, 0, 0),
}
_IN_FULL, _THEN_EVERY = 8, 4  # iterations of the photograph that are played


def _silhouette_of(shape: str, seed: int, k: int) -> float:
    points = shape_points(shape, seed)
    return silhouette(points, fit_kmeans(points, k, Fitting(restarts=10, refine=False)).labels).mean


def noise() -> Lesson:
    points, k = shape_points("uniform", 0), 4
    scene = Scene((best_start(points, k, "Random points"),), ("uniform", 0))
    own = silhouette(points, scene.panes[0].finished().frame.labels).mean
    by_chance = [_silhouette_of("uniform", seed, k) for seed in range(1, NOISE_BOARDS + 1)]
    low, high, real = min(by_chance), max(by_chance), _silhouette_of("blobs", 0, k)
    widths = {"noise, low": low, "this": own, "noise, high": high, "real groups": real}
    return Lesson(
        without_centers(scene),
        "These points were scattered at random: there are no groups. We ask k-means for four all the same, and then "
        "measure the silhouette, which runs from −1 to 1.",
        "What comes back?",
        ("It never settles", "Clusters, silhouette near 0", "Clusters, silhouette near 0.4"),
        2,
        f"Four tidy clusters, with a silhouette of {own:.2f}: k-means cuts up whatever it is given. To know, cluster "
        f"noise too. {NOISE_BOARDS} other random boards score {low:.2f} to {high:.2f}, so this one is nothing "
        f"special; four real groups score {real:.2f}.",
        list(scene.onwards()),
        (bar_chart("Silhouette", widths.items(), "{:.2f}".format, high=True),),
    )


def irrelevant_column() -> Lesson:
    rng, groups = np.random.default_rng(4), np.arange(150) // 50
    visits = clouds(rng, *((0, y, 0.35, 50) for y in (1.8, 5, 8.2)))[:, 1]
    points = on_board(np.column_stack([rng.uniform(0.5, 14.5, len(groups)), visits]))
    across, up = 1 / points.std(axis=0)
    both = best_start(points, 3, "Both columns", (across, up))
    one = best_start(points, 3, "Birthday set aside", (_SET_ASIDE * across, up))
    matched = {"both": in_right_group(both, groups), "visits alone": in_right_group(one, groups)}
    return Lesson(
        without_centers(Scene((both, one))),
        "Rare, regular and frequent visitors, and the day of the month on which each was born. Both columns are "
        "standardised. The first board uses both; the second sets the birthday aside.",
        "With k = 3, does the first find the three kinds?",
        ("Yes, it ignores the birthday", "No, the birthday splits them"),
        1,
        f"No: only {percent(matched['both'])} land in their own group. Standardising gives every column an equal say, "
        "whether it means anything or not, and cutting the birthday in two lowers the inertia more. Set it aside and "
        "the groups appear. Choosing the columns is your job.",
        list(Scene((both, one)).onwards()),
        (bar_chart("In the right group", matched.items(), percent, high=True),),
        axes=("Birthday, day of the month", "Visits a year"),
        ticks=(2.0, 5.0),
    )


def overall_size() -> Lesson:
    rng, groups = np.random.default_rng(5), np.arange(140) // 70
    on_drink = rng.normal(np.where(groups, 0.48, 0.27), 0.025)
    mixes = np.column_stack([1 - on_drink, on_drink])
    points = on_board(mixes * rng.uniform(2, 17.5, (len(groups), 1)))
    totals = points.sum(axis=1) * _DOLLARS
    as_shares = np.column_stack([totals, 100 * points[:, 1] * _DOLLARS / totals]) / _TOTAL_AND_SHARE
    spent = best_start(points, 2, "As spent", (_DOLLARS, _DOLLARS))
    alike = best_start(as_shares, 2, "Size set aside", (_SET_ASIDE, _TOTAL_AND_SHARE[1]))
    matched = {"as spent": in_right_group(spent, groups), "by share": in_right_group(alike, groups)}
    scene = Scene((spent, alike))
    return Lesson(
        without_centers(scene),
        "Shops spend about a quarter on drink and bars about half, and both come in all sizes. The first board "
        "clusters what they spent. The second has the same customers, and uses only the share on drink.",
        "With k = 2, what does the first board find?",
        ("Shops and bars", "Small and large"),
        1,
        f"Small and large: only {percent(matched['as spent'])} land with their own kind. Both columns grow with size, "
        "so size makes most of every distance. Divide each row by its total and only the mix is left. When segments "
        "are just low and high on everything, try that.",
        list(scene.onwards()),
        (bar_chart("In the right group", matched.items(), percent, high=True),),
        axes=("Food, dollars", "Drink, dollars"),
        ticks=(_DOLLARS, _DOLLARS),
        second_axes=Axes(("Total, dollars", "On drink, %"), _TOTAL_AND_SHARE, (0, 0)),
    )


def soft_assignment() -> Lesson:
    points = shape_points("stretched", 0)
    groups = np.arange(len(points)) // (len(points) // 3)
    start = Start(points, on_board([(9, 2.5), (7, 5), (6, 7.5)]), "lesson")
    hard, soft = Pane(start, title="k-means"), Pane(replace(start, method="mixture"), title="Gaussian mixture")
    unsure = int((np.asarray(soft.stepped().frame.certainty) < SURE_FROM).sum())
    matched = {"k-means": in_right_group(hard, groups), "mixture": in_right_group(soft, groups)}
    scene = Scene((hard, soft), ("stretched", 0))
    return Lesson(
        scene,
        "Three stretched groups, and the same start twice. k-means gives each point to one centre. A Gaussian mixture "
        "shares each point among its components by probability, and each learns a shape as well as a mean.",
        "Which finds the three groups?",
        ("k-means", "The mixture", "Both"),
        1,
        f"The mixture. At first {unsure} points are in doubt, and drawn pale; then each ellipse stretches along its "
        "group, and the doubt fades. k-means takes every group to be round, so it cuts across them. A mixture can "
        "get stuck too, and needs more points to learn its shapes.",
        list(scene.onwards()),
        (bar_chart("In the right group", matched.items(), percent, high=True),),
    )


def photograph() -> Lesson:
    pixels = photos.pixels()
    original = Pane(Start(pixels, np.empty((0, 3)), units=_RGB, method="photo"), title="The photograph")
    vivid = pixels[nearest(np.array(list(_PURE.values()), float), pixels)[0]]
    reduced = Pane(Start(pixels, vivid, "lesson", _RGB, "photo"), title="In six colours")
    inertias = {"first step": reduced.stepped().frame.inertia or 0.0, "the end": final_inertia(reduced)}
    errors = {when: float(np.sqrt(inertia / len(pixels))) for when, inertia in inertias.items()}
    red = float(np.mean(reduced.stepped().frame.labels == 0))
    scene = Scene((original, reduced))
    *steps, end = scene.onwards()
    iterations = [shown.panes[1].frame.iteration for shown in steps]
    kept = [shown for shown, at in zip(steps, iterations, strict=True) if at <= _IN_FULL or at % _THEN_EVERY == 0]
    return Lesson(
        scene,
        "Each pixel is a point with three columns: red, green and blue. It will be painted in its centre's colour. "
        f"The six centres start on the pixels nearest to {listed(_PURE, most=6, quote='')}.",
        "What becomes of the red?",
        ("It stays", "It grows purer", "It fades to brown"),
        2,
        f"It fades. Only {percent(red)} of the pixels start out red, and the inertia gains more from another shade for "
        "the large dull areas. The error falls at every step while the colours that you care about drain away. Small "
        "segments vanish in the same way.",
        [*kept, end],
        (bar_chart("Error in colour", errors.items(), number),),
    )
