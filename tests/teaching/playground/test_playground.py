import json
from urllib.parse import parse_qsl

import numpy as np
import pytest
from sklearn.cluster import KMeans

from kmapp.engine.seeding.initializers import INITIALIZERS
from kmapp.errors import InputError
from kmapp.teaching.playground.drawing import snapshot
from kmapp.teaching.playground.gestures import read_gestures
from kmapp.teaching.playground.lessons import LESSONS, lesson
from kmapp.teaching.playground.links import link_to, linked_scene
from kmapp.teaching.playground.scene import MOST_CENTERS, MOST_POINTS
from kmapp.teaching.playground.shapes import SHAPES, WORLD, shape_points
from kmapp.teaching.playground.state import Playground
from kmapp.ui.teaching.playground import picture


def do(playground, kind, **fields):
    [gesture] = read_gestures([{"kind": kind, **fields}])
    return playground.apply(gesture)


def painted(points, *centers):
    playground = Playground()
    do(playground, "clear")
    do(playground, "paint", along=points)
    for center in centers:
        do(playground, "place", at=center)
    return playground


def seen(playground, pane=0):
    return snapshot(playground.scene.panes[pane])


def test_the_hand_solved_example_step_by_step_and_back():
    playground = painted([(x, 1) for x in (0, 2, 3, 10)], (0, 1), (3, 1))
    by_hand = [
        ("assign", [0, 3], [0, 1, 1, 1], "50"),
        ("move", [0, 5], [0, 1, 1, 1], "38"),
        ("assign", [0, 5], [0, 0, 1, 1], "33"),
        ("move", [1, 6.5], [0, 0, 1, 1], "26.5"),
        ("assign", [1, 6.5], [0, 0, 0, 1], "18.25"),
        ("move", [1.667, 10], [0, 0, 0, 1], "4.667"),
        ("assign", [1.667, 10], [0, 0, 0, 1], "4.667"),
    ]
    snapshots = []
    for kind, centers, labels, inertia in by_hand:
        do(playground, "move" if kind == "assign" else "assign")  # out of turn, so nothing happens
        do(playground, kind)
        snapshots.append(now := seen(playground))
        assert ([x for x, _ in now["centers"]], now["labels"], now["inertia"]) == (centers, labels, inertia)
    assert snapshots[2]["caption"] == "1 point changed cluster; inertia fell from 38 to 33."
    assert snapshots[2]["ringed"] == [1] and snapshots[-1]["title"] == "Converged"
    assert [x for x, _ in snapshots[3]["trails"][1]][-3:] == [3, 5, 6.5]
    for earlier in snapshots[-2::-1]:
        do(playground, "undo")
        assert seen(playground) == earlier


@pytest.mark.parametrize(("shape", "init"), list(zip(SHAPES, INITIALIZERS, strict=True)))
def test_two_starts_each_end_where_scikit_learn_does(shape, init):
    playground = Playground()
    do(playground, "shape", name=shape)
    do(playground, "split")
    do(playground, "seed", name=init, k=3)
    do(playground, "assign")
    do(playground, "seed", name="random", k=2, pane=1)
    starts = [pane.centers for pane in playground.scene.panes]
    do(playground, "run")
    for start, pane in zip(starts, playground.scene.panes, strict=True):
        truth = KMeans(len(start), init=start, n_init=1, tol=0).fit(playground.scene.points)
        assert np.array_equal(pane.frame.labels, truth.labels_) and pane.frame.inertia == pytest.approx(truth.inertia_)
    do(playground, "rewind")
    assert all(map(np.array_equal, starts, (pane.centers for pane in playground.scene.panes)))


def test_shapes_fit_the_board_and_differ_by_seed():
    for shape in SHAPES:
        points = np.stack([shape_points(shape, seed) for seed in range(20)])
        assert np.mean((points == 0) | (points == WORLD)) < 0.001 and not np.array_equal(*points[:2])


def test_a_drag_keeps_the_inertia_true_and_is_undone_whole():
    playground = painted([(1, 1), (3, 1), (9, 1)], (1, 1), (9, 1))
    do(playground, "assign")
    for at, (x, inertia) in enumerate([(8, "5"), (4, "26")]):
        do(playground, "drag", center=1, at=(x, 1), continues=at > 0)
        assert seen(playground)["inertia"] == inertia
    do(playground, "drag", center=1, at=(99, -5), continues=True)
    assert seen(playground)["centers"][1] == [15, 0]
    do(playground, "remove", center=0)
    assert seen(playground)["centers"] == [[15, 0]]
    do(playground, "undo")
    do(playground, "undo")
    assert seen(playground)["centers"] == [[1, 1], [9, 1]]


def test_a_stroke_that_starts_on_nothing_keeps_the_scene_before_it():
    playground = painted([(1, 1), (1.5, 1), (9, 9)])
    do(playground, "erase", along=[(5, 5)])
    do(playground, "erase", along=[(1.2, 1)], continues=True)
    assert playground.scene.points.tolist() == [[9, 9]]
    do(playground, "undo")
    assert len(playground.scene.points) == 3


