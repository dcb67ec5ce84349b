import itertools
import math

import numpy as np
import pytest

import kmapp
from kmapp.segments.drivers import contributions, drivers


@pytest.mark.parametrize("reduce", ["none", "pca"])
def test_contributions_are_the_shapley_values_by_brute_force(shoppers, reduce):
    columns = ["spend", "visits", "churned", "tier"]
    analysis = kmapp.analyze(shoppers, k=4, columns=columns, reduce=reduce, variance=0.9)
    features, placement, fit = analysis.features, analysis.fit.placement, analysis.fit.clustering
    sources, projection = np.array(features.encoder.sources), features.encoder.projection
    mean, axes = (
        (np.array(projection.mean), np.array(projection.components)) if projection else (0, np.eye(len(sources)))
    )
    for row in (0, 170, 299):
        own, rival = fit.centers[placement.labels[row]], fit.centers[placement.runner_up[row]]
        x, fence = features.encoder.apply(shoppers.iloc[[row]], reduce=False)[0], mean + (own + rival) / 2 @ axes

        def margin(known, x=x, fence=fence, own=own, rival=rival):
            point = (np.where(np.isin(sources, known), x, fence) - mean) @ axes.T
            return np.square(point - rival).sum() - np.square(point - own).sum()

        expected = dict.fromkeys(columns, 0.0)
        for order in itertools.permutations(columns):
            for at, column in enumerate(order):
                expected[column] += (margin(order[: at + 1]) - margin(order[:at])) / math.factorial(4)
        assert contributions(features, fit, placement, np.array([row])).iloc[0].to_dict() == pytest.approx(expected)
    assert drivers(features, fit, placement).sum(axis=1).tolist() == pytest.approx([1] * 4)
