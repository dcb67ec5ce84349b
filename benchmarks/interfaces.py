"""Every feature through each interface that reaches it, ranked by waiting time; and the app beside plain scripts.

Usage: python benchmarks/interfaces.py [goals python commands pages] [--cpu] [--quick]
"""

import json
import subprocess
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path

import features
import follow_ups
import numpy as np
import pandas as pd
from browser import KMAPP, tabs, until_quiet, waited
from timing import QUICK, customers, duration, print_table, run_parts, side_by_side

import kmapp
from kmapp.samples import other_kinds as other_samples

RECIPE = """
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

def recipe(file):
    X = StandardScaler().fit_transform(pd.read_csv(file).select_dtypes("number").dropna())
    fits = [KMeans(k, n_init=10, random_state=0).fit(X) for k in range(2, 11)]
    return max(fits, key=lambda fit: silhouette_score(X, fit.labels_)).labels_, PCA(2).fit_transform(X)
"""
RECIPE_PAGE = """
import plotly.express as px
import streamlit as st

st.title("Recipe")
if file := st.file_uploader("File"):
    labels, points = recipe(file)
    st.plotly_chart(px.scatter(x=points[:, 0], y=points[:, 1], color=labels.astype(str)))
"""
FIGURES_PAGE = """
import json, pathlib
import plotly.graph_objects as go
import streamlit as st

def page(title):
    def draw():
        st.title(title)
        for at, figure in enumerate(json.loads(pathlib.Path(__file__).with_name("figures.json").read_text())[title]):
            st.plotly_chart(go.Figure(figure, skip_invalid=True), key=f"{title}{at}")
    return st.Page(draw, title=title, url_path=title.replace(" ", ""))

st.navigation([page(title) for title in ("Data", "Choose k", "Clusters", "Profiles")]).run()
"""
STREAMLIT = [
    "--server.port={port}",
    "--server.address=127.0.0.1",
    "--browser.gatherUsageStats=false",
    "--server.headless=true",
]


def table(rows, columns, categories=0):
    X, rng = customers(rows, columns, 5, 1), np.random.default_rng(rows)
    frame = pd.DataFrame(np.where(np.arange(columns) % 3, X, 100 * np.exp(X)).round(3)).add_prefix("measure_")
    for at in range(categories):
        frame[f"answer_{at}"] = np.char.add(
            "level ", np.digitize(X[:, at % columns] + rng.normal(size=rows), [-1, 0, 1]).astype(str)
        )
    return frame.iloc[:, columns:] if categories else frame


def run(*command):
    return lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True)


def tables():
    yield "500 × 6", table(500, 6)
    if QUICK:
        return
    yield "200,000 × 12", table(200_000, 12)
    yield "1,500 × 600", table(1500, 600)
    yield "20,000 × 25 categories", table(20_000, 5, 25)


def other_kinds():
    for scale in (1,) if QUICK else (1, 20):
        yield "transactions", other_samples.transactions(700 * scale, seed=1)
        yield "text", other_samples.tickets(1000 * scale, seed=1)
        yield "geo", other_samples.sightings(2500 * scale, seed=1)
        yield "series", other_samples.weekly_sales(200 * scale, seed=1)


def written(folder):
    for title, frame in tables():
        frame.to_csv(file := folder / "timed.csv", index=False)
        yield title, file


def written_kinds(folder):
    others = [(kind, f"{len(made):,} rows", "csv", made.to_csv(index=False).encode()) for kind, made in other_kinds()]
    sides = (400,) if QUICK else (400, 2000)
    others += [("image", f"{side} × {side}", "png", other_samples.sunset(side, side)) for side in sides]
    for kind, size, ending, content in others:
        (file := folder / f"timed.{ending}").write_bytes(content)
        yield kind, f"{kind}, {size}", file


def rank(interface, waits):
    """Each wait is shown as it is measured, since the whole takes long."""
    lines = []
    for title, what, seconds in waits:
        print(f"{duration(seconds):>8}  {title}: {what}", file=sys.stderr)
        lines.append((seconds, title, what))
    ranked = [(duration(seconds), *rest) for seconds, *rest in sorted(lines, reverse=True)]
    title = f"{interface}: the longest of {len(lines)} waits (median {ranked[len(ranked) // 2][0]})"
    print_table(title, ["Wait", "Table", "Feature"], ranked[:25])


def of_tables(folder, *of_each):
    for title, file in written(folder):
        for timings in of_each:
            yield from ((title, *timing) for timing in timings(file, folder))


