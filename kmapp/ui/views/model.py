"""Putting segments to work: scoring new rows, and taking the model away as a file, SQL or a script."""

import hashlib
from functools import partial

import streamlit as st

from kmapp.errors import InputError
from kmapp.figures.profiles import drift_figure
from kmapp.model import Model, Scores, load_model
from kmapp.phrases import count, listed
from kmapp.settings import Reading
from kmapp.ui.editors.reading import overrides
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain, told
from kmapp.ui.uploads import file_drop
from kmapp.ui.views.downloads import file_stem, table_download
from kmapp.ui.views.moves import movement
from kmapp.ui.views.sql import sql_view
from kmapp.ui.widgets import attempt, chart, notices, rows_table

PREVIEW_ROWS = 200


def _model_in_use(workspace: Workspace) -> Model | None:
    """An uploaded model, or else that of the open table."""
    if "model" in workspace.view:
        return workspace.view["model"][1]
    return workspace.analysis.model if workspace.has_table and workspace.analysis.fit.clustering.scorable else None


def choose_model(workspace: Workspace) -> Model | None:
    """The upload is offered first, so that it is there even if the open table cannot be fitted."""

    def arrived(name: str, data: bytes) -> None:
        workspace.view["model"] = name, load_model(data)

    row, uploaded = st.container(horizontal=True, vertical_alignment="center"), "model" in workspace.view
    using, folded = row.container(width="stretch"), uploaded or workspace.has_table
    with row.popover("Open a saved model", icon=":material/folder_open:") if folded else st.container():
        label = "A model saved from this page, or with `--model`"
        file_drop(label, "model_file", arrived, type="json")
    if model := _model_in_use(workspace):
        source = workspace.view["model"][0] if uploaded else workspace.analysis.table.name
        using.markdown(f"Using the **{count(len(model.segments), 'segment')}** of {plain(source)}.")
    if model and uploaded and workspace.has_table:
        hint = "Brings back the settings, segments, names and notes, on any table that has the model's columns."
        row.button("Restore it on the open table", on_click=attempt(workspace.restore, model), help=hint)
        row.button("Put it aside", on_click=lambda: workspace.view.pop("model"))
    return model


def score_rows(model: Model, workspace: Workspace) -> None:
    def arrived(name: str, data: bytes) -> None:
        workspace.view.update(new_rows=(name, data, hashlib.sha256(data).digest()), new_reading=Reading())

    file_drop("New rows, with the same column names", "rows_file", arrived)
    if "new_rows" not in workspace.view:
        st.caption(plain(f"The model needs these columns, in any order: {listed(model.columns, '', 60)}."))
        return
    (name, data, digest), reading = workspace.view["new_rows"], workspace.view["new_reading"]
    result, key = st.container(), (digest, reading, model)
    with st.expander("Change how this file is read"):
        overrides("new", reading, lambda **options: workspace.view.update(new_reading=reading.changed(**options)))
    try:
        if b'"kmapp_model"' in data[:40]:
            raise InputError("It is a saved model, not a table. Give it under “Open a saved model”, above.")
        if workspace.view.get("scored", (None,))[0] != key:
            workspace.view["scored"] = key, model.score(data, name=name, **dict(reading))
    except InputError as error:
        result.error(f"**{plain(name)} was not scored.** {told(error)}", icon=":material/block:")
        return
    with result:
        _show_scores(workspace.view["scored"][1])


def _show_scores(scores: Scores) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        placed = int(scores.overview.totals.sizes.sum())
        done = f"{count(placed, 'row')} of {plain(scores.table.name)} {'has' if placed == 1 else 'have'} a segment."
        st.markdown(f"**{done}** {plain(scores.headline)}", width="stretch")
        table_download(scores.table, scores.labelled)
    notices(scores.notices)
    chart(drift_figure(scores), config={"displayModeBar": False})
    rows_table(scores.preview(PREVIEW_ROWS), hide_index=True)
    st.caption(
        f"Unusual rows come first; at most {PREVIEW_ROWS} are shown. Distance is from the segment's centre. "
        "A small margin means that the runner-up was nearly as close."
    )


def save_model(model: Model, workspace: Workspace) -> None:
    """The open table's analysis is the work that could be lost, so it is saved even while an upload is in use."""
    if workspace.has_table:
        model, source = workspace.analysis.model, workspace.analysis.table.name
        name = f"{file_stem(source)}-model.json"
    else:
        source, name = workspace.view["model"][0], "segments-model.json"
    st.markdown(
        f"Saves the **{count(len(model.segments), 'segment')}** of {plain(source)}: the settings, the preparation, "
        "the centres, and your names and notes. The model holds no rows."
    )
    if workspace.has_table and workspace.analysis.description.lost:
        st.warning("It leaves out the names and notes that have lost their segment. Profiles lists them.")
    for caveat in model.caveats:
        st.caption(plain(caveat))
    st.download_button(
        "Save the model",
        model.to_json,
        name,
        "application/json",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    st.markdown("Open it here later to restore this analysis or to score rows, or use it from a terminal:")
    st.code(f"kmapp score {name} new.csv --out scored.csv\nkmapp serve {name}", "bash")


def tabs_for(model: Model) -> dict[str, partial[None]]:
    bodies = {"Score new rows": score_rows, "Movement": movement, "Save the model": save_model, "SQL": sql_view}
    return {title: partial(body, model) for title, body in bodies.items()}
