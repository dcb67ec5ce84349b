"""A question's number, and the words that the questions of a battery share."""

import re
from collections.abc import Sequence

_NUMBERED = re.compile(r"[A-Za-z]{1,3}_?\d+[\w.]*")
_PART_OF = re.compile(r"([A-Za-z]{1,3}\d+[A-Za-z]?(?=[_.#]\d)|[A-Za-z]{1,3}\d+(?=[_.#]?[A-Za-z]))[\w.#]+")
_LEADING_NUMBER = re.compile(r"^[A-Z]{1,2}\d+[a-z]?(_\d+)*[.:)]? +(- +)?(?=\S)|(?<=: )Q\d+[a-z]?\. +(?=\S)")
_GRID = re.compile(r"(.+?) ?\[[^\[\]]+\]")  # Google Forms: the question, then the item
_BREAK = re.compile(r".*(?:[:?？：.…] +(?:- +)?| [-–] | ?\[)", re.DOTALL)  # up to the last one
_EDGES = " -–:?？：[]"


def is_question_number(name: str) -> bool:
    return bool(_NUMBERED.fullmatch(name))


def without_number(label: str) -> str:
    """Drops the Q6 of "Q6. Most recent order", which says nothing to a reader."""
    return _LEADING_NUMBER.sub("", label)


def question_of(name: str, label: str) -> str:
    """What the items of one question have in common: Q7 for Q7_1, q23 for q23a. Empty where nothing shows it."""
    if part := _PART_OF.fullmatch(name):
        return part[1]
    if grid := _GRID.fullmatch(name):
        return grid[1]
    question, dash, item = label.rpartition(" - ")
    return question if dash and name.endswith(item) else ""  # SurveyMonkey, whose names are question and item


def _shared_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    differences = (at for at, (one, other) in enumerate(zip(first, last, strict=False)) if one != other)
    return first[: next(differences, len(first))]


def stem_and_items(questions: Sequence[str]) -> tuple[str, list[str]]:
    """The shared wording, and what is left of each question. Statements that merely start alike stay whole.

    >>> stem_and_items(["How important is price to you?", "How important is parking to you?"])
    ('How important is … to you?', ['price', 'parking'])
    >>> stem_and_items(["Do you agree? - I like tea", "Do you agree? - I like jam"])
    ('Do you agree?', ['I like tea', 'I like jam'])
    """
    questions = [without_number(question) for question in questions]
    start = _shared_start(questions)
    if broken := _BREAK.match(start):
        stem, items = broken[0].rstrip(" -–:：["), [question[broken.end() :] for question in questions]
        items = [item.removesuffix("]") for item in items] if broken[0].endswith("[") else items
    elif all(question.endswith(("?", "？")) for question in questions):
        start = start[: start.rfind(" ") + 1]
        end = _shared_start([question[len(start) :][::-1] for question in questions])[::-1]
        end = end[end.find(" ") :] if " " in end else end[-1:]
        stem, items = f"{start}…{end}", [question[len(start) : len(question) - len(end)] for question in questions]
    else:
        return "", questions
    if len(questions) < 2 or not start or not all(item.strip(_EDGES) for item in items):
        return "", questions
    return stem, [item.strip() for item in items]
