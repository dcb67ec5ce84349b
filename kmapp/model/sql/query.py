"""The whole query: read the cells, prepare the row, find its segment; under a header that says what it needs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlglot import exp

from kmapp.engine.geometry import Geometry
from kmapp.errors import InputError
from kmapp.io.layout.header import unique_names
from kmapp.io.schema.fields import ColumnField, NumberField, Schema, TextField
from kmapp.model.sql.assigning import assignment
from kmapp.model.sql.cells import read_cells, stored_number
from kmapp.model.sql.dialects import Dialect, dialect_named
from kmapp.model.sql.headers import needed_fields, quoted, stored_names
from kmapp.model.sql.levels import needs_stored
from kmapp.model.sql.preparing import preparation
from kmapp.model.sql.rollup import MEASURES, customers
from kmapp.model.sql.syntax import Query, Step, case, column, sql
from kmapp.model.sql.tailoring import readings, tailoring_steps
from kmapp.model.sql.values import Encoded, field_to_read, value_of
from kmapp.model.sql.writing import written
from kmapp.prepare import Encoder
from kmapp.prepare.tailoring.saved import Tailoring
from kmapp.settings.shaping import Rollup

MOST_COLUMNS = 300  # a step has up to four values for each, and PostgreSQL takes 1,664
MOST_DIMENSIONS = 1000
MOST_TERMS = 15_000  # of the distances; a term is about 60 characters
CHEBYSHEV_TERMS = 5  # that each difference counts as, since finding the largest repeats it


@dataclass(frozen=True)
class Scoring:
    """The parts of a model that decide a row's segment."""

    schema: Schema
    encoder: Encoder
    centers: np.ndarray
    geometry: Geometry
    names: Sequence[str]
    label_column: str | None = None
    caveats: Sequence[str] = ()
    rollup: Rollup | None = None
    rolled_up: bool = False  # whether the table has a row per customer already
    tailoring: Tailoring = Tailoring()  # noqa: RUF009
    period_days: int | None = None  # only lines this recent count
    as_of: str | None = None  # the last day that counts; by default the table's

    @property
    def lines(self) -> Rollup | None:
        """How the query rolls up lines of sales, if it does. Older models did not keep the names of their columns."""
        return self.rollup if self.rollup and self.rollup.parts and not self.rolled_up else None


def as_sql(
    scoring: Scoring, table: str, schema: str | None, dialect: str | None, columns: Mapping[str, str] | None = None
) -> str:
    """See `Model.sql`."""
    query, encoded = Query(dialect_named(dialect)), _writable(scoring)
    tailoring, read = scoring.tailoring, readings(encoded, scoring.tailoring)
    own = {at: one for at, one in enumerate(read) if one.source not in tailoring.by_name}
    sources = [one.source for one in own.values()]
    fields = needed_fields(scoring.schema, sources, scoring.label_column, scoring.lines, columns or {})
    headers = stored_names(fields, query.dialect, columns or {})
    cells: Step = {f"c{at}": exp.column(quoted(header), "t") for at, header in enumerate(headers.values())}
    source = exp.Select().from_(exp.table_(quoted(table), quoted(schema) if schema else None, alias="t"))
    if scoring.lines:
        source, steps, returned = _of_lines(
            query, source, cells, fields, own, scoring.lines, scoring.period_days, scoring.as_of
        )
        returned = {headers[scoring.lines.parts["customer"]]: "customer", **returned}
    else:
        source, steps = read_values(query, source, cells, fields, own)
        returned = dict(zip(headers.values(), cells, strict=True))
    steps |= tailoring_steps(tailoring, read)
    steps |= preparation(scoring.encoder, encoded) | assignment(scoring.encoder, scoring.geometry, scoring.centers)
    wanted = " AND wanted = 1" if tailoring.requirements else ""
    usable = f"CASE WHEN 2 * missing <= :columns AND other_unit = 0{wanted} THEN best END"
    steps["assigned"] = {"segment": sql(usable, columns=len(encoded))}
    final = query.chain(source, steps, ["n", *returned.values(), "segment"])

    added = unique_names(["segment", "segment_name"], [name.lower() for name in returned], pattern="{}_{}")
    results = {name: column(own) for name, own in returned.items()}
    results |= {added[0]: column("segment"), added[1]: case(enumerate(scoring.names, 1), of=column("segment"))}
    final.set("expressions", [exp.Alias(this=one, alias=quoted(name)) for name, one in results.items()])
    if query.dialect.materializes:  # n is then the table's own order
        final = final.order_by(exp.Ordered(this=exp.column("n", "kmapp_assigned"), nulls_first=False), copy=False)
    return written(query, final, _header(scoring, query.dialect, headers))


