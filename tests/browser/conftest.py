import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--js-flags=--no-enable-lazy-source-positions",  # or, being driven, it parses much of each script twice
    # The address bar's pop-ups cost each window a second. This list replaces Playwright's, so some of that follows.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,"
    "DestroyProfileOnBrowserClose,HttpsUpgrades,OptimizationHints,PaintHolding,SuppressFullscreenFromUnfocusedView",
]
PATIENCE = 120_000  # milliseconds; the first fit on a machine compiles the kernels
SETTLING = Path(__file__).with_name("settling.js")
# Without a graphics card, a pulsing placeholder takes the processor from the server that it waits for.
STILL = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { animation-duration: 1ms !important; animation-iteration-count: 1 !important; }");
    document.adoptedStyleSheets.push(sheet);
}"""


class Tab:
    """One person's browser tab. `page` is Playwright's; every helper returns once the app has settled."""

    def __init__(self, page, url, shots):
        self.page, self.url, self.shots, self.problems = page, url, shots, []
        page.set_default_timeout(PATIENCE)
        page.add_init_script(path=SETTLING)
        page.add_init_script(STILL)
        page.on("request", self._check_request)
        page.on("pageerror", lambda error: self.problems.append(f"script error: {error}"))
        page.on("console", self._check_console)

    def visit(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        return self.settle()

    def refresh(self):
        self.page.reload()
        return self.settle()

    def go(self, title):
        """Switch page through the sidebar."""
        self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        expect(self.page.locator("h1")).to_have_text(title)
        return self.settle()

    def click(self, button):
        self.page.get_by_role("button", name=button).first.click()
        return self.settle()

    def open_sample(self, key):
        self.page.locator(f".st-key-sample-{key} button").click()
        return self.settle()

    def upload(self, path):
        self.page.locator("input[type=file]").first.set_input_files(path)
        expect(self.page.locator(".open-table")).to_contain_text(Path(path).stem)
        return self.settle()

    def choose(self, label, option):
        """Pick an option of a selectbox."""
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def fill(self, label, text):
        field = self.page.get_by_label(label, exact=True)
        field.fill(str(text))
        field.press("Enter")
        return self.settle()

    def download(self, button):
        """Click a download button and return the saved file's path."""
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=button).first.click()
        path = self.shots / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def settle(self):
        self.page.evaluate("settling.restart()")
        self.page.wait_for_function("settling.isOver()", polling=50)
        self.check()
        return self

    def screenshot(self, name, whole=True):
        """Save a picture in $KMAPP_SCREENSHOTS, or else in the test's folder. `whole` includes what scrolls."""
        size, path = self.page.viewport_size, Path(os.environ.get("KMAPP_SCREENSHOTS", self.shots)) / f"{name}.png"
        if whole:
            height = self.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
            self.page.set_viewport_size({**size, "height": max(height, size["height"])})
            self.settle()
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)
        return path

    def check(self):
        faults = self.page.locator('[data-testid="stException"], .st-key-fault').all_inner_texts()
        assert not self.problems + faults

    def _check_request(self, request):
        if not request.url.startswith((f"{self.url}/", "data:", "blob:", "file:")):
            self.problems.append(f"request to another host: {request.url}")

    def _check_console(self, message):
        if "Content Security Policy" in message.text:  # a request that only the backstop stopped
            self.problems.append(message.text)


@contextmanager
def serving(*arguments, cwd=ROOT, base="", port=0, **environment):
    """Run `python ARGUMENTS` with {port} filled in, and give its address once it answers."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}{base}"
    command = [sys.executable, *(str(argument).replace("{port}", str(port)) for argument in arguments)]
    process = subprocess.Popen(command, cwd=cwd, env=os.environ | {"KMAPP_WARM_UP": "0"} | environment)
    try:
        direct, deadline = urllib.request.build_opener(urllib.request.ProxyHandler({})), time.time() + PATIENCE / 1000
        while True:
            assert process.poll() is None and time.time() < deadline, "the server did not start"
            try:
                direct.open(f"{url}/_stcore/health", timeout=10).close()
                break
            except OSError:
                time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="package")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="package")
def server(browser):
    with serving("-m", "streamlit", "run", "app.py", "--server.port={port}") as url:
        yield url


@pytest.fixture
def start_server(browser):
    """`serving`, for a test that needs a server of its own."""
    with ExitStack() as stack:
        yield lambda *arguments, **keywords: stack.enter_context(serving(*arguments, **keywords))


@pytest.fixture
def serve(browser):
    """`serving` itself, for a test that ends its server midway."""
    return serving


@pytest.fixture
def new_tab(browser, request, tmp_path):
    """Makes a tab for another person. A request to another host or an exception on screen fails the test."""
    tabs = []

    def new_tab(theme="light", url=None, width=1366, height=768, beside=None, touch=False):
        """With `beside`, it is one more tab of that tab's browser."""
        looks = {"viewport": {"width": width, "height": height}, "color_scheme": theme, "has_touch": touch}
        context = beside.page.context if beside else browser.new_context(**looks)
        tabs.append(Tab(context.new_page(), url or request.getfixturevalue("server"), tmp_path))
        return tabs[-1]

    yield new_tab
    with ExitStack() as stack:
        for tab in tabs:
            stack.callback(tab.page.context.close)
        for tab in tabs:
            tab.check()


@pytest.fixture
def tab(new_tab):
    """A tab that has visited nothing yet: `tab.visit("clusters").open_sample("iris").screenshot("clusters")`."""
    return new_tab()
