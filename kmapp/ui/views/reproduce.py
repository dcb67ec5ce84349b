"""The script and the command that give an analysis again."""

from collections.abc import Sequence

import streamlit as st

from kmapp.analysis import Analysis
from kmapp.analysis.inside import settings_inside
from kmapp.model import Model
from kmapp.samples import SAMPLES
from kmapp.settings import Settings
from kmapp.settings.spelling import Telling, Within, command_line, script
from kmapp.ui.editors.opening import PASTED
from kmapp.ui.shell.workspace import Workspace

PASTED_FILE = "pasted-cells.txt"
LONGEST_COMMAND = 100_000  # characters; Linux takes 128 KB in one argument


def reproduce_model(model: Model, _: Workspace) -> None:
    """An uploaded model does not know its table's name."""
    remarks = {number: segment.remark for number, segment in enumerate(model.segments, 1) if segment.remark}
    _show(model.settings, "table.csv", Telling(remarks, model.value_column, model.deck))


def reproduce_analysis(workspace: Workspace) -> None:
    analysis, source = workspace.analysis, workspace.whole.source
    whole, withins = _way_in(analysis)
    file = (whole.table.origin or whole.table).name
    sample = next((key for key, one in SAMPLES.items() if one.title == file and source is None), None)
    if file == PASTED and isinstance(source, bytes):
        file = PASTED_FILE
        row = st.container(horizontal=True, vertical_alignment="center")
        row.download_button("Save the pasted cells", source, file, icon=":material/download:", on_click="ignore")
        row.markdown("Run either of these in the folder that you save them to.")
    remarks = {cluster + 1: remark.written for cluster, remark in sorted(analysis.description.remarks.items())}
    telling = Telling(remarks, analysis.description.chosen_value, analysis.edits.deck)
    _show(whole.fit.settings_in_effect, file, telling, sample, withins)


def _way_in(analysis: Analysis) -> tuple[Analysis, list[Within]]:
    """The analysis of the whole table, and each look inside that leads from it to this one."""
    if not (outer := analysis.outer):
        return analysis, []
    whole, withins = _way_in(outer.analysis)
    return whole, [
        *withins,
        Within.of(outer.segment, settings_inside(outer.analysis.settings), analysis.fit.settings_in_effect),
    ]


def _show(
    settings: Settings,
    file: str,
    telling: Telling,
    sample: str | None = None,
    withins: Sequence[Within] = (),
) -> None:
    st.markdown("**In Python**")
    st.code(script(settings, file, telling, sample, withins), "python")
    if not all(within.has_flags for within in withins):
        st.caption("A setting was cleared inside the segment, which a command cannot do. Use the script.")
    elif len(command := command_line(settings, file, withins, telling)) > LONGEST_COMMAND:
        st.caption("So many rows were picked that no terminal would take the command. Use the script.")
    elif not sample:
        st.markdown("**In a terminal**")
        st.code(command, "bash", wrap_lines=True)
