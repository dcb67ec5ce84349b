"""The work of `kmapp moves`."""

from collections.abc import Sequence
from pathlib import Path

from kmapp.io.write import format_of, to_bytes
from kmapp.io.write.together import write_together
from kmapp.model.moves import Moves
from kmapp.phrases import number, printable
from kmapp.reports import ReportOptions, render


def write(
    moves: Moves, out: Path | None, reports: Sequence[Path], options: ReportOptions, template: bytes | None
) -> None:
    files = {out: to_bytes(moves.rows(), format_of(out))} if out else {}
    if reports:
        from kmapp.reports.content.moves import tell_moves

        report = tell_moves(moves, options)
        files |= {path: render(report, path.suffix[1:].lower(), template) for path in reports}
    write_together(files)


def readable(moves: Moves) -> str:
    """Columns go by number, since names would not fit across a terminal."""
    k = len(moves.model.segments)
    table = moves.table.rename_axis(index=None, columns=None)
    names = [printable(f"{at + 1}. {name}" if at < k else name) for at, name in enumerate(table.index)]
    table = table.set_axis(names).set_axis([*range(1, k + 1), *table.columns[k:]], axis=1)
    totals = moves.totals if moves.weight_column else moves.totals.drop(columns="weight")
    parts = [
        printable(f"{moves.between[1]}, against {moves.between[0]}: {moves.headline()}."),
        f"From (rows) to (columns)\n{table.to_string()}",
        totals.map(number).to_string(),
    ]
    if len(moves.periods) > 2:
        parts.append(moves.sizes.set_axis(names[:k]).rename(columns=printable).to_string())
    parts.append("\n".join(printable(f"{'!' if notice.warning else '-'} {notice}") for notice in moves.notices))
    return "\n\n".join(parts).rstrip()
