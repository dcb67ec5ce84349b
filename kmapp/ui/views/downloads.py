"""Offering a labelled table as a file."""

import re
from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from kmapp.io import Table
from kmapp.io.write import FORMATS, to_bytes
from kmapp.io.write.excel import MAX_COLUMNS, MAX_ROWS

TITLES = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}
_ADDED_COLUMNS = 384  # room for those that come with the segment


def file_stem(name: str) -> str:
    return re.sub(r"[^\w\-]+", "-", re.sub(r"\.\w{1,7}$", "", name)).strip("-") or "table"


def table_download(table: Table, labelled: Callable[..., pd.DataFrame], offer_distances: bool = False) -> None:
    """The file is made only when its button is pressed."""
    rows, columns = table.frame.shape
    with st.popover("Download the table", icon=":material/download:", type="primary"):
        st.caption("Every row and column, with its segment.")
        if offer_distances and st.checkbox("Add its distance to every centre", help="As features for another model."):
            labelled = partial(labelled, distances=True)
        for format, title in TITLES.items():
            too_large = format == "xlsx" and (rows > MAX_ROWS or columns + _ADDED_COLUMNS > MAX_COLUMNS)
            st.download_button(
                f"Too large for {title}" if too_large else title,
                partial(lambda format: to_bytes(labelled(), format), format),
                f"{file_stem(table.name)}-segments.{format}",
                FORMATS[format],
                on_click="ignore",
                disabled=too_large,
                width="stretch",
            )
