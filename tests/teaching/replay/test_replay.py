import numpy as np
import pytest

from kmapp.engine.clustering import Clustering
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.minibatch import fit_minibatch
from kmapp.errors import InputError
from kmapp.settings import Fitting
from kmapp.teaching.replay import frames as replay_module
from kmapp.teaching.replay.arithmetic import arithmetic
from kmapp.teaching.replay.captions import Narrator, digits, pseudo_code
from kmapp.teaching.replay.frames import MOST_SEEDS, replay
from kmapp.teaching.replay.regions import regions

LINE = np.array([[0.0], [2], [3], [10]])


def told(X, clustering, init="manual", weights=None, shown=None):
    frames = replay(X, weights, clustering, np.arange(len(X)) if shown is None else shown, init)
    return frames, Narrator(clustering.trace, init, len(X), weights is not None, "row {}".format).tell(frames)


def from_centers(X, centers, weights=None, **options):
    return fit_kmeans(X, len(centers), Fitting(**options), weights, start=np.array(centers, float))


def squares(X, centers):
    return np.square(X[:, None] - centers).sum(axis=2)


def test_the_hand_solved_example_frame_by_frame():
    frames, words = told(LINE, from_centers(LINE, [[0], [3]]))
    expected = [
        ("seed", [0, 3], [-1, -1, -1, -1], None, []),
        ("assign", [0, 3], [0, 1, 1, 1], 50, []),
        ("move", [0, 5], [0, 1, 1, 1], 38, []),
        ("assign", [0, 5], [0, 0, 1, 1], 33, [1]),
        ("move", [1, 6.5], [0, 0, 1, 1], 26.5, []),
        ("assign", [1, 6.5], [0, 0, 0, 1], 18.25, [2]),
        ("move", [5 / 3, 10], [0, 0, 0, 1], 14 / 3, []),
        ("assign", [5 / 3, 10], [0, 0, 0, 1], 14 / 3, []),
        ("stop", [5 / 3, 10], [0, 0, 0, 1], 14 / 3, []),
    ]
    for frame, (kind, centers, labels, inertia, switched) in zip(frames[1:], expected, strict=True):
        assert (frame.kind, frame.labels.tolist(), frame.switched.tolist()) == (kind, labels, switched)
        assert frame.centers[:, 0] == pytest.approx(centers)
        assert frame.inertia == pytest.approx(inertia)
    assert words[3].caption == "Each centre moved to the mean of its rows, by at most 2; inertia fell from 50 to 38."
    assert words[6][:2] == ("Iteration 3: assign", "1 row changed cluster; inertia fell from 26.5 to 18.25.")
    assert words[8].caption == "No row changed cluster; inertia stays at 4.667."
    assert words[9].title == "Converged"


def test_the_arithmetic_is_that_of_the_homework():
    frames, _ = told(LINE, from_centers(LINE, [[0], [3]]))
    move, assign = (arithmetic(LINE, None, "ABCD", frame) for frame in frames[3:5])
    assert move.rows[1] == ["2", "B, C and D", "(2 + 3 + 10) / 3 = 5", "5"]
    assert assign.rows[1] == ["B", "2", "(2 − 0)² = 4", "(2 − 5)² = 9", "1 (changed)"]
    assert assign.marks == [(0, 2), (1, 2), (2, 3), (3, 3)]
    assert assign.footer == "Inertia = 0 + 4 + 4 + 25 = 33"


def test_weights_show_in_the_arithmetic_and_the_formula():
    weights = np.array([1.0, 2, 1, 1])
    frames, words = told(LINE, from_centers(LINE, [[0], [3]], weights), weights=weights)
    assert arithmetic(LINE, weights, "ABCD", frames[3]).rows[1][2] == "(2 × 2 + 1 × 3 + 1 × 10) / 4 = 4.25"
    assert words[3].formula == "μ_{j} = Σ_{c(i)=j} w_{i} x_{i} / Σ w_{i}"


def test_an_empty_cluster_is_narrated_and_refilled():
    frames, words = told(LINE, from_centers(LINE, [[1], [100]]))
    assert "Cluster 2 got no rows" in words[2].caption
    assert "Cluster 2 was empty" in words[3].caption
    assert (frames[3].labels.tolist(), frames[3].switched.tolist()) == ([0, 0, 0, 1], [3])


