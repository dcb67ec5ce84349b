"""Every feature through each interface that reaches it. Each function yields a feature and the seconds it took."""

import json
import re
import subprocess
import sys
from functools import partial

import pandas as pd
from browser import waited
from starlette.testclient import TestClient
from timing import now

import kmapp
from kmapp.methods import METHODS
from kmapp.service import application

COMMAND = [sys.executable, "-c", "from kmapp.cli import main; main()"]
PAGES = [
    "Prepare",
    "Choose k",
    "Clusters",
    "Profiles",
    "Compare",
    "Steps",
    "Playground",
    "Initializers",
    "Present",
    "Score",
]
OTHER_METHODS, TABLES, REPORTS = list(METHODS)[1:], ("csv", "xlsx", "parquet"), ("html", "pptx", "xlsx")


def timed(feature, action, *arguments):
    began = now()
    try:
        action(*arguments)
    except kmapp.InputError:
        feature += " (refused)"
    return feature, now() - began


def command(*arguments):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode == 2 and "Usage:" not in done.stderr:
        raise kmapp.InputError(done.stderr)
    done.check_returncode()


def in_python(file, folder):
    yield timed("read", kmapp.read_table, file)
    analysis = kmapp.Analysis(kmapp.read_table(file))
    yield timed("segments and summary", analysis.summary)
    for ending in TABLES:
        yield timed(f"export .{ending}", lambda to: kmapp.write_table(analysis.labelled(), to), folder / f"t.{ending}")
    for ending in REPORTS:
        yield timed(f"report .{ending}", analysis.report, folder / f"report.{ending}")
    yield timed("score", lambda: analysis.model.score(analysis.table).labelled())
    yield timed("SQL", analysis.model.sql, "timed")
    yield timed("restore", lambda: kmapp.restore(analysis.model, analysis.table).names)
    for method in OTHER_METHODS:
        yield timed(method, lambda method: analysis.with_options(method=method).fit.clustering, method)


def on_command_line(file, folder):
    cluster, model = partial(command, "cluster", file), folder / "model.json"
    yield timed("cluster", cluster, "--model", model)
    yield timed("score", command, "score", model, file, "--out", folder / "scored.csv")
    yield timed("export .csv", cluster, "--out", folder / "t.csv")
    yield timed("three reports", cluster, *(f"--report={folder}/report.{ending}" for ending in REPORTS))
    for method in OTHER_METHODS:
        yield timed(method, cluster, "--method", method)


def at_predict(file, folder):
    client = TestClient(application(kmapp.load_model(folder / "model.json")), "http://127.0.0.1")
    rows = json.loads(pd.read_csv(file, nrows=200).to_json(orient="records"))
    for some in (rows[:1], rows):
        yield timed(f"{len(some)} rows", lambda body: client.post("/predict", json=body).raise_for_status(), some)


def downloads(tab, page, menu, *buttons):
    tab.go(page).click(menu)
    for button in buttons:
        yield timed(f"{page}: download {button}", tab.download, re.compile(f"^{button}$"))
    tab.page.keyboard.press("Escape")


def in_browser(tab, file):
    yield "upload to the whole first page", waited(tab.visit().upload(file))
    for page in PAGES:
        yield page, waited(tab.go(page))
        for other in tab.page.get_by_role("tab").all()[1:]:
            other.click()
            yield f"{page}: {other.inner_text()}", waited(tab)
    tab.page.get_by_role("tab").first.click()
    tab.settle().page.locator(".st-key-rows_file input[type=file]").set_input_files(file)
    tab.page.get_by_role("button", name="Download the table").wait_for(timeout=600_000)
    yield "Score: upload rows", waited(tab)
    yield from downloads(tab, "Present", re.compile("Download"), "PowerPoint", "Web page", "Excel workbook")
    yield from downloads(tab, "Profiles", "Download the table", "CSV", "Excel", "Parquet")
    tab.go("Clusters").page.get_by_role("tab").first.click()
    for drawing in ("PCA in 3-D", "UMAP", "t-SNE", "Two columns", "PCA"):
        tab.settle().page.get_by_role("radio", name=drawing, exact=True).click()
        yield f"map: {drawing}", waited(tab)
    for method in OTHER_METHODS:
        tab.page.get_by_role("combobox", name="Method").fill(METHODS[method].title)
        tab.page.get_by_role("option", name=METHODS[method].title, exact=True).click()
        yield method, waited(tab)


def kind_in_python(kind, file):
    return timed("segments and summary", lambda: kmapp.analyze(file, kind=kind).summary())


def kind_on_command_line(kind, file):
    return timed("cluster", command, "cluster", file, "--kind", kind)


def kind_in_browser(tab, kind, file):
    yield "upload to the whole first page", waited(tab.visit().upload(file))
    if kind != "image":
        tab.page.locator(f".st-key-kind-{kind} button").click()
        yield "take the offered kind", waited(tab)
