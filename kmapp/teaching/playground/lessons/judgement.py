"""Lessons in judging a result."""

from dataclasses import replace

import numpy as np

from kmapp.engine.fit import fit_kmeans
from kmapp.engine.silhouette import silhouette
from kmapp.phrases import number, percent
from kmapp.settings import Fitting
from kmapp.teaching.playground import photos
from kmapp.teaching.playground.lessons.parts import Lesson, bar_chart, best_start, final_inertia, without_centers
from kmapp.teaching.playground.scene import Pane, Scene, Start
from kmapp.teaching.playground.shapes import clouds, on_board, shape_points
from kmapp.teaching.replay.mixture import SURE_FROM

NOISE_BOARDS = 20
_SET_ASIDE = 1e-4  # a column's unit: too small to count, and yet the board can be drawn by dividing by it
_RGB = (1.0, 1.0, 1.0)


def _in_right_group(pane: Pane, groups: np.ndarray) -> float:
    """The share of points, once each cluster is paired with a group of its own."""
    from scipy.optimize import linear_sum_assignment

    counts = np.histogram2d(groups, pane.finished().frame.labels, bins=np.arange(groups.max() + 2))[0]
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(groups))


def _silhouette_of(shape: str, seed: int, k: int) -> float:
    points = shape_points(shape, seed)
    return silhouette(points, fit_kmeans(points, k, Fitting(restarts=10, refine=False)).labels).mean


def noise() -> Lesson:
    points, k = shape_points("uniform", 0), 4
    scene = Scene((best_start(points, k),), ("uniform", 0))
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
    matched = {"both": _in_right_group(both, groups), "visits alone": _in_right_group(one, groups)}
    return Lesson(
        without_centers(Scene((both, one))),
        "Rare, regular and frequent visitors, and the day of the month on which each was born. Both columns are "
        "standardised. On the left k-means uses both; on the right the birthday is set aside.",
        "With k = 3, does the left find the three kinds?",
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


def soft_assignment() -> Lesson:
    points = shape_points("stretched", 0)
    groups, start = (
        np.arange(len(points)) // (len(points) // 3),
        Start(points, on_board([(9, 2.5), (7, 5), (6, 7.5)]), "lesson"),
    )
    hard, soft = Pane(start, title="k-means"), Pane(replace(start, method="mixture"), title="Gaussian mixture")
    unsure = int((np.asarray(soft.stepped().frame.certainty) < SURE_FROM).sum())
    matched = {"k-means": _in_right_group(hard, groups), "mixture": _in_right_group(soft, groups)}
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
    pixels, k = photos.pixels(), 6
    original = Pane(Start(pixels, np.empty((0, 3)), units=_RGB, method="photo"), title="The photograph")
    first_colours = pixels[np.random.default_rng(0).choice(len(pixels), k, replace=False)]
    reduced = Pane(Start(pixels, first_colours, "lesson", _RGB, "photo"), title=f"k = {k}")
    inertias = {"first step": reduced.stepped().frame.inertia or 0.0, "the end": final_inertia(reduced)}
    errors = {when: float(np.sqrt(inertia / len(pixels))) for when, inertia in inertias.items()}
    scene = Scene((original, reduced))
    return Lesson(
        scene,
        f"Each pixel is a point with three columns: red, green and blue. There are {len(np.unique(pixels, axis=0)):,} "
        "different colours. Six random pixels are the starting centres, and each pixel takes its centre's colour.",
        "How many colours after the first step?",
        ("Still thousands", "A few hundred", "Six"),
        2,
        "Six, at once. The later iterations only choose a better six, and the typical pixel's error falls from "
        f"{number(errors['first step'])} to {number(errors['the end'])}. Look at what is lost: large areas get several "
        "shades, and small bright details get none. Small segments vanish in the same way.",
        list(scene.onwards()),
        (bar_chart("Error in colour", errors.items(), number),),
    )
