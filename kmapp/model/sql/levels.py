"""`io.schema.levels` in SQL: from a cell's trimmed text to the value that the Encoder gives its level."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from kmapp.io.schema.fields import TextField
from kmapp.io.schema.levels import level_key, levels_by_key, read_text
from kmapp.lexicon.cells import FLAGS
from kmapp.model.sql.cells import number_if_plain
from kmapp.model.sql.syntax import Node, among, case, sql
from kmapp.prepare import CategoryColumn, NumberColumn

Value = float | None

_OTHER = "\0"  # stands for any level that the model does not know
_NUMBER_KEY = """CASE WHEN SUBSTRING(:text, 1, 1) IN (:digit) AND RTRIM(LTRIM(:text, :digits), '0') IN ('', '.')
    THEN LTRIM(SUBSTRING(:text, 1, LENGTH(:text) - LENGTH(LTRIM(:text, :digits))), '0') END"""


def level_value(field: TextField, encoded: NumberColumn | CategoryColumn, text: Node, stored: Node | None) -> Node:
    """`stored` is the cell's value where its type is a number, and is only asked for where `needs_stored` says so.

    The values come from Python's own reading of each spelling, so only the matching is done twice.
    """
    by_key, answers = levels_by_key(field.levels), list(getattr(encoded, "scores", ()))
    words = [*field.missing, *field.spellings, *field.levels, *(f"{code:.15g}" for code in encoded.codes)]
    value = _values(field, encoded, [None, _OTHER, *words, *answers])
    keyed = {key: value[level] for key, level in by_key.items()}
    keyed |= {word: keyed[str(number)] for word, number in FLAGS.items() if str(number) in keyed}
    numbered = {key.lstrip("0"): found for key, found in keyed.items() if re.fullmatch("[0-9]+", key)}
    any_case = {answer: value[answer] for answer in answers if level_key(answer) == answer or answer not in keyed}
    any_case |= {key: found for key, found in keyed.items() if not re.fullmatch("[0-9]+", key)}
    exact = {word: value[word] for word in words if any_case.get(word.lower(), ...) != value[word]}

    def forms(word: str) -> list[str]:
        return [word] if field.verbatim else [word, unicodedata.normalize("NFD", word)]

    def fitted(key: str) -> str:
        return next((level for level in field.levels if level.lower() == key), key)

    branches = [(sql(":text IS NULL", text=text), value[None])]
    for found, spellings in _by_value(exact).items():
        branches.append((among(text, [form for word in spellings for form in forms(word)]), found))
    for found, spellings in _by_value(any_case).items():
        branches.append((in_any_case(text, [form for word in spellings for form in forms(fitted(word))]), found))
    if stored:
        branches += [(sql(":stored = :level", stored=stored, level=float(one)), value[one]) for one in field.levels]
    other = _own_number(encoded, text) if answers else value[_OTHER]
    return case(branches, case(numbered.items(), other, of=sql(_NUMBER_KEY, text=text)))


def in_any_case(text: Node, words: Iterable[str]) -> Node:
    """SQLite's LOWER knows only A to Z, so for a word with other letters the usual cases are listed."""
    options: list[Node | str] = []
    for word in words:
        usual = (word, word.lower(), word.upper(), word.title(), word.capitalize())
        options += [word.lower()] if word.isascii() else [sql("LOWER(:form)", form=form) for form in usual]
    return among(sql("LOWER(:text)", text=text), options)


def _own_number(encoded: NumberColumn | CategoryColumn, text: Node) -> Node:
    """Among worded answers, a number stands for itself."""
    number = number_if_plain(text)
    return case([(among(number, encoded.codes), None)], number) if encoded.codes else number


def needs_stored(field: TextField) -> bool:
    """Whether a column of numbers could hold these levels, and spell them otherwise: 1.5 as 1.50, or -1 as -1.0."""
    numbers = all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", level) for level in field.levels)
    return numbers and not all(map(str.isdigit, field.levels))


def _values(
    field: TextField, encoded: NumberColumn | CategoryColumn, cells: list[str | None]
) -> dict[str | None, Value]:
    levels = read_text(field, pa.array(cells, pa.large_string()))
    read = encoded.read(pd.Series(pd.array(levels, dtype="str")))
    absent = read < 0 if isinstance(encoded, CategoryColumn) else ~np.isfinite(read)
    return {cell: None if none else found for cell, found, none in zip(cells, read.tolist(), absent, strict=True)}


def _by_value(values: Mapping[str, Value]) -> Mapping[Value, Iterable[str]]:
    groups = defaultdict(list)
    for word, value in values.items():
        groups[value].append(word)
    return groups
