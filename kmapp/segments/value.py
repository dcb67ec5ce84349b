"""What the segments are worth: the total of one column, or of several, such as "Wine + Meat"."""

import re
from dataclasses import dataclass

import numpy as np

from kmapp.lexicon import naming as words
from kmapp.phrases import listed, number
from kmapp.segments.measures import DEGREES
from kmapp.segments.profiles import Profiles

PLUS = " + "
_FEWEST_LINES = 3  # of spending, for their sum to be taken unasked


@dataclass(frozen=True, eq=False)
class Value:
    """Arrays hold a figure per cluster, then the overall. In a sum, a missing cell counts as nothing."""

    columns: tuple[str, ...]
    name: str  # within a sentence
    unit: str  # the currency, if the columns agree on one
    totals: np.ndarray
    means: np.ndarray
    counts: np.ndarray  # rows with a value, in the column that has the most

    @property
    def shares(self) -> np.ndarray:
        return self.totals[:-1] / self.totals[-1]

    def text(self, amount: float) -> str:
        return number(amount, self.unit)


def summable(profiles: Profiles) -> list[str]:
    """Columns whose total can be shared out: numbers, with no segment's total below zero."""
    numbers = (m for found in profiles.by_column.values() for m in found if m.level is None and not m.is_date)
    amounts = (m for m in numbers if m.unit != DEGREES and not m.steps and profiles.kind != "image")
    return [m.column for m in amounts if m.mean[-1] > 0 and not (m.mean < 0).any()]


def value_columns(profiles: Profiles, written: str) -> tuple[str, ...]:
    """The columns of "A + B"; none if any of them cannot be added up. A name may hold a plus itself."""
    allowed, columns, pending = set(summable(profiles)), [], []
    if written in allowed:
        return (written,)
    for piece in written.split(PLUS):
        pending.append(piece)
        if PLUS.join(pending) in allowed:
            columns.append(PLUS.join(pending))
            pending = []
    return () if pending else tuple(dict.fromkeys(columns))


def likely_value_column(profiles: Profiles) -> str:
    """The one column that is named like money, or the sum of the spend on each line; "" if there is neither."""
    names = {column: profiles.names[column].spoken.lower() for column in summable(profiles)}
    names = {column: name for column, name in names.items() if not re.search(words.NOT_A_TOTAL, name)}
    for word in words.VALUES:
        matches = [column for column, name in names.items() if re.search(rf"\b{word}\b", name)]
        whole = [column for column in matches if names[column] in (word, f"total {word}")]
        if whole or len(matches) == 1:
            return (whole or matches)[0]
        lines = [column for column in matches if names[column].startswith(f"{word} on ")]
        if lines == matches and len(lines) >= _FEWEST_LINES and len(_units(profiles, lines)) == 1:
            return PLUS.join(lines)
    return ""


def value_of(profiles: Profiles, written: str) -> Value | None:
    if not (columns := value_columns(profiles, written)):
        return None
    measures, units = [profiles.by_column[column][0] for column in columns], _units(profiles, list(columns))
    totals = np.sum([np.nan_to_num(measure.mean) * measure.weights for measure in measures], axis=0)
    weights = measures[0].weights if len(measures) == 1 else np.append(profiles.weights, profiles.weights.sum())
    return Value(
        columns=columns,
        name=_name([measure.name.spoken for measure in measures]),
        unit=units.pop() if len(units) == 1 else "",
        totals=totals,
        means=totals / np.where(weights > 0, weights, np.nan),
        counts=np.max([measure.counts for measure in measures], axis=0),
    )


def _units(profiles: Profiles, columns: list[str]) -> set[str]:
    return {profiles.by_column[column][0].unit for column in columns}


def _name(spoken: list[str]) -> str:
    if len(spoken) <= 2:
        return listed(spoken, quote="", last="plus")
    shared = (word for word in words.VALUES if all(word in name.lower().split() for name in spoken))
    return f"combined {next(shared, 'value')}"
