"""One pass that draws evenly from every part, and also brings back each batch's most extreme rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.distributed.csv_parts import CsvPart
from kmapp.distributed.files import Batch
from kmapp.distributed.parts import Part
from kmapp.distributed.scheduler import Workers
from kmapp.distributed.types import Types, decide_types, is_text, numbers_in
from kmapp.errors import InputError, Notice
from kmapp.io import Table
from kmapp.io.cells import kind
from kmapp.phrases import count
from kmapp.settings import Reading

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 200_000, 5000, 9_000_000

_EXTREME_SHARE = 0.1  # of the sample's size
_MOST_NOTICES = 12


@dataclass(frozen=True, eq=False)
class Sample:
    table: Table  # the rows drawn by chance and the extreme ones, in the table's order
    by_chance: np.ndarray
    extreme: np.ndarray
    stands_for: float  # rows of the whole table, per row drawn by chance
    types: Types
    rows: int  # in the whole table

    @property
    def is_whole(self) -> bool:
        return int(self.by_chance.sum()) == self.rows

    def only(self, rows: np.ndarray) -> Table:
        return replace(self.table, frame=self.table.frame.iloc[rows].reset_index(drop=True))


@dataclass(frozen=True, eq=False)
class _Drawn:
    batch: Batch
    by_chance: np.ndarray
    extreme: np.ndarray
    out_of: int


def draw_sample(workers: Workers, parts: Sequence[Part], name: str, reading: Reading) -> Sample:
    """The same rows whatever the seed, so that roles, preparation and the suggested k belong to the table alone."""
    first = parts[0]
    separator, width = (
        (first.reading.separator, len(first.names)) if isinstance(first, CsvPart) else (None, len(first.schema))
    )
    size = max(FEWEST_ROWS, min(MOST_ROWS, MOST_CELLS // width))
    rate = min(1.0, size / sum(part.rows for part in parts))
    work = partial(_draw, rate=rate, fewest_extreme=min(25, size // len(parts)), reading=reading)
    drawn = [one for some in workers.each("Drawing a sample", work, list(enumerate(parts))) for one in some]
    if not drawn:
        raise InputError("The files have no rows. Give some with values in them.")
    cells = pa.concat_tables([one.batch.cells for one in drawn], promote_options="default").combine_chunks()
    table, types = decide_types(
        name, Batch(cells, np.concatenate([one.batch.lines for one in drawn])), reading, separator
    )
    notices = list(dict.fromkeys(told for one in drawn for told in one.batch.notices))
    if len(notices) > _MOST_NOTICES:
        notices.sort(key=lambda told: not told.warning)
        notices[_MOST_NOTICES:] = [Notice(f"Reading gave {count(len(notices) - _MOST_NOTICES, 'more such notice')}.")]
    return Sample(
        replace(table, notices=(*notices, *table.notices)),
        np.concatenate([one.by_chance for one in drawn]),
        np.concatenate([one.extreme for one in drawn]),
        1 / rate,
        types,
        sum(one.out_of for one in drawn),
    )


def _draw(numbered: tuple[int, Part], rate: float, fewest_extreme: int, reading: Reading) -> list[_Drawn]:
    rng, drawn = np.random.default_rng(numbered[0]), []
    for batch in numbered[1].batches():
        rows = len(batch.lines)
        by_chance, extreme = rng.random(rows) < rate, np.zeros(rows, bool)
        if rate < 1:
            most = max(fewest_extreme, math.ceil(_EXTREME_SHARE * rate * rows))
            extreme[np.argpartition(-_remoteness(batch, reading), min(most, rows - 1))[:most]] = True
        taken, names = np.flatnonzero(by_chance | extreme), batch.cells.schema.names
        cells = pa.table([batch.readable(name).take(taken) for name in names], names)
        drawn.append(
            _Drawn(Batch(cells, batch.lines[taken], None, batch.notices), by_chance[taken], extreme[taken], rows)
        )
    return drawn


def _remoteness(batch: Batch, reading: Reading) -> np.ndarray:
    """Squared distance from the batch's middle, in rough z-scores: nothing has been prepared yet."""
    total, step = np.zeros(len(batch.lines), np.float32), max(1, len(batch.lines) // 500)
    for name in batch.cells.schema.names:
        cells = batch.readable(name)
        if is_text(cells.type) and any(kind(cell.strip()) == "number" for cell in pc.drop_null(cells)[:9].to_pylist()):
            values = numbers_in(name, cells, reading).values
        elif pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            values = cells.to_numpy()
        else:
            continue
        some = values[::step].astype(float)
        if len(some := some[np.isfinite(some)]):
            with np.errstate(over="ignore", invalid="ignore"):
                middle = float(some.mean())
                scores = (values - middle) * (1 / (float(np.abs(some - middle).mean()) or 1.0))
                total += np.fmax(np.square(scores, out=scores), 0, out=scores)
    return total
