"""How much does the start matter?"""

from functools import partial
from typing import Any

import streamlit as st

from kmapp.analysis.charts.fitting import USUAL_INITS, USUAL_SEEDS, race_results, starting_centers
from kmapp.analysis.racing import advice_on, race_on, worst_run_on
from kmapp.phrases import count, percent
from kmapp.teaching.race import AS_GOOD, Race, reached
from kmapp.ui.assets import asset
from kmapp.ui.editors.method import k_field
from kmapp.ui.editors.start import INITS
from kmapp.ui.shell.page import page
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.teaching.player import player
from kmapp.ui.views.maps import sample_note
from kmapp.ui.widgets import fitted_chart, view

MOST_POINTS = 2500


def large_chart(figure: Any, key: str) -> None:
    """As high as the screen allows, with lettering for the back of a room."""
    lettering = {"tickfont_size": 20, "title_font_size": 20}
    figure.update_xaxes(**lettering).update_yaxes(**lettering)
    figure.update_layout(height=None, legend={"font_size": 20, "itemsizing": "trace"})
    fitted_chart(figure, key, config={"displayModeBar": False})


def results(raced: Race, workspace: Workspace) -> None:
    large_chart(race_results(raced, INITS).update_traces(marker_size=18), "race_results")
    st.caption(
        f"A dot is one run. The bold figure is the share of runs that ended within {percent(AS_GOOD)} of the best."
    )


def details(raced: Race, workspace: Workspace) -> None:
    standings, number = raced.standings(), st.column_config.NumberColumn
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
    st.caption("Iterations, seeding time and start quality are medians.")


def pick(raced: Race, workspace: Workspace) -> str:
    inits = list(raced.standings().index)
    worst = raced.runs["init"].iloc[raced.runs["inertia"].argmax()]
    choices = {"options": inits, "format_func": INITS.get, "width": 260, "label_visibility": "collapsed"}
    return view(workspace, st.selectbox, "race_one", worst, "Initializer", **choices)


def starts(raced: Race, workspace: Workspace) -> None:
    init, projection = pick(raced, workspace), workspace.analysis.fit.projection("pca", MOST_POINTS)
    large_chart(starting_centers(raced, init, projection), "race_starts")
    st.caption(f"{projection.faithfulness} {sample_note(workspace.analysis, projection.shown)}")


def worst_run(raced: Race, workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        init = pick(raced, workspace)
        run = raced.run(init, worst=True)
        st.markdown(
            f"In the race, this start (seed {run['seed']}) ended {percent(run['excess'])} above the best inertia."
        )
    clustering = worst_run_on(workspace.analysis.fit, tuple(inits), seeds, init)
    player(workspace.analysis, clustering, key="worst_run", init=init)


def tips(workspace: Workspace) -> None:
    analysis = workspace.analysis
    st.markdown("\n".join(f"- {tip}" for tip in advice_on(analysis.prepared)))
    st.caption("These are rules of thumb from the table's shape. The race shows what holds on the table itself.")


def entrants(workspace: Workspace) -> tuple[list[str], int]:
    typed = workspace.analysis.settings.fitting.typed_starts
    offered = {"options": [init for init in INITS if typed.get(init) != 0], "format_func": INITS.get}
    inits = view(
        workspace, st.pills, "race", list(USUAL_INITS), "Initializers", selection_mode="multi", wrap=True, **offered
    )
    limits = {"min_value": 2, "max_value": 200, "step": 10}
    return inits, view(workspace, st.number_input, "race_seeds", USUAL_SEEDS, "Runs each", **limits)


def answer(raced: Race, rows: int) -> str:
    excess = raced.runs["excess"]
    runs = f"{percent(reached(excess))} of {len(excess)} runs"
    told = [f"**{runs} ended within {percent(AS_GOOD)} of the lowest inertia.**  \n"]
    told.append(f"With refinement, {percent(reached(raced.refined))} did.")
    if reached(excess) < 1:
        told.append(f"Without it, the worst ended {percent(excess.max())} above the lowest.")
    if raced.rows < rows:
        told.append(f"Raced on a weighted sample of {count(raced.rows, 'row')}.")
    return " ".join(told)


with page("Initializers", "How much does the start matter?") as workspace:
    st.html(f"<style>{asset('teaching/pages.css')}</style>")
    bar = st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="bottom")
    analysis, headline = workspace.analysis, bar.container(key="race_answer")
    k_field(workspace, bar)
    with bar.popover("Who races", icon=":material/tune:"):
        inits, seeds = entrants(workspace)
    if not inits:
        st.info("Choose at least one initializer under *Who races*.")
        st.stop()
    raced = race_on(analysis.fit, tuple(inits), seeds)
    headline.markdown(answer(raced, len(analysis.features.X)))
    if analysis.settings.fitting.limits_sizes:
        st.caption("The starts race without the size limits.")
    tabs = {"Results": results, "Starting centres": starts, "Replay the worst run": worst_run, "Details": details}
    lazy_tabs(workspace, "race", {**{name: partial(body, raced) for name, body in tabs.items()}, "Advice": tips})
