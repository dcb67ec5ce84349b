"""Lessons in how k-means works, and where it fails."""

from dataclasses import replace
from itertools import cycle

import numpy as np

from kmapp.engine.seeding.initializers import start_quality
from kmapp.engine.silhouette import silhouette
from kmapp.phrases import number, percent
from kmapp.teaching.playground.lessons.parts import (
    TRIES,
    Lesson,
    bar_chart,
    best_start,
    final_inertia,
    in_right_group,
    without_centers,
)
from kmapp.teaching.playground.scene import Pane, Scene, Start
from kmapp.teaching.playground.shapes import clouds, on_board, shape_points
from kmapp.teaching.race import AS_GOOD
from kmapp.teaching.replay.captions import digits

DOLLARS_AND_YEARS = (10_000.0, 10.0)  # per unit of the board


def two_steps() -> Lesson:
    points = on_board(clouds(np.random.default_rng(3), (3, 3, 0.9, 12), (7.5, 7.4, 0.9, 12), (12, 3.2, 0.9, 12)))
    scene = Scene((Pane(Start(points, on_board([(1, 6), (3.5, 8.5), (6.5, 1)]), "lesson")),))
    reveal = list(scene.onwards())[1:]
    inertias = [shown.panes[0].frame.inertia or 0.0 for shown in reveal[:-1]]
    return Lesson(
        scene,
        "k-means repeats two steps: assign each point to its nearest centre, then move each centre to the mean of "
        "its points. The inertia adds up the squared distances from points to their centres.",
        "Which step can make the inertia rise?",
        ("Assigning", "Moving", "Neither"),
        2,
        f"Neither. It fell at each of {len(inertias) - 1} steps, from {digits(inertias[0])} to {digits(inertias[-1])}. "
        "Assigning is the best that points can do for fixed centres, and moving is the best that centres can do for "
        "fixed points. So the loop has to come to rest.",
        reveal,
        (bar_chart("Inertia, step by step", zip(cycle(("assign", "move")), inertias), digits),),
    )


def why_the_mean() -> Lesson:
    crowd = [(1.5, 2), (2, 3.6), (2.4, 1.2), (2.8, 2.4), (3.6, 3.6), (3.9, 1.5), (1.2, 3)]
    points = on_board([*crowd, (10.5, 8.6), (13.8, 5.5), (13.3, 8.6)])
    marks = {"A": np.median(points, axis=0), "B": points.mean(axis=0), "C": (points.min(0) + points.max(0)) / 2}
    sums = {name: Pane(Start(points, place[None]), 1).frame.inertia or 0.0 for name, place in marks.items()}
    scene = Scene((Pane(Start(points, on_board([(10, 1.8)])), steps=1, earliest=1),))  # always with a sum to watch
    return Lesson(
        scene,
        "Here is one centre for ten points. Its cost is the sum of squares: each line's length, squared, added up.",
        "Where is the sum of squares lowest?",
        ("A, in the crowd", "B, a little outside it", "C, midway between the extremes"),
        1,
        f"B is the mean, and costs {digits(sums['B'])}. A, the median, costs {digits(sums['A'])}, and C costs "
        f"{digits(sums['C'])}. A step of length d away from the mean adds {len(points)} × d², in any direction.",
        [scene, scene.stepped()],
        (bar_chart("Sum of squares", sums.items(), digits),),
        {name: place.tolist() for name, place in marks.items()},
        invitation="Drag the centre and watch the sum.",
    )


def bad_start() -> Lesson:
    groups = [(2.2, 7.8), (2.4, 2.4), (7.4, 5), (12.6, 7.8), (12.6, 2.2)]
    points = on_board(clouds(np.random.default_rng(0), *((x, y, 0.55, 25) for x, y in groups)))
    runs = {
        init: [Pane(Start(points)).seeded(init, len(groups), seed) for seed in range(TRIES)]
        for init in ("random", "k-means++")
    }
    ends = {init: np.array([final_inertia(pane) for pane in panes]) for init, panes in runs.items()}
    found = {init: end <= (1 + AS_GOOD) * ends["k-means++"].min() for init, end in ends.items()}
    merging = (pane for pane in runs["random"] if pane.finished().frame.sizes.max() == 2 * len(points) / len(groups))
    clearest = max(merging, key=lambda pane: start_quality(pane.start.centers))  # no centre hides another
    unlucky = replace(clearest, steps=0, title="Random points")
    careful = replace(runs["k-means++"][found["k-means++"].argmax()], title="k-means++")
    return Lesson(
        Scene((unlucky, Pane(Start(points, init="k-means++"), title=careful.title))),
        "Five clear groups, and five centres. On the first board they start on random points, and some share a group. "
        "On the second, k-means++ will draw them one by one, favouring points far from the centres so far.",
        "Will the random start sort itself out?",
        ("Yes, given enough steps", "No, it gets stuck"),
        1,
        f"It stops at an inertia of {digits(final_inertia(unlucky))}, against {digits(final_inertia(careful))} "
        "from k-means++. One group is split while two others share a centre, and neither step can mend that: a local "
        "optimum. k-means++ makes it rare, and restarts make it rarer.",
        list(Scene((unlucky, careful)).onwards()),
        (
            bar_chart(
                f"Found all five, of {TRIES} starts",
                ((init, hits.sum()) for init, hits in found.items()),
                number,
                high=True,
            ),
        ),
    )


