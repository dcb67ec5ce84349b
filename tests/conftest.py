import secrets
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kmapp

ROOT = Path(__file__).parent.parent


@pytest.fixture
def open_page():
    """`open_page("clusters", table, k=3)` runs a page in Streamlit's AppTest and returns it, with `.workspace` added.

    `table` is a sample's key, a DataFrame, a path, a Table, or None for an empty workspace. The keywords are
    settings. Every run fails the test if the page raised anything but an InputError.
    """
    from streamlit.testing.v1 import AppTest

    from kmapp.io import read_table
    from kmapp.samples import load_sample
    from kmapp.ui.shell.store import STORE

    class CheckedAppTest(AppTest):
        def _run(self, *args, **kwargs):
            super()._run(*args, **kwargs)
            assert not self.exception, self.exception[0].stack_trace
            assert not any("fault of its own" in error.value for error in self.error), "see the captured log"
            return self

    def open_page(name, table="iris", **options):
        token = secrets.token_hex(24)
        workspace, _ = STORE.get(token)
        if table is not None:
            source = table if isinstance(table, Path) else None
            workspace.open(load_sample(table) if isinstance(table, str) else read_table(table), source, **options)
        app = CheckedAppTest(str(ROOT / "app.py"), default_timeout=180)
        app.run()  # registers the pages; with no token yet, it stops before any work
        app.session_state.token = token
        app.workspace = workspace
        return app.switch_page(f"pages/{name}.py").run()

    return open_page


@pytest.fixture(scope="session")
def customers():
    return kmapp.analyze(kmapp.load_sample("customers"))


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
