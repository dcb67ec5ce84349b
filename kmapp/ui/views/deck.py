"""A report in a page: its slides, the choices about it, and its files."""

from functools import partial

import streamlit as st

from kmapp.io import write as export
from kmapp.io.write.excel import MAX_ROWS
from kmapp.reports import FORMATS, render
from kmapp.reports.content.voice import FEWEST
from kmapp.reports.formats import webpage
from kmapp.reports.options import LONGEST_NOUN, LONGEST_TITLE, SECTIONS, ReportOptions
from kmapp.reports.report import Report
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.views.downloads import download, file_stem
from kmapp.ui.widgets import attempt, attempt_beside, deck_option, refusal_beside

_FILES = {
    "pptx": ("PowerPoint", "Editable charts, with speaker notes."),
    "html": ("Web page", "One file that works offline. Print it to get a PDF."),
    "xlsx": ("Excel workbook", "Summary, profiles, rules, the method, and every row with its segment."),
}


def deck(report: Report) -> None:
    markup = f'<div class="deck"><div class="slides"></div>{webpage.asset("controls.html")}</div>'
    component = st.components.v2.component(
        "deck", html=markup, css=webpage.asset("deck.css"), js=webpage.asset("deck.js")
    )
    st.html(f"<style>{webpage.font_faces()}</style>")
    component(key="deck", data={"slides": webpage.slides(report)})


def report_options(workspace: Workspace) -> ReportOptions:
    with st.popover("Customize", icon=":material/tune:"), st.container(width=400):
        automatic = {"placeholder": "Automatic"}
        deck_option(workspace, st.text_input, "title", "Title", max_chars=LONGEST_TITLE, **automatic)
        label, hint = "Call the rows", "A plural, such as customers or stores."
        deck_option(workspace, st.text_input, "rows_are", label, max_chars=LONGEST_NOUN, help=hint, **automatic)
        sections = {"options": SECTIONS, "format_func": SECTIONS.get, "selection_mode": "multi"}
        deck_option(workspace, st.pills, "leave_out", "Leave out", **sections)
        _columns_to_compare(workspace)
        deck_option(workspace, st.toggle, "show_rows", "Include individual rows")
        st.caption(
            "Slides get forwarded, so by default they name no row, draw none on the map, "
            f"and give no figures for a segment of fewer than {FEWEST}."
        )
    return ReportOptions.of(**workspace.analysis.edits.deck).changed(compare=_compared(workspace))


def _compared(workspace: Workspace) -> list[str]:
    """Those of the chosen columns that the segments are still described by."""
    analysis = workspace.analysis
    return [column for column in analysis.edits.deck.get("compare", ()) if column in analysis.fit.profiles.by_column]


def _columns_to_compare(workspace: Workspace) -> None:
    profiles = workspace.analysis.fit.profiles
    st.session_state.compared = _compared(workspace)
    st.multiselect(
        "Columns to compare side by side",
        list(profiles.separation),
        format_func=lambda column: profiles.names[column].headed,
        key="compared",
        placeholder="Those that separate best",
        on_change=attempt(lambda: workspace.edit(deck={"compare": st.session_state.compared})),
    )


def _template(workspace: Workspace) -> bytes | None:
    """It is held for this visit only, as the browser keeps no file."""

    def take() -> None:
        if file := st.session_state.template_file:
            from kmapp.reports.formats.template import opened  # python-pptx is slow to load

            opened(file.getvalue())
            workspace.view["template"] = (file.name, file.getvalue())

    if name_and_data := workspace.view.get("template"):
        st.caption(f"PowerPoint uses your template, {plain(name_and_data[0])}. It is not saved with your work.")
        st.button("Remove the template", type="tertiary", on_click=lambda: workspace.view.pop("template", None))
        return name_and_data[1]
    label, on_change = "Your PowerPoint template", attempt_beside("template", take)
    st.file_uploader(label, ["pptx", "potx"], key="template_file", on_change=on_change)
    refusal_beside("template")
    return None


def report_downloads(workspace: Workspace, report: Report) -> None:
    """A file is made only when its button is pressed."""
    button, table_name = partial(download, width="stretch"), workspace.analysis.table.name
    name, too_long = f"{file_stem(table_name)}-report", report.rows > MAX_ROWS
    with st.popover("Download", icon=":material/download:", type="primary"), st.container(width=320, gap="xsmall"):
        files = st.container(gap="xsmall")
        template = _template(workspace)
    with files:
        for format, (title, holds) in _FILES.items():
            button(title, partial(render, report, format, template), f"{name}.{format}", FORMATS[format])
            if format == "xlsx" and too_long:
                holds = f"Excel holds at most {MAX_ROWS:,} rows, so the workbook has all but the rows. They are here:"
            st.caption(holds)
        if too_long and (labelled := report.labelled):
            name = f"{file_stem(table_name)}-segments.csv"
            button("Every row, as CSV", lambda: export.to_bytes(labelled(), "csv"), name, export.FORMATS["csv"])
