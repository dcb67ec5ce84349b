import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans as Oracle

import kmapp
from kmapp.engine.lloyd import lloyd, run_lloyd
from kmapp.engine.placement import place
from kmapp.engine.rows import Rows, nearest

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows, columns, k = draw(st.integers(12, 300)), draw(st.integers(1, 35)), draw(st.integers(1, 11))
    X = rng.normal(size=(rows, columns)) + 3 * rng.normal(size=(4, columns))[rng.integers(4, size=rows)]
    return X, X[rng.choice(rows, k, replace=False)], rng


def plain(X, start, weights=None, **options):
    return kmapp.KMeans(len(start), init=start, n_init=1, refine=False, **options).fit(X, sample_weight=weights)


def column(*values):
    return np.array(values, float)[:, None]


def test_hand_solved_half_steps():
    rows = Rows(column(0, 2, 3, 10))
    seen = [
        (step.kind, step.centers.ravel().tolist(), rows.labels.tolist(), step.inertia)
        for step in lloyd(rows, column(0, 3), 9, 0)
    ]
    assert seen == [
        ("assign", [0, 3], [0, 1, 1, 1], 50),
        ("move", [0, 5], [0, 1, 1, 1], 38),
        ("assign", [0, 5], [0, 0, 1, 1], 33),
        ("move", [1, 6.5], [0, 0, 1, 1], 26.5),
        ("assign", [1, 6.5], [0, 0, 0, 1], 18.25),
        ("move", pytest.approx([5 / 3, 10]), [0, 0, 0, 1], pytest.approx(14 / 3)),
        ("assign", pytest.approx([5 / 3, 10]), [0, 0, 0, 1], pytest.approx(14 / 3)),
    ]


@pytest.mark.parametrize(
    "options", [{"tol": 0, "max_iter": 300}, {"tol": 1e-2, "max_iter": 300}, {"tol": 0, "max_iter": 3}]
)
@pytest.mark.parametrize("shape", [(500, 1, 4), (9000, 17, 7), (3000, 2, 70), (600, 130, 9)])
def test_equals_scikit_learn_from_the_same_start(blobs, shape, options):
    X, k = blobs(*shape[:2], 5, spread=0.7), shape[2]
    ours, theirs = plain(X, X[:k], **options), Oracle(k, init=X[:k], n_init=1, **options).fit(X)
    assert ours.labels_.tolist() == theirs.labels_.tolist()
    assert ours.cluster_centers_ == pytest.approx(theirs.cluster_centers_)
    assert (ours.inertia_, ours.n_iter_) == (pytest.approx(theirs.inertia_, rel=1e-10), theirs.n_iter_)


def test_says_why_it_stopped(blobs):
    X = blobs(2000, 3, 1)
    stops = [run_lloyd(Rows(X), X[:5], *limits).stop for limits in ((999, 0), (999, 1e-2), (2, 0))]
    assert stops == ["stable", "tolerance", "limit"]


def test_an_empty_cluster_takes_the_farthest_row():
    fit = plain(column(0, 1, 2, 9), column(1, 100))
    assert fit.trace_.steps[1].relocated == (1,)
    assert fit.cluster_centers_.ravel() == pytest.approx([1, 9])
    assert fit.inertia_ == pytest.approx(2)


def test_a_tie_goes_to_the_first_centre():
    assert nearest(column(1, 1, 1), column(2, 0, 2))[0].tolist() == [0, 0, 0]


@pytest.mark.parametrize("offset", [0, 1.7e9])
@pytest.mark.parametrize("unit", [1e-20, 1, 1e25])
def test_keeps_its_digits_at_any_offset_and_scale(offset, unit):
    X = (offset + column(0, 1, 2, 10, 11, 12)) * unit
    fit = kmapp.KMeans(2).fit(X)
    assert fit.inertia_ / unit**2 == pytest.approx(4, rel=1e-5)
    assert fit.predict(X).tolist() == fit.labels_.tolist() == [fit.labels_[0]] * 3 + [fit.labels_[3]] * 3


def test_scoring_breaks_ties_as_the_fit_does():
    X = np.random.default_rng(0).integers(3, size=(5000, 13)) / 10
    assert (place(X, X[:9]).labels == nearest(X, X[:9])[0]).all()