def python(folder):
    kmapp.analyze(table(300, 4)).report(folder / "warm.pptx")
    kinds = ((title, *features.kind_in_python(kind, file)) for kind, title, file in written_kinds(folder))
    rank("Python", chain(of_tables(folder, features.in_python, follow_ups.in_python), kinds))


def commands(folder):
    kinds = ((title, *features.kind_on_command_line(kind, file)) for kind, title, file in written_kinds(folder))
    of_each = features.on_command_line, features.at_predict, follow_ups.on_command_line
    rank("The command line", chain(of_tables(folder, *of_each), kinds))


def pages(folder):
    def visit(title, timings, *arguments):
        """With --cpu, a wait is the server's processor time since the last one."""
        until_quiet(server)
        with (tab := new_tab()).page.context:
            used = sum(server.cpu_times()[:2])
            for what, seconds in timings(tab, *arguments):
                before, used = used, sum(server.cpu_times()[:2])
                yield title, what, used - before if "--cpu" in sys.argv else seconds

    def visits():
        for title, file in written(folder):
            yield from visit(title, follow_ups.in_browser, file, folder)
            yield from visit(title, features.in_browser, file)
        for kind, title, file in written_kinds(folder):
            yield from visit(title, features.kind_in_browser, kind, file)

    with tabs(KMAPP, folder) as (new_tab, server):
        rank("The pages", visits())


def switches(tab, titles):
    visits = [(page, waited(tab.go(page))) for page in list(titles) * 4]
    return {f"Switch to {page}": min(seconds for visited, seconds in visits if visited == page) for page in titles}


def uploads(new_tab, server, file):
    """The best of three, each in a new tab. The plain script's first sight of its segments is its map."""
    moments = "[window.segmentsAt ?? mapAt, mapAt, Math.max(mapAt, stoppedAt)].map(at => (at - actedAt) / 1000)"
    tab, times = None, []
    for _ in range(3):
        if tab:
            tab.page.context.close()
        tab = new_tab().visit()
        until_quiet(server)
        time.sleep(2)  # choosing a file takes at least that
        tab.page.locator("input[type=file]").first.set_input_files(file)
        tab.page.wait_for_function("window.mapAt", timeout=600_000, polling=500)
        times.append(tab.settle().page.evaluate(moments))
    names = ("Upload to first segments, 9,000 × 17", "Upload to the map", "Upload to the whole page, with the verdict")
    return tab, dict(zip(names, np.min(times, axis=0), strict=True))


def goals(folder):
    file, small, figures = folder / "cards.csv", folder / "small.csv", {}
    table(9000, 17).to_csv(file, index=False)
    table(300, 6).to_csv(small, index=False)
    drawn = "[...document.querySelectorAll('.js-plotly-plot')].map(plot => ({data: plot.data, layout: plot.layout}))"
    with tabs(KMAPP, folder) as (new_tab, server):
        tab, ours = uploads(new_tab, server, file)
        for page in ("Choose k", "Clusters", "Profiles", "Data"):
            figures[page] = json.loads(tab.go(page).page.evaluate(f"JSON.stringify({drawn})"))
        ours |= switches(tab, figures)
        tab.go("Profiles")
        ours["Rename"] = min(
            waited(tab.click("Rename or add a note").fill("Name", f"Name {turn}")) for turn in range(4)
        )
    (folder / "figures.json").write_text(json.dumps(figures))
    (folder / "figures.py").write_text(FIGURES_PAGE)
    (folder / "recipe.py").write_text(RECIPE + RECIPE_PAGE)
    with tabs(["-m", "streamlit", "run", folder / "recipe.py", *STREAMLIT], folder) as (new_tab, server):
        theirs = uploads(new_tab, server, file)[1]
    with tabs(["-m", "streamlit", "run", folder / "figures.py", *STREAMLIT], folder) as (new_tab, _):
        theirs |= switches(new_tab().visit(), figures)
        theirs["Rename"] = theirs["Switch to Profiles"]
    runs = {
        "kmapp": run(*features.COMMAND, "cluster", small),
        "peer": run(sys.executable, "-c", f"{RECIPE}\nrecipe({str(small)!r})"),
    }
    what = "kmapp cluster on 300 × 6, the whole process"
    ours[what], theirs[what] = side_by_side(runs)[0].values()
    lines = [(what, duration(ours[what]), duration(theirs[what]), f"{ours[what] / theirs[what]:.2f}x") for what in ours]
    print_table("Beside plain scripts", ["Work", "kmapp", "Plain script", "Time against it"], lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_parts([goals, python, commands, pages], Path(scratch))
