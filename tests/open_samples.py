"""Open every sample on every page of the installed app. `make plain` runs this where no extra is installed."""

import secrets
import sys
from pathlib import Path

from streamlit import config
from streamlit.testing.v1 import AppTest

from kmapp.samples import SAMPLES
from kmapp.ui.shell.launch import app_script
from kmapp.ui.shell.store import STORE

PAGES = sorted(page.name for page in (app_script().parent / "pages").glob("*.py"))


def faults_of(sample):
    app = AppTest(str(app_script()), default_timeout=300).run()
    app.session_state.token = secrets.token_hex(24)
    app.run().button(key=f"sample:{sample}").click().run()
    workspace, _ = STORE.get(app.session_state.token)
    workspace.view.update(race_seeds=2, methods=["gmm"])  # to be quick
    for page in PAGES:
        app.switch_page(f"pages/{page}").run()
        yield from (f"{page}: {shown.value}" for shown in (*app.exception, *app.error))
        if not (app.title and workspace.has_table):
            yield f"{page} did not open with the sample"


if __name__ == "__main__":
    assert PAGES and app_script().is_relative_to(Path(sys.prefix)), "run it on an installed wheel"
    config.set_option("runner.postScriptGC", False)  # a full collection costs more than most pages do
    failed = False
    for sample in SAMPLES:
        faults = list(faults_of(sample))
        print(f"{sample}: {'FAILED' if faults else f'{len(PAGES)} pages open'}", *faults, sep="\n  ", flush=True)
        failed |= bool(faults)
    sys.exit(failed)
