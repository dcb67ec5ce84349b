"""Which rows can be clustered, what each weighs, and why the others are left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kmapp.errors import InputError, Notice
from kmapp.phrases import count, number
from kmapp.prepare.cells import is_numeric, without_codes
from kmapp.prepare.encoding.encoder import Encoder

WORRYING_SHARE = 0.1  # of the rows, left out for one reason


@dataclass
class Kept:
    rows: np.ndarray
    excluded: dict[str, np.ndarray] = field(default_factory=dict)  # why -> positions
    refusal: str = ""  # set once no row is left

    def drop(self, unwanted: np.ndarray, reason: str, remedy: str) -> None:
        """`unwanted` marks some of the rows that are still kept."""
        if unwanted.any():
            self.excluded[reason], self.rows = self.rows[unwanted], self.rows[~unwanted]
            self.refusal = "" if len(self.rows) else f"No row is left to cluster ({reason}). {remedy}"

    def require_some(self) -> None:
        if self.refusal:
            raise InputError(self.refusal, code="no-rows-left")


def passing(rows: int, filtered: Mapping[str, np.ndarray]) -> Kept:
    kept = Kept(np.arange(rows))
    for reason, positions in filtered.items():
        kept.drop(np.isin(kept.rows, positions), reason, "Loosen the filter.")
    return kept


def usable_rows(
    encoder: Encoder,
    missing: np.ndarray,
    weights: np.ndarray | None,
    drop_incomplete: bool,
    filtered: Mapping[str, np.ndarray] | None = None,
) -> Kept:
    """`missing` counts the values that each row lacks, and `filtered` has the rows that are not wanted, by reason."""
    kept = passing(len(missing), filtered or {})
    if drop_incomplete:
        kept.drop(missing[kept.rows] > 0, "a value is missing", "Fill them instead, or leave out the emptiest columns.")
    else:
        remedy = "Check which columns are fitted." if encoder.unit_rows else "Leave out the emptiest columns."
        kept.drop(encoder.too_empty(missing[kept.rows]), too_empty_reason(encoder), remedy)
    if weights is not None:
        usable = np.isfinite(weights) & (weights > 0)
        kept.drop(~usable[kept.rows], "the weight is zero or missing", "Choose another weight column.")
    return kept


def too_empty_reason(encoder: Encoder) -> str:
    if encoder.whole_row == "sphere":
        return "the coordinates are missing, out of range or exactly 0, 0"
    if encoder.columns[0].type == "sentences":
        return "the text is empty or has no letters"
    if encoder.columns[0].type == "text":
        return "the text is empty or has none of the common words"
    return "over half of the values are missing"


def row_weights(cells: pd.Series, codes: tuple[float, ...]) -> np.ndarray:
    if not is_numeric(cells):
        raise InputError(
            f"'{cells.name}' does not hold numbers, so it cannot weight the rows. Give it another role.",
            code="bad-weight",
            column=str(cells.name),
            option="roles",
        )
    weights = without_codes(cells, codes)
    if (weights < 0).any():
        lowest = number(np.nanmin(weights))
        raise InputError(
            f"Row weights cannot be negative, and '{cells.name}' goes down to {lowest}. Give it another role.",
            code="bad-weight",
            column=str(cells.name),
            option="roles",
        )
    return weights


def left_out_notices(left_out: Mapping[str, int], total: int) -> list[Notice]:
    return [
        Notice(
            f"{count(rows, 'row was', 'rows were')} not clustered ({reason}).",
            warning=rows > WORRYING_SHARE * total,
            code="rows-left-out",
        )
        for reason, rows in left_out.items()
    ]
