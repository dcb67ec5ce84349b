"""Whether a table holds another kind of data, and in which columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from kmapp.io import Table
from kmapp.lexicon import columns as lexicon
from kmapp.phrases import count, listed
from kmapp.prepare.cells import as_numbers, is_numeric
from kmapp.prepare.kinds.geometry import shapes
from kmapp.prepare.kinds.text import is_prose
from kmapp.prepare.roles.headers import Header
from kmapp.prepare.sampling import sample_rows
from kmapp.reshape.parts import look_like_transactions, spend_formula
from kmapp.settings.shaping import DataKind

FEWEST_STEPS = 6  # for a table to look like series

FEWEST_TEXTS = 0.2  # share of rows
SMOOTH = 0.6  # correlation between neighbouring steps
SAMPLE_ROWS, SAMPLE_STEPS = 300, 200

_DATED = re.compile(r"@|#[-/:.]#")  # in a name with @ for a month and # for a number


@dataclass(frozen=True)
class Offer:
    kind: DataKind
    sentence: str  # what was seen
    action: str  # what accepting does
    columns: tuple[str, ...]  # that it would use


def prose_columns(frame: pd.DataFrame, kinds: Mapping[str, str]) -> list[str]:
    """The fullest first."""
    wordy = [
        name for name, kind in kinds.items() if kind in ("text", "name") and not Header(name).has(lexicon.NOT_PROSE)
    ]
    filled = [name for name in wordy if frame[name].count() >= FEWEST_TEXTS * len(frame)]
    return by_length(frame, [name for name in filled if is_prose(frame[name])])


def by_length(frame: pd.DataFrame, names: Sequence[str]) -> list[str]:
    if len(names) < 2:
        return list(names)
    return sorted(names, key=lambda name: (-frame[name].astype("str").str.len().sum(), name))


def coordinate_pair(names: Sequence[str]) -> list[str]:
    """A latitude and a longitude among these names, or nothing. Of several, two whose other words agree."""
    norths = [name for name in names if Header(name).has(lexicon.LATITUDE)]
    easts = [name for name in names if Header(name).has(lexicon.LONGITUDE)]

    def preference(pair: tuple[str, str]) -> tuple[bool, bool, int, tuple[str, str]]:
        north, east = (set(Header(name).words) - lexicon.LATITUDE - lexicon.LONGITUDE for name in pair)
        return north != east, north.isdisjoint(lexicon.ORIGIN), len(north), pair

    return list(min(((north, east) for north in norths for east in easts if north != east), key=preference, default=()))


def numbered_run(frame: pd.DataFrame) -> tuple[list[str], bool]:
    """The most number columns whose names differ only in a count or a date; and whether those speak of time."""
    runs = defaultdict(list)
    for name, cells in frame.items():
        pattern = _pattern(str(name))
        if is_numeric(cells) and {"#", "@"} & set(pattern):
            runs[pattern].append(str(name))
    pattern = max(runs, key=lambda pattern: (len(runs[pattern]), pattern), default="")
    names = in_time_order(runs[pattern])
    for end in (0, -1):
        while names and not frame[names[end]].count():
            del names[end]
    years = all(re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name) for name in names)
    return names, years or bool(_DATED.search(pattern) or lexicon.TIME_STEP.search(pattern))


def in_time_order(names: Sequence[str]) -> list[str]:
    """As in the table, unless the names say otherwise: by one count (week 10), an ISO date, a month or a weekday."""
    if len({_pattern(name) for name in names}) != 1:
        return list(names)
    times = [_time_in(name) for name in names]
    if not all(times) or len(set(times)) < len(times):
        return list(names)
    wraps = sum(a > b for a, b in pairwise(times)) == 1 and times[-1] < times[0]  # week 51, 52, 1, 2; April to March
    return list(names) if wraps else [name for _, name in sorted(zip(times, names, strict=True))]


def _pattern(name: str) -> str:
    return re.sub(r"\d+", "#", lexicon.MONTH_OR_WEEKDAY.sub("@", name.lower()))


def _time_in(name: str) -> tuple[int, ...]:
    """From the largest unit to the smallest, or nothing where that is not plain, as in 03/04 or Jan-24."""
    numbers = tuple(map(int, re.findall(r"\d{1,18}", name)))
    starts_with_year = bool(numbers) and numbers[0] > 1000
    if named := lexicon.MONTH_OR_WEEKDAY.search(name.lower()):
        only_a_year = starts_with_year and len(numbers) == 1
        return (*numbers, lexicon.IN_CALENDAR_ORDER.index(named[0][:3])) if only_a_year or not numbers else ()
    return numbers if len(numbers) == 1 or starts_with_year else ()


def _runs_smoothly(frame: pd.DataFrame, names: list[str]) -> bool:
    """Neighbours in a series are alike, whatever each column's own level; numbered questions or sensors are not."""
    sample = sample_rows(frame[names[:SAMPLE_STEPS]], SAMPLE_ROWS)
    series = shapes(np.stack([as_numbers(cells) for _, cells in sample.items()]))
    series -= series.mean(axis=1, keepdims=True)
    return bool((series[1:] * series[:-1]).sum() > SMOOTH * np.square(series).sum())


def offers(table: Table, kinds: Mapping[str, str]) -> Iterator[Offer]:
    """`kinds` says what each column holds."""
    frame = table.frame
    if parts := look_like_transactions(frame):
        seen = (
            f"The rows look like transactions: the same '{parts['customer']}' comes back on many lines, "
            f"dated by '{parts['date']}' and worth {spend_formula(parts)}."
        )
        yield Offer("transactions", seen, "Roll up to one row per customer", tuple(parts.values()))
    names, timely = numbered_run(frame)
    if len(names) >= FEWEST_STEPS and (timely or _runs_smoothly(frame, names)):
        seen = f"Each row looks like a time series of {count(len(names), 'step')}, '{names[0]}' to '{names[-1]}'."
        yield Offer("series", seen, "Cluster by shape", tuple(names))
    if pair := coordinate_pair([name for name, kind in kinds.items() if kind == "coordinate"]):
        yield Offer("geo", f"{listed(pair)} look like places on the globe.", "Cluster by location", tuple(pair))
    if not parts and (prose := prose_columns(frame, kinds)):
        yield Offer("text", f"'{prose[0]}' looks like free text.", "Cluster by topic", (prose[0],))
