import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.data.samples import load_sample


@pytest.fixture(scope="session")
def customers():
    return kmapp.analyze(load_sample("customers"))


@pytest.fixture(scope="session")
def shoppers():
    """Three groups, of 150, 100 and 50 rows, that anyone could name."""
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], [150, 100, 50])
    return pd.DataFrame(
        {
            "name": [f"Shopper {row}" for row in range(300)],
            "spend": (np.array([100, 500, 500])[group] + rng.normal(0, 20, 300)).round(2),
            "visits": (np.array([20, 30, 5])[group] + rng.normal(0, 1, 300)).round(2),
            "churned": np.where(rng.random(300) < np.array([0.1, 0.1, 0.8])[group], "Yes", "No"),
            "tier": np.array(["basic", "gold", "silver"])[group],
        }
    )
