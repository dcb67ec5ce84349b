"""Start the app, from a checkout or an installed wheel."""

import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

import click
from streamlit import config, runtime
from streamlit.web import cli

import kmapp
from kmapp.io import read_table
from kmapp.ui.shell.store import STORE


def launch(file: Path | None, port: int | None, open_browser: bool) -> None:
    """Serve until interrupted. `file` is read once, here, and every new workspace starts with it open."""
    if file is not None:
        STORE.preloaded = read_table(file), file.resolve()
    if open_browser:
        threading.Thread(target=_open_browser, daemon=True).start()
    flags = [] if port is None else [f"--server.port={port}"]
    with suppress(click.Abort):  # Ctrl+C is how a server ends
        cli.main.main(["run", str(app_script()), *flags], prog_name="streamlit", standalone_mode=False)


def app_script() -> Path:
    """A wheel carries app.py, pages/ and .streamlit/ inside the package; a checkout has them beside it."""
    package = Path(kmapp.__file__).parent
    return (package / "_app" if (package / "_app").is_dir() else package.parent) / "app.py"


def _open_browser() -> None:
    while not runtime.exists():  # by then a free port has been found, and is listening
        time.sleep(0.05)
    webbrowser.open(address())


def address() -> str:
    port, path = config.get_option("server.port"), config.get_option("server.baseUrlPath").strip("/")
    return f"http://127.0.0.1:{port}/{path}"
