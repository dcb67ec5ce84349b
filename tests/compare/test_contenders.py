from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import kmapp
from kmapp.analysis.comparing import compare
from kmapp.compare.contenders import judgement

BLOBS = datasets.make_blobs([150, 100, 60], centers=[[0, 0, 0], [9, 0, 3], [0, 9, -3]], random_state=0)[0]


def results(X, methods, pin=False, **options):
    frame = pd.DataFrame(X).add_prefix("x")
    analysis = kmapp.analyze(frame, columns=list(frame), **options)
    entries = compare(analysis, methods, [analysis.settings] if pin else [])
    return [entry.result for entry in entries if entry.result], analysis.summary()["structure"] != "none"


@pytest.mark.parametrize(
    ("X", "said"),
    [
        (datasets.make_moons(600, noise=0.05, random_state=0)[0], "HDBSCAN suits this data best"),
        (BLOBS, "All find much the same segments"),
        (np.random.default_rng(0).uniform(size=(600, 3)), "No method here finds gaps"),
    ],
    ids=["moons", "blobs", "noise"],
)
def test_the_comparison_says_which_suits(X, said):
    found, has_groups = results(X, ["agglomerative", "hdbscan"])
    assert said in judgement(found, has_groups)
    assert (found[0].ari, len(found[0].moves.moved)) == (1, 0)


@pytest.mark.parametrize("columns", [1, 2, 4])
@pytest.mark.parametrize("methods", [[], ["fuzzy"]])
def test_agreement_on_noise_is_no_claim(columns, methods):
    said = judgement(*results(np.random.default_rng(1).uniform(size=(1500, columns)), methods, pin=True))
    assert "Keep" not in said and "run through the gaps" not in said


@pytest.mark.parametrize("centers", [[[0, 0], [12, 0], [0, 12]], [[0, 0], [60, 60], [9, 0]]])
@pytest.mark.parametrize("sizes", [[200, 200, 200], [400, 400, 40]])
def test_a_group_that_k_is_too_small_for_is_pointed_out(centers, sizes):
    X = datasets.make_blobs(sizes, centers=centers, random_state=0)[0]
    assert judgement(*results(X, ["hdbscan"], k=2, scale="none", transform="none", outliers="keep")).endswith("k = 3.")


@pytest.mark.parametrize(("split", "silhouette"), [(0.018, 0.27), (0.0, 0.5)])
def test_a_finer_result_is_not_recommended_over_a_clean_one_that_it_does_not_beat(split, silhouette):
    in_use = replace(results(BLOBS, [])[0][0], split=0.0, kmeans_split=0.0, silhouette=0.73)
    finer = replace(in_use, title="Other", k=9, split=split, kmeans_split=0.084, silhouette=silhouette, ari=0.6)
    finer = replace(finer, dense_split=0.084 / 6)
    assert judgement([in_use, finer], True).endswith("Keep it.")
    assert judgement([replace(in_use, split=0.05, kmeans_split=0.05), finer], True).startswith("Other suits this data")
