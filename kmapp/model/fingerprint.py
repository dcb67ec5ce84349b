"""Enough about the fitted table to know it again, and to say how another differs. It gives away no value."""

import hashlib
from typing import Self

import numpy as np
import pandas as pd

from kmapp.errors import Notice
from kmapp.phrases import count, listed
from kmapp.prepare import Encoder
from kmapp.settings.base import Record


class Fingerprint(Record):
    in_order: str  # of every fitted value, whatever kind of file it came in; empty if only a sample was at hand
    rows: int | None = None
    columns: dict[str, int] = {}  # noqa: RUF012  # of each column's values, in any order

    @classmethod
    def taken(cls, encoder: Encoder, frame: pd.DataFrame) -> Self:
        digest, columns = hashlib.sha256(), {}
        for column, read in zip(encoder.columns, encoder.read(frame), strict=True):
            values = np.where(np.isfinite(read), read + 0.0, np.inf).astype("<f8")
            digest.update(values.data)
            columns[column.source] = int(_scrambled(values.ravel().view("<u8")).sum()) % 2**32
        return cls(in_order=digest.hexdigest(), rows=len(frame), columns=columns)

    def compared(self, now: Self, name: str) -> Notice:
        """How the table of `now` differs from the fitted one."""
        changed = [column for column, digest in self.columns.items() if now.columns[column] != digest]
        if now.in_order == self.in_order:
            return Notice(
                f"The saved analysis is restored: '{name}' is the table that it was made on.", code="restored"
            )
        if not self.in_order and now.rows == self.rows:
            return Notice(
                f"The saved analysis is restored on '{name}', which is as long as the table that it was made on. "
                "That was read in parts, so its values cannot be compared.",
                code="restored",
            )
        if self.rows is None or now.rows is None:
            how = "other rows, other values or another order"
        elif now.rows != self.rows:
            how = count(abs(now.rows - self.rows), "row") + (" more" if now.rows > self.rows else " fewer")
        else:
            how = f"other values in {listed(changed)}" if changed else "the same values in another order"
        return Notice(
            f"The saved analysis is restored on '{name}', which has {how} than the table that it was made on. "
            "Its rows were assigned to the saved segments, which were not fitted again.",
            warning=bool(changed) or self.rows is None,
            code="restored",
            columns=changed,
        )


def _scrambled(bits: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser, so that changes do not cancel in a sum. It is written out, since files depend on it."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
