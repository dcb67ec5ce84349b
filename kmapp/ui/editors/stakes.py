"""The Profiles page's choice of the outcome and of the columns that measure value."""

import streamlit as st

from kmapp.segments.value import summable
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import attempt

_LONGEST_NAME = 18  # on a button, which shares its line with the verdict


def outcome_picker(workspace: Workspace) -> None:
    analysis = workspace.analysis
    profiles, plan = analysis.fit.profiles, analysis.features.plan
    likely = [one.measure.column for one in analysis.description.outcomes]
    offered = dict.fromkeys([*likely, *analysis.features.described, *analysis.features.fitted])
    marked = next((column for column in offered if plan[column].outcome), "")
    with st.popover(_chosen("Outcome", profiles.names[marked].headed if marked else "none"), icon=":material/flag:"):
        st.session_state.outcome = marked
        st.selectbox(
            "Outcome",
            ["", *offered],
            format_func=lambda column: profiles.names[column].headed if column else "None",
            key="outcome",
            on_change=attempt(lambda: _mark(workspace, st.session_state.outcome)),
            width=360,
        )
        if likely and not marked:
            label = f"Make “{plain(profiles.names[likely[0]].headed)}” the outcome"
            st.button(label, key="likely_outcome", on_click=attempt(_mark, workspace, likely[0]))
        st.caption("Such as churn or take-up. It leads the cards and slides, and never shapes the segments.", width=360)


def _chosen(role: str, name: str) -> str:
    return f"{role}: {plain(name if len(name) <= _LONGEST_NAME else f'{name[: _LONGEST_NAME - 1]}…')}"


def _mark(workspace: Workspace, column: str) -> None:
    roles = workspace.analysis.settings.preparation.roles
    others = {name: role for name, role in roles.items() if role != "outcome"}
    workspace.change(roles=others | {column: "outcome"} if column else others)


def value_picker(workspace: Workspace) -> None:
    profiles, value = workspace.analysis.fit.profiles, workspace.analysis.description.value
    if not (value or summable(profiles)):
        return
    name = "none" if value is None else value.name
    with st.popover(_chosen("Value", name), icon=":material/payments:"):
        st.session_state.value_column = list(value.columns) if value else []
        st.multiselect(
            "Value columns",
            summable(profiles),
            format_func=lambda column: profiles.names[column].headed,
            key="value_column",
            on_change=attempt(lambda: workspace.edit(value_column=st.session_state.value_column)),
            width=360,
        )
        st.caption(
            "Such as revenue; several are added up. Cards and slides show each segment's share of the total.", width=360
        )
