"""Random settings on odd tables, through every page and export: only a right result or a clear message may come."""

import io
import os
from contextlib import suppress
from functools import partial
from typing import get_args

import lxml.html
import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

import kmapp
from kmapp.io.write import to_bytes
from kmapp.methods import METHODS
from kmapp.prepare.tailoring.formulas import quoted
from kmapp.prepare.tailoring.lassos import REASONS, lasso
from kmapp.reports import build_report, render
from kmapp.settings import fitting, preparation
from kmapp.ui.text import told

CASES = range(int(os.environ.get("KMAPP_FIRST_CASE", 0)), int(os.environ.get("KMAPP_CASES", 24)))
PAGES = {
    "data": {"tabs:data": ["Rows", "Columns"]},
    "prepare": {},
    "choose_k": {
        "tabs:choose_k": ["More scores", "How segments split", "Stability"],
        "scores": [["Gap"], ["Davies-Bouldin", "Mean diameter", "Calinski-Harabasz"]],
    },
    "clusters": {
        "tabs:clusters": ["Map", "Map", "Silhouettes", "Convergence", "Dendrogram", "Who moved"],
        "map": ["pca", "pca3", "columns"],
    },
    "profiles": {
        "tabs:profiles": ["Cards", "Side by side", "Distributions", "Rules and drivers", "Rows", "Validate"],
        "side_by_side": ["Heatmap", "Lines", "Table", "Sizes", "Best columns"],
        "rows": ["Look up a row", "Typical and borderline", "Most unusual"],
    },
    "compare": {"tabs:compare": ["Maps", "Scores", "Who moves"], "methods": [[method] for method in METHODS]},
    "steps": {},
    "initializers": {
        "race_seeds": [2],
        "tabs:race": ["Results", "Starting centres", "Replay the worst run", "Details", "Advice"],
    },
    "present": {},
    "score": {"tabs:score": ["SQL", "Reproduce"]},
}
# Tabs that only some methods have.
SOMETIMES = {"Convergence", "Dendrogram"}
WEIGHT, DERIVED = "households", "made up"
LIMITS = {"min_size": [0.15, 2], "max_size": [0.55, 50], "equal_sizes": [True]}
NAMES = [
    "spend",
    "Age",
    "年龄",
    "a b",
    "=1+1",
    "<i>x</i>",
    "$5 to $9",
    "segment",
    "Row",
    "Overall",
    "1990",
    "%{y}",
    "x" * 90,
]


def pick(rng, options):
    return options[rng.integers(len(options))]


def odd_table(rng):
    rows = pick(rng, [2, 3, 7, 30, 120, 400])
    group = rng.integers(3, size=rows)
    kinds = [
        lambda: rng.normal(4 * group),
        lambda: rng.normal(4 * group) * pick(rng, [1e-12, 1e12]),
        lambda: rng.lognormal(group, 2).round(2),
        lambda: 1.7e9 + rng.integers(50, size=rows),
        lambda: rng.poisson(0.3, rows),
        lambda: np.where(rng.random(rows) < 0.1, -999, rng.normal(group).round(1)),
        lambda: np.full(rows, 14.62),
        lambda: np.array(["red", "a'b", "![x](y)"])[group],
        lambda: rng.choice(["Yes", "No"], rows),
        lambda: rng.random(rows) < 0.5,
        lambda: pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
    ]
    names = rng.permutation(NAMES)[: rng.integers(1, 7)].tolist()
    frame = pd.DataFrame({name: pick(rng, kinds)() for name in names})
    if rng.random() < 0.25:
        frame[WEIGHT] = rng.integers(1, 9, rows) / 2
    return frame.apply(lambda column: column.mask(rng.random(rows) < pick(rng, [0, 0, 0.1, 0.6])))


