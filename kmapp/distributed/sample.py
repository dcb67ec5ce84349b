"""One pass that draws evenly from every part, and also brings back each batch's most extreme rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from kmapp.distributed.parts.files import Batch
from kmapp.distributed.parts.splitting import Part
from kmapp.distributed.parts.text import CsvPart
from kmapp.distributed.scheduler import Workers
from kmapp.errors import InputError, Notice
from kmapp.io import Decisions, Table
from kmapp.io.schema.fields import Schema
from kmapp.io.schema.parse import parse
from kmapp.io.schema.raw import Source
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
    rows: int  # in the whole table

    @property
    def is_whole(self) -> bool:
        return int(self.by_chance.sum()) == self.rows

    def only(self, rows: np.ndarray) -> Table:
        return replace(self.table, frame=self.table.frame.iloc[rows].reset_index(drop=True), typed={})


@dataclass(frozen=True, eq=False)
class _Drawn:
    batch: Batch
    by_chance: np.ndarray
    extreme: np.ndarray
    out_of: int


def draw_sample(
    workers: Workers, parts: Sequence[Part], name: str, reading: Reading, saved: Schema | None = None
) -> Sample:
    """The same rows whatever the seed, so that roles, preparation and the suggested k belong to the table alone."""
    first = parts[0]
    width = len(first.names if isinstance(first, CsvPart) else first.schema)
    size = max(FEWEST_ROWS, min(MOST_ROWS, MOST_CELLS // width))
    rate = min(1.0, size / sum(part.rows for part in parts))
    work = partial(_draw, rate=rate, fewest_extreme=min(25, size // len(parts)))
    drawn = [one for some in workers.each("Drawing a sample", work, list(enumerate(parts))) for one in some]
    if not drawn:
        raise InputError("The files have no rows. Give some with values in them.")
    cells = pa.concat_tables([one.batch.cells for one in drawn], promote_options="default").combine_chunks()
    separator = drawn[0].batch.source.separator
    source = Source(np.concatenate([one.batch.source.lines for one in drawn]), separator)
    batch, decisions = Batch(cells, source, drawn[0].batch.headers), Decisions("text" if separator else "Parquet")
    columns = [batch.column(name) for name in cells.column_names]
    table = parse(name, columns, replace(decisions, separator=separator), reading, saved)
    own = [told for told in table.notices if told.code != "unreadable"]  # those cells are counted in full later
    notices = list(dict.fromkeys(told for one in drawn for told in one.batch.notices))
    if len(notices) > _MOST_NOTICES:
        notices.sort(key=lambda told: not told.warning)
        notices[_MOST_NOTICES:] = [Notice(f"Reading gave {count(len(notices) - _MOST_NOTICES, 'more such notice')}.")]
    return Sample(
        replace(table, digest=name, notices=(*notices, *own)),
        np.concatenate([one.by_chance for one in drawn]),
        np.concatenate([one.extreme for one in drawn]),
        1 / rate,
        sum(one.out_of for one in drawn),
    )


def _draw(numbered: tuple[int, Part], rate: float, fewest_extreme: int) -> list[_Drawn]:
    rng, drawn = np.random.default_rng(numbered[0]), []
    for batch in numbered[1].batches():
        rows = len(batch)
        by_chance, extreme = rng.random(rows) < rate, np.zeros(rows, bool)
        if rate < 1:
            most = max(fewest_extreme, math.ceil(_EXTREME_SHARE * rate * rows))
            extreme[np.argpartition(-_remoteness(batch), min(most, rows - 1))[:most]] = True
        taken, source = np.flatnonzero(by_chance | extreme), batch.source
        cells = batch.cells.take(pa.array(taken, mask=None if source.misaligned is None else source.misaligned[taken]))
        some = replace(batch, cells=cells, source=Source(source.lines[taken], source.separator))
        drawn.append(_Drawn(some, by_chance[taken], extreme[taken], rows))
    return drawn


def _remoteness(batch: Batch) -> np.ndarray:
    """Squared distance from the batch's middle, in rough z-scores: nothing has been prepared yet."""
    total, step = np.zeros(len(batch), np.float32), max(1, len(batch) // 500)
    for name in batch.cells.schema.names:
        cells = batch.cells[name]
        if batch.source.separator and "number" in (column := batch.column(name)).kinds:
            values = column.plain.values if column.plain else column.numbers.resolved([*column.numbers.marks, "."][0])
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
