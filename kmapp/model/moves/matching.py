"""Telling that two rows, in different periods, are the same one."""

import re
from collections.abc import Sequence

import pandas as pd

from kmapp.errors import InputError
from kmapp.io.table import require_columns
from kmapp.lexicon.cells import CODE_NAME
from kmapp.model.saved import SavedModel
from kmapp.phrases import as_written, listed


def column_called(frame: pd.DataFrame, name: str) -> str | None:
    """The table's spelling of a column's name, whatever its case and blanks."""
    if name in frame:
        return name
    wanted = name.casefold().split()
    return next((own for own in frame.columns if own.casefold().split() == wanted), None)


def required_column(frame: pd.DataFrame, name: str) -> str:
    found = column_called(frame, name) or name
    require_columns(frame, [found])
    return found


def id_column_of(model: SavedModel, frame: pd.DataFrame, chosen: str | None) -> str:
    if chosen:
        return required_column(frame, chosen)
    known = [model.rollup.parts.get("customer") if model.rollup else None, model.label_column]
    for name in filter(None, known):
        if found := column_called(frame, name):
            return found
    if named := [name for name in frame.columns if re.search(CODE_NAME, name) and name not in model.columns]:
        return max(named, key=lambda name: frame[name].nunique())
    raise InputError(
        "Rows are followed by an ID, and no column of IDs was found. Name it (--id-column). "
        f"The columns are {listed(frame, most=12)}.",
        code="missing-column",
        option="id_column",
    )


def as_text(cells: pd.Series) -> pd.Series:
    """Without the blanks around it, and without the .0 that an empty cell gives a column of whole numbers."""
    if cells.dtype.kind == "f":
        cells = cells.map(lambda cell: f"{cell:.0f}" if cell.is_integer() else as_written(cell), na_action="ignore")
    text = cells.astype("str").str.strip()
    return text.mask(text == "")


def loosely(ids: pd.Series) -> pd.Series:
    """The same for 007, 7 and 7.0, and in any case."""
    return ids.str.lower().str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)


def keys_of(ids: Sequence[pd.Series]) -> tuple[list[pd.Series], bool]:
    """What each period's rows are matched by, and whether some had to be matched exactly.

    Where one period holds both ab1 and AB1, the spelling tells rows apart, so it counts for those IDs.
    """
    loose = [loosely(own) for own in ids]
    shared = pd.concat([keys[keys.duplicated()] for keys in loose])
    return [keys.mask(keys.isin(shared), own) for keys, own in zip(loose, ids, strict=True)], not shared.empty
