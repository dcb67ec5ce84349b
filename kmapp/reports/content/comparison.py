"""The segments side by side: in what formed them, in their outcomes, and in the other columns."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from kmapp.figures.style import SHADING
from kmapp.lexicon import naming as words
from kmapp.phrases import listed, percent
from kmapp.reports.content import battery, curves
from kmapp.reports.content.voice import FEWEST, MOST_SEGMENTS, Voice, pages
from kmapp.reports.layout.typeset import cut, width
from kmapp.reports.report import BarList, Cell, Line, Series, Slide, SlideColumn, Tabulation
from kmapp.segments.measures import OTHER, Measure, polarity
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.traits import NOTABLE, is_outcome, same_figures

_MOST_COLUMNS, _MOST_OUTCOMES = 5, 2
_ONE_SUBJECT, _TWO_SUBJECTS = 26, 32  # ems of a title
_NO_TABLE = ("geo", "image")  # degrees or channels tell an audience nothing
_BY_KIND = {"text": "the words they use", "image": "colour", "geo": "location", "series": "the shape of their curves"}
_TELLING = 0.05  # the share of a column's variation that lies between segments


def slides(voice: Voice) -> Iterator[Slide]:
    if voice.findings.k == 1:
        return
    title = f"The segments differ most in {separators(voice)}"
    if voice.findings.curves is not None:
        yield from curves.slides(voice, title)
    elif battery.applies(voice):
        yield from battery.slides(voice, title)
    elif voice.findings.profiles.kind not in _NO_TABLE and (fitted := _best_terms(voice) or _telling(voice, True)):
        yield from _tables(voice, fitted, title)
    charted = outcomes(voice)
    for measure in charted:
        yield from _outcome_bars(voice, measure)
    others = [measure for measure in _telling(voice, fitted=False) if measure not in charted]
    if len(others) > 1:
        title = f"They also differ in {_subjects(others)}, which played no part in forming them"
        yield from _tables(voice, others, title)


def separators(voice: Voice) -> str:
    """Empty where no column is higher in some segments than in others, as with rings."""
    return _BY_KIND.get(voice.findings.profiles.kind) or _subjects(_telling(voice, fitted=True))


def outcomes(voice: Voice) -> list[Measure]:
    """Columns such as churn, in which some segment stands out."""
    findings = voice.findings
    notable = {measure for card in findings.cards for _, measure in voice.told(card.outcomes, card.cluster)}
    found = [
        m for m in findings.profiles.measures(False) if m in notable and is_outcome(m) and not (m.is_date or m.steps)
    ]
    return found[:_MOST_OUTCOMES]


def highest(voice: Voice, measure: Measure) -> int:
    return int(np.argmax(np.nan_to_num(_means(voice, measure)[:-1], nan=-np.inf)))


def against_overall(measure: Measure, cluster: int) -> str:
    own, overall = (measure.text(measure.mean[at]) for at in (cluster, -1))
    return f"{own}, the same as overall" if own == overall else f"{own}, against {overall} overall"


def outcome_peak(voice: Voice, measure: Measure) -> str:
    return f"has the highest {outcome_name(measure)}: {against_overall(measure, highest(voice, measure))}"


def outcome_range(voice: Voice, measure: Measure) -> str:
    means = _means(voice, measure)[:-1]
    low, high = measure.text(np.nanmin(means)), measure.text(np.nanmax(means))
    return f"{capitalised(outcome_name(measure))} runs from {low} to {high} across {voice.findings.k} segments"


def outcome_name(measure: Measure) -> str:
    said = re.sub(words.EVENTS, r"\1", measure.name.spoken)
    if not measure.is_yes:
        return f"average {said}"
    return f"share {said}" if said.endswith("ed") else f"{said} rate"


def _means(voice: Voice, measure: Measure) -> np.ndarray:
    return np.where([voice.may_tell(measure, at) for at in range(len(measure.mean))], measure.mean, np.nan)


def _telling(voice: Voice, fitted: bool) -> list[Measure]:
    """One measure for each of the columns that separate best."""
    profiles = voice.findings.profiles
    if fitted and not any(np.abs(measure.contrast).max() >= NOTABLE for measure in profiles.telling(True)):
        return []
    chosen: list[Measure] = []
    for column, of_column in groupby(profiles.telling(fitted), key=lambda measure: measure.column):
        measures = [measure for measure in of_column if measure.level != OTHER and voice.may_tell(measure, -1)]
        separates = profiles.separation[column] >= _TELLING and profiles.is_mostly_known(column)
        if measures and voice.worth_telling(column) and (fitted or separates):
            best = max(measures, key=lambda measure: round(float(np.square(measure.effect_size) @ profiles.shares), 9))
            if not any(same_figures(best, earlier) for earlier in chosen):
                chosen.append(best)
        if len(chosen) == _MOST_COLUMNS:
            break
    return chosen


def _best_terms(voice: Voice) -> list[Measure]:
    """For texts, the most telling word of each of the largest segments."""
    terms = [m for m in voice.findings.profiles.measures(True) if m.is_term and voice.may_tell(m, -1)]
    best = [terms[at] for at in np.argmax([m.effect_size for m in terms], axis=0)] if terms else []
    return list(dict.fromkeys(best))[:_MOST_COLUMNS]


def _subjects(measures: list[Measure]) -> str:
    names = []
    for measure in measures[:2]:
        subject = cut(measure.name.subject, 1, _ONE_SUBJECT, 1)
        names.append(f"“{capitalised(subject)}”" if measure.name.is_statement else subject)
    return listed(names if sum(map(width, names)) <= _TWO_SUBJECTS else names[:1], quote="")


def _tables(voice: Voice, measures: list[Measure], title: str) -> Iterator[Slide]:
    numbers = [m for m in measures if m.level is None and not m.top]
    by_mean = [m for m in numbers if len(set(map(m.text, m.typical))) == 1]  # medians all equal
    header = ("Segment", *(f"{m.heading} (average)" if m in by_mean else m.figure_heading for m in measures))

    def cells(at: int) -> tuple[Cell, ...]:
        return tuple(_cell(voice, m, m.mean if m in by_mean else m.typical, at) for m in measures)

    shown = dict.fromkeys("typical values" if m in numbers else f"shares of {voice.noun}" for m in measures)
    notes = [f"Typical means the median: half of the {voice.noun} are above it, and half below."]
    for measure in measures:
        high, low = int(np.argmax(measure.effect_size)) + 1, int(np.argmin(measure.effect_size)) + 1
        notes.append(f"{measure.heading} runs highest in segment {high} and lowest in segment {low}.")
    for clusters, part in pages(range(min(voice.findings.k, MOST_SEGMENTS))):
        lead = f"{capitalised(' and '.join(shown))}. {SHADING}"
        if not all(voice.may_show(voice.findings.cards[at].size) for at in clusters):
            lead += f" Segments of fewer than {FEWEST} are left blank."
        lines = (*map(voice.line, clusters), Line(f"All {voice.noun}"))
        table = Tabulation(header, lines, tuple(map(cells, [*clusters, -1])))
        yield Slide("comparison", title + part, lead, (SlideColumn(1, (table,)),), tuple(notes))


def _cell(voice: Voice, measure: Measure, values: np.ndarray, at: int) -> Cell:
    if not voice.may_tell(measure, at):
        return Cell("–")
    values, written = (measure.top.shares, percent) if measure.top else (values, measure.text)
    text, side = written(values[at]), np.sign(values[at] - values[-1])
    if not measure.top:
        side *= polarity(measure.steps)
    return Cell(text) if text == written(values[-1]) else Cell(text, float(side * abs(measure.effect_size[at])))


def _outcome_bars(voice: Voice, measure: Measure) -> Iterator[Slide]:
    means = _means(voice, measure)
    if np.nanmin(means) < 0:
        return
    title = f"{capitalised(voice.named(highest(voice, measure)))} {outcome_peak(voice, measure)}"
    notes = (
        f"{outcome_range(voice, measure)}.",
        f"{measure.heading} played no part in forming the segments. They show where it is high, not why.",
    )
    for clusters, part in pages(np.argsort(-means[:-1], kind="stable")[:MOST_SEGMENTS].tolist()):
        values = tuple(means[[*clusters, -1]].tolist())
        series = Series(capitalised(outcome_name(measure)), values, tuple(map(measure.text, values)))
        bars = BarList((*map(voice.line, clusters), Line(f"All {voice.noun}")), (series,), float(np.nanmax(means)))
        yield Slide("comparison", title + part, "", (SlideColumn(1, (bars,)),), notes)
