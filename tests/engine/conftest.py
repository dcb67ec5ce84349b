import numpy as np
import pytest


@pytest.fixture
def blobs():
    def blobs(rows, columns, groups, spread=3.0, seed=0):
        rng = np.random.default_rng(seed)
        return spread * rng.normal(size=(groups, columns))[rng.integers(groups, size=rows)] + rng.normal(
            size=(rows, columns)
        )

    return blobs
