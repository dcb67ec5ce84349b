"""Text spelled so that what people mean as one level is one."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io.cells import Cells
from kmapp.io.schema.columns import is_coded
from kmapp.settings import Reading

TEXT_NULLS = ("", "NULL", "null", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", "\\N")
_MOST_LEVELS = 50


def tidied(cells: Cells, verbatim: bool) -> Cells:
    """Trimmed and, unless verbatim, spelled so that what looks the same is the same."""
    text = pc.utf8_trim_whitespace(cells)
    if verbatim or pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    return pc.replace_substring(pc.utf8_normalize(text, "NFC"), "\u00a0", " ")


def usual_case(name: str, text: Cells, reading: Reading) -> dict[str, str]:
    """Among a few levels, 'emea' is a slip for the commoner 'EMEA'. In codes such as AaBb the case means something."""
    if reading.reading_rules < 2 or name in reading.text_columns or is_coded(name, reading):
        return {}
    if len(pc.unique(text[:2000])) > _MOST_LEVELS or len(tally := pc.value_counts(text)) > _MOST_LEVELS:
        return {}
    counts = {one["values"]: one["counts"] for one in tally.to_pylist() if one["values"] not in (None, *TEXT_NULLS)}
    groups = defaultdict(list)
    for level in sorted(counts, key=lambda level: -counts[level]):
        groups[level.lower()].append(level)
    spellings: dict[str, str] = {}
    for lower, (usual, *others) in groups.items():
        as_words = {usual, *others} <= {lower, lower.upper(), lower.title(), lower.capitalize()}
        if others and len(lower) > 2 and as_words and counts[usual] > counts[others[0]]:
            spellings |= dict.fromkeys(others, usual)
    return spellings


def respelt(text: Cells, spellings: dict[str, str]) -> Cells:
    if not spellings:
        return text
    places = pc.index_in(text, pa.array(list(spellings), text.type))
    return pc.coalesce(pc.take(pa.array(list(spellings.values()), text.type), places), text)
