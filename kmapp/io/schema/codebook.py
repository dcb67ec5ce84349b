"""What a survey's file says about its columns: the questions, the answers behind the codes, and the weight."""

from contextlib import suppress
from typing import Any, NamedTuple

from kmapp.io.schema.fields import ColumnField, Schema


class Entry(NamedTuple):
    label: str = ""
    value_labels: dict[Any, str] = {}  # noqa: RUF012
    missing_codes: tuple[float, ...] = ()
    is_weight: bool = False
    is_text: bool = False  # however much its cells look like numbers, as the list of codes 1,5 does


def with_entry(field: ColumnField, entry: Entry) -> ColumnField:
    """A code in a column of text is read as its label. Stata's and SAS's lettered codes are missing already."""
    field = field.changed(label=entry.label)
    if field.type == "text":
        labelled = {code: text for code, text in entry.value_labels.items() if isinstance(code, str) and text}
        return field.changed(spellings=field.spellings | labelled)
    if field.type != "number":
        return field
    answers = {}
    for code, text in entry.value_labels.items():
        with suppress(ValueError):
            answers[float(code)] = text
    answers = {code: text for code, text in sorted(answers.items()) if text and abs(code) < float("inf")}
    return field.changed(value_labels=answers, missing_codes=entry.missing_codes, is_weight=entry.is_weight)


def codebook_of(schema: Schema) -> dict[str, Entry]:
    return {
        field.name: Entry(field.label, field.value_labels, field.missing_codes, field.is_weight)
        if field.type == "number"
        else Entry(field.label)
        for field in schema.fields
    }
