"""How much does the start matter?"""

from functools import partial

import numpy as np
import streamlit as st

from kmapp.figures.fit import race_plot
from kmapp.figures.maps import start_map
from kmapp.insight.advice import advice
from kmapp.insight.race import AS_GOOD, Race, race, rerun
from kmapp.phrases import count, percent
from kmapp.ui.page import page
from kmapp.ui.player import player
from kmapp.ui.start_editor import INITS
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.widgets import chart, view
from kmapp.ui.workspace import Workspace

USUAL = ["random", "k-means++", "farthest", "parallel", "pca-grid"]
REFINED = "k-means++, then refined"


def results(raced: Race, workspace: Workspace) -> None:
    standings = raced.standings()
    excesses = {INITS[init]: raced.runs["excess"][raced.runs["init"] == init].to_numpy() for init in standings.index}
    chart(race_plot({REFINED: raced.refined, **excesses}, REFINED), config={"displayModeBar": False})
    number = st.column_config.NumberColumn
    columns = {
        "init": st.column_config.TextColumn("Initializer"),
        "reached": st.column_config.ProgressColumn("Reached the best", format="percent", min_value=0, max_value=1),
        "typical": number("Typically above it", format="percent", step=0.0001),
        "worst": number("At worst", format="percent", step=0.0001),
        "iterations": number("Iterations", format="%.0f"),
        "seconds": number("Seeding, ms", format="%.1f"),
        "quality": number("Start quality", format="%.0f", help="From 0 to 100: how evenly the centres are spaced."),
    }
    st.dataframe(standings.assign(seconds=1000 * standings["seconds"]).rename(index=INITS), column_config=columns)
    st.caption(f"A run reached the best if it ended within {percent(AS_GOOD)} of it. Other figures are medians.")


def pick(raced: Race, workspace: Workspace) -> str:
    inits = list(raced.standings().index)
    worst = raced.runs["init"].iloc[raced.runs["inertia"].argmax()]
    return view(
        workspace, st.selectbox, "race_one", worst, "Initializer", options=inits, format_func=INITS.get, width=260
    )


def starts(raced: Race, workspace: Workspace) -> None:
    init, projection = pick(raced, workspace), workspace.analysis.projection("pca")
    every = np.vstack(raced.runs["start"][raced.runs["init"] == init].tolist())
    best, worst = (projection.place(raced.run(init, worst)["start"]) for worst in (False, True))
    step = 1 + len(projection.points) // 2500
    chart(start_map(projection.points[::step], projection.axes, projection.place(every), best, worst))
    st.caption(projection.faithfulness + " The grey rows are a sample." * (step > 1))


def worst_run(raced: Race, workspace: Workspace) -> None:
    analysis, run = workspace.analysis, raced.run(init := pick(raced, workspace), worst=True)
    fitting = analysis.settings.fitting.changed(init=init, seed=int(run["seed"]), method="kmeans")
    clustering = analysis.cached(
        "rerun", run["start"].tobytes(), lambda: rerun(analysis.features, fitting, run["start"])
    )
    st.caption(f"Seed {run['seed']} ended {percent(run['excess'])} above the best inertia.")
    player(analysis, clustering, key="worst_run", init=init)


def tips(workspace: Workspace) -> None:
    analysis = workspace.analysis
    st.markdown(
        "\n".join(f"- {tip}" for tip in analysis.from_features("advice", None, lambda: advice(analysis.features.X)))
    )
    st.caption("These are rules of thumb from the table's shape. The race shows what holds on the table itself.")


with page("Initializers", "How much does the start matter?") as workspace:
    analysis, fitting = workspace.analysis, workspace.analysis.settings.fitting
    unset = {"rules": not fitting.rules, "manual": not fitting.centers}
    offered = {"options": [init for init in INITS if not unset.get(init)], "format_func": INITS.get}
    left, right = st.columns([4, 1], gap="large")
    inits = view(
        workspace, left.pills, "race", USUAL, "Initializers in the race", selection_mode="multi", wrap=True, **offered
    )
    seeds = view(workspace, right.number_input, "race_seeds", 20, "Seeds each", min_value=2, max_value=200, step=10)
    if not inits:
        st.info("Choose at least one initializer.")
        st.stop()
    k = analysis.wanted_k or analysis.default_k()
    raced = analysis.cached("race", (tuple(inits), seeds), lambda: race(analysis.features, k, fitting, inits, seeds))
    reached, refined = (percent((excess <= AS_GOOD).mean()) for excess in (raced.runs["excess"], raced.refined))
    sampled = f" On a weighted sample of {count(raced.rows, 'row')}." if raced.rows < len(analysis.features.X) else ""
    st.markdown(
        f"**With k = {k}, {reached} of plain runs reached the best result**, and the worst ended "
        f"{percent(round(raced.runs['excess'].max(), 9))} above it. With refinement, {refined} did.{sampled}"
    )
    tabs = {"Results": results, "Starting centres": starts, "Replay the worst run": worst_run}
    lazy_tabs(workspace, "race", {**{name: partial(body, raced) for name, body in tabs.items()}, "Advice": tips})
