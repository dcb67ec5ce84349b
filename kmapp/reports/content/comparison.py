"""The segments side by side: in what formed them, and in the other columns."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from kmapp.errors import InputError
from kmapp.figures.style import SHADING
from kmapp.phrases import listed, percent
from kmapp.reports.content import battery, curves, outcomes
from kmapp.reports.content.voice import FEWEST, MOST_SEGMENTS, Voice, pages
from kmapp.reports.layout.typeset import cut, width
from kmapp.reports.report import Cell, Line, Slide, SlideColumn, Tabulation
from kmapp.segments.measures import OTHER, Measure, polarity
from kmapp.segments.naming.wording import capitalised
from kmapp.segments.traits import NOTABLE, same_figures

_MOST_COLUMNS = 5
_ONE_SUBJECT, _TWO_SUBJECTS = 26, 32  # ems of a title
_NO_TABLE = ("geo", "image")  # degrees or channels tell an audience nothing
_BY_KIND = {"text": "the words they use", "image": "colour", "geo": "location", "series": "the shape of their curves"}
_TELLING = 0.05  # the share of a column's variation that lies between segments


def slides(voice: Voice) -> Iterator[Slide]:
    if voice.findings.k == 1:
        return
    if voice.options.compare:
        yield from _chosen(voice)
        return
    title = _sharpest_term(voice) or f"The segments differ most in {separators(voice)}"
    if voice.findings.curves is not None:
        yield from curves.slides(voice, title)
    elif battery.applies(voice):
        yield from battery.slides(voice, title)
    elif voice.findings.profiles.kind not in _NO_TABLE and (fitted := _best_terms(voice) or _telling(voice, True)):
        yield from _tables(voice, fitted, title)
    charted = {outcome.measure.column for outcome in outcomes.told(voice)}
    others = [measure for measure in _telling(voice, fitted=False) if measure.column not in charted]
    if len(others) > 1:
        title = f"They also differ in {_subjects(others)}, which played no part in forming them"
        yield from _tables(voice, others, title)


def separators(voice: Voice) -> str:
    """Empty where no column is higher in some segments than in others, as with rings."""
    return _BY_KIND.get(voice.findings.profiles.kind) or _subjects(_telling(voice, fitted=True))


def widest_difference(voice: Voice) -> str:
    """The column that separates best, with its figure at either end. Empty if no column says much."""
    profiles = voice.findings.profiles
    for measure in [] if profiles.kind in _BY_KIND else _telling(voice, fitted=True):
        clusters = [at for at in range(voice.findings.k) if voice.may_tell(measure, at)]
        figures = measure.top.shares if measure.top else measure.typical
        clusters.sort(key=figures.__getitem__)
        ends = [measure.figure(at) for at in clusters]
        if len(set(ends)) > 1:
            subject = _subjects([measure])
            if measure.top:
                subject += f" (share who {measure.top.words})"
            elif measure.level is not None and not measure.is_yes:
                subject += f" (share “{measure.level}”)"
            typically = "" if measure.top or measure.level is not None else "typically "
            low, high = (f"{ends[at]} in segment {clusters[at] + 1}" for at in (0, -1))
            return f"The segments differ most in {subject}: {typically}{low} and {high}"
    return ""


def _chosen(voice: Voice) -> Iterator[Slide]:
    """The presenter's own columns, in their order."""
    profiles, measures = voice.findings.profiles, []
    for column in voice.options.compare:
        if column not in profiles.by_column:
            told = f"The slides cannot compare '{column}': no column of that name is fitted or described."
            raise InputError(told, option="compare")
        if best := _best_of(voice, profiles.by_column[column]):
            measures.append(best)
    for some, _ in pages(measures, _MOST_COLUMNS):
        ranked = sorted(some, key=lambda measure: -profiles.separation[measure.column])
        yield from _tables(voice, list(some), f"Of these, the segments differ most in {_subjects(ranked[:1])}")


def _best_of(voice: Voice, of_column: Iterable[Measure]) -> Measure | None:
    """The level of a category that differs most, of those that may be shown."""
    measures = [measure for measure in of_column if measure.level != OTHER and voice.may_tell(measure, -1)]
    shares = voice.findings.profiles.shares
    return max(measures, key=lambda measure: round(float(np.square(measure.effect_size) @ shares), 9), default=None)


def _telling(voice: Voice, fitted: bool) -> list[Measure]:
    """One measure for each of the columns that separate best."""
    profiles = voice.findings.profiles
    if fitted and not any(np.abs(measure.contrast).max() >= NOTABLE for measure in profiles.telling(True)):
        return []
    chosen: list[Measure] = []
    for column, of_column in groupby(profiles.telling(fitted), key=lambda measure: measure.column):
        best = _best_of(voice, of_column)
        separates = profiles.separation[column] >= _TELLING and profiles.is_mostly_known(column)
        is_telling = voice.worth_telling(column) and (fitted or separates)
        if best and is_telling and not any(same_figures(best, earlier) for earlier in chosen):
            chosen.append(best)
        if len(chosen) == _MOST_COLUMNS:
            break
    return chosen


def _best_terms(voice: Voice) -> list[Measure]:
    """For texts, the most telling word of each of the largest segments."""
    terms = [m for m in voice.findings.profiles.measures(True) if m.is_term and voice.may_tell(m, -1)]
    best = [terms[at] for at in np.argmax([m.effect_size for m in terms], axis=0)] if terms else []
    return list(dict.fromkeys(best))[:_MOST_COLUMNS]


def _sharpest_term(voice: Voice) -> str:
    """For texts, the word that most marks out a segment. Empty for other data."""
    pairs = [(term, at) for term in _best_terms(voice) for at in range(voice.findings.k) if voice.may_tell(term, at)]
    if not pairs:
        return ""
    term, at = max(pairs, key=lambda pair: pair[0].effect_size[pair[1]])
    own, overall = map(percent, term.mean[[at, -1]])
    return f"“{capitalised(str(term.level))}” is in {own} of segment {at + 1}’s {voice.noun}, against {overall} overall"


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
