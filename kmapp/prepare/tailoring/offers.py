"""Derived columns that a table invites: the total and shares of a family of amounts, a spend per order, an age."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from kmapp.lexicon import naming as words
from kmapp.phrases import listed
from kmapp.prepare.cells import as_numbers, sample_of
from kmapp.prepare.features import Features
from kmapp.prepare.roles.headers import Header
from kmapp.prepare.tailoring.formulas import quoted

SMALLEST_FAMILY, LARGEST_FAMILY = 3, 40
MOST_OFFERS = 5
_SAMPLE_ROWS = 2000
_SKEWED = 1.3  # a mean over this many medians, as amounts that were spent have
_COMPARABLE = 30  # the largest mean of a family that nothing names, over its smallest


class Offer(NamedTuple):
    title: str
    formulas: dict[str, str]
    replaces: tuple[str, ...] = ()  # columns that then only describe, or they would count twice


def offers(features: Features, units: dict[str, str], today: date) -> list[Offer]:
    """Those whose names the table does not have yet."""
    if features.kind not in ("table", "transactions"):
        return []
    own = [name for name in (*features.fitted, *features.described) if name not in features.tailoring.by_name]
    rows = features.rows[sample_of(len(features.rows), _SAMPLE_ROWS)]
    numbers = {
        name: as_numbers(features.values[name].iloc[rows]) for name in own if features.plan[name].kind == "number"
    }
    amounts = {name: np.nan_to_num(values) for name, values in numbers.items() if np.nanmin([*values, 0]) >= 0}
    amounts = {name: values for name, values in amounts.items() if values.any()}
    found = [*_families(amounts, units), *_per_occasion(amounts), *_ages(features, own, today)]
    taken = {name.casefold() for name in features.plan}
    return [offer for offer in found if taken.isdisjoint(map(str.casefold, offer.formulas))][:MOST_OFFERS]


def _families(amounts: dict[str, np.ndarray], units: dict[str, str]) -> Iterator[Offer]:
    """Columns that share a word for spending, or a currency; or else a table of nothing but skewed amounts."""
    parts = [name for name in amounts if _may_be_a_part(name, units)]
    families = defaultdict(list)
    for name in parts:
        named = next((words.SPENDING[word] for word in Header(name).words if word in words.SPENDING), None)
        if noun := named or ("spend" if name in units else None):
            families[noun].append(name)
    if not families and len(parts) == len(amounts) and _look_spent(list(amounts.values())):
        families["amount"] = parts
    for noun, names in families.items():
        names = [name for name in names if not _is_total_of(name, names, amounts)]
        if SMALLEST_FAMILY <= len(names) <= LARGEST_FAMILY:
            total = f"Total {noun}"
            shares = {f"{name} share": f"share({quoted(name)}, {total})" for name in names}
            title = f"The total and the shares of {listed(names, quote='', most=4)}"
            yield Offer(title, {total: " + ".join(map(quoted, names))} | shares, tuple(names))


def _may_be_a_part(name: str, units: dict[str, str]) -> bool:
    said = Header(name).words
    return (
        words.NO_PART.isdisjoint(said) and units.get(name) != "%" and not re.search(words.NOT_A_TOTAL, " ".join(said))
    )


def _look_spent(columns: list[np.ndarray]) -> bool:
    means = [values.mean() for values in columns]
    skewed = all(values.mean() > _SKEWED * np.median(values) for values in columns)
    return bool(columns) and skewed and max(means) < _COMPARABLE * min(means)


def _is_total_of(name: str, family: list[str], amounts: dict[str, np.ndarray]) -> bool:
    others = sum(amounts[other] for other in family if other != name)
    return bool(np.mean(np.isclose(amounts[name], others, rtol=0.01)) > 0.9)


def _per_occasion(amounts: dict[str, np.ndarray]) -> Iterator[Offer]:
    """Only where one column is plainly the spend and one the count."""
    last_words = {name: Header(name).last for name in amounts}
    counts = [name for name, word in last_words.items() if word in words.OCCASIONS and not (amounts[name] % 1).any()]
    spends = [name for name, word in last_words.items() if word in words.VALUES and name not in counts]
    if len(spends) == len(counts) == 1:
        formula = f"{quoted(spends[0])} / {quoted(counts[0])}"
        already = any(np.allclose(values * amounts[counts[0]], amounts[spends[0]], 0.01) for values in amounts.values())
        if not already:
            yield Offer(formula, {f"{spends[0]} per {last_words[counts[0]].removesuffix('s')}": formula})


def _ages(features: Features, names: list[str], today: date) -> Iterator[Offer]:
    """A person's age is counted from today, which goes into the formula, so that it gives the same next year."""
    for name in names:
        born, kind = not words.BIRTH.isdisjoint(Header(name).words), features.plan[name].kind
        if kind == "date" and born:
            yield Offer(f"Age today, from {name}", {"Age": f"years_since({quoted(name)}, {today})"})
        elif kind == "date":
            yield Offer(f"Days since {name}", {f"Days since {name}": f"days_since({quoted(name)})"})
        elif kind == "calendar" and born and "year" in Header(name).words:
            yield Offer(f"Age this year, from {name}", {"Age": f"{today.year} - {quoted(name)}"}, (name,))
