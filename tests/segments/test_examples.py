import numpy as np
import pytest

import kmapp
from kmapp.analysis.explaining import examples_of
from kmapp.engine.placement import place
from kmapp.segments import examples


def test_unusual_rows_are_judged_before_clipping(shoppers):
    frame = shoppers.copy()
    frame.loc[[7, 9], "visits"] = [400.5, 900.5]
    analysis = kmapp.analyze(frame, k=3, transform="none")
    distances = examples.unclipped_distances(analysis.features, analysis.fit.clustering, analysis.fit.placement)
    assert examples.smallest(-distances, 2).tolist() == [9, 7] and distances[9] > 2 * distances[7]


def test_typical_and_borderline_rows_and_finding_one(shoppers):
    analysis = kmapp.analyze(shoppers)
    second = analysis.labelled().query("segment == 2")
    expected = [second.nsmallest(5, column).index.tolist() for column in ("distance", "margin")]
    assert [rows.tolist() for rows in examples_of(analysis.fit)[1]] == expected
    found = [examples.find_rows(analysis.features, query).tolist() for query in ("shopper 12", "12", "er 29", "nobody")]
    assert found == [[12], [11], [29, *range(290, 300)], []]


@pytest.mark.parametrize(("rows", "typical", "borderline"), [(1, 1, 0), (2, 1, 1), (5, 3, 2), (8, 4, 4), (12, 5, 5)])
def test_no_row_of_a_small_segment_is_both_typical_and_borderline(rows, typical, borderline):
    X = np.random.default_rng(rows).normal(size=(rows, 2))
    (near, edge), _ = examples.typical_and_borderline(place(X, np.array([[0.0, 0], [99, 99]])), 2)
    assert (len(near), len(edge), len({*near, *edge})) == (typical, borderline, typical + borderline)
