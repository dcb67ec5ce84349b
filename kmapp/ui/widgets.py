"""Widgets whose value lives in the workspace, so that it outlasts a page switch and a refresh."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import streamlit as st
import xxhash

from kmapp.errors import InputError
from kmapp.reports import ReportOptions
from kmapp.samples import SAMPLES, load_sample
from kmapp.settings import Settings
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import told

Widget = Callable[..., Any]

CHART_CONFIG = {"displaylogo": False, "showSendToCloud": False, "toImageButtonOptions": {"scale": 2}}
_HEADER_PIXELS, _ROW_PIXELS = 38, 35
_DEFAULTS = Settings().options()


def attempt(action: Callable[..., object], /, *args: Any, **kwargs: Any) -> Callable[[], None]:
    """A callback for on_click or on_change. A refusal is shown at the top of the page, and nothing changes."""

    def callback() -> None:
        try:
            action(*args, **kwargs)
        except InputError as error:
            st.session_state.refusal = str(error)

    return callback


def attempt_beside(key: str, action: Callable[[], object]) -> Callable[[], None]:
    """Like `attempt`, for a field that `refusal_beside` follows."""

    def callback() -> None:
        try:
            action()
        except InputError as error:
            st.session_state[f"refusal:{key}"] = str(error)

    return callback


def refusal_beside(key: str) -> None:
    if refusal := st.session_state.pop(f"refusal:{key}", None):
        st.error(told(refusal), icon=":material/block:")


def single_click_key(action: str, *subject: object) -> str:
    """For a button whose neighbours move when it is pressed. It goes by its subject, and ignores a double click."""
    return f"single-click:{action}:{xxhash.xxh3_64_hexdigest(repr(subject).encode())}"


def setting(workspace: Workspace, widget: Widget, name: str, label: str, *, shown: Any = None, **kwargs: Any) -> Any:
    """A widget for the option `name`. While that is None (automatic), the widget holds `shown`, or is empty."""
    value = workspace.analysis.settings.options()[name]

    def store(chosen: Any) -> None:
        if chosen == [] and _DEFAULTS[name] is None:  # an emptied list is automatic again
            chosen = None
        if chosen is not None or _DEFAULTS[name] is None:
            workspace.change(**{name: chosen})

    if widget.__name__ == "number_input" and _DEFAULTS[name] is None:
        kwargs.setdefault("value", None)  # lets the field be emptied, back to automatic
    key = kwargs.pop("key", f"setting:{name}")
    return _bound(widget, label, key, shown if value is None else value, store, kwargs)


def deck_option(workspace: Workspace, widget: Widget, name: str, label: str, **kwargs: Any) -> Any:
    """A widget for the report's option `name`."""
    value = getattr(ReportOptions.of(**workspace.analysis.edits.deck), name)
    shown = list(value) if isinstance(value, tuple) else value
    return _bound(widget, label, f"deck:{name}", shown, lambda chosen: workspace.edit(deck={name: chosen}), kwargs)


def preset(workspace: Workspace, label: str, **options: Any) -> bool:
    """A toggle that is on while all these options hold. Turning it off restores their defaults."""

    def store(on: bool) -> None:
        workspace.change(**(options if on else {name: _DEFAULTS[name] for name in options}))

    holds = options.items() <= workspace.analysis.settings.options().items()
    return _bound(st.toggle, label, f"preset:{','.join(options)}", holds, store, {})


def view(workspace: Workspace, widget: Widget, name: str, default: Any, label: str, **kwargs: Any) -> Any:
    """A widget for `workspace.view[name]`. A choice that is no longer among the options gives way to the default."""
    value = workspace.view.get(name, default)
    if "options" in kwargs:
        kwargs["options"] = list(kwargs["options"])
    if not _is_offered(value, kwargs):
        value = default

    def store(chosen: Any) -> None:
        if chosen is not None or default is None:
            workspace.view[name] = chosen

    return _bound(widget, label, kwargs.pop("key", f"view:{name}"), value, store, kwargs)


def _is_offered(value: Any, widget: dict[str, Any]) -> bool:
    if "options" in widget:
        several = value if isinstance(value, list | tuple) else [value]
        return value in widget["options"] or all(one in widget["options"] for one in several)
    if isinstance(value, int | float):
        return widget.get("min_value", value) <= value <= widget.get("max_value", value)
    return True


def _bound(widget: Widget, label: str, key: str, value: Any, store: Callable[[Any], None], kwargs: Any) -> Any:
    if widget.__name__ == "number_input" and isinstance(value, int) and "min_value" not in kwargs:
        kwargs.setdefault("step", 1)  # or Streamlit would make it a float
    if widget.__name__ == "selectbox" and None in kwargs["options"]:  # Streamlit shows None as nothing chosen
        kwargs.setdefault("placeholder", kwargs.get("format_func", str)(None))
    st.session_state[key] = list(value) if isinstance(value, tuple) and widget.__name__ == "multiselect" else value
    return widget(label, key=key, on_change=attempt(lambda: store(st.session_state[key])), **kwargs)


def chart(figure: Any, **kwargs: Any) -> Any:
    return st.plotly_chart(figure, config=CHART_CONFIG | kwargs.pop("config", {}), **kwargs)


def fitted_chart(figure: Any, place: str, **kwargs: Any) -> Any:
    """As tall as the window allows: the style sheet has a rule for the start of each `place`."""
    with st.container(key=f"fit-{place}", height=400, border=False):
        return chart(figure, height="stretch", **kwargs)


def table_height(rows: int, most: int) -> int:
    """In pixels, for a table that scrolls beyond `most` rows."""
    return _HEADER_PIXELS + _ROW_PIXELS * min(rows, most)


def rows_table(rows: pd.DataFrame, **kwargs: Any) -> None:
    """Rows of the user's table. A missing value is an empty cell, and a date has a time only if some cell does."""
    dated = rows.select_dtypes("datetime")
    days = [name for name, dates in dated.items() if not dates.gt(dates.dt.normalize()).any()]
    formats = {str(name): st.column_config.DateColumn() for name in days}
    st.dataframe(rows, column_config=formats, placeholder="", **kwargs)


def notices(sentences: Iterable[str]) -> None:
    """Warnings stand out, in one box; the other automatic decisions are a quiet list."""
    warnings: list[str] = []
    quiet: list[str] = []
    for sentence in dict.fromkeys(sentences):
        (warnings if getattr(sentence, "warning", False) else quiet).append(told(sentence))
    if warnings:
        st.warning("  \n".join(warnings), icon=":material/warning:")
    if quiet:
        st.caption("\n".join(f"- {sentence}" for sentence in quiet))


def samples(workspace: Workspace) -> None:
    """A card for each sample table; one click opens it."""
    _sample_cards(workspace, {key: one.title for key, one in SAMPLES.items() if one.kind == "auto"})
    st.caption("Other kinds of data, all synthetic")
    others = {key: one.title.removesuffix(" (synthetic)") for key, one in SAMPLES.items() if one.kind != "auto"}
    _sample_cards(workspace, others)


def _sample_cards(workspace: Workspace, titles: dict[str, str]) -> None:
    def open_sample(key: str) -> None:
        workspace.open(load_sample(key), kind=SAMPLES[key].kind)

    for column, (key, title) in zip(st.columns(len(titles), border=True), titles.items(), strict=True):
        column.button(title, key=f"sample:{key}", on_click=attempt(open_sample, key), width="stretch")
        column.caption(SAMPLES[key].description)