@pytest.mark.parametrize(("options", "reason"), [({"max_iter": 1}, "iteration limit"), ({"tol": 10}, "tolerance")])
def test_the_reason_for_stopping_is_told(options, reason):
    assert reason in told(LINE, from_centers(LINE, [[0], [3]], **options))[1][-1].caption


@pytest.mark.parametrize("seed", range(6))
def test_every_frame_agrees_with_brute_force_and_the_trace(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 7, (150, 2)).astype(float) if seed % 2 else rng.normal(size=(150, 3))  # a grid has ties
    weights = rng.uniform(0.5, 3, 150) if seed % 3 == 0 else None
    clustering = fit_kmeans(X, 7, Fitting(seed=seed), weights).largest_first()
    frames, words = told(X, clustering, "k-means++", weights)
    mass, fitted = np.ones(150) if weights is None else weights, [frame for frame in frames if frame.inertia]
    for frame in fitted:
        own = squares(X, frame.centers)[np.arange(150), frame.labels]
        assert frame.inertia == pytest.approx(mass @ own)
        assert frame.sizes.tolist() == np.bincount(frame.labels, minlength=7).tolist()
        if frame.kind == "move":
            means = [np.average(X[frame.labels == j], 0, mass[frame.labels == j]) for j in range(7)]
            assert frame.centers == pytest.approx(np.array(means))
        else:
            assert own == pytest.approx(squares(X, frame.centers).min(axis=1))
    stepped = [frame for frame in fitted if frame.kind not in ("stop", "refined")]
    assert [frame.moved for frame in stepped] == [step.moved for step in clustering.trace.steps]
    assert [len(frame.switched) for frame in stepped[1:]] == [frame.moved for frame in stepped[1:]]
    assert np.array_equal(stepped[-1].labels, clustering.labels)
    assert np.array_equal(frames[-1].centers, clustering.centers)
    assert {one.line for one in words} <= {*pseudo_code(clustering.trace), "rows", "refined"}


def test_seeds_come_in_the_order_chosen_with_their_chances():
    X = np.random.default_rng(0).normal(size=(80, 2))
    fitted = fit_kmeans(X, 5, Fitting(refine=False))
    seeds = [frame for frame in told(X, fitted.largest_first(), "k-means++")[0] if frame.kind == "seed"]
    assert np.array_equal(X[[frame.row for frame in seeds]], fitted.trace.start)
    for placed, frame in enumerate(seeds[:-1], 1):
        nearest = squares(X, fitted.trace.start[:placed]).min(axis=1)
        assert frame.chances == pytest.approx(nearest / nearest.sum())
        assert seeds[placed].odds == pytest.approx(nearest[seeds[placed].row] / nearest.mean())
    assert seeds[-1].chances is None


def test_swaps_are_narrated_after_the_stop():
    X = np.random.default_rng(1).uniform(size=(400, 2))
    clustering = fit_kmeans(X, 20, Fitting(restarts=1, init="random")).largest_first()
    frames, words = told(X, clustering, "random")
    kinds = [frame.kind for frame in frames]
    swap = kinds.index("swap")
    assert (kinds.count("seed"), kinds[swap - 1], kinds[-1]) == (MOST_SEEDS + 1, "stop", "refined")
    assert words[swap].caption.startswith(f"Centre {frames[swap].focus[0] + 1} jumped")
    assert f"from {digits(clustering.trace.plain_inertia)} to {digits(clustering.inertia)}" in words[-1].caption


def test_a_long_run_skips_iterations_but_each_frame_stays_true(monkeypatch):
    X = np.random.default_rng(0).uniform(size=(3000, 2))
    clustering = from_centers(X, X[:8] / 100, tol=0)
    whole = {frame.inertia: frame for frame in told(X, clustering)[0] if frame.kind == "move"}
    monkeypatch.setattr(replay_module, "MOST_ROUNDS", 9)
    frames, words = told(X, clustering)
    assert len(frames) <= 22 < len(clustering.trace.steps)
    assert sum(frame.skipped + 1 for frame in frames[2:-1]) == len(clustering.trace.steps)
    assert any("steps skipped" in one.caption for one in words)
    for frame in frames:
        if frame.kind == "move":
            assert np.array_equal(frame.labels, whole[frame.inertia].labels)
            assert frame.before == pytest.approx(whole[frame.inertia].before)


