"""The script and the command that give an analysis again."""

import streamlit as st

from kmapp.model import Model
from kmapp.samples import SAMPLES
from kmapp.settings import Settings
from kmapp.settings.spelling import command_line, script
from kmapp.ui.editors.opening import PASTED
from kmapp.ui.shell.workspace import Workspace

PASTED_FILE = "pasted-cells.txt"


def reproduce_model(model: Model, _: Workspace) -> None:
    """An uploaded model does not know its table's name."""
    remarks = {number: segment.remark for number, segment in enumerate(model.segments, 1) if segment.remark}
    _show(model.settings, "table.csv", remarks)


def reproduce_analysis(workspace: Workspace) -> None:
    analysis, source = workspace.analysis, workspace.source
    file = (analysis.table.origin or analysis.table).name
    sample = next((key for key, one in SAMPLES.items() if one.title == file and source is None), None)
    if file == PASTED and isinstance(source, bytes):
        file = PASTED_FILE
        row = st.container(horizontal=True, vertical_alignment="center")
        row.download_button("Save the pasted cells", source, file, icon=":material/download:", on_click="ignore")
        row.markdown("Run either of these in the folder that you save them to.")
    remarks = {
        cluster + 1: {field: text for field, text in (("name", remark.name), ("note", remark.note)) if text}
        for cluster, remark in sorted(analysis.description.remarks.items())
    }
    _show(analysis.settings, file, remarks, sample)


def _show(settings: Settings, file: str, remarks: dict[int, dict[str, str]], sample: str | None = None) -> None:
    st.markdown("**In Python**")
    st.code(script(settings, file, remarks, sample), "python")
    if not sample:
        st.markdown("**In a terminal**, with the suggested names")
        st.code(command_line(settings, file), "bash", wrap_lines=True)