def read_values(
    query: Query,
    source: exp.Select,
    cells: Step,
    fields: Sequence[ColumnField],
    encoded: Mapping[int, Encoded],
    also: Iterable[str] = (),
) -> tuple[exp.Select, dict[str, Step]]:
    """A source, and the steps from it to the values v0, v1, ... of `encoded`. `cells` go with `fields`.

    The fields named in `also` are read too, for no column of the Encoder.
    """
    place = {field.name: at for at, field in enumerate(fields)}
    read = {place[one.source]: field_to_read(fields[place[one.source]], one) for one in encoded.values()}
    source, parsed = read_cells(query, source, cells, {place[name]: fields[place[name]] for name in also} | read)
    values = Step()
    for position, one in encoded.items():
        at = place[one.source]
        field = read[at]
        numbered = isinstance(field, TextField) and needs_stored(field)
        stored = stored_number(query, column(f"c{at}")) if numbered else None
        values[f"v{position}"] = value_of(field, one, column(f"r{at}"), stored)
    return source, {"read": parsed, "values": values}


def _of_lines(
    query: Query,
    source: exp.Select,
    cells: Step,
    fields: Sequence[ColumnField],
    encoded: Mapping[int, Encoded],
    rollup: Rollup,
    period_days: int | None,
    as_of: str | None,
) -> tuple[exp.Select, dict[str, Step], dict[str, str]]:
    """As `read_values`, for a row per customer; and what each measure that was fitted is called in the query."""
    facts = {at: one for at, one in encoded.items() if one.source not in MEASURES}
    amounts = [name for part, name in rollup.parts.items() if part not in ("customer", "order")]
    source, steps = read_values(query, source, cells, fields, facts, amounts)
    steps = {f"line_{name}": step for name, step in steps.items() if step}
    source = customers(query, source, steps, rollup, fields, [f"v{at}" for at in facts], period_days, as_of)
    measured = {at: one for at, one in encoded.items() if at not in facts}
    measures = {f"m{at}": sql(MEASURES[one.source]) for at, one in measured.items()}
    values = {f"v{at}": value_of(NumberField(name=""), one, column(f"m{at}"), None) for at, one in measured.items()}
    steps = {"measures": measures | {"other_unit": sql("0")}, "values": values}
    return source, steps, {one.source: f"m{at}" for at, one in measured.items()}