@pytest.mark.parametrize("fit", [fit_kmeans, fit_minibatch])
def test_numbers_cover_every_row_when_the_fit_and_the_map_use_samples(fit):
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(60_000, 2)), rng.normal(300, 1, (6, 2))])
    clustering = fit(X, 4, Fitting()).largest_first()
    shown = np.arange(0, len(X), 7)
    frames, _ = told(X, clustering, None, shown=shown)
    assert any(frame.sampled or frame.kind == "batch" for frame in frames)
    labels = None
    for frame in frames[2:]:
        labels = labels if frame.kind == "move" else squares(X, frame.centers).argmin(axis=1)
        if not frame.skipped:
            assert frame.inertia == pytest.approx(np.square(X - frame.centers[labels]).sum())
            assert np.array_equal(frame.labels, labels[shown]) and frame.sizes.sum() == len(X)


@pytest.mark.parametrize(
    "centers", [[[0, 0]], [[0, 0], [1, 0], [3, 0]], [[0, 0], [0, 1], [1, 0], [1, 1]], [[2, 1], [0, 3], [1, 1], [3, 3]]]
)
@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (1.7e9, 10), (0, 1e-9)])
def test_a_region_holds_exactly_the_places_nearest_to_its_centre(centers, origin, unit):
    centers, places = np.array(centers, float), np.random.default_rng(0).uniform(-10, 13, (2000, 2))
    polygons = regions(centers * unit + origin, np.array([[0.0, 0], [3, 3]]) * unit + origin)
    for cluster, corners in enumerate(polygons):
        corners = (corners - origin) / unit
        edges, offsets = np.roll(corners, -1, axis=0) - corners, places[:, None] - corners
        inside = (edges[:, 0] * offsets[..., 1] >= edges[:, 1] * offsets[..., 0]).all(axis=1)
        assert np.array_equal(inside, squares(places, centers).argmin(axis=1) == cluster)


def test_a_method_without_a_trace_is_refused():
    with pytest.raises(InputError, match="Choose k-means"):
        replay(LINE, None, Clustering(np.zeros(4, np.int32), 1.0, LINE[:1]), np.arange(4), None)


@pytest.mark.parametrize("seed", range(4))
def test_every_sum_holds_as_it_is_written(seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(9, 2)) + np.array([1000, -40])).round(2 if seed % 2 else 14)
    weights = rng.uniform(1, 3, 9) if seed > 1 else None
    sums = []
    for frame in told(X, from_centers(X, X[:3], weights), weights=weights)[0]:
        sheet = arithmetic(X, weights, "ABCDEFGHI", frame)
        lines = [line for row in sheet.rows for cell in row for line in cell.splitlines()]
        sums += [line for line in (*lines, sheet.footer.removeprefix("Inertia = ")) if " = " in line]
    assert len(sums) > 50
    for line in sums:
        left, right = line.translate(str.maketrans({",": "", "−": "-", "×": "*", "²": "**2"})).split(" = ")
        last_digit = 10.0 ** -len(right.partition(".")[2])
        assert eval(left) == pytest.approx(float(right), abs=0.501 * last_digit), line


def test_typed_values_are_written_in_full():
    X = np.array([[1000.5, 1200], [1001.25, 1200]])
    frame = told(X, from_centers(X, X))[0][2]
    assert arithmetic(X, None, "AB", frame).rows[0][3] == "(1,000.5 − 1,001.25)² + (1,200 − 1,200)² = 0.5625"


def test_centres_that_were_not_typed_are_said_to_be_drawn():
    clustering = from_centers(LINE, [[0], [3], [10]])
    frames = replay(LINE, None, clustering, np.arange(4), "manual")
    captions = [Narrator(clustering.trace, "manual", 4, False, str, typed).tell(frames)[1].caption for typed in (2, 3)]
    assert "k-means++ drew the rest" in captions[0] and "where you put them" in captions[1]
