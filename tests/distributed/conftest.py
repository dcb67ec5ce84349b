import logging
from contextlib import contextmanager

import dask
import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

from kmapp.distributed import sample
from kmapp.distributed.parts import parquet, text


@contextmanager
def local_cluster():
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    options |= {"n_workers": 2, "threads_per_worker": 1, "silence_logs": logging.CRITICAL}
    unset = dict.fromkeys(dask.config.get("distributed.nanny.pre-spawn-environ"))  # Dask would set them here too
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ": unset, "distributed.worker.profile.enabled": False}),
        LocalCluster(host="127.0.0.1", **options) as started,
    ):
        yield started


@pytest.fixture(scope="package")
def cluster():
    with local_cluster() as started:
        yield started


@pytest.fixture
def scheduler(cluster):
    assert cluster.scheduler_address.startswith("tcp://127.0.0.1:")
    return cluster.scheduler_address


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(parquet, "PART_CELLS", 6000)
    monkeypatch.setattr(parquet, "BATCH_CELLS", 4000)
    monkeypatch.setattr(text, "PART_BYTES", 40_000)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(sample, "FEWEST_ROWS", 500)
    monkeypatch.setattr(sample, "MOST_ROWS", 500)


@pytest.fixture
def shop():
    """Three overlapping groups, sorted by group as files often are."""
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], [600, 1500, 900])
    values = rng.normal(size=(3000, 3)) + np.array([[10, 10, 10], [14, 10, 11], [11, 14, 8]])[group]
    frame = pd.DataFrame(values.round(4), columns=["spend", "visits", "tenure"])
    frame.insert(0, "customer_id", np.arange(3000) + 70_000)
    frame["region"] = np.where(rng.random(3000) < 0.2 + 0.3 * group, "North", "South")
    frame["member"] = rng.random(3000) < 0.3
    return frame


@pytest.fixture
def shop_file(shop, tmp_path):
    shop.to_parquet(tmp_path / "shop.parquet", row_group_size=500)
    return tmp_path / "shop.parquet"