def _writable(scoring: Scoring) -> list[Encoded]:
    encoder, geometry = scoring.encoder, scoring.geometry
    k, dimensions = scoring.centers.shape
    if text := next((one.source for one in encoder.columns if one.type in ("text", "sentences")), None):
        raise InputError(
            f"The step that turns the text in '{text}' into topics is not written as SQL. Score with kmapp.",
            code="no-sql",
            column=text,
        )
    if geometry.metric == "dtw":
        raise InputError(
            "Comparing curves by DTW is not written as SQL. Choose the Euclidean distance, or score with kmapp.",
            code="no-sql",
        )
    splits = geometry.shaped.splits if geometry.shaped else []
    k = len(geometry.shaped.centers) + sum(len(split.centers) for split in splits) if geometry.shaped else k
    gaussians = [*geometry.gaussians, *(gaussian for split in splits for gaussian in split.geometry.gaussians)]
    terms = k * dimensions + (dimensions * len(encoder.sources) if encoder.projection else 0)
    terms += (CHEBYSHEV_TERMS - 1) * k * dimensions if geometry.metric == "chebyshev" else 0
    terms += sum(np.count_nonzero(gaussian.whitener) for gaussian in gaussians)
    terms += len(encoder.columns) ** 2 // 2 if encoder.whole_row == "shape" else 0
    for size, most, what in (
        (len(encoder.columns), MOST_COLUMNS, "columns"),
        (len(encoder.sources), MOST_DIMENSIONS, "prepared columns"),
        (terms, MOST_TERMS, "terms (about segments × prepared columns)"),
    ):
        if size > most:
            raise InputError(
                f"SQL is written for up to {most:,} {what}, and this model has {size:,}. Score it with kmapp instead.",
                code="no-sql",
            )
    return [one for one in encoder.columns if one.type == "number" or one.type == "category"]


def _header(scoring: Scoring, dialect: Dialect, headers: Mapping[str, str]) -> Iterator[str]:
    if scoring.lines:
        yield "Rolls lines of sales up to a row per customer, and gives each its kmapp segment."
        last_day = f"{scoring.as_of}, and no later line counts" if scoring.as_of else "the table's last date"
        yield f"Days are counted back from {last_day}."
        yield "A line with no customer, date or amount is left out."
        if scoring.period_days:
            yield f"Only the last {scoring.period_days:,} days count. A customer with no line in them is not returned."
    else:
        yield "Gives each row its kmapp segment: NULL if over half of its values are missing, or one has another unit."
    for derived in scoring.tailoring.derived:
        as_of = f", counted back from {derived.as_of}" if derived.as_of else ""
        yield f"It derives '{derived.name}' as {derived.formula}{as_of}."
    if conditions := [requirement.text for requirement in scoring.tailoring.requirements]:
        yield f"The segment is also NULL unless the row meets {' and '.join(conditions)}."
    untried = "" if dialect.tested else " This dialect is generated, and kmapp's tests do not run it."
    yield f"For {dialect.needs}.{untried}"
    if scoring.rollup and not scoring.lines:
        yield "The table must have a row per customer, as kmapp's export has, and not lines of sales."
    needed = ", ".join(f'"{header}"' for header in headers.values())
    yield f"The table needs these columns, named exactly so: {needed}."
    yield "They may have any type. Text is read as kmapp reads it, and a cell that cannot be read counts as missing."
    for field in scoring.schema.fields:
        if not scoring.lines and field.name not in headers and field.name == scoring.label_column:
            yield f"The row label had no header, so it is not returned. To get it, name the column for '{field.name}'."
        elif field.name in headers and field.header == "":
            yield f'"{headers[field.name]}" had no header in the file.'
        if field.name in headers:
            yield from _cautions(field, f'"{headers[field.name]}"', dialect)
    yield from scoring.caveats


def _cautions(field: ColumnField, header: str, dialect: Dialect) -> Iterator[str]:
    """Where a query cannot do what Python would, which is to look at the other rows or to know every letter's case."""
    if field.type == "date" and field.order is None:
        yield f"{header} must have a date type, the year first or the month in words: 01/02/2024 counts as missing."
    elif field.type == "number" and field.decimal == ",":
        yield f"As text, {header} has a decimal comma: 1.234 is over a thousand."
    elif field.type == "text" and dialect.sqlglot in ("sqlite", "postgres") and any(map(_has_other_case, field.levels)):
        yield f"Beyond A to Z, the levels of {header} may match only as fitted, or in lower, upper or title case."


def _has_other_case(level: str) -> bool:
    return any(not letter.isascii() and letter.lower() != letter.upper() for letter in level)