def test_near_ties_are_settled_in_double_precision():
    rng = np.random.default_rng(0)
    centers = np.vstack([rng.normal(size=(2, 9)), np.full((3, 9), 1e7) + rng.normal(size=(3, 9))])
    X = centers[:2].mean(axis=0) + 1e-10 * rng.normal(size=(500, 9))
    X = np.vstack([X, 1e7 + rng.normal(size=(500, 9)), np.full((1, 9), 1e60)])
    assert nearest(X, centers)[0][:-1].tolist() == cdist(X, centers).argmin(axis=1)[:-1].tolist()


def test_a_start_far_away_does_not_spoil_the_inertia(blobs):
    X = blobs(400, 2, 2)
    fit = plain(X, np.array([[1e9, 1e9], [-1e9, -1e9]]), tol=0)
    assert fit.inertia_ == pytest.approx(np.square(X - fit.cluster_centers_[fit.labels_]).sum(), rel=1e-9)


@quick
@given(problems())
def test_every_recorded_inertia_is_true_and_never_rises(problem):
    X, start, _ = problem
    steps = kmapp.KMeans(len(start), n_init=1).fit(X).trace_.steps
    for step in steps:
        if step.kind != "move":
            labels = cdist(X, step.centers).argmin(axis=1)
        if not (step.kind == "move" and step.relocated):
            assert step.inertia == pytest.approx(np.square(X - step.centers[labels]).sum(), rel=1e-8)
    assert np.diff([step.inertia for step in steps]).max() <= 1e-9 * steps[0].inertia


@quick
@given(problems(), st.sampled_from([1, 2, None]), st.booleans())
def test_labels_are_the_nearest_centres(problem, max_iter, refine):
    X, start, _ = problem
    fit = kmapp.KMeans(len(start), max_iter=max_iter, refine=refine).fit(X)
    assert fit.labels_.tolist() == cdist(X, fit.cluster_centers_).argmin(axis=1).tolist()


@quick
@given(problems())
def test_weights_equal_repeated_rows(problem):
    X, start, rng = problem
    times = rng.integers(0, 4, len(X))
    X, times = np.vstack([start, X]), np.concatenate([np.ones(len(start), int), times])
    weighted, repeated = plain(X, start, times), plain(X.repeat(times, axis=0), start)
    if not any(step.relocated for step in weighted.trace_.steps):  # an empty cluster takes one copy, or them all
        assert weighted.labels_.repeat(times).tolist() == repeated.labels_.tolist()
        assert weighted.inertia_ == pytest.approx(repeated.inertia_, rel=1e-10)


@quick
@given(problems(), st.sampled_from([1e-9, 0.37, 1e12]), st.sampled_from([0, -50, 1e5]))
def test_shifting_or_scaling_changes_no_label(problem, scale, shift):
    X, start, _ = problem
    assert plain((X + shift) * scale, (start + shift) * scale).labels_.tolist() == plain(X, start).labels_.tolist()


@quick
@given(problems())
def test_traced_equals_untraced(problem):
    X, start, _ = problem
    rows = Rows(X)
    *_, last = lloyd(rows, start, 300, 1e-4)
    traced = plain(X, start, max_iter=300)
    assert (rows.labels.tolist(), last.inertia) == (traced.labels_.tolist(), traced.inertia_)


@quick
@given(problems())
def test_placement_equals_sorted_distances(problem):
    X, centers, _ = problem
    found, distances = place(X, centers), np.column_stack([cdist(X, centers), np.full(len(X), np.nan)])
    assert found.labels.tolist() == distances.argsort()[:, 0].tolist()
    assert found.runner_up.tolist() == (distances.argsort()[:, 1].tolist() if len(centers) > 1 else [-1] * len(X))
    assert found.margin == pytest.approx(np.diff(np.sort(distances))[:, 0], nan_ok=True)


@pytest.mark.parametrize("columns", [1, 3, 4, 7, 50, 700])
@pytest.mark.parametrize("apart", [0, 1, 1e3, 1e6])
def test_a_row_is_never_credited_with_more_than_its_lead(columns, apart):
    """Groups far from each other, each shared by several centres, leave float32 the fewest digits to rank them by."""
    rng = np.random.default_rng(columns)
    X = rng.normal(size=(1500, columns)) + apart * rng.normal(size=(3, columns))[np.arange(1500) % 3]
    rows = Rows(X)
    rows.assign(X[:10] / 2 + X[12:22] / 2)
    distances = cdist(X, rows.state.centers)
    lead = np.diff(np.sort(distances))[:, 0] * rows.state.scale
    assert rows.labels.tolist() == distances.argmin(axis=1).tolist()
    assert (rows.state.safe_until <= lead * (1 + 1e-6) + 1e-12).all()
    assert apart > 1 or np.median(rows.state.safe_until / lead) > 0.95
