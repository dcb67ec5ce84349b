"""Single rows: looking one up, the typical and borderline ones, the unusual ones, and those that moved."""

import numpy as np
import pandas as pd
import streamlit as st

from kmapp.analysis import Analysis
from kmapp.analysis.charts import segments as charts
from kmapp.analysis.charts.fitting import other_table
from kmapp.analysis.explaining import examples_of, moves_between, pulls_of, unclipped_distances_of
from kmapp.io.layout.header import unique_names
from kmapp.phrases import count, number, percent
from kmapp.segments import examples
from kmapp.segments.drivers import NOT_LINEAR
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import chart, rows_table, view

MOST_LISTED, MOST_COLUMNS = 2000, 200
MOST_UNUSUAL = 25
CLOSE, CLEAR = 0.15, 0.5  # a margin, as a share of the distance to the own centre


def show_rows(analysis: Analysis, rows: np.ndarray, **before: object) -> None:
    """Table rows with their number and segment, and any further columns in front."""
    features, listed = analysis.features, rows[:MOST_LISTED]
    columns = [*filter(None, [features.label_column]), *features.fitted, *features.described]
    front = {"Row": listed + 1, "Segment": np.array([*analysis.titles, "None"])[analysis.segments[listed]]}
    front |= {name: np.asarray(values)[:MOST_LISTED] for name, values in before.items()}
    named = dict(zip(unique_names(list(front), taken=columns), front.values(), strict=True))
    frame = analysis.prepared.frame[columns[:MOST_COLUMNS]].iloc[listed].reset_index(drop=True)
    rows_table(pd.concat([pd.DataFrame(named), frame], axis=1), hide_index=True)
    if len(rows) > MOST_LISTED:
        st.caption(f"The first {MOST_LISTED:,} of {len(rows):,}.")


def rows_view(workspace: Workspace) -> None:
    analysis, bodies = workspace.analysis, {"Look up a row": _look_up, "Typical and borderline": _examples}
    bodies["Most unusual"] = _unusual
    hidden = {"options": bodies, "label_visibility": "collapsed", "required": True}
    if analysis.k > 1:
        bodies[view(workspace, st.segmented_control, "rows", "Look up a row", "Show", **hidden)](workspace)
    else:
        _unusual(workspace)


def _look_up(workspace: Workspace) -> None:
    analysis, features = workspace.analysis, workspace.analysis.features
    by = f"{plain(features.label_column)} or row number" if features.label_column else "Row number"
    bar = st.container(horizontal=True)
    query = view(workspace, bar.text_input, "row", "", by, placeholder=analysis.prepared.row_names([0])[0], width=320)
    found = examples.find_rows(features, query) if query.strip() else features.rows[:1]
    if not len(found):
        st.info(f"No row matches {plain(query)}.")
        return
    row = int(found[0])
    if len(found) > 1:
        labels = features.values[features.label_column or ""]
        row = bar.selectbox("Matches", found.tolist(), format_func=lambda at: f"{labels.iloc[at]} (row {at + 1:,})")
    show_rows(analysis, np.array([row]))
    if reasons := [reason for reason, rows in features.excluded.items() if row in rows]:
        st.info(f"This row was not clustered. {plain(reasons[0])}.")
    elif analysis.segments[row] < 0:
        st.info("This row is noise: it lies in no dense group.")
    else:
        _why(analysis, int(np.searchsorted(features.rows, row)))


