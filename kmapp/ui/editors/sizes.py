"""The control for size limits, which sits beside k."""

import streamlit as st

from kmapp.errors import InputError
from kmapp.methods import METHODS
from kmapp.settings.fitting import NO_LIMITS
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.widgets import attempt, setting

PANEL = 340  # pixels


def size_limits(workspace: Workspace, where: st.delta_generator.DeltaGenerator) -> None:
    """Under a method that cannot keep to limits, it shows only so that they can be taken off."""
    fitting = workspace.analysis.settings.fitting
    if not (METHODS[fitting.method].keeps_sizes or fitting.limits_sizes):
        return
    panel = where.popover("Sizes", key="panel:sizes", on_change="rerun")
    if panel.open:
        with panel.container(width=PANEL):
            _controls(workspace)


def _controls(workspace: Workspace) -> None:
    fitting = workspace.analysis.settings.fitting

    def make_equal() -> None:
        workspace.change(equal_sizes=st.session_state["setting:equal_sizes"], min_size=None, max_size=None)

    st.session_state["setting:equal_sizes"] = fitting.equal_sizes
    st.toggle("Equal sizes", key="setting:equal_sizes", on_change=attempt(make_equal))
    bounds = {"min_value": 0.0, "step": 1.0, "format": "%.10g", "placeholder": "Any", "disabled": fitting.equal_sizes}
    left, right = st.columns(2)
    setting(workspace, left.number_input, "min_size", "At least", **bounds)
    setting(workspace, right.number_input, "max_size", "At most", **bounds)
    st.caption("A value under 1 is a share: 0.1 is a tenth of the whole.")
    setting(
        workspace,
        st.selectbox,
        "size_by",
        "Measured in",
        options=list(dict.fromkeys([None, *_totals(workspace), fitting.size_by])),
        format_func=lambda name: "Rows" if name is None else f"Total of {name}",
    )
    if fitting.limits_sizes:
        st.button("No limits", key="no-limits", type="tertiary", on_click=attempt(workspace.change, **NO_LIMITS))


def _totals(workspace: Workspace) -> list[str]:
    try:
        features = workspace.analysis.features
    except InputError:
        return []
    numbers = [name for name in (*features.fitted, *features.described) if features.plan[name].kind == "number"]
    return [*filter(None, [features.weight_column]), *numbers]
