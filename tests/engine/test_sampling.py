import numpy as np
import pytest

from kmapp.engine.sampling import stratified


def test_a_sample_keeps_small_segments_and_stands_for_every_row():
    labels = np.repeat([0, 1, -1], [90_000, 7, 300])
    rows, stands_for = stratified(labels, 2000)
    assert len(rows) <= 2000 and np.count_nonzero(labels[rows] == 1) == 7
    assert np.bincount(labels[rows] + 1, stands_for) == pytest.approx([300, 90_000, 7])