def _why(analysis: Analysis, position: int) -> None:
    clustering, placement, features = analysis.fit.clustering, analysis.fit.placement, analysis.features
    own, rival = int(placement.labels[position]), int(placement.runner_up[position])
    [name] = analysis.prepared.row_names([position])
    own_title, rival_title = plain(analysis.titles[own]), plain(analysis.titles[rival])
    if clustering.geometry.is_mixture:
        [chances] = clustering.memberships(features.X, np.array([position]))
        st.markdown(
            f"{plain(name)} is in **{own_title}**, with a probability of {percent(chances[own])}. "
            f"The runner-up is **{rival_title}**, with {percent(chances[rival])}."
        )
        chart(charts.chances(analysis.description, int(features.rows[position])))
    elif clustering.by_centers:
        distance, margin = placement.distance[position], placement.margin[position]
        call = _how_firmly(margin, distance)
        st.markdown(
            f"{plain(name)} is {call} **{own_title}**, at a distance of {number(distance)} from its centre. "
            f"The runner-up is **{rival_title}**, whose centre is {number(margin)} farther."
        )
    elif clustering.unshaped and clustering.scorable:
        st.markdown(
            f"{plain(name)} is in **{own_title}**, at a distance of {number(placement.distance[position])} from its "
            f"nearest centre. The runner-up is **{rival_title}**, missed by {number(placement.margin[position])}."
        )
    elif clustering.geometry.prices:
        st.markdown(f"{plain(name)} is in **{own_title}**, {_under_limits(analysis, position, own)}")
    else:
        st.markdown(f"{plain(name)} is in **{own_title}**. This method goes by a row's neighbours, not by centres.")
    if pulls_of(analysis.fit, position) is not None:
        chart(charts.row_pulls(analysis.description, int(features.rows[position])))
    elif clustering.by_centers:
        st.caption(NOT_LINEAR)


def _under_limits(analysis: Analysis, position: int, own: int) -> str:
    clustering = analysis.fit.clustering
    [distances] = clustering.geometry.between(analysis.features.X[[position]], clustering.centers)
    nearest, told = int(distances.argmin()), f"at a distance of {number(distances[own])} from its centre"
    if distances[nearest] == distances[own]:
        return f"{told}, which is the nearest."
    other = plain(analysis.titles[nearest])
    return f"{told}. That of **{other}** is nearer, at {number(distances[nearest])}, but the size limits rule it out."


def _how_firmly(margin: float, distance: float) -> str:
    if margin < CLOSE * distance:
        return "only just in"
    return "clearly in" if margin > CLEAR * distance else "in"


def _examples(workspace: Workspace) -> None:
    analysis, placement = workspace.analysis, workspace.analysis.fit.placement
    segments = {"options": range(analysis.k), "format_func": analysis.titles.__getitem__, "width": 480}
    cluster = view(workspace, st.selectbox, "examples", 0, "Segment", **segments)
    typical, edge = examples_of(analysis.fit)[cluster]
    st.markdown("**Typical**: nearest to the segment's centre")
    show_rows(analysis, analysis.features.rows[typical])
    st.markdown("**Borderline**: almost as near to another")
    runners_up = np.array(analysis.titles)[placement.runner_up[edge]]
    show_rows(analysis, analysis.features.rows[edge], **{"Runner-up": runners_up})


def _unusual(workspace: Workspace) -> None:
    analysis, features = workspace.analysis, workspace.analysis.features
    distances = unclipped_distances_of(analysis.fit)
    farthest = examples.smallest(-distances, MOST_UNUSUAL)
    st.caption(f"Farthest from their centre, before clipping. A typical row is {number(np.nanmedian(distances))} away.")
    show_rows(analysis, features.rows[farthest], Distance=distances[farthest].round(2))


def moves_view(workspace: Workspace) -> None:
    now, before = workspace.analysis, workspace.before
    if before is None:
        st.info("Change k, the seed or the preparation, and this tab shows which rows changed segment.")
        return
    show_moves(before, now, "changed segment with your last change")


def show_moves(before: Analysis, after: Analysis, what: str) -> None:
    found, is_weighted = moves_between(before.fit, after.fit), bool(after.features.weight_column)
    share = f"{percent(found.share)} weighted" if is_weighted else percent(found.share)
    st.markdown(f"**{count(len(found.moved), 'row')} ({share}) {what}.**")
    counted = "is the weighted count of" if is_weighted else "counts"
    st.caption(f"Each number {counted} the rows that go from the segment on the left to the one on top.")
    chart(other_table(before.description, after.description))
    if len(found.moved):
        earlier = np.array([*before.titles, "None"])[before.segments[found.moved[:MOST_LISTED]]]
        show_rows(after, found.moved, Before=earlier)
