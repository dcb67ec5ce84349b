"""The apostrophe that stops a spreadsheet from running a CSV cell, put on and taken off."""

import re

import pyarrow.compute as pc

from kmapp.io.cells import Cells

# Text that already starts with apostrophes gets one more, so that taking one off always restores it.
_RUNS = r"('*(?:\s*[-=+@＝＋－＠]|[\t\r]))"


def guarded(cells: Cells) -> Cells:
    if not pc.any(pc.match_substring_regex(cells, f"^{_RUNS}")).as_py():  # as in most columns, which need no copy
        return cells
    return pc.replace_substring_regex(cells, f"^{_RUNS}", r"'\1", max_replacements=1)


def is_export(names: list[str]) -> bool:
    """Other files keep their apostrophes."""
    return any(re.fullmatch(r"segment(_name)?(_\d+)?", name) for name in names)


def unguarded(columns: dict[str, Cells]) -> dict[str, Cells]:
    def restored(cells: Cells) -> Cells:
        if not pc.any(pc.starts_with(cells, "'")).as_py():
            return cells
        return pc.replace_substring_regex(cells, f"^'{_RUNS}", r"\1", max_replacements=1)

    names = [re.sub(f"^'{_RUNS}", r"\1", name) for name in columns]
    return dict(zip(names if len(set(names)) == len(names) else columns, map(restored, columns.values()), strict=True))