def odd_options(rng, frame):
    method = pick(rng, ["kmeans"] * 5 + list(METHODS))
    choices = {
        "k": [1, 2, 3, 5, 12],
        "columns": [[name for name in frame if name != WEIGHT]],
        "transform": get_args(preparation.Transform),
        "scale": get_args(preparation.Scale),
        "missing": get_args(preparation.Missing),
        "outliers": get_args(preparation.Outliers),
        "reduce": get_args(preparation.Reduction),
        "init": [init for init in get_args(fitting.Init) if init not in ("rules", "manual")],
        "metric": [metric for metric in METHODS[method].metrics if metric != "dtw"],
        "refine": [False],
        "max_iter": [1, 3],
        "column_weights": [{frame.columns[0]: 5}],
        "drop_duplicates": [True],
    }
    always = {"method": method, "roles": {WEIGHT: "weight"} if WEIGHT in frame else {}}
    return always | {name: pick(rng, values) for name, values in choices.items() if rng.random() < 0.4}


def odd_tailoring(rng, frame):
    """Derived columns, filters and size limits."""
    table = kmapp.read_table(frame).frame
    limit, picked = pick(rng, list(LIMITS)), np.arange(0, len(table), 3)
    choices = {limit: LIMITS[limit], "lassos": [[lasso(action, table, picked)] for action in REASONS]}
    if numbers := [name for name in table.select_dtypes("number") if table[name].notna().any()]:
        a, b, tested = (pick(rng, numbers) for _ in range(3))
        choices["derive"] = [
            {DERIVED: form.format(quoted(a), quoted(b))} for form in ("{} / {}", "share({0}, {0} + {1})")
        ]
        choices["where"] = [f'"{tested}" >= {table[tested].quantile(0.2)}']
        choices["size_by"] = [a]
    return {name: pick(rng, values) for name, values in choices.items() if rng.random() < 0.3}


def odd_case(case):
    rng = np.random.default_rng(case)
    frame = odd_table(rng)
    options = odd_options(rng, frame) | odd_tailoring(np.random.default_rng([case, 1]), frame)
    try:
        return rng, frame, options, kmapp.analyze(frame, **options)
    except kmapp.InputError as error:
        return rng, frame, options, error


def odd_shaping(rng, analysis):
    """Up to three merges and splits, and sometimes a segment to look inside. A refused one is passed over."""
    for _ in range(pick(rng, [0, 1, 2, 3])):
        first, second = rng.integers(1, analysis.k + 1, 2).tolist()
        with suppress(kmapp.InputError):
            shaped = analysis.split(first, pick(rng, [2, 3])) if first == second else analysis.merge(first, second)
            others = ~np.isin(analysis.segments, [first - 1, second - 1])
            before, after = (np.array([*one.names, ""])[one.segments[others]] for one in (analysis, shaped))
            assert before.tolist() == after.tolist()
            analysis = shaped
    segment = int(rng.integers(1, analysis.k + 1))
    with suppress(kmapp.InputError):
        return analysis, analysis.within(segment) if rng.random() < 0.3 else None
    return analysis, None


def check_result(analysis, frame):
    labelled, summary, fit = analysis.labelled(distances=True), analysis.summary(), analysis.fit.clustering
    segment = labelled.iloc[:, frame.shape[1]].fillna(0).to_numpy(int)
    assert np.bincount(segment, minlength=fit.k + 1)[1:].tolist() == [one["size"] for one in summary["segments"]]
    assert labelled["not_clustered"].isna().tolist() == (segment > 0).tolist()
    assert len(set(analysis.names)) == fit.k and np.isfinite(summary["inertia"])
    check_shares_and_means(analysis, frame.join(labelled.filter([DERIVED])), segment)
    if limits := analysis.fit.job.limits:
        assert limits.are_met_by(fit.original.labels, fit.original.k) or (limits.equal and limits.column)
    if fit.by_centers:
        distances = labelled.filter(regex="^distance_to_")[segment > 0]
        assert labelled["distance"][segment > 0].tolist() == pytest.approx(distances.min(axis=1).tolist())
    if fit.scorable and analysis.settings.preparation.missing != "knn":
        scored = kmapp.load_model(analysis.model.to_json().encode()).score(frame).placement
        same = (scored.labels + 1 == segment) | (np.abs(scored.margin) < 1e-9 * (1 + scored.distance))
        assert same[segment > 0].all()
    for format, read in (
        ("csv", pd.read_csv),
        ("parquet", pd.read_parquet),
        ("xlsx", partial(pd.read_excel, engine="openpyxl")),
    ):
        assert (
            read(io.BytesIO(to_bytes(labelled, format))).iloc[:, frame.shape[1]].fillna(0).tolist() == segment.tolist()
        )
    check_reports(analysis, summary)