def test_limits_are_told_and_lose_nothing():
    playground = painted(np.random.default_rng(0).uniform(0, 10, (MOST_POINTS, 2)).tolist(), *[(1, 1)] * MOST_CENTERS)
    before = playground.scene
    for kind, fields in [
        ("paint", {"along": [(1, 1)]}),
        ("place", {}),
        ("place", {"pane": 1}),
        ("seed", {"name": "rules"}),
        ("shape", {"name": "cube"}),
        ("lesson", {"name": "eighth"}),
        ("guess", {}),
    ]:
        with pytest.raises(InputError):
            do(playground, kind, **fields)
    assert playground.scene is before
    with pytest.raises(InputError, match="Paint more, or lower k"):
        do(painted([(1, 1), (1, 1)]), "seed", name="random", k=2)


@pytest.mark.parametrize(
    "message",
    [None, "run", [{}], [{"kind": "fly"}], [{"kind": "run"}] * 51]
    + [[{"kind": "drag", "at": at}] for at in ([float("nan"), 1], [1e300, 1], [1], "ab")]
    + [[{"kind": "seed", **bad}] for bad in ({"k": 0}, {"k": 11}, {"pane": -1}, {"center": -1}, {"name": "x" * 99})]
    + [[{"kind": "paint", "along": [[1, 1]] * (MOST_POINTS + 1)}]],
)
def test_a_malformed_message_is_refused(message):
    with pytest.raises(InputError):
        read_gestures(message)


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_gestures_leaves_a_picture_that_is_true(seed):
    """On a coarse grid, where points and centres coincide, and centres outnumber points."""
    rng, playground = np.random.default_rng(seed), painted([(1, 1)])
    names = {"seed": list(INITIALIZERS), "lesson": ["", "", "mean", "scaling"]}
    kinds = ["place", "drag", "paint", "assign", "move", "seed"] * 3
    kinds += ["remove", "unseed", "erase", "clear", "split", "run", "rewind", "undo", "lesson", "guess"]
    for kind in rng.choice(kinds, 200):
        pane, center, choice, *places = rng.integers(0, [2, 3, 2, 3, 3, 3, 3]).tolist()
        fields = {"pane": pane, "center": center, "k": center + 1, "choice": choice, "at": places[:2]}
        try:
            sequence = do(playground, kind, along=[places[2:]], name=rng.choice(names.get(kind, [""])), **fields)
        except InputError:
            continue
        json.dumps(picture(sequence), allow_nan=False)
        for shown in playground.scene.panes:
            frame, X = shown.frame, shown.start.points * shown.start.units
            if frame.inertia is not None:
                assert np.isclose(frame.inertia, np.square(X - frame.centers[frame.labels]).sum(), rtol=1e-9)


def test_a_lesson_keeps_its_answer_until_the_prediction():
    playground = Playground()
    assert "answer" not in picture(do(playground, "lesson", name="mean"))["lesson"]
    do(playground, "drag", at=(1, 9))
    told = picture(do(playground, "guess", choice=0))
    assert (told["lesson"]["guess"], told["lesson"]["right"]) == (0, 1)
    assert told["sequence"][-1][0]["inertia"] in told["lesson"]["answer"]


def reopened(scene):
    return linked_scene(dict(parse_qsl(link_to(scene), keep_blank_values=True)))


def test_a_link_reopens_a_lesson_a_preset_or_a_painting():
    assert all(reopened(lesson(key).scene) is lesson(key).scene for key in LESSONS)
    preset, full = Playground(), np.random.default_rng(0).uniform(0, WORLD, (MOST_POINTS, 2)).tolist()
    do(preset, "shape", name="blobs")
    do(preset, "split")
    do(preset, "seed", name="k-means++", k=4, pane=1)
    for scene in (preset.scene, painted(full, (15, 10), (0, 0.07)).scene, painted([]).scene):
        again = reopened(scene)
        assert np.array_equal(again.points, scene.points) and again.preset == scene.preset
        assert [pane.centers.tolist() for pane in again.panes] == [pane.centers.tolist() for pane in scene.panes]


@pytest.mark.parametrize(
    "query",
    ["lesson=x", "shape=x", "seed=-1", "seed=1.5", "points=AAA", "points=____", "points=é", "points=" + "A" * 8000]
    + [f"centres={text}" for text in ("1", "1_nan", "1_99", "a_b", "_".join("1" * 22))],
    ids=lambda query: query[:20],
)
def test_a_bad_link_is_refused(query):
    with pytest.raises(InputError):
        linked_scene(dict(parse_qsl(query)))


def test_a_link_that_is_cut_short_anywhere_is_refused():
    link = link_to(painted([(x, x / 2) for x in range(12)], (3, 4), (10.25, 6.5)).scene)
    for end in range(len("length="), len(link)):
        with pytest.raises(InputError):
            linked_scene(dict(parse_qsl(link[:end], keep_blank_values=True)))


def test_the_lesson_on_the_mean_keeps_its_sum_after_a_rewind():
    playground = Playground()
    do(playground, "lesson", name="mean")
    do(playground, "guess", choice=1)
    do(playground, "rewind")
    do(playground, "drag", at=(4, 4))
    assert playground.scene.panes[0].frame.inertia == pytest.approx(np.square(playground.scene.points - 4).sum())
