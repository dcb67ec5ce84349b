"""Offering files."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from kmapp.analysis import Analysis
from kmapp.errors import InputError
from kmapp.io import Table
from kmapp.io.write import FORMATS, to_bytes
from kmapp.io.write.excel import MAX_COLUMNS, MAX_ROWS

TITLES = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet", "sav": "SPSS"}
_ADDED_COLUMNS = 384  # room for those that come with the segment


def file_stem(name: str) -> str:
    return re.sub(r"[^\w\-]+", "-", re.sub(r"\.\w{1,7}$", "", name)).strip("-") or "table"


def download(label: str, make: Callable[[], bytes | str], name: str, mime: str, **kwargs: Any) -> None:
    """A button that makes its file only when pressed. That is on another thread, so a refusal waits for the page."""
    refusals = st.session_state.setdefault("download_refusals", [])

    def made() -> bytes | str:
        try:
            return make()
        except InputError as error:
            refusals.append(f"{name} was not made. {error}")
            raise

    st.download_button(label, made, name, mime, on_click="ignore", **kwargs)


def take_download_refusal() -> str | None:
    refusals = st.session_state.get("download_refusals")
    return refusals.pop() if refusals else None


def table_download(table: Table, labelled: Callable[..., pd.DataFrame], offer_distances: bool = False) -> None:
    with st.popover("Download the table", icon=":material/download:", type="primary"):
        st.caption("Every row and column, with its segment.")
        if offer_distances and st.checkbox("Add its distance to every centre", help="As features for another model."):
            labelled = partial(labelled, distances=True)
        _in_every_format(labelled, f"{file_stem(table.name)}-segments", *table.frame.shape)


def rows_download(analysis: Analysis, rows: np.ndarray, ending: str) -> None:
    """Some of the table's rows, by position. `ending` goes in the file's name."""
    with st.popover("Download these rows", icon=":material/download:"):
        stem, columns = f"{file_stem(analysis.table.name)}-{ending}", analysis.table.frame.shape[1]
        _in_every_format(lambda: analysis.labelled().iloc[rows], stem, len(rows), columns)


def _in_every_format(labelled: Callable[[], pd.DataFrame], stem: str, rows: int, columns: int) -> None:
    for format, title in TITLES.items():
        too_large = format == "xlsx" and (rows > MAX_ROWS or columns + _ADDED_COLUMNS > MAX_COLUMNS)
        label, make = f"Too large for {title}" if too_large else title, partial(_as_file, labelled, format)
        download(label, make, f"{stem}.{format}", FORMATS[format], disabled=too_large, width="stretch")


def _as_file(labelled: Callable[[], pd.DataFrame], format: str) -> bytes:
    return to_bytes(labelled(), format)
