"""Which columns count, and how they are transformed."""

import streamlit as st

from kmapp.errors import InputError
from kmapp.figures.preparation import histograms
from kmapp.phrases import count
from kmapp.prepare import plan_columns
from kmapp.prepare.checkup import review
from kmapp.prepare.checkup.findings import CheckUp
from kmapp.prepare.kinds.recipes import FIXED_RECIPE
from kmapp.prepare.tailoring.tailor import tailored
from kmapp.ui.editors.columns import column_picker, column_table, reset_button
from kmapp.ui.editors.kind import recognised
from kmapp.ui.editors.preparation import preparation_controls
from kmapp.ui.editors.survey import battery_picker, scale_editor, scales_of
from kmapp.ui.editors.tailoring import filter_line, tailoring_controls
from kmapp.ui.shell.page import page
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.text import plain
from kmapp.ui.views.in_use import show_carrying, view_field, view_in_use
from kmapp.ui.widgets import attempt, chart, notices, rows_table, setting, single_click_key, view

SHOWN_AT_ONCE = 4


def findings(workspace: Workspace, checked: CheckUp) -> None:
    if not checked.findings:
        st.markdown(":green[:material/check_circle:] Check-up: no column dominates, is a repeat or is badly skewed.")
    for finding in checked.findings:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(plain(finding.sentence), width="stretch")
            if finding.fix:
                st.button(
                    finding.remedy,
                    key=single_click_key("fix", finding.topic),
                    on_click=attempt(workspace.change, **finding.fix),
                )


def before_and_after(workspace: Workspace) -> None:
    features = workspace.analysis.features
    names = review.numeric_columns(features)
    if len(names) > SHOWN_AT_ONCE:
        first = names[:SHOWN_AT_ONCE]
        names = view(workspace, st.multiselect, "histograms", first, "Columns shown", options=names, max_selections=6)
    if changes := [workspace.analysis.prepared.before_and_after(name) for name in names]:
        chart(histograms(changes), config={"displayModeBar": False})


def decided(workspace: Workspace) -> None:
    features = workspace.analysis.features
    notices([str(notice) for notice in features.notices] or ["Every row and column is used as it is."])
    listings = (
        ("not clustered", len(features.values) - len(features.rows), review.rows_set_aside),
        ("clipped", len(features.clipped_rows), review.rows_clipped),
    )
    for fate, rows, listing in listings:
        if rows and (box := st.expander(f"{count(rows, 'row')} {fate}", key=fate, on_change="rerun")).open:
            with box:
                rows_table(listing(features, workspace.analysis.prepared.frame))
            if rows > review.MOST_LISTED:
                box.caption(f"The first {review.MOST_LISTED:,} are shown.")


with page("Prepare", "Which columns count, and how are they transformed?") as workspace:
    analysis = workspace.analysis
    preparation = analysis.settings.preparation
    bar = st.container(horizontal=True, vertical_alignment="center")
    headline = bar.container(width="stretch")
    tailoring_controls(workspace, bar)
    filter_line(workspace)
    picker = st.container()
    fixed = recognised(workspace)[0] in FIXED_RECIPE
    choices = st.container(horizontal=True)
    if not fixed:
        preparation_controls(workspace, choices)
    try:
        features = analysis.features
    except InputError:  # the page shows the message; the controls that can mend it must be there too
        plan = plan_columns(tailored(analysis.table, preparation).table, preparation)
        with picker:
            battery_picker(workspace, plan)
            column_picker(workspace, plan)
        column_table(workspace, plan, {}, fixed)
        reset_button(workspace)
        raise
    rows = count(len(features.values), "row")
    rows = f"{len(features.rows):,} of {rows}" if features.excluded else f"all {rows}"
    headline.markdown(f"Segments are built on **{count(len(features.fitted), 'column')}** and **{rows}**.")
    with picker:
        battery_picker(workspace, features.plan)
        column_picker(workspace, features.plan, analysis.prepared.plain_features.fitted)
        view_in_use(workspace)
    with choices:
        view_field(workspace)
    checked = CheckUp({}, ())
    if features.kind == "text":
        setting(workspace, st.number_input, "components", "Dimensions kept", min_value=1, max_value=300, width=200)
    if not fixed:
        checked = analysis.prepared.check_up()
        findings(workspace, checked)
    notices(notice for notice in features.notices if notice.warning)

    def every_column(workspace: Workspace) -> None:
        column_table(workspace, features.plan, checked.shares, fixed)
        reset_button(workspace)

    carried = {} if fixed else {"What carries the groups": show_carrying}
    drawn = {"Before and after": before_and_after} if not fixed and review.numeric_columns(features) else {}
    scales = {"Scales": scale_editor} if scales_of(features) else {}
    tabs = {"Every column": every_column, **scales, **carried, **drawn, "What was decided": decided}
    lazy_tabs(workspace, "prepare", tabs)
