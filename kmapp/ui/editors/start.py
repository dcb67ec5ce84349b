"""Choosing how the centres start, with editors for business rules and for centres given by hand."""

from typing import Any, get_args

import pandas as pd
import streamlit as st

from kmapp.methods import METHODS
from kmapp.methods.starts import example_centers, example_rule, matching
from kmapp.phrases import count
from kmapp.settings.fitting import Comparison
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import attempt, setting

INITS = {
    "k-means++": "k-means++",
    "random": "Random rows",
    "farthest": "Farthest first",
    "parallel": "k-means‖",
    "density": "Density-weighted",
    "pca-grid": "PCA grid",
    "hierarchical": "Hierarchical (Ward)",
    "stream": "Stream window",
    "rules": "Business rules",
    "manual": "Centres by hand",
}
REPLACEMENTS = {"recent": "The oldest row", "reservoir": "A random row", "farthest": "The farthest row, rarely"}


def start_chooser(workspace: Workspace, where: Any) -> None:
    """Rules and centres open on a working example, so the page never starts with a refusal."""

    def choose() -> None:
        init, analysis = st.session_state["setting:init"], workspace.analysis
        fitting, options = analysis.settings.fitting, dict[str, Any]()
        if init == "rules" and not fitting.rules:
            options["rules"] = [example_rule(analysis.features)]
        if init == "manual" and not fitting.centers:
            options["centers"] = example_centers(analysis.features, analysis.fit.clustering)
        if fitting.k and fitting.k < fitting.typed_starts.get(init, 0):  # what was typed earlier decides k again
            options["k"] = None
        if init in ("rules", "manual") and analysis.features.view != "plain":  # they are placed in the view on screen
            options["view"] = analysis.features.view
        workspace.change(init=init, **options)

    st.session_state["setting:init"] = workspace.analysis.settings.fitting.init
    where.selectbox(
        "Initializer", INITS, format_func=INITS.get, key="setting:init", on_change=attempt(choose), width=190
    )


def start_options(workspace: Workspace) -> None:
    fitting = workspace.analysis.settings.fitting
    init = fitting.init if METHODS[fitting.method].starts else None
    if init == "density":
        pull = {"min_value": 0.0, "max_value": 100.0, "step": 0.1, "width": 220}
        setting(workspace, st.number_input, "density_alpha", "Pull of dense areas (α)", **pull)
    elif init == "stream":
        row = st.container(horizontal=True)
        size = {"min_value": 1, "max_value": 10**6, "step": 500, "width": 220}
        setting(workspace, row.number_input, "window", "Rows in the window", **size)
        choices = {"options": list(REPLACEMENTS), "format_func": REPLACEMENTS.get, "width": 260}
        setting(workspace, row.selectbox, "replacement", "A new row replaces", **choices)
    elif init == "rules":
        with st.expander("Your rules", expanded=True):
            _rules_editor(workspace)
    elif init == "manual":
        with st.expander("Your starting centres", expanded=True):
            _centers_editor(workspace)


def _rules_editor(workspace: Workspace) -> None:
    features, rules = workspace.analysis.features, workspace.analysis.settings.fitting.rules
    st.caption(
        "Lines with the same name, or none, form one rule. A single rule's rows are split into all the centres; "
        "several rules anchor one centre each, and give it their name."
    )
    lines = [(rule.name, part.column, part.comparison, str(part.value)) for rule in rules for part in rule.conditions]
    kinds = {
        "Column": st.column_config.SelectboxColumn(options=list(features.plan), required=True),
        "Comparison": st.column_config.SelectboxColumn(options=get_args(Comparison), default=">", required=True),
    }
    frame = pd.DataFrame(lines, columns=["Name", "Column", "Comparison", "Value"], dtype="str")
    edited = st.data_editor(frame, num_rows="dynamic", column_config=kinds, key=f"rules:{hash(rules)}", hide_index=True)
    named = edited.assign(Name=edited["Name"].replace("", None).ffill())  # a blank name continues the rule above
    complete = named.dropna(subset=["Column", "Comparison", "Value"]).fillna("").rename(columns=str.lower)
    groups = complete.set_index("name").groupby(level=0, sort=False)
    if not edited.equals(frame) and len(complete) == len(edited):
        _apply(workspace, rules=[{"name": name, "conditions": parts.to_dict("records")} for name, parts in groups])
    sizes = (
        f"{rule.name or 'The rule'} matches {count(int(matching(features, rule).sum()), 'row')}." for rule in rules
    )
    st.caption(plain(" ".join(sizes)))


def _centers_editor(workspace: Workspace) -> None:
    features, centers = workspace.analysis.features, workspace.analysis.settings.fitting.centers
    st.caption("A line per starting centre, in the table's own units. An empty cell takes the column's typical value.")
    frame = pd.DataFrame(
        [{name: str(value) for name, value in one.items()} for one in centers], columns=features.fitted, dtype="str"
    )
    edited = st.data_editor(frame, num_rows="dynamic", key=f"centers:{hash(str(centers))}", hide_index=True)
    filled = [line.dropna().to_dict() for _, line in edited.replace("", None).iterrows()]
    filled = [center for center in filled if center]  # a blank line is not a centre yet
    if filled and filled != [line.dropna().to_dict() for _, line in frame.iterrows()]:
        _apply(workspace, centers=filled, k=None)


def _apply(workspace: Workspace, **options: Any) -> None:
    before = workspace.analysis.settings
    workspace.change(**options)
    if workspace.analysis.settings != before:
        st.rerun()
