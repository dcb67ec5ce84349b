import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import kmapp
from kmapp.compare.agreement import agreement, moves


def test_agreement_with_known_classes(shoppers):
    labels = kmapp.analyze(shoppers, k=2).segments
    found = agreement(labels, shoppers["tier"].mask(shoppers.index < 10))
    known = shoppers["tier"][10:]
    assert found.counts.to_numpy().tolist() == pd.crosstab(labels[10:], known).to_numpy().tolist()
    assert found.ari == pytest.approx(metrics.adjusted_rand_score(known, labels[10:]))


def test_who_moved_ignores_renumbering():
    found = moves(np.array([0, 0, 0, 1, 1, -1, -1]), np.array([1, 1, 0, 0, 0, -1, 1]))
    assert (found.successors, found.moved.tolist()) == ({0: 1, 1: 0}, [2, 6])
