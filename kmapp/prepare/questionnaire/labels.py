"""Columns of codes whose answers the file spells out: which codes are no answer, and whether the rest are a scale."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from kmapp.errors import InputError
from kmapp.io.schema.fields import ColumnField, NumberField
from kmapp.lexicon.answers import NO_ANSWER, UNSURE
from kmapp.phrases import listed
from kmapp.prepare.cells import as_numbers, level_text
from kmapp.prepare.questionnaire.questions import is_question_number, without_number
from kmapp.prepare.questionnaire.steps import FEWEST_STEPS, MOST_STEPS, direction_of, wording, yes_code
from kmapp.prepare.roles.headers import Header
from kmapp.prepare.roles.plan import Kind
from kmapp.prepare.roles.summary import MOST_LEVELS, WELL_FILLED, ColumnSummary

LABELLED_SHARE = 0.95  # of the answers; the few that have no label are then slips
MOST_SIDES = 2


def has_answers(field: ColumnField | None) -> bool:
    """Whether the labels say what the codes are. One label alone marks a special value among amounts."""
    return isinstance(field, NumberField) and len(_answers(field)) > 1


def _answers(field: NumberField) -> dict[float, str]:
    """The labelled codes but for the ways of giving no answer. "Not sure" is a step if it stands among the others."""
    labels = field.value_labels.items()
    given = {code: text for code, text in labels if code not in field.missing_codes}
    given = {code: text for code, text in given.items() if not NO_ANSWER.fullmatch(wording(text) or text)}
    ends = list(given)[:1] + list(given)[-1:]
    return {code: text for code, text in given.items() if not (code in ends and UNSURE.fullmatch(wording(text)))}


def missing_codes(field: ColumnField | None, cells: pd.Series) -> tuple[float, ...]:
    """Those that the file declares, the labels that are no answer, and stray codes beyond the labelled ones.

    Among unordered choices, such as brands, "Don't know" stays a choice unless it is declared missing.
    """
    if not isinstance(field, NumberField) or not (field.value_labels or field.missing_codes):
        return ()
    answers, codes = _answers(field), set(field.missing_codes)
    numbers = as_numbers(cells)
    numbers = numbers[np.isfinite(numbers) & ~np.isin(numbers, field.missing_codes)]
    labelled = np.isin(numbers, list(field.value_labels))
    all_labelled = len(answers) > 1 and labelled.sum() >= LABELLED_SHARE * len(numbers)
    is_scale = bool(_steps(answers, np.unique(numbers), all_labelled))
    if is_scale or not all_labelled or len(answers) <= MOST_SIDES:
        codes |= field.value_labels.keys() - answers.keys()
    if len(answers) > 1 and (is_scale or (all_labelled and len(answers) <= MOST_SIDES)):
        beyond = numbers[~labelled & ((numbers < min(answers)) | (numbers > max(answers)))]
        if len(beyond) <= (1 - LABELLED_SHARE) * len(numbers):
            codes.update(np.unique(beyond).tolist())
    return tuple(sorted(codes))


def _steps(answers: Mapping[float, str], values: np.ndarray, all_labelled: bool) -> list[tuple[float, str]]:
    """From low to high in meaning; none if the answers are no scale. Where only some are labelled, the ends are."""
    steps = dict(answers)
    if len(answers) > 1 and not all_labelled and max(answers) - min(answers) < MOST_STEPS:
        between = np.arange(min(answers), max(answers) + 1)
        if np.isin(values, between).mean() > 0.5:
            steps = {code: answers.get(code, level_text(code)) for code in between.tolist()}
    if not FEWEST_STEPS <= len(steps) <= MOST_STEPS or not (all_labelled or len(steps) > len(answers)):
        return []
    return direction_of(list(steps.items()))


def with_labels(column: ColumnSummary, field: ColumnField | None) -> ColumnSummary:
    """A column that is called Q4, or "Age Response", is judged by its question: "Age"."""
    if field is None:
        return column
    if field.label:
        says_more = is_question_number(column.name) or column.name.startswith(field.label)
        header = Header(without_number(field.label)) if says_more else column.header
        column = replace(column, label=field.label, header=header)
    if not isinstance(field, NumberField):
        return column
    if field.is_weight and column.kind != "constant":
        return replace(column, kind="number", purpose="declared weight")
    column = replace(column, value_labels=field.value_labels, declares_codes=bool(field.missing_codes))
    if not has_answers(field) or column.whole is None or column.distinct < 2:
        return column
    tally = column.whole
    all_labelled = tally.counts[np.isin(tally.values, list(field.value_labels))].sum() >= LABELLED_SHARE * tally.total
    if steps := _steps(_answers(field), tally.values, all_labelled):
        return with_steps(column, steps)
    if all_labelled and (column.distinct <= MOST_LEVELS or column.unique <= WELL_FILLED):
        kind: Kind = "flag" if column.distinct == MOST_SIDES else "category"
        return replace(column, kind=kind, yes=yes_code(_answers(field)), doubt=None)
    return column


def with_steps(column: ColumnSummary, steps: list[tuple[float, str]]) -> ColumnSummary:
    """Codes that are not in the order of their steps, as when they follow the alphabet, are dealt out again."""
    if not steps:
        return replace(column, kind="category", steps=(), scores={}, doubt=None)
    codes, scores = [code for code, _ in steps], dict[str, float]()
    if codes not in (sorted(codes), sorted(codes, reverse=True)):
        even = np.linspace(min(codes), max(codes), len(codes)).tolist()
        dealt = even if set(even).isdisjoint(column.codes) else sorted(codes)  # no score may pass for "Don't know"
        for score, (code, answer) in zip(dealt, steps, strict=True):
            scores |= {answer.lower(): score, level_text(code): score}
        steps = [(score, answer) for score, (_, answer) in zip(dealt, steps, strict=True)]
    return replace(column, kind="rating", steps=tuple(steps), scores=scores, doubt=None)


def codes_of(answers: tuple[str, ...], value_labels: Mapping[float, str]) -> dict[float, str]:
    """For the answers of a scale that the user gave, by their labels or as codes."""
    by_label = {text.lower(): code for code, text in value_labels.items()}
    codes = {}
    for answer in map(str.strip, answers):
        code = by_label.get(answer.lower(), float(answer) if re.fullmatch(r"-?\d+(\.\d+)?", answer) else None)
        if code is not None:
            codes[code] = value_labels.get(code, level_text(code))
    return codes


def off_the_scale(
    name: str, answers: tuple[str, ...], field: ColumnField | None, cells: pd.Series
) -> tuple[float, ...]:
    """The codes that the user's scale leaves out, which count as missing."""
    value_labels = field.value_labels if isinstance(field, NumberField) else {}
    if len(steps := codes_of(answers, value_labels)) < len(answers) or len(steps) < MOST_SIDES:
        examples = listed(value_labels.values() or map(level_text, sorted(cells.dropna().unique().tolist())), most=12)
        told = f"The scale of '{name}' must list two or more of its answers, each once. It has {examples}."
        raise InputError(told, code="bad-scale", column=name, option="scales")
    return tuple(sorted({*value_labels, *map(float, cells.dropna().unique())} - steps.keys()))