def check_shares_and_means(analysis, frame, segment):
    weights = frame[WEIGHT] if WEIGHT in frame else pd.Series(1.0, frame.index)
    for one in analysis.summary()["segments"]:
        own = segment == one["id"]
        assert one["share"] == pytest.approx(weights[own].sum() / weights[segment > 0].sum())
        for column, mean in one["means"].items():
            if frame[column].dtype.kind not in "if":
                continue
            values = frame[column][own & ~frame[column].isin(analysis.features.plan[column].codes)].dropna()
            if values.empty:
                assert mean is None
            elif analysis.features.plan[column].kind != "flag":
                expected = np.average(values, weights=weights[values.index])
                assert mean == pytest.approx(expected, rel=1e-9, abs=1e-9 * values.abs().max())


def check_reports(analysis, summary):
    """Each format opens in another reader, and tells of this result."""
    report, sizes = build_report(analysis), [one["size"] for one in summary["segments"]]
    cells = pd.read_excel(io.BytesIO(render(report, "xlsx")), header=None, engine="openpyxl")
    below_the_header = cells[cells.index > cells[0].eq("Segment").idxmax()].head(len(sizes))
    assert below_the_header[1].tolist() == list(analysis.names) and below_the_header[2].tolist() == sizes
    slides = Presentation(io.BytesIO(render(report, "pptx"))).slides
    pages = lxml.html.fromstring(render(report, "html")).find_class("slide")
    assert len(slides) == len(pages) >= len(report.slides)
    for slide, page in zip(slides, pages, strict=True):
        assert "".join(slide.shapes.title.text.split()) in "".join(page.text_content().split())


def test_most_cases_give_a_result():
    """Or refusing everything would pass."""
    assert np.mean([isinstance(odd_case(case)[-1], kmapp.Analysis) for case in range(24)]) >= 0.6


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", CASES)
def test_a_right_result_or_the_same_refusal_on_the_pages(open_page, case):
    rng, frame, options, outcome = odd_case(case)
    print(frame.head(8), options, outcome, sep="\n")
    refusals = [told(outcome)] if isinstance(outcome, kmapp.InputError) else []
    inside = None
    if not refusals:
        outcome, inside = odd_shaping(rng, outcome)
        options["steps"] = outcome.settings.fitting.steps
        check_result(outcome, frame)
    app = open_page("data", frame, **options)
    if inside:
        check_result(inside, frame[outcome.segments == inside.outer.segment - 1])
        app.workspace.look_inside(inside.outer.segment)
    for page, views in PAGES.items():
        app.workspace.view = chosen = {name: pick(rng, values) for name, values in views.items()}
        app.session_state[f"panel:{pick(rng, ['filter', 'derive', 'sizes'])}"] = True
        app.switch_page(f"pages/{page}.py").run()
        if page in ("data", "clusters", "profiles", "compare", "present"):
            assert [error.value for error in app.error] == refusals, page
        if offered := {tab.label for tab in app.tabs}:
            wanted = {tab for name, tab in chosen.items() if name.startswith("tabs:")}
            assert wanted - SOMETIMES <= offered or page == "score", "a tab was renamed, and is no longer tried"
