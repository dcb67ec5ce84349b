import secrets
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def open_page():
    """`open_page("clusters", table, k=3)` runs a page in Streamlit's AppTest and returns it, with `.workspace` added.

    `table` is a sample's key, a DataFrame, a path, a Table, or None for an empty workspace. The keywords are
    settings. Every run fails the test if the page raised anything but an InputError.
    """
    from streamlit.testing.v1 import AppTest

    from kmapp.data import read_table
    from kmapp.data.samples import load_sample
    from kmapp.ui.store import STORE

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
