"""The summary as it reads in a terminal."""

import math
import re
from typing import TYPE_CHECKING

from kmapp.phrases import count, listed, number, percent

if TYPE_CHECKING:
    from kmapp.analysis import Analysis
    from kmapp.errors import Notice
    from kmapp.model import Scores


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


def readable_scores(scores: "Scores") -> str:
    lines = [f"{scores.table.name}: {scores.sizes.sum():,} of {count(len(scores.unusual), 'row')} have a segment"]
    lines += [scores.headline, ""]
    for at, name, rows, then, now, _ in scores.drift().itertuples():
        lines.append(f"{at}. {name}: {count(rows, 'row')}, {percent(now)} (was {percent(then)})")
    return _with_notices(lines, scores.notices)


def _with_notices(lines: list[str], notices: "tuple[Notice, ...]") -> str:
    told = ["", *(f"{'!' if notice.warning else '-'} {notice}" for notice in notices)] if notices else []
    return "\n".join(map(printable, lines + told))
