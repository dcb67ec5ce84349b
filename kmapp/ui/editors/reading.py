"""The overrides for how a file is read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from kmapp.io import Decisions
from kmapp.io.formats.previews import encoding_previews
from kmapp.settings import Reading
from kmapp.settings.reading import SEPARATORS
from kmapp.ui.text import plain
from kmapp.ui.widgets import attempt, attempt_beside, refusal_beside

CODE_PAGES = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1253": "Greek",
    "cp1251": "Cyrillic",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp850": "DOS",
    "mac-roman": "Old Mac",
}
_ENCODINGS = {"utf-8": "utf-8", "utf-16": "utf-16"} | {name: f"{name} ({used})" for name, used in CODE_PAGES.items()}
_DECIMALS = {".": "point (1,234.5)", ",": "comma (1.234,5)"}
_DATE_ORDERS = {"day-first": "day first (31/12)", "month-first": "month first (12/31)"}


def encoding_picker(scope: str, data: bytes, in_use: str | None, change: Callable[..., None]) -> None:
    """For a file that is not Unicode: its own words in each code page, one click each."""
    previews = encoding_previews(data, [in_use, *CODE_PAGES] if in_use else CODE_PAGES)
    if len(previews) < 2:
        return
    with st.popover("Letters look wrong?", icon=":material/translate:"), st.container(gap=None):
        st.caption("Pick the line that reads correctly.")
        for encoding, preview in previews.items():
            st.button(
                f"{plain(preview)} &ensp; :gray[{plain(CODE_PAGES.get(encoding, encoding))}]",
                key=f"{scope}:encoding:{encoding}",
                type="tertiary",
                icon=":material/radio_button_checked:" if encoding == in_use else ":material/radio_button_unchecked:",
                on_click=attempt(change, encoding=encoding),
            )


def overrides(
    scope: str,
    reading: Reading,
    change: Callable[..., None],
    found: Decisions | None = None,
    columns: Sequence[str] = (),
) -> None:
    """A field for each reading option that applies. An empty field is automatic, and shows what was found."""
    fields, format = _Fields(scope, reading, change, found), found.format if found else None
    first, second, third = st.columns(3)
    with first:
        fields.choice("decimal", "Decimal mark", _DECIMALS)
        fields.choice("date_order", "Date order", _DATE_ORDERS)
        if not found or found.sheets:
            sheets = {name: name for name in found.sheets} if found else {}
            fields.choice("sheet", "Sheet", sheets, accept_new_options=not found)
    with second:
        if not found or found.header_row is not None:
            fields.add(st.number_input, "header_row", "Header row", min_value=0, value=None)
            fields.add(st.number_input, "header_height", "Header height", min_value=1, max_value=10, value=None)
        if format not in ("DataFrame", "image"):
            fields.add(st.number_input, "footer_rows", "Footer rows", min_value=0, value=None)
    with third:
        if format in ("text", None):
            fields.choice("separator", "Separator", SEPARATORS, accept_new_options=True)
        if not found or found.encoding:
            fields.choice("encoding", "Encoding", _ENCODINGS, accept_new_options=True)
    if columns:
        for place, name in zip(st.columns(2), ("number_columns", "text_columns"), strict=True):
            with place:
                options = list(dict.fromkeys([*columns, *getattr(reading, name)]))
                fields.add(st.multiselect, name, name.replace("_", " ").capitalize(), options=options)


@dataclass(frozen=True)
class _Fields:
    scope: str
    reading: Reading
    change: Callable[..., None]
    found: Decisions | None

    def choice(self, name: str, label: str, words: dict[str, str], **kwargs: Any) -> None:
        def worded(option: str) -> str:
            return words.get(option, option)

        value = getattr(self.reading, name)
        options = list(words) if value is None or value in words else [*words, value]
        self.add(st.selectbox, name, label, worded, options=options, index=None, format_func=worded, **kwargs)

    def add(
        self, widget: Callable[..., Any], name: str, label: str, worded: Callable[[str], str] = str, **kwargs: Any
    ) -> None:
        key, value, detected = f"{self.scope}:{name}", getattr(self.reading, name), getattr(self.found, name, None)
        st.session_state[key] = list(value) if isinstance(value, tuple) else value
        widget(
            label,
            key=key,
            on_change=attempt_beside(key, lambda: self.change(**{name: st.session_state[key]})),
            placeholder="Automatic" if detected is None else f"Automatic: {worded(detected)}",
            help=Reading.model_fields[name].description,
            **kwargs,
        )
        refusal_beside(key)
