import gc
import secrets
from collections import defaultdict
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.analysis.memory import Memory

ROOT = Path(__file__).parent.parent


def pytest_collection_finish():
    gc.freeze()  # the collector need not search the libraries' objects again and again
    gc.set_threshold(50_000)


def wait_for_script(runner, timeout):
    """In place of AppTest's own waiting, which takes the interpreter from the page a thousand times a second."""
    runner._script_thread.join(timeout)
    if not runner.script_stopped():
        runner.request_stop()
        pytest.fail(f"The page took more than {timeout} s.")


@pytest.fixture(scope="module")
def memories():
    """What a file's tests have computed on each sample, so that the next need not compute it again."""
    return defaultdict(Memory)


@pytest.fixture
def open_page(request, memories):
    """`open_page("clusters", table, k=3)` runs a page in Streamlit's AppTest and returns it, with `.workspace` added.

    `table` is a sample's key, a DataFrame, a path, a Table, or None for an empty workspace. The keywords are
    settings. Every run fails the test if the page raised anything but an InputError.
    """
    from streamlit import config
    from streamlit.components.v2.component_manager import BidiComponentManager
    from streamlit.testing.v1 import AppTest

    from kmapp.io import read_table
    from kmapp.samples import load_sample
    from kmapp.ui.shell.store import STORE

    config.set_option("runner.postScriptGC", False)  # a full collection costs more than most pages do

    class CheckedAppTest(AppTest):
        def _run(self, *args, **kwargs):
            with patch("streamlit.testing.v1.local_script_runner.require_widgets_deltas", wait_for_script):
                super()._run(*args, **kwargs)
            assert not self.exception, self.exception[0].stack_trace
            assert not any("fault of its own" in error.value for error in self.error), "see the captured log"
            return self

    def open_page(name, table="iris", **options):
        token = secrets.token_hex(24)
        workspace, _ = STORE.get(token)
        if isinstance(table, str):
            is_patched = "monkeypatch" in request.fixturenames  # and may then compute something else
            memory = Memory() if is_patched else memories[table, repr(options)]
            with patch("kmapp.ui.shell.workspace.Analysis", partial(kmapp.Analysis, _memory=memory)):
                workspace.open(load_sample(table), **options)
        elif table is not None:
            workspace.open(read_table(table), table if isinstance(table, Path) else None, **options)
        app = CheckedAppTest(str(ROOT / "app.py"), default_timeout=180)
        app._bidi_component_manager = BidiComponentManager()  # or each would search every package for components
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


@pytest.fixture(scope="session")
def hidden():
    """`hidden(view)` is a table whose three groups only that view shows, and each row's group. `apart=0` has none."""

    def hidden(view, apart=1, rows=600, seed=0):
        rng = np.random.default_rng(seed)
        group, common = rng.choice(3, rows, p=[0.4, 0.33, 0.27]), rng.normal(size=(rows, 1))
        favourite = apart * np.eye(3)[group]

        def noise(columns):
            return rng.normal(size=(rows, columns))

        if view == "mix":
            values = 100 * np.exp(common + 0.6 * np.repeat(favourite, 2, axis=1) + 0.12 * noise(6))
        elif view == "level":
            values = np.rint(4.5 + 1.5 * common + 1.3 * np.repeat(favourite, 5, axis=1) + 0.55 * noise(15)).clip(1, 10)
        elif view == "columns":
            values = np.hstack([5 * favourite + noise(3), np.repeat(noise(2), 6, axis=1) + 0.5 * noise(12)])
        elif view == "learned":
            values = 5 * favourite[:, :2] @ [[1, -1, 0], [0, 1, -1]] + noise(3) + 12 * common
        else:
            values = noise(2)
        frame = pd.DataFrame(values.round(3)).add_prefix("item_")
        for name in "abcdef" if view == "categories" else "":
            chosen = np.where(rng.random(rows) < 0.8 * apart, group, rng.integers(4, size=rows))
            frame[f"pick_{name}"] = np.array(["red", "green", "blue", "grey"])[chosen]
        return frame, group

    return hidden
