"""Whether a table holds another kind of data, and in which columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from kmapp.io import Table
from kmapp.phrases import count, listed
from kmapp.prepare.cells import as_numbers, is_numeric, sample_of
from kmapp.prepare.kinds.geometry import shapes
from kmapp.prepare.kinds.text import is_prose
from kmapp.prepare.roles import headers
from kmapp.reshape.parts import look_like_transactions
from kmapp.settings.shaping import DataKind

FEWEST_STEPS = 6  # for a table to look like series

_MONTH = (
    r"(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|nov(ember)?|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?)(?![a-z])"
)
_TIMELY = re.compile(
    r"@|#[-/:.]#|(?<![a-z])(t|h|hr|hour|day|wk|week|month|year|yr|fy|time|period)(?![a-z])|[年月日周时]"
)
_NOT_PROSE = headers.NAME - {"title"} | {"address", "street", "url", "email", "path", "location"}


@dataclass(frozen=True)
class Offer:
    kind: DataKind
    sentence: str  # what was seen
    action: str  # what accepting does


def prose_columns(frame: pd.DataFrame, kinds: Mapping[str, str]) -> list[str]:
    """The fullest first."""
    wordy = [
        name for name, kind in kinds.items() if kind in ("text", "name") and frame[name].count() >= 0.2 * len(frame)
    ]
    return by_length(frame, [n for n in wordy if not headers.Header(n).has(_NOT_PROSE) and is_prose(frame[n])])


def by_length(frame: pd.DataFrame, names: Sequence[str]) -> list[str]:
    rows = sample_of(len(frame), 2000)
    return sorted(names, key=lambda name: -frame[name].iloc[rows].astype("str").str.len().sum())


def coordinate_pair(names: Sequence[str]) -> list[str]:
    """The first latitude and the first longitude among these names, or nothing."""
    found = [
        [name for name in names if headers.Header(name).has(words)] for words in (headers.LATITUDE, headers.LONGITUDE)
    ]
    return [found[0][0], found[1][0]] if all(found) and found[0][0] != found[1][0] else []


def numbered_run(frame: pd.DataFrame) -> tuple[list[str], bool]:
    """The most number columns whose names differ only in a count or a date; and whether those speak of time."""
    runs = defaultdict(list)
    for name, cells in frame.items():
        pattern = re.sub(r"\d+", "#", re.sub(_MONTH, "@", str(name).lower()))
        if is_numeric(cells) and {"#", "@"} & set(pattern):
            runs[pattern].append(str(name))
    pattern = max(runs, key=lambda pattern: len(runs[pattern]), default="")
    names = runs[pattern]
    for end in (0, -1):
        while names and not frame[names[end]].count():
            del names[end]
    years = all(re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name) for name in names)
    return names, years or bool(_TIMELY.search(pattern))


def in_time_order(names: Sequence[str]) -> list[str]:
    """As in the table, unless the names carry one count (week 10) or an ISO date that says otherwise."""
    numbers = [tuple(map(int, re.findall(r"\d{1,18}", name))) for name in names]
    alike = len({re.sub(r"\d+", "#", name) for name in names}) == 1
    counted = all(len(found) == 1 or (found and found[0] > 1000) for found in numbers)
    wraps = sum(a > b for a, b in pairwise(numbers)) == 1 and numbers[-1] < numbers[0]  # week 51, 52, 1, 2
    return (
        [name for _, name in sorted(zip(numbers, names, strict=True))]
        if alike and counted and not wraps
        else list(names)
    )


def _runs_smoothly(frame: pd.DataFrame, names: list[str]) -> bool:
    """Neighbours in a series are alike, whatever each column's own level; numbered questions or sensors are not."""
    rows = sample_of(len(frame), 300)
    series = shapes(np.stack([as_numbers(frame[name].iloc[rows]) for name in names[:200]]))
    series -= series.mean(axis=1, keepdims=True)
    return bool((series[1:] * series[:-1]).sum() > 0.6 * np.square(series).sum())


def offers(table: Table, kinds: Mapping[str, str]) -> Iterator[Offer]:
    """`kinds` says what each column holds."""
    frame = table.frame
    if parts := look_like_transactions(frame):
        seen = f"The rows look like transactions: the same '{parts['customer']}' comes back on many lines."
        yield Offer("transactions", seen, "Roll up to one row per customer")
    names, timely = numbered_run(frame)
    if len(names) >= FEWEST_STEPS and (timely or _runs_smoothly(frame, names)):
        seen = f"Each row looks like a time series of {count(len(names), 'step')}, '{names[0]}' to '{names[-1]}'."
        yield Offer("series", seen, "Cluster by shape")
    if pair := coordinate_pair([name for name, kind in kinds.items() if kind == "coordinate"]):
        yield Offer("geo", f"{listed(pair)} look like places on the globe.", "Cluster by location")
    if not parts and (prose := prose_columns(frame, kinds)):
        yield Offer("text", f"'{prose[0]}' looks like free text.", "Cluster by topic")
