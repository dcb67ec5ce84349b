"""Text spelt so that what people mean as one level is one."""

import re
from collections import Counter, defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io.cells import Cells, distinct, matches
from kmapp.io.schema.fields import TextField
from kmapp.lexicon.cells import FLAGS, MISSING_TEXT, SPAN

_MOST_LEVELS = 50  # among more, two that differ in case may be two things
_GLANCE = 2000  # cells


def tidied(cells: Cells, verbatim: bool = False) -> Cells:
    """Trimmed and, unless verbatim, spelt so that what looks the same is the same."""
    text = pc.utf8_trim_whitespace(cells)
    if verbatim or pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    return pc.replace_substring(pc.utf8_normalize(text, "NFC"), "\u00a0", " ")


def missing_words(text: Cells) -> tuple[str, ...]:
    """Among codes such as DE and FR, NA is Namibia."""
    words = (*MISSING_TEXT, "NA")
    others = text.filter(pc.invert(pc.is_in(text, pa.array([*words, None], text.type))))[:_GLANCE]
    return MISSING_TEXT if len(others) and matches(others, "^[A-Z]{2,5}$").mean() >= 0.5 else words


def usual_case(text: Cells) -> dict[str, str]:
    """Among a few levels, 'emea' is a slip for the commoner 'EMEA'. In codes such as AaBb the case means something."""
    if len(pc.unique(text[:_GLANCE])) > _MOST_LEVELS or len(tally := pc.value_counts(text)) > _MOST_LEVELS:
        return {}
    counts = {one["values"]: one["counts"] for one in tally.to_pylist() if one["values"] not in (None, *MISSING_TEXT)}
    groups = defaultdict(list)
    for level in sorted(counts, key=lambda level: -counts[level]):
        groups[level.lower()].append(level)
    spellings: dict[str, str] = {}
    for lower, (usual, *others) in groups.items():
        as_words = {usual, *others} <= {lower, lower.upper(), lower.title(), lower.capitalize()}
        if others and len(lower) > 2 and as_words and counts[usual] > counts[others[0]]:
            spellings |= dict.fromkeys(others, usual)
    return spellings


def read_text(field: TextField, text: Cells) -> Cells:
    """`text` is tidied already."""
    missing = pc.is_in(text, pa.array([word for word in field.missing if word not in field.levels], text.type))
    text = pc.if_else(missing, None, text) if pc.any(missing).as_py() else text
    if not (field.spellings or field.levels):
        return text
    found, rows = distinct(text)
    levels, by_key = set(field.levels), levels_by_key(field.levels)
    spelt = [field.spellings.get(cell, cell) for cell in found.to_pylist()]
    spelt = [cell if cell is None or cell in levels else by_key.get(level_key(cell), cell) for cell in spelt]
    return pa.array(spelt, text.type).take(rows)


def level_key(level: str) -> str:
    """The same for 'gold' and 'Gold', for 7.0 and '007', and for true and 1."""
    text = level.lower()
    if number := re.fullmatch(r"0*([0-9]+)(\.0*)?", text):
        return number[1]
    return str(FLAGS.get(text, text))


def levels_by_key(levels: tuple[str, ...]) -> dict[str, str]:
    """Only those that no other level could be taken for. A spreadsheet may have turned '36 months' into 36."""
    pairs = [(level_key(level), level) for level in levels]
    pairs += [(found[1], level) for level in levels if (found := re.fullmatch(rf"(\d+) ?(?:{SPAN})s?", level))]
    claims = Counter(key for key, _ in pairs)
    return {key: level for key, level in pairs if claims[key] == 1}
