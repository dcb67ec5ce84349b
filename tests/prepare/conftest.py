import numpy as np
import pandas as pd
import pytest

from kmapp.io import read_table
from kmapp.prepare import prepare
from kmapp.settings import Preparation


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def prepared():
    """`prepared({"x": [...]}, scale="none")`"""
    return lambda table, **options: prepare(read_table(pd.DataFrame(table)), Preparation.of(**options))


@pytest.fixture
def measured(rng):
    """Two ordinary columns to put beside the one under test."""
    return lambda rows=200: {"alpha": rng.normal(size=rows), "beta": rng.normal(size=rows)}
