"""The Profiles page's tabs beyond the cards: comparisons, distributions, drivers and rules."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from kmapp.analysis import Analysis
from kmapp.analysis.charts import segments as charts
from kmapp.analysis.charts.segments import MOST_LINES
from kmapp.analysis.explaining import rules_of
from kmapp.figures import profiles as figures
from kmapp.figures.style import SHADING
from kmapp.phrases import percent
from kmapp.segments.drivers import NOT_LINEAR, is_linear
from kmapp.segments.measures import Measure
from kmapp.segments.profiles import Profiles, profile_table
from kmapp.segments.rules import MOST_ROWS
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import chart, view


def side_by_side(workspace: Workspace) -> None:
    bodies = {"Heatmap": _heatmap, "Lines": _lines, "Table": _table, "Sizes": _sizes, "Best columns": _best_columns}
    ways = {"options": list(bodies), "required": True, "label_visibility": "collapsed"}
    bodies[view(workspace, st.segmented_control, "side_by_side", "Heatmap", "Show", **ways)](workspace)


def _heatmap(workspace: Workspace) -> None:
    st.caption(f"Each cell is the segment's typical (median) value, or its share of rows. {SHADING}")
    _fitted_then_described(workspace.analysis, figures.heatmap)


def _lines(workspace: Workspace) -> None:
    st.caption("Where each segment's rows rank among all rows. The columns that separate best come first.")
    _fitted_then_described(workspace.analysis, figures.profile_lines)


def _fitted_then_described(analysis: Analysis, draw: Callable[..., Any]) -> None:
    profiles = analysis.fit.profiles
    chart(draw(_first([*profiles.relative, *profiles.measures(True)]), analysis.titles, profiles.colors))
    if described := profiles.measures(False):
        st.markdown("**Outcomes and other columns that did not shape the segments**")
        chart(draw(_first(described), analysis.titles, profiles.colors))


def _table(workspace: Workspace) -> None:
    analysis, statistics = workspace.analysis, {"options": ["median", "mean"], "horizontal": True}
    statistic = view(workspace, st.radio, "statistic", "median", "Numbers are the", **statistics)
    table = profile_table(analysis.fit.profiles, analysis.titles, statistic)
    st.dataframe(table, column_order=["Overall", *analysis.titles], height=min(800, 38 + 35 * len(table)))


def _sizes(workspace: Workspace) -> None:
    chart(charts.sizes(described := workspace.analysis.description))
    if described.value:
        chart(charts.value(described))


def _best_columns(workspace: Workspace) -> None:
    st.caption("How much of each column's variation lies between the segments. Grey ones did not shape them.")
    chart(charts.best_columns(workspace.analysis.description))


def where_to_act(workspace: Workspace) -> None:
    described = workspace.analysis.description
    st.caption("Large segments are to the right. The pencil on a card sets its action, for the deck's closing slide.")
    left, right = st.columns(2, gap="large")
    with left:
        chart(charts.where_to_act(described))
    with right:
        chart(charts.outcome(described) if described.outcomes else charts.value(described))
        for card in described.cards:
            if card.action:
                st.markdown(f"Action for **{plain(described.titles[card.cluster])}**: {plain(card.action)}")


def _headings(profiles: Profiles) -> dict[str, str]:
    return {column: name.headed for column, name in profiles.names.items()}


def _first(measures: list[Measure]) -> list[Measure]:
    if len(measures) > MOST_LINES:
        st.caption(f"The {MOST_LINES} of {len(measures):,} lines that separate best. The table has them all.")
    return measures[:MOST_LINES]


def distributions(workspace: Workspace) -> None:
    analysis, profiles = workspace.analysis, workspace.analysis.fit.profiles
    columns = list(profiles.separation)
    choices = {"options": columns, "format_func": _headings(profiles).get, "width": 420}
    column = view(workspace, st.selectbox, "distribution", columns[0], "Column", **choices)
    st.caption("Bars show the share of each segment's rows; the grey line shows all rows together.")
    chart(charts.distribution(analysis.description, column))


def drivers_and_rules(workspace: Workspace) -> None:
    analysis, features, clustering = workspace.analysis, workspace.analysis.features, workspace.analysis.fit.clustering
    if not (rules := rules_of(analysis.fit)):
        st.info("With one segment there is nothing to tell apart. Choose a larger k.")
        return
    st.subheader("A rule of thumb for each segment", anchor=False)
    lines = [
        (plain(title), plain(rule.spoken), percent(rule.precision), percent(rule.coverage))
        for title, rule in zip(analysis.titles, rules, strict=True)
    ]
    st.table(pd.DataFrame(lines, columns=["Segment", "Rule", "Right", "Finds"]), hide_index=True, border="horizontal")
    sampled = f", on a sample of about {MOST_ROWS:,} rows" if len(features.X) > MOST_ROWS else ""
    st.caption(
        "**Right**: of the rows that the rule picks, the share that is in the segment. "
        "**Finds**: the share of the segment that it picks. "
        f"Both are measured on rows that the rule did not learn from{sampled}."
    )
    st.subheader("What drives each segment", anchor=False)
    if not is_linear(features, clustering):
        st.info(f"{NOT_LINEAR} For this result, see the best columns under Side by side.")
        return
    st.caption("Each column's part in keeping a segment's rows out of the next closest one.", help="Shapley values.")
    chart(charts.drivers(analysis.description))
