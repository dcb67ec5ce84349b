"""The workbook's tables. It holds every row anyway, so nothing is held back here."""

import numpy as np
import pandas as pd

from kmapp.reports.content import appendix
from kmapp.reports.content.findings import Findings
from kmapp.reports.content.voice import Voice
from kmapp.reports.report import Part
from kmapp.segments.cards import Card
from kmapp.segments.measures import Measure
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.profiles import size_lines

SEGMENT = "Segment"
_SHARE, _COUNT = "0.0%", "#,##0"
_BY_SIZE = {10_000: _COUNT, 1: "0.00", 0.001: "0.0000"}


def sheets(voice: Voice, takeaways: list[str]) -> dict[str, tuple[Part, ...]]:
    findings = voice.findings
    columns = [(name, appendix.ROLES[column.shown_role], column.reason) for name, column in findings.plan.items()]
    settings = pd.DataFrame(appendix.stated_settings(findings).items(), columns=["Setting", "Value"])
    main = list(filter(None, [*takeaways, findings.profiles.weighting_note]))
    return {
        "Summary": (sentences("Main findings", main), _summary(findings), *map(_portrait, findings.cards)),
        "Profiles": (_profiles(findings, "Means, and shares of rows", True), _profiles(findings, "Medians", False)),
        "Rules": _rules(findings),
        "Method": (
            sentences("Data", [f"Source: {findings.source}", *appendix.data_sentences(findings)]),
            sentences("Fit", appendix.method_sentences(findings)),
            sentences("Automatic decisions", [*findings.reading_notices, *findings.notices] or ["None."]),
            Part("Settings (any other is at its default)", settings, {}),
            Part("Columns", pd.DataFrame(columns, columns=["Column", "Role", "Why"]), {}),
        ),
    }


def sentences(heading: str, lines: list[str]) -> Part:
    return Part(heading, pd.DataFrame({"": lines}, dtype=object), {}, is_prose=True)


def _is_weighted(findings: Findings) -> bool:
    return bool(findings.profiles.weight_column)


def _segments(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame({SEGMENT: range(1, findings.k + 1), "Name": [card.name for card in findings.cards]})


def _summary(findings: Findings) -> Part:
    cards, frame, value = findings.cards, _segments(findings), f"Share of the total of {findings.value_column}"
    sizes, share = size_lines(findings.profiles), "Share (weighted)" if _is_weighted(findings) else "Share of rows"
    for heading, rows in sizes.items():
        frame[heading] = rows[:-1]
    frame[share] = [card.share for card in cards]
    if findings.value:
        frame[value] = [card.value_share for card in cards]
        frame[f"Total {findings.value.unit}".strip()] = findings.value.totals[:-1].round(2)
    if findings.stability is not None:
        frame["Stability"] = findings.stability
    formats: dict[str | int, str] = {**dict.fromkeys(sizes, _COUNT), share: _SHARE, value: _SHARE, "Stability": "0%"}
    for outcome in findings.outcomes:
        name = capitalised(outcome.name)
        for heading, figures in (
            (name, outcome.values),
            (f"{name}, 95% from", outcome.low),
            (f"{name}, 95% to", outcome.high),
        ):
            frame[heading] = list(map(outcome.text, figures[:-1])) if outcome.measure.is_date else figures[:-1]
            formats[heading] = _SHARE if outcome.is_share else _number_format(outcome.measure)
    if any(card.action for card in cards):
        frame["Action"] = [card.action for card in cards]
    return Part("Segments", frame, formats)


def _portrait(card: Card) -> Part:
    told = [card.note, *(trait.sentence for trait in (*card.traits, *card.outcomes))]
    return sentences(f"{card.cluster + 1} · {card.name}", list(filter(None, told)) or ["Close to the overall picture."])


def _profiles(findings: Findings, heading: str, means: bool) -> Part:
    measures = [measure for measure in findings.profiles.listed() if means or measure.level is None]
    rows = [[name, "", *sizes.tolist()] for name, sizes in size_lines(findings.profiles).items()]
    formats = [_COUNT for _ in rows] + [_number_format(measure) for measure in measures]
    for measure in measures:
        values = (measure.mean if means else measure.typical).tolist()
        shown = map(measure.text, values) if measure.is_date or (measure.steps and not means) else values
        rows.append([_title(findings, measure, means), appendix.ROLES["fit" if measure.fitted else "describe"], *shown])
    header = ["Column", "Role", *(f"{card.cluster + 1} · {card.name}" for card in findings.cards), "Overall"]
    heading = f"{heading} (weighted)" if _is_weighted(findings) else heading
    return Part(heading, pd.DataFrame(rows, columns=header, dtype=object), dict(enumerate(formats)))


def _title(findings: Findings, measure: Measure, means: bool) -> str:
    """A mean on a scale says nothing without the scale's ends."""
    title = measure.title
    if findings.plan[measure.column].label and measure.relative is None:
        title = f"{measure.column}: {measure.heading}"
    if means and measure.steps:
        title += " ({:g} is {}, {:g} is {})".format(*min(measure.steps), *max(measure.steps))
    return title


def _number_format(measure: Measure) -> str:
    if measure.level is not None:
        return _SHARE
    size = np.abs(np.nan_to_num(measure.mean)).max()
    return next((code for least, code in _BY_SIZE.items() if size >= least), "General")


def _rules(findings: Findings) -> tuple[Part, ...]:
    if not findings.rules:
        return (sentences("Rules of thumb", ["There are no rules: they need two segments or more to tell apart."]),)
    rules = findings.rules if len(findings.rules) == findings.k else findings.every_rule()
    frame = _segments(findings).assign(
        Rule=[rule.text for rule in rules],
        Right=[rule.precision for rule in rules],
        Finds=[rule.coverage for rule in rules],
    )
    key = [
        "Right (precision): of the rows that the rule picks, the share that is in the segment.",
        "Finds (coverage): the share of the segment that the rule picks.",
        "Both are measured on rows that the rule did not learn from.",
    ]
    if _is_weighted(findings):
        key.append("Both are weighted.")
    return Part("Rules of thumb", frame, {"Right": _SHARE, "Finds": _SHARE}), sentences("How to read them", key)
