"""Each lesson's claims, checked on its own scene by brute force and scikit-learn."""

from base64 import b64decode
from contextlib import suppress
from io import BytesIO
from itertools import pairwise
from typing import get_args

import numpy as np
import pytest
from PIL import Image
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from kmapp.errors import InputError
from kmapp.teaching.playground.drawing import snapshot
from kmapp.teaching.playground.gestures import Gesture
from kmapp.teaching.playground.lessons import LESSONS, lesson
from kmapp.teaching.playground.lessons.parts import TRIES
from kmapp.teaching.playground.shapes import WORLD
from kmapp.teaching.playground.state import Playground
from kmapp.teaching.replay.captions import digits


def squares(points, labels):
    return sum(np.square(points[labels == own] - points[labels == own].mean(axis=0)).sum() for own in set(labels))


def best_fit(points, k):
    return KMeans(k, n_init=30, random_state=0, tol=0).fit(points)


def ends(taught):
    return [pane.frame for pane in taught.reveal[-1].panes]


def chosen(taught):
    return taught.choices[taught.right]


def charted(taught, chart=0):
    return [value for _, value, _ in taught.charts[chart].bars]


@pytest.mark.parametrize("key", [key for key in LESSONS if key != "photo"])
def test_a_lesson_stays_on_the_board_and_its_answer_keeps_its_points(key):
    taught = lesson(key)
    points = taught.reveal[-1].points
    assert ((points > 0) & (points < WORLD)).all()
    assert np.array_equal(points[: len(taught.scene.points)], taught.scene.points)
    for scene in taught.reveal:
        for pane, last in zip(scene.panes, taught.reveal[-1].panes, strict=True):
            assert np.array_equal(pane.start.points, last.start.points)


def test_neither_step_raises_the_inertia():
    taught = lesson("steps")
    frames = [scene.panes[0].frame for scene in taught.reveal[:-1]]
    sums = [np.square(taught.scene.points - frame.centers[frame.labels]).sum() for frame in frames]
    assert [frame.kind for frame in frames] == [label for label, *_ in taught.charts[0].bars]
    assert len(sums) >= 4 and all(after < before for before, after in pairwise(sums))
    assert charted(taught) == pytest.approx(sums) and chosen(taught) == "Neither"
    assert f"each of {len(sums) - 1} steps, from {digits(sums[0])} to {digits(sums[-1])}" in taught.answer
    assert ends(taught)[0].kind == "stop"


def test_the_mean_beats_every_other_place():
    taught = lesson("mean")
    points, marks = taught.scene.points, taught.marks
    grid = np.mgrid[0:15:0.1, 0:10:0.1].reshape(2, -1).T
    costs = np.square(grid[:, None] - points).sum(axis=(1, 2))
    lowest = np.square(points - marks["B"]).sum()
    assert costs == pytest.approx(lowest + 10 * np.square(grid - marks["B"]).sum(axis=1))
    assert len(points) == 10 and "10 × d²" in taught.answer and chosen(taught).startswith("B")
    assert marks["A"] == pytest.approx(np.median(points, axis=0))
    assert ends(taught)[0].centers[0] == pytest.approx(marks["B"])
    assert all(digits(np.square(points - place).sum()) in taught.answer for place in marks.values())


def test_the_bad_start_is_stuck_and_k_means_plus_plus_is_not():
    taught = lesson("start")
    points, groups, (stuck, good) = taught.scene.points, np.arange(125) // 25, ends(taught)
    started_on = [np.flatnonzero((points == center).all(axis=1))[0] for center in taught.scene.panes[0].centers]
    assert len(set(groups[started_on])) < 5
    onward = KMeans(5, init=stuck.centers, n_init=1, tol=0).fit(points)
    assert np.array_equal(onward.labels_, stuck.labels) and chosen(taught).startswith("No")
    table = np.histogram2d(groups, stuck.labels, bins=5)[0]
    assert ((table > 0).sum(axis=1) > 1).sum() == 1  # one group is split
    assert (table == 25).sum(axis=0).max() == 2  # two share a centre
    assert adjusted_rand_score(groups, good.labels) == 1
    assert f"{digits(squares(points, stuck.labels))}, against {digits(squares(points, groups))}" in taught.answer
    by_chance, with_care = charted(taught)
    assert by_chance < 0.7 * TRIES and with_care > 0.95 * TRIES
    assert any(scene.panes[1].frame.chances is not None for scene in taught.reveal)


