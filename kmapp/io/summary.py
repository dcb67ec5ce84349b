"""What each column of a table holds, and how the table was read, in words."""

import numpy as np
import pandas as pd

from kmapp.io.table import Decisions, Table
from kmapp.phrases import count, number, percent
from kmapp.settings.reading import SEPARATORS

SAMPLED_CELLS = 5_000_000
_BARS = 16
_TYPES = {"i": "Whole number", "f": "Number", "b": "True or false", "M": "Date"}


def summarised_rows(table: Table) -> int:
    rows, columns = table.frame.shape
    return min(rows, max(SAMPLED_CELLS // columns, 1000))


def summarise_columns(table: Table) -> pd.DataFrame:
    """A row per column. Gaps and ranges come from every row; the rest from `summarised_rows` of them."""
    size, rows = len(table.frame), summarised_rows(table)
    picked = slice(None) if rows == size else np.sort(np.random.default_rng(0).choice(size, rows, replace=False))
    summaries = []
    for name, column in table.frame.items():
        if column.dtype.kind in "if":
            found = _numbers(column.to_numpy(), picked, table.units.get(str(name), ""))
        else:
            found = _others(column, column.iloc[picked].value_counts())
        summaries.append((name, _TYPES.get(column.dtype.kind, "Text"), int(column.isna().sum()), *found))
    return pd.DataFrame(summaries, columns=["Column", "Type", "Missing", "Distinct", "Values", "Shape"])


def _numbers(values: np.ndarray, picked: slice | np.ndarray, unit: str) -> tuple[int, str, list[int]]:
    sample = values[picked][~np.isnan(values[picked])]
    if not len(sample):
        return 0, "", []
    distinct, counts = np.unique(sample, return_counts=True)
    if len(distinct) > _BARS:
        places = (distinct / 2 - distinct[0] / 2) / (distinct[-1] / 2 - distinct[0] / 2 or 1)
        counts = np.bincount(np.minimum(places * _BARS, _BARS - 1).astype(int), counts, _BARS).astype(int)
    low, high, median = (number(float(x), unit) for x in (np.nanmin(values), np.nanmax(values), np.median(sample)))
    words = low if low == high else f"{low} to {high}; median {median}"
    return len(distinct), words, counts.tolist()


def _others(column: pd.Series, counts: pd.Series) -> tuple[int, str, list[int]]:
    if counts.empty:
        return 0, "", []
    if column.dtype.kind == "M":
        return len(counts), f"{column.min():%Y-%m-%d} to {column.max():%Y-%m-%d}", []
    if counts.iloc[0] == 1:
        return len(counts), f"All different, such as {str(counts.index[0])[:40]}", []
    shares = [f"{str(value)[:30]} ({percent(rows / counts.sum())})" for value, rows in counts.iloc[:3].items()]
    if len(counts) > len(shares):
        shares.append("…")
    return len(counts), ", ".join(shares), counts.iloc[:_BARS].tolist()


def describe_reading(decisions: Decisions) -> dict[str, str]:
    """Each question that came up in reading, and its answer."""
    header = {None: None, 0: "none"}.get(decisions.header_row, f"line {decisions.header_row}")
    unread = sum(found.cells for found in decisions.unread.values())
    rows = ((len(decisions.skipped), "row"), (decisions.empty_rows, "empty row"))
    skipped = " and ".join(count(size, noun) for size, noun in rows if size)
    answers = {
        "Sheet": decisions.sheet,
        "Encoding": decisions.encoding,
        "Separator": SEPARATORS.get(decisions.separator or "", decisions.separator),
        "Decimal mark": {".": "point", ",": "comma"}.get(decisions.decimal or ""),
        "Header": header,
        "Dates": decisions.date_order and decisions.date_order.replace("-", " "),
        "Skipped": header and (skipped or "no rows"),
        "Unreadable": count(unread, "cell") if unread else "no cells",
    }
    return {question: answer for question, answer in answers.items() if answer}
