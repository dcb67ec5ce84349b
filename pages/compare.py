"""Would another method or an earlier run say something else?"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from kmapp.analysis.comparing import Entry, compare, differences
from kmapp.compare.contenders import MOST_ROWS, Contender, judgement
from kmapp.engine.clustering import NOISE
from kmapp.figures.methods import small_map
from kmapp.methods import METHODS
from kmapp.phrases import count, percent
from kmapp.settings import Fitting
from kmapp.ui.shell.page import page
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.text import plain
from kmapp.ui.views.alternatives import show_alternatives
from kmapp.ui.views.in_use import OTHER_WAYS
from kmapp.ui.views.maps import sample_note
from kmapp.ui.views.rows import show_moves
from kmapp.ui.widgets import attempt, fitted_chart, single_click_key, view

MOST_PINNED, MOST_POINTS = 6, 1200
USUAL = ["kmeans", "gmm", "agglomerative", "hdbscan"]


def maps(entries: list[Entry], workspace: Workspace) -> None:
    analysis, projection = workspace.analysis, workspace.analysis.fit.projection("pca", MOST_POINTS)
    points, rows = projection.points, analysis.features.rows[projection.shown]
    across = 3 if math.ceil(len(entries) / 3) == math.ceil(len(entries) / 4) else 4  # larger maps, if in as few lines
    for first in range(0, len(entries), across):
        for at, (column, entry) in enumerate(zip(st.columns(across), entries[first:], strict=False), first):
            with column.container(border=True, height="stretch", vertical_alignment="distribute", gap="xsmall"):
                card(workspace, at, entry, points, rows)
    sampled = sample_note(analysis, projection.shown)
    weighted = " Shares of rows are weighted." if analysis.features.weight_column else ""
    legend = f"Matching segments share a colour, and grey rings are noise.{weighted}"
    st.caption(f"{legend} {projection.faithfulness} {sampled}")


def card(workspace: Workspace, at: int, entry: Entry, points: np.ndarray, rows: np.ndarray) -> None:
    st.markdown(f"**{entry.title}**" + (" :blue-badge[in use]" if at == 0 else ""))
    if entry.is_pinned:
        st.caption(plain(differences(entry.settings, workspace.analysis.settings)))
    if found := entry.result:
        hues = np.append(found.hues, NOISE)[found.segments[rows]]
        drawn = small_map(points, hues, workspace.analysis.fit.profiles.colors)
        fitted_chart(drawn, f"rival-{at}", key=f"map:{at}", config={"staticPlot": True})
        st.caption(outcome(found, entry.settings.fitting, in_use=at == 0))
    else:
        st.caption(plain(entry.refusal))
    with st.container(horizontal=True):
        steps = {} if entry.is_pinned else {"steps": workspace.analysis.settings.fitting.steps}
        adopt = attempt(workspace.change, **entry.settings.options() | steps)
        key = single_click_key("adopt", entry.settings, entry.is_pinned)
        st.button("Use this", key=key, on_click=adopt, disabled=at == 0 or not found)
        if entry.is_pinned:
            unpin = attempt(workspace.unpin, entry.settings)
            st.button("Unpin", key=single_click_key("unpin", entry.settings), type="tertiary", on_click=unpin)


def outcome(found: Contender, fitting: Fitting, in_use: bool) -> str:
    told, source_of_k = count(found.k, "segment"), METHODS[fitting.method].k
    if not fitting.steps and (source_of_k == "found" or (source_of_k == "chosen" and fitting.k is None)):
        told += " by its own count"
    if found.noise:
        told += f", {percent(found.noise)} noise"
    if fitting.limits_sizes and not METHODS[fitting.method].keeps_sizes:
        told += ", without the size limits"
    return told if in_use else f"{told} · {percent(found.moves.share)} of rows move"


def scores(entries: list[Entry], _: Workspace) -> None:
    results = [entry.result for entry in entries if entry.result]
    lines = [
        {
            "Result": one.title,
            "Segments": one.k,
            "Noise": 100 * one.noise,
            "Silhouette": one.silhouette,
            "Neighbours split": 100 * one.split,
            "Agreement (ARI)": one.ari,
            "Rows that move": len(one.moves.moved),
            "Seconds": one.seconds,
        }
        for one in results
    ]
    formats = dict.fromkeys(("Noise", "Neighbours split"), "%.1f%%") | {
        "Seconds": "%.3f",
        "Rows that move": "localized",
    }
    formats |= dict.fromkeys(("Silhouette", "Agreement (ARI)"), "%.2f")
    config = {name: st.column_config.NumberColumn(format=form) for name, form in formats.items()}
    st.dataframe(pd.DataFrame(lines), hide_index=True, column_config=config, height="content")
    st.caption(
        "The silhouette rewards compact, round segments. **Neighbours split** is the share of neighbouring rows put in "
        f"different segments, and favours no shape. Both use the same rows (at most {MOST_ROWS:,}) and preparation for "
        "every result, and leave noise out. Agreement with the result in use runs from 0 (chance) to 1."
    )


def who_moves(entries: list[Entry], workspace: Workspace) -> None:
    others = {entry.title: entry for entry in entries[1:] if entry.result}
    if not others:
        st.info("Choose another method first.")
        return
    title = view(workspace, st.selectbox, "rival", next(iter(others)), "If you used", options=others, width=280)
    show_moves(
        workspace.analysis, workspace.analysis.with_options(**others[title].settings.options()), "would change segment"
    )


def compared(show: Callable[[list[Entry], Workspace], None], workspace: Workspace) -> None:
    """The choice of methods and the judgement, above one of the ways to show them."""
    settings, pinned = workspace.analysis.settings, workspace.pinned
    left, right = st.columns([6, 1], vertical_alignment="center")
    offered = {
        "options": METHODS,
        "format_func": lambda name: METHODS[name].title,
        "selection_mode": "multi",
        "wrap": True,
    }
    methods = view(workspace, left.pills, "methods", USUAL, "Methods", label_visibility="collapsed", **offered)
    told = "Keeps the result in use here, to compare with after you change a setting."
    full = settings in pinned or len(pinned) >= MOST_PINNED
    pin = attempt(workspace.pin, settings)
    right.button("Pin this run", icon=":material/push_pin:", on_click=pin, disabled=full, help=told, width="stretch")
    entries = compare(workspace.analysis, methods, pinned)
    has_groups = workspace.analysis.fit.verdict.structure.level != "none"
    st.info(judgement([entry.result for entry in entries if entry.result], has_groups), icon=":material/lightbulb:")
    show(entries, workspace)
    if settings.fitting.steps:
        adopting = " *Use this* takes along those that still apply." if show is maps else ""
        st.caption(f"Other methods are shown without your merges and splits.{adopting}")


with page("Compare", "Would another method or an earlier run say something else?") as workspace:
    tabs: dict[str, Callable[[Workspace], None]] = {
        "Maps": partial(compared, maps),
        "Scores": partial(compared, scores),
        "Who moves": partial(compared, who_moves),
        OTHER_WAYS: show_alternatives,
    }
    lazy_tabs(workspace, "compare", tabs)
