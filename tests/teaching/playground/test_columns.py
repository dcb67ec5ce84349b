import numpy as np
import pandas as pd
import pytest

from kmapp.errors import InputError
from kmapp.teaching.playground.columns import drawable, scene_of_columns
from kmapp.teaching.playground.gestures import Gesture
from kmapp.teaching.playground.scene import MOST_POINTS
from kmapp.teaching.playground.state import Playground


def test_the_axes_give_back_the_values_and_both_columns_spread_alike():
    frame = pd.DataFrame({"pay": [2e4, 3e4, 9e4, np.nan, 5e4], "age": [-3, 40, 25, 31, 60], "same": 1, "name": "a"})
    scene = scene_of_columns(frame, "pay", "age")
    assert drawable(frame) == ["pay", "age"]
    read_off = scene.axes.origin + scene.points * scene.axes.ticks
    assert (np.abs(read_off - frame[["pay", "age"]].dropna().to_numpy()) <= 0.005 * np.array(scene.axes.ticks)).all()
    assert scene.points[:, 0].std() == pytest.approx(scene.points[:, 1].std(), abs=0.01)


def test_the_inertia_on_both_boards_is_that_of_standardised_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)) * [1, 900], columns=["a", "b"])
    playground = Playground()
    playground.open(scene_of_columns(frame, "a", "b"))
    for gesture in (Gesture(kind="split"), Gesture(kind="place"), Gesture(kind="place", pane=1), Gesture(kind="run")):
        playground.apply(gesture)
    assert [pane.frame.inertia for pane in playground.scene.panes] == pytest.approx([frame.size] * 2, rel=0.002)


def test_a_long_table_is_sampled_and_columns_that_never_meet_are_refused():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 2)), columns=["a", "b"])
    assert len(scene_of_columns(frame, "a", "b").points) == MOST_POINTS
    with pytest.raises(InputError, match="Too few rows"):
        scene_of_columns(frame.assign(a=frame.a[:10], b=frame.b[10:]), "a", "b")
