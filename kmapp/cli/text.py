"""The summary as it reads in a terminal."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kmapp.phrases import count, listed, number, percent

if TYPE_CHECKING:
    from kmapp.analysis import Analysis


def printable(text: str) -> str:
    """A cell or a header could otherwise carry escape sequences that the terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def readable_summary(analysis: "Analysis") -> str:
    from kmapp.insight.verdict import silhouette_band

    verdict, score, total = analysis.verdict, analysis.silhouette.mean, len(analysis.table.frame)
    clustered = int(analysis.clustering.sizes.sum())
    rows = count(total, "row") if clustered == total else f"{clustered:,} of {count(total, 'row')}"
    quality = f", silhouette {score:.2f} ({silhouette_band(score)})" if math.isfinite(score) else ""
    lines = [
        f"{analysis.table.name}: {rows} in {count(analysis.k, 'segment')}",
        f"Fitted on {listed(analysis.features.fitted, most=12)}.",
        f"Inertia {number(analysis.clustering.inertia)}{quality}.",
        f"{verdict.headline}. {verdict.suggestion.reason} {verdict.alternatives}".strip(),
    ]
    for card in analysis.cards:
        value = "" if card.value_share is None else f", {percent(card.value_share)} of {analysis.value_column}"
        lines += ["", f"{card.cluster + 1}. {card.name} ({count(card.size, 'row')}, {percent(card.share)}{value})"]
        lines += [f"   {trait.sentence}" for trait in (*card.traits, *card.outcomes)]
    return _with_notices(lines, analysis.notices)


def readable_scores(summary: dict[str, Any]) -> str:
    lines = [f"{summary['rows_scored']:,} of {count(summary['rows'], 'row')} have a segment.", summary["headline"], ""]
    for one in summary["segments"]:
        shares = f"{percent(one['share'])} (was {percent(one['fitted_share'])})"
        lines.append(f"{one['id']}. {one['name']}: {count(one['size'], 'row')}, {shares}")
    return _with_notices(lines, summary["notices"])


def _with_notices(lines: list[str], notices: Sequence[str]) -> str:
    told = [f"{'!' if getattr(notice, 'warning', False) else '-'} {notice}" for notice in notices]
    return "\n".join(map(printable, [*lines, *[""] * bool(told), *told]))
