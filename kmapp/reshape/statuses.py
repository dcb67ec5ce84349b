"""Lines that are not plain sales, as another column says: cancelled, a return, or in another currency."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from kmapp.errors import Notice
from kmapp.io.table import require_columns
from kmapp.lexicon import transactions as lexicon
from kmapp.phrases import count, listed
from kmapp.reshape.parts import letters_of
from kmapp.settings.shaping import Rollup

Levels = dict[str, tuple[str, ...]]  # of each column

MOST_LEVELS = 20
MOST_MARKED = 0.5  # of the lines; a word on more of them means something else
COMPARABLE = 2  # a ratio of typical amounts; within it, they were converted or the currencies are worth about the same


def with_statuses(rollup: Rollup, others: pd.DataFrame, amounts: pd.Series) -> Rollup:
    """`others` are the columns that play no other part."""
    uncounted: Levels = {}
    returns: Levels = {}
    for name in sorted(map(str, others.columns)):
        cells = others[name]
        is_currency = re.fullmatch(lexicon.CURRENCY, letters_of(name))
        if cells.dtype.kind != "O" or not (is_currency or re.search(lexicon.STATUS, letters_of(name))):
            continue
        if not 1 < cells.nunique() <= MOST_LEVELS:
            continue
        if is_currency:
            uncounted[name] = _incomparable_currencies(cells, amounts)
        else:
            uncounted[name], returns[name] = _saying(lexicon.UNDONE, cells), _saying(lexicon.RETURN, cells)
            # Such lines that are below zero are returns already, and the sales that they undo have their own lines.
            undone = uncounted[name]
            uncounted[name] = tuple(level for level in undone if (amounts[cells == level] < 0).mean() < MOST_MARKED)
    return rollup.changed(uncounted=_filled(uncounted), returns=_filled(returns))


def _filled(levels: Levels) -> Levels:
    return {name: found for name, found in levels.items() if found}


def _saying(pattern: str, cells: pd.Series) -> tuple[str, ...]:
    levels = tuple(sorted(level for level in cells.dropna().unique() if re.fullmatch(pattern, letters_of(level))))
    return levels if cells.isin(levels).mean() < MOST_MARKED else ()


def _incomparable_currencies(cells: pd.Series, amounts: pd.Series) -> tuple[str, ...]:
    by_currency = amounts.abs().groupby(cells).agg(["size", "median"])
    ratios = by_currency["median"] / by_currency["median"].iloc[by_currency["size"].argmax()]
    return tuple(ratios.index[~ratios.between(1 / COMPARABLE, COMPARABLE)])


def marked(frame: pd.DataFrame, levels: Levels) -> np.ndarray:
    """Which lines have any of the levels, in any case."""
    require_columns(frame, levels)
    found = np.zeros(len(frame), bool)
    for name, wanted in levels.items():
        cells = frame[name].astype("str").str.strip().str.casefold()
        found |= cells.isin([level.casefold() for level in wanted]).to_numpy()
    return found


def status_notices(frame: pd.DataFrame, rollup: Rollup) -> Iterator[Notice]:
    for name, levels in rollup.uncounted.items():
        lines = marked(frame, {name: levels})
        is_currency = re.fullmatch(lexicon.CURRENCY, letters_of(name))
        why = " Their amounts cannot be added to those in the main currency." if is_currency else ""
        yield _notice("did not count", name, levels, lines, why)
    for name, levels in rollup.returns.items():
        yield _notice("counted as returns", name, levels, marked(frame, {name: levels}))


def _notice(fate: str, name: str, levels: tuple[str, ...], lines: np.ndarray, why: str = "") -> Notice:
    return Notice(
        f"'{name}' is {listed(levels, last='or')} on {count(int(lines.sum()), 'line')}, which {fate}.{why}",
        warning=bool(why),
        code="line-status",
        columns=[name],
        option="every_line",
        quotes=[f"'{level}'" for level in levels],
    )
