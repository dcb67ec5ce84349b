"""How did the algorithm get there, on my data?"""

import inspect
from functools import partial

import streamlit as st

from kmapp.engine import reference
from kmapp.methods import METHODS, METRICS, metric_of
from kmapp.teaching.replay.arithmetic import MOST_CENTERS, MOST_COLUMNS, MOST_ROWS
from kmapp.ui.assets import asset
from kmapp.ui.editors.method import k_field
from kmapp.ui.editors.start import start_chooser, start_options
from kmapp.ui.shell.page import page
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.teaching.playback import has_steps
from kmapp.ui.teaching.player import offline_page, player
from kmapp.ui.widgets import attempt, preset, setting

GUIDE = f"""
- **This is the real fit.** Its last frame is the result on the other pages, and a setting changed here changes them
  too. Clusters carry the numbers of the segments that they become: largest first, or as you typed them.
- **Keys.** Space plays and pauses. ← and → take one step, as does a presenter's clicker. Home and End jump,
  + and − set the speed, F fills the screen, and A shows the arithmetic.
- **Regions.** With one or two fitted columns, the map is the very space that k-means works in, and shows the area
  nearest to each centre. Pick two columns under Options to see them.
- **Homework.** With at most {MOST_ROWS} rows, {MOST_COLUMNS} columns and {MOST_CENTERS} centres,
  *Arithmetic* writes out every step. Use the values as typed (under Options), and choose the initializer
  *Centres by hand*.
"""


def nothing_to_replay(workspace: Workspace) -> None:
    analysis, fitting = workspace.analysis, workspace.analysis.settings.fitting
    method, metric = METHODS[fitting.method], metric_of(analysis.features, fitting)
    how = method.title + ("" if metric == method.metrics[0] else f" with the {METRICS[metric]} distance")
    st.info(
        f"**There are no steps to replay.** These segments come from {how}, which left no record of its steps. "
        "The replay shows k-means and mini-batch k-means, with any distance but DTW, and Gaussian mixtures.",
        icon=":material/info:",
    )
    plain = {"method": "kmeans", "metric": "euclidean" if analysis.features.natural_metric == "dtw" else "auto"}
    if not plain.items() <= dict(fitting).items():
        st.button("Switch to k-means", type="primary", on_click=attempt(workspace.change, **plain))
    st.page_link("pages/playground.py", label="Watch k-means in the Playground", icon=":material/gesture:")


def controls(workspace: Workspace, bar: st.delta_generator.DeltaGenerator) -> None:
    fitting, features = workspace.analysis.settings.fitting, workspace.analysis.features
    k_field(workspace, bar)
    start_chooser(workspace, bar)
    reseed = attempt(workspace.change, seed=fitting.seed + 1)
    bar.button("Another start", icon=":material/casino:", on_click=reseed, disabled=fitting.init == "manual")
    with bar.popover("Options", icon=":material/tune:"):
        columns = list(dict.fromkeys([*features.fitted, *features.described]))
        setting(workspace, st.multiselect, "columns", "Columns to fit", shown=features.fitted, options=columns)
        preset(workspace, "One plain run: no restarts, no refinement", restarts=1, refine=False)
        as_typed = "Values as typed: no scaling, transform or clipping"
        preset(workspace, as_typed, scale="none", transform="none", transforms={}, outliers="keep")
    with st.container(key="start_options"):
        start_options(workspace)


with page("Steps", "How did the algorithm get there, on my data?") as workspace:
    st.html(f"<style>{asset('teaching/pages.css')}</style>")
    analysis, bar = workspace.analysis, st.container(horizontal=True, vertical_alignment="bottom")
    if METHODS[analysis.settings.fitting.method].replays:
        controls(workspace, bar)  # before the fit, so that a refused start can be mended here
    elif analysis.settings.fitting.method == "gmm":
        k_field(workspace, bar)
    if not has_steps(analysis.fit.clustering.original):
        nothing_to_replay(workspace)
    else:
        if analysis.fit.clustering.unshaped:
            st.caption("This replays the fit before your merges and splits, so it ends with the segments as they were.")
        player(analysis, key="replay")
        bar.space("stretch")
        bar.download_button(
            "Download the animation",
            partial(offline_page, analysis),
            "k-means-steps.html",
            "text/html",
            help="One HTML file that plays offline. It holds the drawn rows' names and places on the map.",
            on_click="ignore",
            icon=":material/download:",
        )
        st.expander("Using the replay").markdown(GUIDE)
    with st.expander("The algorithm in twenty lines of NumPy"):
        st.code(inspect.getsource(reference), "python")
        st.caption("The app runs a compiled version, which its tests compare with this one after every step.")
