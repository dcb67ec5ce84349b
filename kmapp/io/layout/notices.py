"""What was decided about a file's layout, where it is not what a plain file would give."""

from kmapp.errors import Answer, Notice
from kmapp.io.cells import kind, quoted
from kmapp.io.layout.totals import Totals
from kmapp.io.table import Decisions, Skipped
from kmapp.phrases import count, listed

_SKIPPED = {
    "title": "above the table",
    "units": "under the column names",
    "header": "repeating the column names",
    "totals": "of totals",
    "note": "of notes",
}


def layout_notices(decisions: Decisions) -> list[Notice]:
    notices = []
    if decisions.encoding not in (None, "utf-8", "utf-8-sig", "utf-16"):
        told, advice = f"The text was read as {decisions.encoding}.", "If letters look wrong, set the encoding"
        doubtful = decisions.encoding == "cp1251"  # what a wrong guess mostly is
        notices.append(Notice(told, doubtful, code="encoding", option="encoding", advice=f"{advice} (--encoding)."))
    if others := [sheet for sheet in decisions.sheets if sheet != decisions.sheet]:
        advice = f"To use {listed(others, last='or')} instead, set the sheet (--sheet)."
        notices.append(Notice(f"The sheet '{decisions.sheet}' was read.", code="sheet", option="sheet", advice=advice))
    if decisions.header_row == 0:
        told, advice = "There is no row of column names, so columns are numbered.", "If there is, set the header row"
        notices.append(Notice(told, code="no-header", option="header_row", advice=f"{advice} (--header-row)."))
    for reason in dict.fromkeys(row.reason for row in decisions.skipped):
        notices.append(_skipped([row for row in decisions.skipped if row.reason == reason]))
    return notices


def _skipped(rows: list[Skipped]) -> Notice:
    (line, reason, _), quote = rows[0], quoted(rows[0].text)
    lines = f"{'line' if len(rows) == 1 else 'lines'} {listed((row.line for row in rows), quote='')}"
    if reason in _SKIPPED:
        told = f"Skipped {count(len(rows), 'row')} {_SKIPPED[reason]} ({lines}): {quote}."
        option = "header_row" if reason in ("title", "units") else "footer_rows"
        return Notice(told, code=f"skipped-{reason}", line=line, option=option, quotes=[quote])
    tables = count(len(rows), "other table")
    if reason == "beside":
        told, option = f"Set aside {tables} beside this one: {quote}.", "footer_rows"
        advice = "If those columns belong to it, set the footer rows to 0 (--footer-rows)."
    else:
        told, option = f"Set aside {tables}, starting on {lines}: {quote}.", "header_row"
        advice = "To read one instead, set the header row (--header-row) to the line of its column names."
    return Notice(told, code="other-table", line=line, option=option, advice=advice, quotes=[quote])


def total_question(row: str, totals: Totals, last: bool, notes: int = 0) -> list[Notice]:
    """`notes` rows follow the `last`. Setting the footer rows ends the search, so only a lone total is asked about."""
    data, total = Answer("It is data", {"footer_rows": notes}), Answer("It is a total", {"footer_rows": notes + 1})
    if totals.doubtful in totals.rows and len(totals.rows) == 1:
        told = "It looks like one and is left out, though it does not add up."
        answers = [total if last else Answer(total.label, {}), data]
    elif last and not totals.rows:
        told, answers = "It is named like one but does not add up, so it counts as data.", [data, total]
    else:
        return []
    told = f"Is {row} a total? {told}"
    return [Notice(told, True, code="doubtful-total", option="footer_rows", answers=answers)]


def outside_notices(unit: str, numbers: list[int]) -> list[Notice]:
    """`numbers` are the lines or rows that the table's own total leaves out."""
    if not numbers:
        return []
    rows = f"{unit}{'s' * (len(numbers) > 1)} {listed((f'{number:,}' for number in numbers), quote='')}"
    told = f"The table's total leaves out {rows}. Such large rows may be totals too, but they count as data."
    advice = "If they are totals, filter them out (--where)."
    return [Notice(told, True, code="outside-total", line=numbers[0], option="where", advice=advice)]


def header_question(names: list[str], line: int) -> list[Notice]:
    """Names that are all numbers could be a row of data, and no rule can be sure that they are not."""
    if any(kind(name) != "number" for name in names):
        return []
    told = f"Does line {line:,} hold the column names? It has only numbers, and was read as names."
    answers = [Answer("It holds the names", {"header_row": line}), Answer("It is data", {"header_row": 0})]
    return [Notice(told, True, code="doubtful-header", line=line, option="header_row", answers=answers)]


def naming_notices(given: list[str], final: list[str]) -> list[Notice]:
    notices = []
    if renamed := [new for old, new in zip(given, final, strict=True) if old and old != new]:
        told = f"Repeated column names were numbered: {listed(renamed)}."
        notices.append(Notice(told, code="repeated-names", columns=renamed))
    if any(given) and (unnamed := [new for old, new in zip(given, final, strict=True) if not old]):
        told = f"{count(len(unnamed), 'column')} had no name, and became {listed(unnamed)}."
        notices.append(Notice(told, code="unnamed-columns", columns=unnamed))
    return notices