def test_raw_units_split_by_income_and_standardised_ones_by_age():
    taught = lesson("scaling")
    table, older, (raw, scaled) = taught.scene.points * taught.ticks, np.arange(120) >= 60, ends(taught)
    poorer, richer = sorted((table[raw.labels == own, 0] for own in (0, 1)), key=np.mean)
    assert poorer.max() < richer.min() and chosen(taught) == "Poorer and richer"
    assert raw.inertia == pytest.approx(squares(table, raw.labels)) and raw.inertia <= best_fit(table, 2).inertia_ + 1
    assert scaled.inertia == pytest.approx(best_fit(table / table.std(axis=0), 2).inertia_)
    assert table[older, 1].min() > table[~older, 1].max() and adjusted_rand_score(older, scaled.labels) == 1
    agree = np.mean(raw.labels == older)
    assert charted(taught) == pytest.approx([max(agree, 1 - agree), 1]) and charted(taught)[0] < 0.65
    assert f"{round(table[:, 0].std() / table[:, 1].std(), -2):,.0f} times" in taught.answer


def test_one_outlier_takes_a_centre():
    taught = lesson("outlier")
    points, groups, [end] = taught.reveal[-1].points, np.arange(28) // 14, ends(taught)
    assert adjusted_rand_score(groups, taught.scene.panes[0].frame.labels) == 1
    assert tuple(points[-1]) == taught.marks["?"] and end.sizes[end.labels[-1]] == 1
    assert end.inertia == pytest.approx(best_fit(points, 2).inertia_) and "its own" in chosen(taught)
    apart = min(squares(points, np.append(groups, side)) for side in (0, 1))
    assert f"{digits(apart)}, against {digits(end.inertia)}" in taught.answer and apart > end.inertia


