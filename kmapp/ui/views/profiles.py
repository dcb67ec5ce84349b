"""The Profiles page's tabs beyond the cards: comparisons, distributions, drivers and rules."""

import pandas as pd
import streamlit as st

from kmapp.analysis.explaining import distribution_of, drivers_of, rules_of
from kmapp.figures import profiles as figures
from kmapp.figures.style import ABOVE, BELOW, SHADING
from kmapp.phrases import count, percent
from kmapp.segments.drivers import NOT_LINEAR, is_linear
from kmapp.segments.naming.wording import headed, respoken, spoken
from kmapp.segments.profiles import Measure, profile_table
from kmapp.segments.rules import MOST_ROWS
from kmapp.segments.traits import measure_name
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import chart, view

MOST_LINES = 40


def side_by_side(workspace: Workspace) -> None:
    analysis, profiles = workspace.analysis, workspace.analysis.fit.profiles
    ways = {"options": ["Heatmap", "Lines", "Table", "Sizes", "Best columns"], "required": True}
    way = view(workspace, st.segmented_control, "side_by_side", "Heatmap", "Show", label_visibility="collapsed", **ways)
    if way == "Table":
        statistic = view(
            workspace, st.radio, "statistic", "median", "Numbers are the", options=["median", "mean"], horizontal=True
        )
        table = profile_table(profiles, analysis.titles, statistic)
        table.index = pd.Index(["Rows", *map(measure_name, [*profiles.measures(True), *profiles.measures(False)])])
        st.dataframe(table, column_order=["Overall", *analysis.titles], height=min(800, 38 + 35 * len(table)))
    elif way == "Sizes":
        sizes = [f"{count(card.size, 'row')} · {percent(card.share)}" for card in analysis.description.cards]
        chart(figures.share_bars(analysis.titles, profiles.shares.tolist(), sizes, "Share of rows"))
        if analysis.description.value_column:
            shares = [card.value_share or 0.0 for card in analysis.description.cards]
            title = f"Share of {spoken(analysis.description.value_column)}"
            chart(figures.share_bars(analysis.titles, shares, [percent(share) for share in shares], title))
    elif way == "Best columns":
        ranked = pd.Series(profiles.separation).head(MOST_LINES)
        hues = [ABOVE if column in analysis.features.fitted else BELOW for column in ranked.index]
        st.caption("How much of each column's variation lies between the segments. Grey ones did not shape them.")
        chart(figures.column_bars(ranked, [percent(share) for share in ranked], "", hues))
    else:
        draw = figures.heatmap if way == "Heatmap" else figures.profile_lines
        st.caption(
            f"Each cell is the segment's typical (median) value, or its share of rows. {SHADING}"
            if way == "Heatmap"
            else "Where each segment's rows rank among all rows. The columns that separate best come first."
        )
        chart(draw(_first(profiles.measures(True)), analysis.titles))
        if described := profiles.measures(False):
            st.markdown("**Outcomes and other columns that did not shape the segments**")
            chart(draw(_first(described), analysis.titles))


def _first(measures: list[Measure]) -> list[Measure]:
    if len(measures) > MOST_LINES:
        st.caption(f"The {MOST_LINES} of {len(measures):,} lines that separate best. The table has them all.")
    return measures[:MOST_LINES]


def distributions(workspace: Workspace) -> None:
    analysis, columns = workspace.analysis, list(workspace.analysis.fit.profiles.separation)
    column = view(
        workspace, st.selectbox, "distribution", columns[0], "Column", options=columns, format_func=headed, width=420
    )
    spread = distribution_of(analysis.fit, column)
    st.caption("Bars show the share of each segment's rows; the grey line shows all rows together.")
    chart(figures.distribution_panels(spread, analysis.titles[:30]))


def drivers_and_rules(workspace: Workspace) -> None:
    analysis, features, clustering = workspace.analysis, workspace.analysis.features, workspace.analysis.fit.clustering
    if not (rules := rules_of(analysis.fit)):
        st.info("With one segment there is nothing to tell apart. Choose a larger k.")
        return
    st.subheader("A rule of thumb for each segment", anchor=False)
    said = [respoken(rule.conditions, analysis.fit.profiles.by_column) or rule.text for rule in rules]
    lines = [
        (plain(title), plain(text), percent(rule.precision), percent(rule.coverage))
        for title, text, rule in zip(analysis.titles, said, rules, strict=True)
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
    shares = drivers_of(analysis.fit)
    st.caption("Each column's part in keeping a segment's rows out of the next closest one.", help="Shapley values.")
    chart(figures.driver_grid(shares, analysis.titles))
