"""Summaries as they read in a terminal."""

import math
from collections.abc import Sequence
from typing import Any

from kmapp.analysis.face import Analysis
from kmapp.errors import Notice
from kmapp.phrases import count, listed, number, percent, printable
from kmapp.selection.verdict import silhouette_band
from kmapp.settings.questions import open_questions
from kmapp.settings.spelling import as_flags
from kmapp.typing_tool.tool import TypingTool


def scores_line(inertia: float, silhouette: float) -> str:
    quality = f", silhouette {silhouette:.2f} ({silhouette_band(silhouette)})" if math.isfinite(silhouette) else ""
    return f"Inertia {number(inertia)}{quality}."


def readable_summary(analysis: Analysis, summary: dict[str, Any], notices: Sequence[Notice]) -> str:
    """`summary` and `notices` are the analysis's own or, when it is of a sample, those of the whole table."""
    verdict, clustered, total = analysis.fit.verdict, summary["rows_clustered"], summary["rows"]
    rows = f"{clustered:,} of {count(total, 'row')}" if clustered < total else count(total, "row")
    lines = [
        f"{analysis.table.name}: {rows} in {count(analysis.k, 'segment')}",
        f"Fitted on {listed(analysis.features.fitted, most=12)}.",
        scores_line(summary["inertia"], analysis.fit.silhouette.mean),
        f"{verdict.headline}. {verdict.about_k}".strip(),
    ]
    profiles = analysis.fit.profiles
    if profiles.weighting_note:
        lines.append(profiles.weighting_note)
    for card in analysis.description.cards:
        size = profiles.size_text(card.cluster, ", ")
        if card.value_share is not None and (value := analysis.description.value):
            size += f", {percent(card.value_share)} of {value.columns[0] if len(value.columns) == 1 else value.name}"
        lines += ["", f"{card.cluster + 1}. {card.name} ({size})"]
        lines += [f"   {trait.sentence}" for trait in (*card.traits, *card.outcomes)]
    questions = open_questions(notices, analysis.settings)
    lines += _notice_lines([notice for notice in notices if notice not in questions])
    for question in questions:
        lines += ["", *_question_lines(question)]
    return "\n".join(map(printable, lines))


def readable_scores(summary: dict[str, Any]) -> str:
    lines = [f"{summary['rows_scored']:,} of {count(summary['rows'], 'row')} have a segment.", summary["headline"], ""]
    for one in summary["segments"]:
        shares = f"{percent(one['share'])} (was {percent(one['fitted_share'])})"
        lines.append(f"{one['id']}. {one['name']}: {count(one['size'], 'row')}, {shares}")
    return "\n".join(map(printable, lines + _notice_lines(summary["notices"])))


def readable_typing_tool(tool: TypingTool) -> str:
    by_segment = (f"{percent(share)} in {segment}" for segment, share in tool.by_segment["accuracy"].items())
    lines = [
        f"The typing tool asks {listed(tool.columns, most=len(tool.columns))}.",
        f"It gives the right segment {percent(tool.accuracy)} of the time: {listed(by_segment, '', most=12)}.",
        tool.base,
    ]
    return "\n".join(map(printable, lines))


def _notice_lines(notices: Sequence[str]) -> list[str]:
    told = [f"{'!' if getattr(notice, 'warning', False) else '-'} {notice}" for notice in notices]
    return ["", *told] if told else []


def _question_lines(question: Notice) -> list[str]:
    assumed, *others = question.answers
    labels = [f"{assumed.label} (assumed)", *(answer.label for answer in others)]
    flags = [as_flags(answer.options) or "no option" for answer in question.answers]
    answers = (f"    {label}: {spelt}" for label, spelt in zip(labels, flags, strict=True))
    return [f"? {question.removesuffix(question.advice).strip()}", *answers]
