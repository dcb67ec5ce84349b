"""The Prepare page's controls for a survey: which batteries are fitted, and which way the scales run."""

from collections import defaultdict

import streamlit as st

from kmapp.phrases import count, listed
from kmapp.prepare import Features, plan_columns
from kmapp.prepare.cells import level_text
from kmapp.prepare.questionnaire.batteries import battery_members, battery_title
from kmapp.prepare.roles.plan import Plan
from kmapp.prepare.tailoring.tailor import tailored
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import attempt, single_click_key

Answers = tuple[str, ...]

_BETWEEN = ";"
_MOST_SCALES = 30


def battery_picker(workspace: Workspace, plan: Plan) -> None:
    """Only where there is a choice. Picking batteries replaces what was picked column by column."""
    batteries = battery_members(plan)
    if len(batteries) < 2:
        return

    def store() -> None:
        roles = workspace.analysis.settings.preparation.roles
        kept = {name: role for name, role in roles.items() if role not in ("fit", "describe") or not plan[name].battery}
        workspace.change(batteries=st.session_state.batteries, columns=None, roles=kept)

    def title(first: str) -> str:
        named = battery_title(plan, batteries[first])
        return f"{named if first in named else f'{first}: {named}'} ({count(len(batteries[first]), 'question')})"

    fitted = [first for first, names in batteries.items() if any(plan[name].role == "fit" for name in names)]
    st.session_state.batteries = fitted
    st.multiselect(
        "Batteries that shape the segments",
        list(batteries),
        key="batteries",
        format_func=title,
        on_change=attempt(store),
        help="Questions that share a scale. The others describe the segments.",
    )


def scales_of(features: Features) -> dict[Answers, list[str]]:
    """The questions on each scale, by its answers from low to high. A battery of bare numbers runs upwards."""
    scales = defaultdict(list)
    for name, column in features.plan.items():
        if column.steps:
            scales[tuple(answer for _, answer in column.steps)].append(name)
    for names in battery_members(features.plan).values():
        bare = [name for name in names if features.plan[name].kind == "rating" and not features.plan[name].steps]
        if any(features.plan[name].role == "fit" for name in bare):
            values = {value for name in bare for value in features.values[name].dropna().unique().tolist()}
            scales[tuple(map(level_text, sorted(values)))] += bare
    return dict(sorted(scales.items(), key=lambda scale: -len(scale[1])))


def scale_editor(workspace: Workspace) -> None:
    st.caption("Figures are the share in the last two steps. An answer that you leave out counts as no answer.")
    for answers, names in list(scales_of(workspace.analysis.features).items())[:_MOST_SCALES]:
        key = single_click_key("scale", names)
        st.session_state[key] = f"{_BETWEEN} ".join(answers)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label = f"From low to high, in {plain(listed(names, most=3))}"
            st.text_input(label, key=key, on_change=attempt(_store_typed, workspace, names, key))
            reverse = attempt(_store, workspace, names, answers[::-1])
            st.button("Reverse", key=single_click_key("reverse", names), icon=":material/swap_horiz:", on_click=reverse)


def _store_typed(workspace: Workspace, names: list[str], key: str) -> None:
    _store(workspace, names, tuple(filter(None, map(str.strip, st.session_state[key].split(_BETWEEN)))))


def _store(workspace: Workspace, names: list[str], answers: Answers) -> None:
    preparation = workspace.analysis.settings.preparation
    preparation = preparation.changed(scales=preparation.scales | dict.fromkeys(names, answers))
    plan_columns(tailored(workspace.analysis.table, preparation).table, preparation)  # refuses a slip at once
    workspace.change(scales=preparation.scales)
