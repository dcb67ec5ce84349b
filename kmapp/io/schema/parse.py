"""Columns of text to typed columns, with what one column shows used to settle the doubts of another."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.errors import InputError, Notice
from kmapp.io.cells import CURRENCY, GAP_WORDS, NULLS, STORED, Cells, among, matches, quoted
from kmapp.io.schema.columns import Content, Words, completed, survey
from kmapp.io.schema.dates import Dates
from kmapp.io.schema.levels import TEXT_NULLS, respelt, tidied, usual_case
from kmapp.io.schema.numbers import Numbers, whole_if_all_are
from kmapp.io.schema.shorthand import LETTERS
from kmapp.io.table import Unread
from kmapp.phrases import count, listed
from kmapp.settings import Reading

T = TypeVar("T")

_FLAGS = ("true", "false")
_MARKS = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class Source:
    """What parsing needs to know about where the cells came from."""

    lines: np.ndarray  # of each row
    line: str = "line"  # or "row"
    usual_decimal: str | None = None  # what the kind of file suggests when nothing in it tells
    stored: bool = False  # whether cells may carry the STORED exponent
    scanned: dict[str, np.ndarray] = field(default_factory=dict)  # the numbers that were read directly


@dataclass
class Parsed:
    columns: dict[str, Any] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    carried: dict[str, tuple[str, ...]] = field(default_factory=dict)  # units of any kind
    typed: dict[str, pd.Series] = field(default_factory=dict)
    unread: dict[str, Unread] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    decimals: list[str] = field(default_factory=list)
    date_order: str | None = None


def parse_columns(columns: dict[str, Cells], source: Source, reading: Reading) -> Parsed:
    def each(work: Callable[[str], T], names: Iterable[str]) -> dict[str, T]:
        names = list(names)
        if len(source.lines) < 20_000:  # threads would only contend for the interpreter
            return {name: work(name) for name in names}
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return dict(zip(names, pool.map(work, names), strict=True))

    def content_of(name: str) -> Content:
        if name in source.scanned:
            return completed(name, columns[name], source.scanned[name], reading)
        return survey(name, columns[name], reading)

    contents = each(content_of, columns)
    marks = {mark for content in contents.values() if isinstance(content, Numbers) for mark in content.marks}
    orders = {order for content in contents.values() if isinstance(content, Dates) for order in content.evidence}
    texts = each(
        lambda name: _text(name, columns[name], source, reading),
        (name for name, content in contents.items() if isinstance(content, Words)),
    )
    parsed = Parsed()
    for name, content in contents.items():
        if isinstance(content, Numbers):
            _add_numbers(parsed, name, columns[name], content, source, reading.decimal, marks)
        elif isinstance(content, Dates):
            _add_dates(parsed, name, columns[name], content, source, reading.date_order, orders)
        else:
            _add_text(parsed, name, *texts[name])
            if content.doubt:
                remedy = "To use its numbers, add it to the number columns (--number-column)."
                parsed.notices.append(
                    Notice(f"'{name}' is kept as text: {content.doubt}.", True, advice=remedy, quotes=[content.doubt])
                )
    parsed.notices += _unread_notices(parsed.unread, source)
    return parsed


def _add_numbers(
    parsed: Parsed, name: str, cells: Cells, numbers: Numbers, source: Source, given: str | None, marks: set[str]
) -> None:
    values = numbers.values
    if numbers.either:
        decimal = _decimal(parsed, name, cells, numbers, source, marks)
        values = numbers.resolved(decimal)
        parsed.decimals.append(decimal)
    elif numbers.evidence:
        parsed.decimals.append(given or max(numbers.evidence, key=lambda mark: numbers.evidence[mark]))
    if values.dtype.kind == "f":
        _set_aside(parsed, name, cells, np.isnan(values), source)
    parsed.columns[name] = whole_if_all_are(np.require(values, requirements="W"))
    if letters := [f"{letter} is {factor:,.0f}" for letter, factor in LETTERS.items() if factor in numbers.factors]:
        parsed.notices.append(Notice(f"In '{name}', {listed(letters, quote='')}."))
    units = [unit for unit in numbers.units if unit]
    parsed.carried |= {name: tuple(units)} if units else {}
    if len(units) == 1 and re.fullmatch(f"{CURRENCY}|%", units[0]):
        parsed.units[name] = units[0]
    elif units:
        parsed.notices.append(Notice(f"'{name}' was read as numbers, without the {listed(units)}.", len(units) > 1))


def _decimal(parsed: Parsed, name: str, cells: Cells, numbers: Numbers, source: Source, marks: set[str]) -> str:
    """The mark for cells such as 1.234: from the column, else from the file, else from the kind of file."""
    own, usual = numbers.marks, source.usual_decimal
    if len(own) == 1:
        return own[0]
    if not own and len(marks) == 1:
        return next(iter(marks))
    if not own and numbers.hint and usual not in numbers.either:
        return numbers.hint
    row = min(int(rows[0]) for rows in numbers.either.values())
    cell = cells[row].as_py()
    value = numbers.values[row]
    doubt = f"{quoted(cell)} in '{name}' ({source.line} {source.lines[row]:,}) could be {value:g} or {value * 1000:.0f}"
    if own or not usual or (usual == "," and "." in numbers.either):
        raise InputError(
            f"{doubt}, and nothing else in the table tells which. Set the decimal mark (--decimal) to '.' or ','."
        )
    money = any(re.fullmatch(CURRENCY, unit) for unit in numbers.units)  # which seldom has three decimals
    if ("," in numbers.either or money) and usual not in parsed.decimals:
        outcome = f"The decimal mark was taken to be a {_MARKS[usual]}, as is usual in such a table"
        parsed.notices.append(
            Notice(
                f"{doubt}. {outcome}.",
                True,
                advice="If it is not, set it (--decimal).",
                quotes=[quoted(cell), f"{value:g} or {value * 1000:.0f}"],
            )
        )
    return usual


def _add_dates(
    parsed: Parsed, name: str, cells: Cells, dates: Dates, source: Source, given: str | None, orders: set[str]
) -> None:
    possible = {given} if given else dates.evidence or orders
    if len(possible) != 1 and (dates.either is not None or dates.evidence):
        row = dates.either if dates.either is not None else int(np.isnat(dates.readings["day-first"]).argmax())
        where = f"{quoted(cells[row].as_py())} ({source.line} {source.lines[row]:,})"
        cause = (
            f"its dates, such as {where}, are in both orders"
            if dates.evidence
            else f"{where} could be day or month first"
        )
        parsed.notices.append(
            Notice(
                f"'{name}' is kept as text: {cause}.",
                True,
                advice="Set the date order (--date-order) to read it as dates.",
                quotes=[where],
            )
        )
        _add_text(parsed, name, *_text(name, cells, source, Reading()))
        return
    order = min(possible, default="day-first")
    if dates.either is not None or dates.evidence:
        parsed.date_order = order
    parsed.columns[name] = dates.readings[order]
    _set_aside(parsed, name, cells, np.isnat(dates.readings[order]), source)
    if dates.lossy:
        parsed.typed[name] = as_typed(cells, np.arange(len(cells)), source)


def _set_aside(parsed: Parsed, name: str, cells: Cells, missing: np.ndarray, source: Source) -> None:
    """Keep and count the cells that held something, but no value."""
    if np.count_nonzero(missing) > cells.null_count:
        rows = np.flatnonzero(missing)
        rows = rows[~among(pc.utf8_trim_whitespace(cells.filter(missing)), NULLS)]
        if len(rows):
            parsed.typed[name] = as_typed(cells, rows, source)
            at = int(among(pc.utf8_trim_whitespace(cells.take(rows)), GAP_WORDS).argmin())
            parsed.unread[name] = Unread(len(rows), int(source.lines[rows[at]]), parsed.typed[name].iloc[at])


def as_typed(cells: Cells, rows: np.ndarray, source: Source) -> pd.Series:
    return pd.Series(pd.array(_without_exponent(cells.take(rows), source), dtype="str"), index=rows)


def _without_exponent(cells: Cells, source: Source) -> Cells:
    return pc.replace_substring(cells, STORED, "") if source.stored else cells


def _text(name: str, cells: Cells, source: Source, reading: Reading) -> tuple[Any, pd.Series | None, dict[str, str]]:
    """Tidied text or flags, the cells that this changed, and the levels that were respelt."""
    verbatim, most_codes = name in reading.text_columns, 0.5 if reading.reading_rules > 1 else 0.8
    cells = _without_exponent(cells, source)
    text = tidied(cells, verbatim)
    if not verbatim and not text.null_count and among(text[:20], _FLAGS).all() and among(text, _FLAGS).all():
        return among(text, ("true",)), None, {}
    null = pc.is_in(text, pa.array([""] if verbatim else TEXT_NULLS, text.type))
    if not verbatim and pc.any(na := pc.equal(text, "NA")).as_py():
        others = text.filter(pc.invert(pc.or_(na, null)))[:2000]
        if not len(others) or matches(others, "^[A-Z]{2,5}$").mean() < most_codes:  # among codes it is Namibia
            null = pc.or_kleene(null, na)
    spellings = usual_case(name, text, reading)
    text = respelt(text, spellings)
    changed = pc.indices_nonzero(pc.or_kleene(null, pc.not_equal(text, cells)))
    if not len(changed):
        return pd.array(text, dtype="str"), None, {}
    typed = as_typed(cells, changed.to_numpy().astype(int), source)
    return pd.array(pc.if_else(null, None, text), dtype="str"), typed, spellings


def _add_text(parsed: Parsed, name: str, values: Any, typed: pd.Series | None, spellings: dict[str, str]) -> None:
    parsed.columns[name] = values
    if typed is not None:
        parsed.typed[name] = typed
    if spellings:
        pairs = listed((f"{quoted(slip)} as {quoted(usual)}" for slip, usual in spellings.items()), quote="", most=3)
        remedy = "To keep them apart, add it to the text columns (--text-column)."
        parsed.notices.append(
            Notice(f"In '{name}', levels that differ only in case are one: {pairs}.", advice=remedy, quotes=[pairs])
        )


def _unread_notices(unread: dict[str, Unread], source: Source) -> list[Notice]:
    outcome = "Such cells count as missing, and exports keep them."
    if len(unread) > 3:
        cells = count(sum(found.cells for found in unread.values()), "cell")
        name, first = max(unread.items(), key=lambda item: item[1].odd)
        example = f"such as {quoted(first.example)} in '{name}' on {source.line} {first.line:,}"
        return [
            Notice(
                f"{cells} in {listed(unread)} could not be read, {example}. {outcome}",
                first.odd,
                quotes=[quoted(first.example)],
            )
        ]
    return [
        Notice(
            f"{count(found.cells, 'cell')} in '{name}' could not be read{', such as' if found.cells > 1 else ':'} "
            f"{quoted(found.example)} on {source.line} {found.line:,}. {outcome}",
            warning=found.odd,
            quotes=[quoted(found.example)],
        )
        for name, found in unread.items()
    ]
