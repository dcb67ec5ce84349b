"""The questions' text, in the headers that survey tools write. Google Forms names each column by its question."""

import re

from kmapp.io.cells import STORED
from kmapp.io.layout.header import Row
from kmapp.lexicon.rows import IMPORT_ID, SOLE_ANSWER

_ASKS = re.compile(r"[?？]|(\S+ ){4}")


def question_texts(header: list[Row], naming: list[int]) -> dict[int, str]:
    """By column. `naming` are the rows of the header that gave the names."""
    rows = [[" ".join(cell.removesuffix(STORED).split()) for cell in row] for row in header]
    if len(rows) < 2:
        return {}
    if naming == [0]:  # Qualtrics: short names, then the questions; newer exports add a row of keys
        has_keys = re.match(IMPORT_ID, rows[-1][0])
        return dict(enumerate(rows[1])) if has_keys or any(map(_ASKS.search, rows[1])) else {}
    if len(rows) > 2 or len(naming) < 2 or not (any(map(_ASKS.search, rows[0])) or set(SOLE_ANSWER) & set(rows[1])):
        return {}
    texts, question = {}, ""
    for j, (above, item) in enumerate(zip(*rows, strict=True)):  # SurveyMonkey: a question spans its items
        question = above or question
        texts[j] = f"{question} - {item}" if question and item and item not in SOLE_ANSWER else question
    return texts
