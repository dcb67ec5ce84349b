"""Who moved since last time: the periods, a flow chart, the table, and the files to take away."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmapp.errors import InputError
from kmapp.figures.moves import moves_figure, sizes_figure
from kmapp.io import Table
from kmapp.io import write as export
from kmapp.model import Model
from kmapp.model.moves import Moves, moves_of
from kmapp.model.moves.periods import Division, holds_lines, naming, periods_of, read_period, span_of, usual_cut
from kmapp.phrases import listed, number
from kmapp.reports import FORMATS, ReportOptions, render
from kmapp.reports.content.moves import tell_moves
from kmapp.settings import Reading
from kmapp.settings.shaping import LONGEST_PERIOD
from kmapp.ui.editors.reading import overrides
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain, told
from kmapp.ui.uploads import file_drop
from kmapp.ui.views.downloads import download
from kmapp.ui.widgets import chart, notices, view

_FILES, _READING, _MEMORY = "moves_files", "moves_reading", "moves_memory"
_FIELD = 180  # pixels
_MOST_DRAWN = 30  # segments, in a flow chart
_REPORTS = {"pptx": "Slides, PowerPoint", "html": "Slides, web page", "xlsx": "Tables and list, Excel"}
_MEASURES = {"rows": "Rows", "value_before": "Earlier value", "value_after": "Later value"}


class Source(NamedTuple):
    name: str
    content: bytes | Table
    digest: str


def movement(model: Model, workspace: Workspace) -> None:
    bar = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    options = bar.container(horizontal=True, gap="xsmall")
    is_enough = bool(workspace.view.get(_FILES) or (workspace.has_table and model.rollup))
    adding = bar.popover("Add a table", icon=":material/upload_file:") if is_enough else st.container()
    with options:
        sources = _sources(workspace, adding)
    if not sources:
        return
    result = st.container()
    reading = workspace.view.get(_READING, Reading())
    key: tuple[object, ...] = (model, reading, *((source.name, source.digest) for source in sources))
    try:
        tables = _remembered(workspace, "tables", key, lambda: [_read(model, one, reading) for one in sources])
        with options:
            division, value = _choices(model, workspace, tables)
        periods = _remembered(workspace, "periods", (key, division), lambda: periods_of(model, tables, division))
        with result:
            between = _between(workspace, [period.name for period in periods.periods])
        key = (key, division, value, between)
        moves = _remembered(workspace, "moves", key, lambda: moves_of(model, periods, value, between))
    except InputError as error:
        if error.code == "no-periods":
            result.info(
                "Add the table of a later period to see who stayed, moved, arrived and left. "
                "If this one holds several periods, choose its period column."
            )
        else:
            result.error(told(error), icon=":material/block:")
    else:
        with result:
            _show(moves, workspace)
    if workspace.view.get(_FILES):
        with st.expander("Change how these files are read"):
            overrides("moves", reading, lambda **given: workspace.view.update({_READING: reading.changed(**given)}))


def _remembered(workspace: Workspace, name: str, key: object, make: Callable[[], Any]) -> Any:
    name = f"{_MEMORY}:{name}"
    if workspace.view.get(name, (None,))[0] != key:
        workspace.view[name] = key, make()
    return workspace.view[name][1]


def _read(model: Model, source: Source, reading: Reading) -> Table:
    with naming(source.name):
        own = dict(reading) if isinstance(source.content, bytes) else {}
        return read_period(model, source.content, source.name, **own)


def _sources(workspace: Workspace, adding: DeltaGenerator) -> list[Source]:
    """The open table and the uploads, in the order that the user gives them."""
    files: dict[str, Source] = dict(workspace.view.get(_FILES, ()))
    every = dict(files)
    if workspace.has_table and not workspace.analysis.table.picture:
        table = workspace.analysis.table.origin or workspace.analysis.table
        every = {f"{table.name} (open)": Source(table.name, table, table.digest), **files}

    def arrived(name: str, data: bytes) -> None:
        source = Source(name, data, hashlib.sha256(data).hexdigest())
        while name in files and files[name].digest != source.digest:  # exports often share a name
            name += " (another)"
        workspace.view[_FILES] = tuple({**files, name: source}.items())  # pairs, whose bytes the budget counts
        workspace.view["moves_order"] = list(dict.fromkeys([*chosen, name]))

    chosen: list[str] = []
    adding_hint = "Add a table for each period, earliest first, or one table that holds them all."
    with adding:
        file_drop("Add a period's table" if every else adding_hint, "period_file", arrived)
    if every:
        hint = "Each is scored by this model. One table alone is divided by a period column, or cut at a date."
        label = "Periods, earliest first"
        chosen += view(workspace, st.multiselect, "moves_order", list(every), label, options=every, help=hint)
    return [every[name] for name in chosen]


def _choices(model: Model, workspace: Workspace, tables: list[Table]) -> tuple[Division, tuple[str, ...] | None]:
    frame, are_lines = tables[0].frame, all(holds_lines(model, table) for table in tables)
    if are_lines:
        return _cut(model, workspace, tables), None
    automatic: dict[str, Any] = {"options": [None, *frame], "format_func": lambda name: name or "Automatic"}
    id_column = view(workspace, st.selectbox, "moves_id", None, "Follow rows by", width=_FIELD, **automatic)
    period = None
    if len(tables) == 1:
        period = view(workspace, st.selectbox, "moves_period", None, "Period column", width=_FIELD, **automatic)
    usual = "Automatic" if model.valued_by else "None"
    numbers: dict[str, Any] = {"options": frame.select_dtypes("number").columns, "placeholder": usual}
    value = view(workspace, st.multiselect, "moves_value", [], "Value", width=_FIELD, **numbers)
    return Division(id_column, period), tuple(value) or None


def _cut(model: Model, workspace: Workspace, tables: list[Table]) -> Division:
    usual = model.settings.shaping.period_days
    limits: dict[str, Any] = {"min_value": 1, "max_value": LONGEST_PERIOD, "value": None, "width": _FIELD}
    label, empty = "Days in each period", f"{usual:,}, as fitted" if usual else "All of them"
    days = view(workspace, st.number_input, "moves_days", None, label, placeholder=empty, **limits)
    span = span_of(model, tables[0])
    if len(tables) > 1 or span.days < 2:
        return Division(period_days=days)
    first, last, cut = span.first.date(), span.last.date(), usual_cut(span, days or usual).date()
    limits = {"min_value": first, "max_value": last, "format": "YYYY-MM-DD", "width": _FIELD}
    cut = view(workspace, st.date_input, f"moves_cut:{span}", cut, "The earlier period ends on", **limits)
    return Division(cuts=(cut,), period_days=days)


def _between(workspace: Workspace, names: list[str]) -> tuple[str, ...]:
    if len(names) == 2:
        return tuple(names)
    with st.container(horizontal=True):
        first = view(workspace, st.selectbox, "moves_from", names[-2], "From", options=names[:-1], width=240)
        later = names[names.index(first) + 1 :]
        return first, view(workspace, st.selectbox, "moves_to", later[-1], "To", options=later, width=240)


def _show(moves: Moves, workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(moves.headline())}.**", width="stretch")
        of = "rows"
        if moves.value_columns:
            look: dict[str, Any] = {"options": _MEASURES, "format_func": _MEASURES.get, "label_visibility": "collapsed"}
            of = view(workspace, st.segmented_control, "moves_of", of, "Count", **look)
        _downloads(moves, workspace)
    notices(notice for notice in moves.notices if notice.warning)
    if len(moves.model.segments) <= _MOST_DRAWN:
        chart(moves_figure(moves, of), config={"displayModeBar": False})
    st.dataframe(moves.amounts(of).style.format(partial(number, unit="" if of == "rows" else moves.unit)))
    weighted = f", weighted by '{moves.weight_column}'" if moves.weight_column else ""
    value = f" Value is {listed(moves.value_columns, last='plus')}." if moves.value_columns else ""
    st.caption(plain(f"Rows are {moves.between[0]}, and columns are {moves.between[1]}{weighted}.{value}"))
    notices(notice for notice in moves.notices if not notice.warning)
    if len(moves.periods) > 2:
        st.markdown("**Each segment's size**")
        chart(sizes_figure(moves), config={"displayModeBar": False})


def _downloads(moves: Moves, workspace: Workspace) -> None:
    with st.popover("Download", icon=":material/download:", type="primary"), st.container(width=300, gap="xsmall"):
        button = partial(download, width="stretch")
        button("Every ID, CSV", lambda: export.to_bytes(moves.rows(), "csv"), "moves.csv", export.FORMATS["csv"])
        files = st.container(gap="xsmall")
        options = ReportOptions(show_rows=view(workspace, st.toggle, "moves_rows", False, "Name rows on the slides"))

        _, template = workspace.view.get("template", ("", None))  # from the Present page

        def report(format: str) -> bytes:
            return render(tell_moves(moves, options), format, template)

        with files:
            for format, title in _REPORTS.items():
                button(title, partial(report, format), f"moves.{format}", FORMATS[format])
