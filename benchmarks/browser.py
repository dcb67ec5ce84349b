"""Driving the real app in Chromium for a benchmark, with the browser tests' own driver."""

import runpy
import shutil
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

DRIVER = runpy.run_path(str(Path(__file__).parents[1] / "tests/browser/conftest.py"))
KMAPP = ["-c", "from kmapp.cli import main; main()", "app", "--no-browser", "--port={port}"]

# When the script and the drawing last stopped, and when segments and a map first showed, by the page's own clock.
WATCH = """new MutationObserver(changes => {
    const running = !document.querySelector('[data-test-script-state="notRunning"]');
    // A table writes an unseen copy for screen readers into its canvas, on a timer.
    const drew = changes.some(({target}) => target.closest?.("[data-testid=stMain]") && !target.closest("canvas"));
    if (drew || (window.wasRunning && !running)) window.stoppedAt = performance.now();
    window.wasRunning = running;
    if (document.querySelector(".segment-line")) window.segmentsAt ??= performance.now();
    if (document.querySelector(".js-plotly-plot :is(.annotation, .legend)")) window.mapAt ??= performance.now();
}).observe(document, {subtree: true, childList: true, attributeFilter: ["data-test-script-state"]});
for (const kind of ["click", "change", "keydown"]) addEventListener(kind, event => {
    if (kind !== "change" || event.target.type === "file") window.actedAt = performance.now();
}, true);"""


@contextmanager
def tabs(command, folder, **environment):
    """Start a server; gives a function that opens a tab on it, and the server's process."""
    with DRIVER["serving"](*command, **environment) as url, sync_playwright() as playwright:
        server = next(child for child in psutil.Process().children() if url.split(":")[-1] in " ".join(child.cmdline()))
        expect.set_options(timeout=600_000)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=DRIVER["FLAGS"])

        def new_tab():
            page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
            page.add_init_script(WATCH)
            return DRIVER["Tab"](page, url, Path(folder))

        yield new_tab, server


def waited(tab):
    """Seconds from the last click or upload until the script had ended and the browser had drawn everything."""
    return max(0.0, tab.settle().page.evaluate("window.stoppedAt - (window.actedAt ?? 0)") / 1000)


def until_quiet(server):
    while server.cpu_percent(1) > 5:
        pass


@contextmanager
def peak_memory(server):
    """Gives a list whose one item is the highest resident memory so far, in bytes."""
    peak, done = [0], threading.Event()

    def watch():
        while not done.is_set():
            peak[0] = max(peak[0], server.memory_info().rss)
            time.sleep(0.005)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()
