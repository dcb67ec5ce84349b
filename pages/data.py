"""Data: open a table, check that it was read correctly, and see its segments at once."""

import pandas as pd
import streamlit as st

from kmapp.analysis.explaining import column_summary
from kmapp.io.formats.previews import start_of
from kmapp.io.summary import describe_reading, summarised_rows
from kmapp.io.table import Table
from kmapp.phrases import count
from kmapp.samples import SAMPLES
from kmapp.ui.editors.kind import kind_form, kind_offers
from kmapp.ui.editors.opening import load_ahead, offer_paste, offer_upload, open_waiting_file
from kmapp.ui.editors.questions import ask_questions
from kmapp.ui.editors.reading import encoding_picker, overrides
from kmapp.ui.shell.page import page
from kmapp.ui.shell.server import WARMING
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.tabs import lazy_tabs
from kmapp.ui.text import plain
from kmapp.ui.views.overview import first_look
from kmapp.ui.widgets import notices, rows_table, samples, table_height

PREVIEW_ROWS, PREVIEW_COLUMNS = 1000, 200
QUICK_CELLS = 500_000  # a larger table is shown while it is being clustered


def offer_tables(workspace: Workspace) -> None:
    upload, paste = st.columns(2, gap="large")
    with upload:
        offer_upload(workspace)
        st.caption("Bring it as it is: titles, totals, currency signs and blanks are sorted out for you.")
    with paste:
        offer_paste(workspace)
    st.subheader("Or try a sample", anchor=False)
    samples(workspace)


def show_preview(workspace: Workspace) -> None:
    table = workspace.analysis.table
    shown = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    rows_table(shown.set_axis(shown.index + 1), height=table_height(len(shown), 9))
    rows, columns = table.frame.shape
    told = f"{count(rows, 'row')} and {count(columns, 'column')} in all."
    if shown.size < rows * columns:
        told += f" The first {count(len(shown), 'row')} and {count(shown.shape[1], 'column')} are shown."
    st.caption(told)


def show_columns(workspace: Workspace) -> None:
    table = workspace.analysis.table
    summary = column_summary(workspace.analysis.prepared)
    counts = st.column_config.NumberColumn(format="localized", width="small")
    bars = st.column_config.BarChartColumn(y_min=0, color="blue", width="medium")
    config = {"Missing": counts, "Distinct": counts, "Shape": bars}
    st.dataframe(summary, hide_index=True, column_config=config, height=table_height(len(summary), 15))
    if (rows := summarised_rows(table)) < len(table.frame):
        st.caption(f"Distinct values, medians, shares and shapes are from a sample of {rows:,} rows.")


def offer_encodings(workspace: Workspace) -> None:
    encoding = workspace.analysis.table.decisions.encoding
    if encoding and not encoding.startswith("utf") and workspace.source is not None:
        encoding_picker("reading", start_of(workspace.source), encoding, workspace.change)


def show_reading(workspace: Workspace, table: Table) -> None:
    from_file = table.decisions.format not in ("DataFrame", "image")
    if from_file:
        answers = describe_reading(table.decisions)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(" &ensp; ".join(f":gray[{question}] {plain(answer)}" for question, answer in answers.items()))
            offer_encodings(workspace)
    for sample in SAMPLES.values() if workspace.source is None else ():
        if sample.title == table.name:
            st.caption(f"Source: {sample.credit}")
    notices(notice for notice in table.notices if not notice.warning)
    if from_file and workspace.source is not None:
        with st.expander("Change how the file is read", key="overrides"):
            reading = workspace.analysis.settings.reading
            overrides(
                "reading", reading, workspace.change, table.decisions, list((table.origin or table).frame.columns)
            )
            if table.decisions.skipped:
                skipped = pd.DataFrame(table.decisions.skipped, columns=["Skipped line", "Taken for", "Content"])
                st.dataframe(skipped, hide_index=True)
    if not table.picture and (box := st.expander("Change the kind of data", key="kind_form", on_change="rerun")).open:
        with box:
            kind_form(workspace)


def show_table(workspace: Workspace) -> None:
    st.subheader("The table", anchor=False)
    show_reading(workspace, workspace.analysis.table)
    lazy_tabs(workspace, "data", {"Rows": show_preview, "Columns": show_columns})


def show_open_table(workspace: Workspace) -> None:
    table = workspace.analysis.table
    with st.expander("Open another table", icon=":material/upload_file:", key=f"another:{table.digest}"):
        offer_tables(workspace)
    questions = st.container()
    notices(notice for notice in table.notices if notice.warning and not notice.answers)
    segments, quick = st.container(), table.frame.size <= QUICK_CELLS and not WARMING.is_set()
    if not quick:
        show_table(workspace)
    try:
        with questions:
            ask_questions(workspace)
        with segments:
            kind_offers(workspace)
            add_verdict = first_look(workspace)
    finally:  # the overrides must be there when the table cannot be clustered
        if quick:
            show_table(workspace)
    add_verdict()


with page("Data", "Was my file read correctly?", needs_table=False) as workspace:
    open_waiting_file(workspace)
    if workspace.has_table:
        show_open_table(workspace)
    else:
        st.subheader("Open a table to see the groups in it", anchor=False)
        st.markdown("One row for each customer, product or place. The segments appear at once, with nothing to set.")
        offer_tables(workspace)
        load_ahead()
