"""Movement over time as a short deck and a workbook."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

from kmapp.figures.moves import colors_of
from kmapp.io.write import write_atomically
from kmapp.model.moves import Moves
from kmapp.model.moves.result import LEFT, MOVED, NO_SEGMENT, STAYED
from kmapp.phrases import count, listed, number, percent, quoted
from kmapp.reports import read_template, render
from kmapp.reports.content.sheets import sentences
from kmapp.reports.content.voice import FEWEST
from kmapp.reports.layout.typeset import clean
from kmapp.reports.options import ReportOptions
from kmapp.reports.report import Block, Cell, Flows, Line, Part, Report, Slide, SlideColumn, Tabulation

SECTION = "Movement"
_MOST_NODES = 18  # on one side of a flow chart
_ROWS, _COLUMNS, _PERIODS = 10, 7, 6  # of a table on one slide
_MOST_TABLES = 6  # slides, beyond which the table is left to the workbook
_SHADE = 0.8  # of a cell that holds its whole row
_CAVEATS = ("period-lengths", "unweighted", "ids-matched", "no-id")  # notices that quote no cell


def moves_report(
    moves: Moves,
    path: str | Path,
    *,
    title: str = "",
    rows_are: str = "",
    show_rows: bool = False,
    template: str | Path | None = None,
) -> None:
    """Write slides or a workbook of who stayed, moved, arrived and left.

    Parameters
    ----------
    moves : Moves
        From `Model.moves`.
    path : str or Path
        Its ending chooses the format: .html, .pptx or .xlsx. The workbook lists every ID.
    title, rows_are : str
        The cover's title, and what to call the rows.
    show_rows : bool, default False
        Let slides name the most valuable rows that moved or left, and give the value of very few rows.
    template : str or Path, optional
        Your own .pptx or .potx, for a PowerPoint report.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import kmapp
    >>> lines = kmapp.load_sample("transactions")
    >>> moves = kmapp.analyze(lines, kind="transactions", k=3).model.moves(lines)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     kmapp.moves_report(moves, path := pathlib.Path(folder, "moves.html"))
    ...     "stayed in their segment" in path.read_text(encoding="utf-8")
    True
    """
    report = tell_moves(moves, ReportOptions.of(title=title, rows_are=rows_are, show_rows=show_rows))
    write_atomically(path, render(report, Path(path).suffix[1:].lower(), read_template(template, [path])))


def tell_moves(moves: Moves, options: ReportOptions) -> Report:
    noun = options.rows_are.strip() or moves.model.deck.get("rows_are") or moves.noun
    noun, title = str(noun), clean(options.title) or "Who moved between segments"
    cover = Slide("", title, f"{moves.between[1]}, against {moves.between[0]}", notes=(f"{moves.headline(noun)}.",))
    slides = [*_flow(moves, noun), *_table(moves, noun), _totals(moves, noun, options.show_rows), *_sizes(moves)]
    if options.show_rows:
        slides += _movers(moves, noun)
    footer = f"Source: {listed(dict.fromkeys(PurePath(name).name for name in moves.sources), quote='', most=3)}"
    if moves.weight_column:
        footer = f"Weighted by {moves.weight_column} · {footer}"
    listing = moves.rows()
    shares = tuple(moves.shares[moves.between[1]].fillna(0))
    sheets = partial(_sheets, moves, noun)
    return Report(
        title, footer, shares, tuple(colors_of(moves)), (cover, *slides), sheets, len(listing), lambda: listing
    )


def _slide(title: str, lead: str, block: Block, *notes: str) -> Slide:
    return Slide(SECTION, title, lead, (SlideColumn(1, (block,)),), (f"{title}.", *notes))


def _lines(moves: Moves, names: pd.Index) -> tuple[Line, ...]:
    return tuple(Line(name, at if at < len(moves.model.segments) else None) for at, name in enumerate(names))


def _pages(size: int, most: int) -> list[range]:
    return [range(first, min(first + most, size)) for first in range(0, size, most)]


def _whole(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 1 else number(amount)


def _flow(moves: Moves, noun: str) -> Iterator[Slide]:
    table = moves.weighted
    if max(table.shape) > _MOST_NODES:
        return
    totals = tuple(map(_whole, table.sum(axis=1))), tuple(map(_whole, table.sum()))
    amounts = tuple(map(tuple, table.to_numpy().tolist()))
    block = Flows(moves.between, _lines(moves, table.index), _lines(moves, table.columns), amounts, totals)
    caveats = [notice for notice in moves.notices if notice.warning and notice.code in _CAVEATS]
    told = [notice.removesuffix(notice.advice).strip() for notice in caveats]
    lead = "The same segments in both periods. A band is as wide as the number who took that path."
    if moves.model.rollup:
        lead = "New customers have no line of sales in the earlier period, and lost ones have none in the later."
    lead = told[0] if told else lead
    yield _slide(moves.headline(noun), lead, block, *told)


def _table(moves: Moves, noun: str) -> Iterator[Slide]:
    table, k = moves.weighted, len(moves.model.segments)
    table = table.loc[table.any(axis=1) | (np.arange(len(table)) < k), table.any() | (np.arange(table.shape[1]) < k)]
    amounts, lines = table.to_numpy(), _lines(moves, table.index)
    shares = amounts / np.maximum(amounts.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    shares[table.index == NO_SEGMENT] = 0
    pages = list(product(_pages(table.shape[0], _ROWS), _pages(table.shape[1], _COLUMNS)))
    counted = f"Weighted {noun}" if moves.weight_column else noun.capitalize()
    lead = f"{counted}, by where they were (rows) and are (columns). Darker is more of its row."
    for rows, columns in pages if len(pages) <= _MOST_TABLES else ():
        cells = tuple(
            tuple(
                Cell(_whole(amounts[row, at]) if amounts[row, at] else "–", _SHADE * shares[row, at]) for at in columns
            )
            for row in rows
        )
        header = ("From, to", *(table.columns[at] for at in columns))
        block = Tabulation(header, tuple(lines[row] for row in rows), cells)
        yield _slide(_largest_move(moves, noun), lead, block)


def _largest_move(moves: Moves, noun: str) -> str:
    k, names = len(moves.model.segments), moves.table.index
    between = moves.weighted.to_numpy()[:k, :k] * (1 - np.eye(k))
    if not between.any():
        return f"No {noun} changed segment"
    source, target = divmod(int(between.argmax()), k)
    share = between[source, target] / moves.weighted.iloc[source].sum()
    return f"The commonest move took {percent(share)} of {quoted(names[source])} to {quoted(names[target])}"


def _totals(moves: Moves, noun: str, show_rows: bool) -> Slide:
    totals = moves.totals
    is_shown = (totals["rows"] >= FEWEST) | (totals["rows"] == 0) | show_rows
    columns = {noun.capitalize(): totals["rows"].map(_whole)}
    if moves.weight_column:
        columns["Weighted"] = totals["weight"].map(_whole)
    title, lead = f"{totals['rows'][MOVED]:,} of the {noun} changed segment, and {totals['rows'][STAYED]:,} stayed", ""
    if moves.value_columns:
        for heading, name in (("Earlier value", "value_before"), ("Later value", "value_after")):
            values = totals[name].map(lambda value: number(value, moves.unit) if value else "–")
            columns[heading] = values.where(is_shown, "Too few")
        lead = f"Value is the total of {listed(moves.value_columns, quote='', last='plus')}"
        lead += f", in {moves.between[0]} and in {moves.between[1]}."
        before = totals["value_before"]
        if is_shown[[MOVED, LEFT]].all() and (before >= 0).all() and before.any():
            moved, left = (percent(before[fate] / before.sum()) for fate in (MOVED, LEFT))
            title = f"Those who moved held {moved} of the earlier value"
            title += f", and those who left held {left}" if totals["rows"][LEFT] else ""
    cells = tuple(tuple(map(Cell, row)) for row in zip(*columns.values(), strict=True))
    return _slide(
        title, lead, Tabulation(("", *columns), tuple(Line(fate.capitalize()) for fate in totals.index), cells)
    )


def _sizes(moves: Moves) -> Iterator[Slide]:
    """Periods at even steps from the first to the last, if they do not all fit."""
    shown = np.unique(np.linspace(0, len(moves.periods) - 1, _PERIODS).round().astype(int))
    sizes, shares = moves.sizes.iloc[:, shown], moves.shares.iloc[:, shown].fillna(0)
    change = shares.iloc[:, -1] - shares.iloc[:, 0]
    most = int(change.abs().to_numpy().argmax())
    first, last = (percent(shares.to_numpy()[most, at]) for at in (0, -1))
    title = f"{quoted(str(shares.index[most]))} changed most in share, from {first} to {last}"
    lead = f"Each segment's {'weighted ' if moves.weight_column else ''}share of the period, and its count."
    if len(moves.periods) > _PERIODS:
        lead += f" {_PERIODS} of the {count(len(moves.periods), 'period')} are shown."
    lines = _lines(moves, sizes.index)
    for rows in _pages(len(sizes), _ROWS):
        pairs = (zip(shares.iloc[row], sizes.iloc[row], strict=True) for row in rows)
        cells = tuple(tuple(Cell(f"{percent(share)} ({size:,})") for share, size in row) for row in pairs)
        block = Tabulation(("Segment", *sizes.columns), tuple(lines[row] for row in rows), cells)
        yield _slide("Each segment kept its share" if first == last else title, lead, block)


def _movers(moves: Moves, noun: str) -> Iterator[Slide]:
    listing = moves.rows()
    listing = listing[listing["movement"].isin([MOVED, LEFT])]
    title = f"Some of the {noun} who moved or left"
    if moves.value_columns:
        listing, title = listing.nlargest(_ROWS, "value_before"), f"The most valuable {noun} who moved or left"
    if len(listing := listing.head(_ROWS)):
        paths = listing["segment_name_before"] + " → " + listing["segment_name_after"].fillna("left")
        lines, cells = tuple(map(Line, listing.iloc[:, 0])), tuple((Cell(path),) for path in paths)
        yield _slide(title, "", Tabulation((moves.id_column, "Path"), lines, cells, numeric=False))


def _sheets(moves: Moves, noun: str) -> dict[str, tuple[Part, ...]]:
    def part(heading: str, table: pd.DataFrame, first: str, code: str = "#,##0") -> Part:
        frame = table.rename_axis(index=None, columns=None).reset_index(names=f"{first} ")  # unlike any name
        return Part(heading, frame, dict.fromkeys(table.columns, code))

    tables = {"Rows": moves.table, "Weighted": moves.weighted if moves.weight_column else None}
    tables |= {f"Value in {moves.between[0]}": moves.value_before, f"Value in {moves.between[1]}": moves.value_after}
    totals = moves.totals.rename(index=str.capitalize, columns=lambda name: name.replace("_", " ").capitalize())
    method = [f"{moves.headline(noun)}.", "Every period is scored by the same model.", *moves.notices]
    return {
        "Movement": (
            part("Totals", totals if moves.weight_column else totals.drop(columns="Weight"), "Movement"),
            *(part(heading, table, "From, to") for heading, table in tables.items() if table is not None),
        ),
        "Sizes": (part("Rows", moves.sizes, "Name"), part("Shares", moves.shares.fillna(0), "Name", "0.0%")),
        "Method": (sentences("How it was counted", method),),
    }
