import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

import kmapp
from kmapp.analysis.text import readable_summary
from kmapp.selection.sample import dequantised
from kmapp.selection.structure import adjusted_rand
from kmapp.selection.valleys import Halves


def table(X):
    return pd.DataFrame(X).add_prefix("item_")


def test_two_rings_are_clear_to_hdbscan_alone():
    rings = table(make_circles(800, factor=0.4, noise=0.04, random_state=0)[0])
    dense = kmapp.analyze(rings, method="hdbscan")
    assert dense.fit.verdict.headline == "HDBSCAN finds 2 clear groups" and dense.summary()["structure"] == "clear"
    assert dense.with_options(method="kmeans", k=2).summary()["structure"] != "clear"


@pytest.mark.parametrize("method", ["hdbscan", "spectral", "agglomerative", "gmm"])
def test_no_method_finds_groups_in_noise(method):
    noise = table(np.random.default_rng(0).uniform(size=(600, 2)))
    assert kmapp.analyze(noise, method=method).summary()["structure"] == "none"


@pytest.mark.parametrize("grouped", [True, False])
def test_a_given_k_is_the_only_number_of_segments(shoppers, grouped):
    result = kmapp.analyze(shoppers if grouped else table(np.random.default_rng(0).normal(size=(300, 3))), k=5)
    text = readable_summary(result, result.summary(), result.notices)
    assert set(re.findall(r"(\d+) (?:clear )?(?:segments|groups)", text)) == {"5"}
    assert result.summary()["structure"] == ("weak" if grouped else "none")


def test_a_large_group_is_not_halved_because_small_ones_lie_beside_it():
    rng = np.random.default_rng(0)
    group = rng.choice(4, 1500, p=[0.88, 0.04, 0.04, 0.04])
    result = kmapp.analyze(table(9 * np.eye(6)[group] * (group > 0)[:, None] + rng.normal(size=(1500, 6))))
    assert result.k == 4 and adjusted_rand_score(group, result.segments) > 0.95


def test_filled_in_medians_are_no_segment(shoppers):
    frame = shoppers[["spend", "visits"]].copy()
    frame.loc[:14, "spend"] = np.nan
    assert kmapp.analyze(frame).k == 3


@pytest.mark.parametrize("seed", range(3))
def test_shuffling_a_continuum_changes_neither_segments_nor_verdict(seed):
    frame = table(np.random.default_rng(seed).lognormal(size=(400, 5)).round(1))
    shuffled = frame.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    first, again = kmapp.analyze(frame, k=7), kmapp.analyze(shuffled, k=7)
    assert again.segments.tolist() == first.segments[shuffled.index].tolist()
    assert again.fit.verdict.evidence == first.fit.verdict.evidence
    assert again.fit.stability == pytest.approx(first.fit.stability, abs=0.01)  # a tied row may go either way


def test_a_valley_is_as_deep_as_the_densities_say():
    rng = np.random.default_rng(0)
    X = (rng.normal(size=3000) + 4.5 * rng.integers(2, size=3000))[:, None]
    midway, at_a_centre = 2 * (0.9987 - 0.9332), 0.5467  # normal shares within 0.75 of 2.25, and of 0
    assert Halves(X).valleys(2).depths == pytest.approx([midway / at_a_centre], abs=0.04)


def test_steps_and_piles_of_zeros_are_no_valleys():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(1, 4, 2000), rng.exponential(size=2000) * (rng.random(2000) < 0.5)])
    assert Halves(X).best.found and not Halves(dequantised(X, ["rating", "spend"])).best.found


def test_the_adjusted_rand_index_is_scikit_learns():
    a, b = np.random.default_rng(0).integers(-1, 3, (2, 200))
    b[:120] = a[:120]
    assert adjusted_rand(a, b) == pytest.approx(adjusted_rand_score(a, b))


def test_categories_that_only_go_together_are_not_clear_groups():
    rng = np.random.default_rng(0)
    common = rng.normal(size=(110, 1))
    grades = np.array(["ant", "bee", "cat"])[np.digitize(common + 0.4 * rng.normal(size=(110, 6)), [-0.5, 0.5])]
    assert kmapp.analyze(table(grades)).summary()["structure"] == "weak"