def test_the_inertia_falls_with_k_and_the_silhouette_peaks_at_four():
    taught = lesson("k")
    points, (four, eight) = taught.scene.points, ends(taught)
    assert adjusted_rand_score(np.arange(160) // 40, four.labels) == 1 and len(eight.centers) == 8
    inertias, widths = charted(taught), charted(taught, 1)
    assert inertias == pytest.approx([best_fit(points, k).inertia_ for k in range(2, 9)], rel=0.03)
    falls = -np.diff(inertias)
    assert falls.min() > 0 and falls[:2].min() > 10 * falls[2:].max() and chosen(taught) == "k = 8"
    assert max(widths) == widths[2] == pytest.approx(silhouette_score(points, four.labels), abs=1e-4)
    assert f"{eight.inertia:.0f} against {four.inertia:.0f}" in taught.answer and "silhouette: k = 4" in taught.answer


def test_no_start_finds_the_rings_but_dbscan_does():
    taught = lesson("shapes")
    points = taught.scene.points
    outer = np.linalg.norm(points - (7.5, 5), axis=1) > 2.8
    radii = np.linalg.norm(taught.scene.panes[0].centers - (7.5, 5), axis=1)
    assert radii[0] < 2.8 < radii[1] and chosen(taught) == "Neither"
    assert all(adjusted_rand_score(outer, end.labels) < 0.05 for end in ends(taught))
    assert f"{digits(squares(points, outer))} against {digits(best_fit(points, 2).inertia_)}" in taught.answer
    assert adjusted_rand_score(outer, DBSCAN(1).fit_predict(points)) == 1


def test_noise_gets_clusters_with_an_ordinary_silhouette():
    taught = lesson("noise")
    points, [end], (low, own, high, real) = taught.scene.points, ends(taught), charted(taught)
    assert end.kind == "stop" and end.sizes.min() > 25 and chosen(taught).endswith("0.4")
    assert own == pytest.approx(silhouette_score(points, end.labels), abs=1e-4) and round(own, 1) == 0.4
    assert low < own < high < real - 0.2 and f"{low:.2f} to {high:.2f}" in taught.answer


def test_an_irrelevant_column_hides_the_groups_until_it_is_set_aside():
    taught = lesson("irrelevant")
    points, groups, (both, one) = taught.scene.points, np.arange(150) // 50, ends(taught)
    scaled = points / points.std(axis=0)
    assert both.inertia == pytest.approx(best_fit(scaled, 3).inertia_) and both.inertia < squares(scaled, groups)
    assert adjusted_rand_score(groups, both.labels) < 0.6 and chosen(taught).startswith("No")
    assert (
        adjusted_rand_score(groups, one.labels) == adjusted_rand_score(groups, best_fit(points[:, 1:], 3).labels_) == 1
    )
    assert digits(one.inertia) == digits(squares(scaled[:, 1:], groups))


def test_overall_size_hides_the_mixes_until_it_is_set_aside():
    taught = lesson("size")
    points, groups, (spent, alike) = taught.scene.points * taught.ticks, np.arange(140) // 70, ends(taught)
    totals = points.sum(axis=1)
    assert spent.inertia == pytest.approx(best_fit(points, 2).inertia_) and chosen(taught) == "Small and large"
    large = totals > spent.centers.sum(axis=1).mean()
    assert adjusted_rand_score(large, spent.labels) > 0.8 and adjusted_rand_score(groups, spent.labels) < 0.1
    drawn = taught.scene.panes[1].start.points * taught.second_axes.ticks
    assert drawn == pytest.approx(np.column_stack([totals, 100 * points[:, 1] / totals]))
    by_mix = best_fit(points / totals[:, None], 2).labels_
    assert adjusted_rand_score(groups, alike.labels) == adjusted_rand_score(groups, by_mix) == 1
    assert [(points[:, 1] / totals)[groups == own].mean() for own in (0, 1)] == pytest.approx([0.25, 0.5], abs=0.03)


def test_the_mixture_finds_stretched_groups_that_k_means_cuts_across():
    taught = lesson("mixture")
    points, groups, (hard, soft) = taught.scene.points, np.arange(165) // 55, ends(taught)
    assert adjusted_rand_score(groups, soft.labels) == 1 and chosen(taught) == "The mixture"
    assert all(adjusted_rand_score(groups, labels) < 0.6 for labels in (hard.labels, best_fit(points, 3).labels_))
    for cluster, covariance in enumerate(soft.covariances):
        assert covariance == pytest.approx(np.cov(points[soft.labels == cluster].T, bias=True), abs=0.02)
    likelihoods = [scene.panes[1].frame.likelihood for scene in taught.reveal[1:]]
    assert all(after >= before - 1e-6 for before, after in pairwise(likelihoods)) and soft.certainty.min() > 0.9


def test_the_photograph_has_six_colours_and_loses_its_red():
    taught = lesson("photo")
    for scene, error in zip((taught.reveal[1], taught.reveal[-1]), charted(taught), strict=True):
        address = snapshot(scene.panes[1])["photo"]
        drawn = np.asarray(Image.open(BytesIO(b64decode(address.split(",")[1]))).convert("RGB")).reshape(-1, 3)
        assert len(np.unique(drawn, axis=0)) == 6
        assert np.sqrt(np.square(drawn - scene.points).sum(axis=1).mean()) == pytest.approx(error, abs=0.1)
    start, end = taught.scene.panes[1].centers, ends(taught)[1].centers
    assert end == pytest.approx(KMeans(6, init=start, n_init=1, tol=0).fit(taught.scene.points).cluster_centers_, abs=1)
    assert start[0, 0] - start[0, 1] > 80 and (end[:, 0] - end[:, 1]).max() < 20 and "fades" in chosen(taught)


@pytest.mark.parametrize("key", ["size", "mixture", "photo"])
def test_any_gesture_in_a_lesson_of_another_method_is_drawn_or_refused(key):
    for kind in get_args(Gesture.model_fields["kind"].annotation):
        playground = Playground()
        playground.open(lesson(key).reveal[2])
        with suppress(InputError):
            playground.apply(
                Gesture(kind=kind, pane=1, at=(3, 3), along=[(3, 3)], name="random" if kind == "seed" else "")
            )
        assert all(snapshot(pane)["title"] for pane in playground.scene.panes)
