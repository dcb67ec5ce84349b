import numpy as np
import pandas as pd
import pytest

from kmapp.segments.edits import Edits
from kmapp.segments.sketches import Sketcher

CENTERS = np.array([[0, 0, 0], [6, 0, 3], [0, 6, 3], [6, 6, -3]])


def drawn(seed, sizes=(300, 200, 100, 35)):
    groups = np.repeat(range(len(sizes)), sizes)
    cells = CENTERS[groups] + np.random.default_rng(seed).normal(size=(len(groups), 3))
    return pd.DataFrame(cells, columns=list("abc")).assign(group=groups)


def found(then, now, numbers=(2, 0, 3, 1)):
    """Where the names of the groups of `then` go, if `now` numbers its groups otherwise."""
    edits = Edits()
    for group in then["group"].unique():
        edits = edits.remarked(then["group"].to_numpy(), group, f"Group {group}", None)
    edits = edits.detached(Sketcher.of(then.drop(columns="group")))
    segments = np.array(numbers)[now["group"]]
    edits = edits.attached(Sketcher.of(now.drop(columns="group")), segments, max(numbers) + 1)
    return {remark.name: cluster for cluster, remark in edits.placed(segments).items()}


CHANGES = {
    "sorted": lambda frame, seed: frame.sort_values("b"),
    "corrected": lambda frame, seed: frame.assign(a=frame["a"].mask(frame.index % 50 == 0, 0.5)),
    "twice as long": lambda frame, seed: pd.concat([drawn(seed), frame]),
    "in other units": lambda frame, seed: frame.assign(a=frame["a"] * 1000),
    "other rows": lambda frame, seed: drawn(seed),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("change", CHANGES)
def test_names_find_their_segments_in_a_later_table(change, seed):
    later = CHANGES[change](drawn(seed), seed + 100)
    assert found(drawn(seed), later) == {"Group 0": 2, "Group 1": 0, "Group 2": 3, "Group 3": 1}


@pytest.mark.parametrize("seed", [0, 1])
def test_a_name_does_not_go_to_a_segment_that_swallowed_its_rows(seed):
    assert "Group 3" not in found(drawn(0), drawn(seed), numbers=(0, 1, 2, 2))


def test_names_do_not_go_to_segments_that_cut_across_theirs():
    for later in (drawn(0), drawn(1)):
        assert found(drawn(0), later.assign(group=later.index % 4)) == {}


def test_rows_alone_find_a_tiny_segment_and_one_of_prose():
    tiny = drawn(0, (300, 200, 2, 1))
    prose = pd.DataFrame({"text": [f"Remark number {row}" for row in range(len(tiny))], "group": tiny["group"]})
    for frame in (tiny, prose):
        assert found(frame, frame[:0:-1]) == {"Group 0": 2, "Group 1": 0, "Group 2": 3, "Group 3": 1}


def test_a_sketch_of_one_row_holds_one_byte_and_no_rank():
    frame = drawn(0)
    sketch = Sketcher.of(frame).sketch(frame.index == 7)
    assert np.count_nonzero(list(bytes.fromhex(sketch.minhash))) == 1 and sketch.ranks == {}


@pytest.mark.parametrize("shared", [0, 500, 1500, 2000])
def test_the_share_of_rows_in_common_is_estimated(shared):
    first, second = (pd.DataFrame({"x": np.arange(2000) + start}) for start in (0, 2000 - shared))
    assert Sketcher.of(first).rows.share_in(Sketcher.of(second).rows) == pytest.approx(shared / 2000, abs=0.1)