def scaling() -> Lesson:
    points = on_board(clouds(np.random.default_rng(1), (7.5, 2.8, (2.6, 0.42), 60), (7.5, 7, (2.6, 0.42), 60)))
    income, age = points.std(axis=0)
    raw = best_start(points, 2, "Dollars and years", DOLLARS_AND_YEARS)
    scaled = best_start(points, 2, "Standardised", (1 / income, 1 / age))
    ratio = income * DOLLARS_AND_YEARS[0] / (age * DOLLARS_AND_YEARS[1])
    groups = np.arange(len(points)) // 60
    matched = {"raw": in_right_group(raw, groups), "standardised": in_right_group(scaled, groups)}
    return Lesson(
        without_centers(Scene((raw, scaled))),
        "Younger and older customers, with all sorts of incomes. The first board measures distances in dollars and "
        "years as they come. On the second, each column is first divided by its standard deviation.",
        "With k = 2, how does the first board split them?",
        ("Younger and older", "Poorer and richer"),
        1,
        f"By income alone. Its spread is about {number(round(ratio, -2))} times that of age, and a dollar counts as "
        "much as a year, so age is all but invisible. Standardised, the columns have an equal say and the real groups "
        "appear.",
        list(Scene((raw, scaled)).onwards()),
        (bar_chart("In the right age group", matched.items(), percent, high=True),),
        axes=("Income, dollars", "Age, years"),
        ticks=DOLLARS_AND_YEARS,
    )


def outlier() -> Lesson:
    usual = on_board(clouds(np.random.default_rng(2), (1.9, 5.2, 0.5, 14), (3.4, 2.2, 0.5, 14)))
    far = (14.0, 8.8)
    before, points = Pane(Start(usual, best_start(usual, 2).finished().centers)).finished(), np.vstack([usual, far])
    dragged, after = before.restarted(points, before.centers), best_start(points, 2)
    return Lesson(
        Scene((before,)),
        f"Two tidy groups of {len(usual) // 2}, each with its centre. Then one more point arrives, far off at the "
        "question mark: a typing mistake, perhaps.",
        "What does the best clustering with k = 2 do now?",
        ("Ignores the point", "Shifts one centre a little", "Gives it a centre of its own"),
        2,
        f"One point in {len(points)} takes a whole centre, and the two real groups are merged. Distances are squared, "
        f"so keeping the groups apart would cost {digits(final_inertia(dragged))}, against "
        f"{digits(final_inertia(after))}. Look for outliers before you cluster.",
        [Scene((dragged,)), Scene((dragged.finished(),)), *Scene((after,)).onwards()],
        (
            bar_chart(
                "Inertia", [("groups apart", final_inertia(dragged)), ("point alone", final_inertia(after))], digits
            ),
        ),
        {"?": far},
    )


def choosing_k() -> Lesson:
    points = shape_points("blobs", 0)
    fits = {k: best_start(points, k, f"k = {k}") for k in range(2, 9)}
    inertias = {k: final_inertia(pane) for k, pane in fits.items()}
    widths = {k: silhouette(points, pane.finished().frame.labels).mean for k, pane in fits.items()}
    peak = max(widths, key=widths.__getitem__)
    scene = Scene((fits[4], fits[8]), ("blobs", 0))
    return Lesson(
        without_centers(scene),
        "k-means never chooses k: you do. The same four groups will get four centres, and eight. "
        "A lower inertia means that points lie closer to their centres.",
        "Which ends with the lower inertia?",
        ("k = 4, the true number", "k = 8"),
        1,
        f"k = 8 does: {number(inertias[8])} against {number(inertias[4])}. More centres always lower the best "
        f"inertia. Look for the elbow, where it stops falling fast, or the highest silhouette: k = {peak}.",
        list(scene.onwards()),
        (
            bar_chart("Inertia by k", inertias.items(), "{:.0f}".format),
            bar_chart("Silhouette by k", widths.items(), "{:.2f}".format, high=True),
        ),
    )


def shapes() -> Lesson:
    points = shape_points("rings", 0)
    inner = int((np.linalg.norm(points - points.mean(axis=0), axis=1) < 2.8).sum())
    helped = Pane(Start(points, points[[0, inner]], "lesson"), title="One centre on each ring")
    best = best_start(points, 2, f"The best of {TRIES} starts")
    rings = sum(final_inertia(Pane(Start(ring, ring[:1]))) for ring in (points[:inner], points[inner:]))
    scene = Scene((helped, best), ("rings", 0))
    return Lesson(
        scene,
        "Anyone sees two rings. We give k-means every help: the right k, a start with one centre on each ring, and "
        f"then the best of {TRIES} starts.",
        "Which start finds the two rings?",
        ("The first", "The second", "Neither"),
        2,
        "Neither, and no start could: the border between two centres is always a straight line. The rings even "
        f"score worse, {digits(rings)} against {digits(final_inertia(best))}, since both have their mean in the "
        "middle. Such shapes need a method that follows density, such as DBSCAN.",
        list(scene.onwards()),
        (bar_chart("Inertia", [("the rings", rings), ("the best cut", final_inertia(best))], digits),),
    )
