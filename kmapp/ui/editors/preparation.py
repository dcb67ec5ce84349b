"""How every column is filled, transformed, clipped, scaled and reduced."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmapp.ui.editors.columns import TRANSFORMS
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.widgets import setting

CHOICES = {
    "missing": (
        "Missing values",
        {"median": "Fill with median", "knn": "Fill from similar rows", "drop": "Drop the row"},
        "A row that lacks over half of its values is never clustered.",
    ),
    "transform": (
        "Transform",
        TRANSFORMS,
        "Auto puts a column on a log scale only where that at least halves a strong skew.",
    ),
    "outliers": (
        "Outliers",
        {
            "clip": "Clip",
            "keep": "Keep",
            "sigma": "Set aside: 3 sigma",
            "isolation-forest": "Set aside: Isolation Forest",
            "lof": "Set aside: LOF",
        },
        "Clipping pulls values in to 4 standard deviations and keeps every row. Rows set aside stay in the export.",
    ),
    "scale": (
        "Scaling",
        {"standard": "Standard", "minmax": "Min-max", "robust": "Robust", "none": "None"},
        "Without scaling, the column with the largest numbers decides the segments.",
    ),
    "reduce": (
        "Reduction",
        {"none": "None", "pca": "PCA", "svd": "Truncated SVD"},
        "Clusters on a few combinations of the columns. It helps when there are many, or they repeat each other.",
    ),
}


def preparation_controls(workspace: Workspace, row: DeltaGenerator) -> None:
    preparation = workspace.analysis.settings.preparation
    slots = {name: row.container(width="stretch") for name in CHOICES}
    for name, (label, words, hint) in CHOICES.items():
        with slots[name]:
            setting(workspace, st.selectbox, name, label, options=list(words), format_func=words.get, help=hint)
    with slots["outliers"]:
        if preparation.outliers in ("isolation-forest", "lof"):
            shares = sorted({0.001, 0.005, 0.01, 0.02, 0.05, 0.1, preparation.outlier_share})
            as_percent = "{:.1%}".format
            setting(workspace, st.selectbox, "outlier_share", "Share of rows", options=shares, format_func=as_percent)
    with slots["reduce"]:
        if preparation.reduce == "pca":
            setting(workspace, st.slider, "variance", "Variance kept", min_value=0.01, max_value=1.0, format="percent")
        if preparation.reduce == "svd":
            setting(workspace, st.number_input, "components", "Components", min_value=1)
