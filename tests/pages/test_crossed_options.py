"""Random settings on odd tables, through every page and export: only a right result or a clear message may come."""

import io
import os
from functools import partial
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.io.write import to_bytes
from kmapp.methods import METHODS
from kmapp.reports import FORMATS, build_report, render
from kmapp.settings import fitting, preparation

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
    return frame.apply(lambda column: column.mask(rng.random(rows) < pick(rng, [0, 0, 0.1, 0.6])))


def odd_options(rng, frame):
    method = pick(rng, ["kmeans"] * 5 + list(METHODS))
    choices = {
        "k": [1, 2, 3, 5, 12],
        "columns": [list(frame)],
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
    return {"method": method} | {name: pick(rng, values) for name, values in choices.items() if rng.random() < 0.4}


def check_result(analysis, frame):
    labelled, summary, fit = analysis.labelled(distances=True), analysis.summary(), analysis.fit.clustering
    segment = labelled.iloc[:, frame.shape[1]].fillna(0).to_numpy(int)
    assert np.bincount(segment, minlength=fit.k + 1)[1:].tolist() == [one["size"] for one in summary["segments"]]
    assert labelled["not_clustered"].isna().tolist() == (segment > 0).tolist()
    assert len(set(analysis.names)) == fit.k and np.isfinite(summary["inertia"])
    for one in summary["segments"]:
        for column, mean in one["means"].items():
            if (
                values := analysis.features.values[column][segment == one["id"]]
            ).dtype.kind == "f" and mean is not None:
                assert mean == pytest.approx(values.mean(), rel=1e-9, abs=1e-9 * values.abs().max())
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
    report = build_report(analysis)
    assert all(len(render(report, format)) > 1000 for format in FORMATS)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", CASES)
def test_a_right_result_or_a_clear_message(open_page, case):
    rng = np.random.default_rng(case)
    frame = odd_table(rng)
    options = odd_options(rng, frame)
    print(frame.head(8), options, sep="\n")
    try:
        analysis = kmapp.analyze(frame, **options)
    except kmapp.InputError as error:
        analysis = None
        assert ". " in str(error), "a message gives the cause and then the remedy"
    else:
        check_result(analysis, frame)
    app = open_page("data", frame, **options)
    for page, views in PAGES.items():
        app.workspace.view = {name: pick(rng, values) for name, values in views.items()}
        app.switch_page(f"pages/{page}.py").run()
        if page in ("clusters", "profiles", "present"):
            assert bool(app.error) == (analysis is None), page
