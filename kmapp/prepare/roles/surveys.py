"""What a survey holds: ratings, tick boxes and yes/no questions, and beside them weights and bookkeeping."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kmapp.lexicon import columns as lexicon
from kmapp.lexicon.answers import YES_NO
from kmapp.prepare.roles.answers import HIGHEST_RATING, normalised
from kmapp.prepare.roles.missing_codes import find_codes
from kmapp.prepare.roles.relations import Relations, numbers_of
from kmapp.prepare.roles.scales import SMALLEST_BATTERY
from kmapp.prepare.roles.summary import DOMINANT_SHARE, FEW_LEVELS, FEW_ROWS, REPEATING, UNINFORMATIVE, ColumnSummary
from kmapp.prepare.roles.tally import Tally

SMALLEST_SURVEY = 5  # questions
USUAL_STEPS = 5
REACHES_UP = 0.6  # how far up a scale the answers to a question on it go, at least
LARGEST_DUMMY = 2 / 3  # of the rows that a set of dummies covers
LOWEST_RATING = -5
FEWEST_UNTICKED = 0.05  # share of rows
QUESTIONS_A_MEASUREMENT = 4  # in a yes/no survey
FEWEST_TOOL_COLUMNS = 3  # whose names alone show that a survey tool wrote the file
MOST_DUMMIES = 500  # more flags are baskets, and comparing every pair is quadratic
UNLIKELY_CLASHES = 5
PART_OF_BATTERY = 0.4  # a correlation with another question

# How near to 1 a weight's mean is: as it was scaled, and after some respondents were dropped.
EXACTLY, NEARLY = 0.0005, 0.02
BODY_WEIGHTS = (30, 250)
FOLLOWS_MEASUREMENT = 0.7  # a correlation
LEAST_WEIGHT_RANGE = 0.2
MOST_UNNAMED_WEIGHTS = 2  # more columns with a mean of 1 are indices, or were all scaled


def tick_boxes(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """Several columns that hold one word, or 1, where a box was ticked, and nothing where it was not."""
    boxes = []
    for column in columns:
        ticks = {"1", "1.0"} if column.numeric and column.low == 1 else column.answers
        if column.numeric and 1 in column.value_labels:  # new rows may hold the label
            ticks = {*ticks, normalised(column.value_labels[1])}
        says_yes = ticks and all(YES_NO.get(tick) != 0 for tick in ticks)
        if column.kind == "constant" and column.missing >= FEWEST_UNTICKED and says_yes:
            scores = YES_NO | dict.fromkeys(sorted(ticks), 1.0) | {"": 0.0}
            boxes.append(replace(column, kind="flag", missing=0.0, distinct=2, scores=scores))
    if len(boxes) >= SMALLEST_BATTERY:
        yield from boxes


def shared_codes(columns: list[ColumnSummary]) -> dict[str, tuple[float, ...]]:
    """Questions on one scale share their missing-value codes, so a single 9 is found where it would not be alone."""
    batteries: dict[float, list[tuple[ColumnSummary, Tally]]] = defaultdict(list)
    for column in columns:
        repeats = column.distinct <= FEW_LEVELS and column.unique <= REPEATING
        if column.whole and repeats and not column.header.identifies and (top := _top_of_scale(column.whole)):
            batteries[top].append((column, column.whole))
    found = {}
    for top, battery in batteries.items():
        if len(battery) < SMALLEST_BATTERY:
            continue
        pooled: Counter[float] = Counter()
        for _, tally in battery:
            pooled.update(dict(zip(tally.values.tolist(), tally.counts.tolist(), strict=True)))
        values, counts = np.array(sorted(pooled.items())).T
        codes = {*find_codes(values, counts), *(code for column, _ in battery for code in column.codes)}
        for column, tally in battery:
            # New rows may give any question the code. But flags need not be one battery, and may be -1, 0 and 1.
            own = codes if top > 2 else {code for code in codes if code in tally.values and code != -1}
            if own - set(column.codes):
                found[column.name] = tuple(sorted(own | set(column.codes)))
    return found | _three_step_scales(columns)


def _three_step_scales(columns: list[ColumnSummary]) -> dict[str, tuple[float, ...]]:
    """Where -1, 0 and 1 are the steps of other questions, a rare -1 is a rare answer."""
    on_scale = sum((column.low, column.high, column.distinct) == (-1, 1, 3) for column in columns)
    taken_for_flags = [c for c in columns if c.codes == (-1,) and (c.low, c.high, c.distinct) == (0, 1, 2)]
    return {column.name: () for column in taken_for_flags} if on_scale >= max(2, len(taken_for_flags) / 2) else {}


def _top_of_scale(tally: Tally) -> float | None:
    """Where an unbroken run of low values ends, unless they are counts or run on below zero."""
    steps = tally.values[tally.values >= 0]
    run = steps[steps - steps[:1] == np.arange(len(steps))]
    is_scale = len(run) > 1 and run[0] <= 2 and run[-1] <= HIGHEST_RATING
    two_sided = len(run) > 2 and run[0] == 0 and -1 in tally.values
    return float(run[-1]) if is_scale and not two_sided and not tally.tails_off else None


def numeric_ratings(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """Several columns that run over the same few whole numbers, and those beside them that stay within that scale."""
    small = [column for column in columns if _could_be_rating(column)]
    ranges = Counter((column.low, column.high) for column in small)
    scales = [scale for scale, questions in ranges.items() if _is_scale(*scale, questions)]
    ratings = [column for column in small if any(_on_scale(column, *scale) for scale in scales)]
    if not ratings and len(small) >= SMALLEST_SURVEY and 2 * len(small) > len(columns):
        ratings = small  # too few respondents for the questions to have reached the same ends
    return (replace(column, kind="rating") for column in ratings)


def _could_be_rating(column: ColumnSummary) -> bool:
    if column.kind != "number" or column.whole is None or column.unique > REPEATING:
        return False
    rare_event = column.low == 0 and column.commonest >= DOMINANT_SHARE
    return column.low >= LOWEST_RATING and column.high <= HIGHEST_RATING and not rare_event


def _is_scale(low: float, high: float, questions: int) -> bool:
    """Counts and class codes also start at 0 or stop early, so such a range must be shared by one column more."""
    only_a_scale = low != 0 and high - low + 1 >= USUAL_STEPS
    return low in (0, 1, -high) and questions >= (SMALLEST_BATTERY if only_a_scale else SMALLEST_BATTERY + 1)


def _on_scale(column: ColumnSummary, low: float, high: float) -> bool:
    return low <= column.low and low + REACHES_UP * (high - low) < column.high <= high


def yes_no_questions(columns: list[ColumnSummary], relations: Relations) -> list[ColumnSummary]:
    """The questions, if the table is mostly yes/no answers with hardly a measurement beside them."""
    in_play = [column for column in columns if column.kind not in UNINFORMATIVE and column.purpose is None]
    questions = [column for column in in_play if column.yes_no and column.missing <= 0.5]
    questions = [column for column in questions if not (column.header.groups or column.header.names_outcome)]
    measurements = sum(column.kind in ("number", "rating") for column in in_play)
    needed = max(SMALLEST_SURVEY, len(in_play) / 2, QUESTIONS_A_MEASUREMENT * measurements)
    if needed <= len(questions) <= MOST_DUMMIES:
        dummies = _dummies(questions, relations)
        questions = [column for column in questions if column.name not in dummies]
    if len(questions) < needed:
        return []
    return [column for column in questions if not column.header.names_demographic] or questions


def _dummies(flags: list[ColumnSummary], relations: Relations) -> set[str]:
    """Flags of which most rows have one and no row two, where chance would give many: one category, spread out."""
    on = {flag.name: numbers_of(flag, relations.sample) == 1 for flag in flags}
    left, dummies = sorted(on, key=lambda name: (-on[name].sum(), name)), set()
    while left:
        group, taken = [], np.zeros(len(relations.sample), bool)
        for name in left:
            if not (taken & on[name]).any():
                group.append(name)
                taken |= on[name]
        # Rare flags avoid others by chance, unless they make up exactly the rest.
        beyond_chance = [name for name in group if on[name].sum() * (taken & ~on[name]).mean() >= UNLIKELY_CLASHES]
        covered = sum(on[name].mean() for name in beyond_chance)
        if len(beyond_chance) > 1 and (taken.all() or covered > max(0.5, on[group[0]].mean() / LARGEST_DUMMY)):
            dummies.update(group if taken.all() else beyond_chance)
        left = [name for name in left[1:] if name not in dummies]
    return dummies


def is_survey(columns: list[ColumnSummary], relations: Relations) -> bool:
    return _mostly_ratings(columns) or bool(yes_no_questions(columns, relations))


def _mostly_ratings(columns: list[ColumnSummary]) -> bool:
    """Columns of 0, 1 and 2 are as likely to be the factors of an experiment, or counts."""
    ratings = sum(column.kind == "rating" and (column.low, column.high) != (0, 2) for column in columns)
    measurements = sum(column.kind == "number" and column.purpose is None for column in columns)
    return ratings >= max(SMALLEST_SURVEY, 2 * measurements)


def named_bookkeeping(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """A "Duration" is a measurement, unless it stands beside a battery or among a survey tool's other columns."""
    named = [column for column in columns if column.header.names_bookkeeping and column.kind != "rating"]
    if not named:
        return
    ratings = sum(column.kind == "rating" for column in columns)
    others = [column for column in columns if not column.header.names_bookkeeping]
    tool_only = sum(bool(lexicon.SURVEY_TOOL.fullmatch(column.header.joined)) for column in named)
    beside_battery = ratings >= SMALLEST_BATTERY and len(named) > 1
    if is_survey(others, relations) or beside_battery or (tool_only and len(named) >= FEWEST_TOOL_COLUMNS):
        places = [column for column in columns if column.kind == "coordinate"]
        yield from (replace(c, purpose="bookkeeping") for c in (*named, *places) if c.kind not in UNINFORMATIVE)


def weights(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """Survey weights are positive and mostly scaled to a mean of 1. The plainer the name, the nearer it must be."""
    columns = [column for column in columns if column.purpose != "declared weight"]
    named = {column.name for column in columns if _names_weight(column)}
    positive = [column for column in columns if column.kind == "number" and column.low >= 0]
    candidates = [c for c in positive if c.name in named or _has_mean_one(c, NEARLY) or _names_sampling_weight(c)]
    if not candidates:
        return
    rest = [column for column in columns if column.name not in {candidate.name for candidate in candidates}]
    survey = is_survey(rest, relations)
    # A table that has one sampling weight often has several, and not all are scaled.
    has_weights = survey or any(map(_names_sampling_weight, columns))
    tolerance, unnamed = NEARLY if survey else EXACTLY, []
    for column in candidates:
        if _names_sampling_weight(column):
            yield _as_weight(column, certain=_has_mean_one(column, NEARLY))
        elif column.name in named:
            in_kilos_or_pounds = BODY_WEIGHTS[0] < column.median < BODY_WEIGHTS[1]
            if _has_mean_one(column, NEARLY) or (has_weights and not in_kilos_or_pounds):
                yield _as_weight(column, certain=_has_mean_one(column, tolerance))
        elif not column.header.measures and _has_mean_one(column, tolerance):
            unnamed.append(column)
    others = [column for column in rest if column.kind in ("number", "rating")]
    if len(unnamed) <= MOST_UNNAMED_WEIGHTS and (survey or len(others) >= 2) and len(relations.sample) >= FEW_ROWS:
        unnamed = [column for column in unnamed if relations.strongest(column, others) < FOLLOWS_MEASUREMENT]
        yield from (_as_weight(column, certain=False) for column in unnamed)


def _names_weight(column: ColumnSummary) -> bool:
    return bool(lexicon.WEIGHT.search(column.header.joined))


def _names_sampling_weight(column: ColumnSummary) -> bool:
    return bool(lexicon.SAMPLING_WEIGHT.search(column.header.joined))


def _has_mean_one(column: ColumnSummary, within: float) -> bool:
    varies = column.high - column.low > LEAST_WEIGHT_RANGE
    return column.whole is None and varies and column.median > 0 and abs(column.mean - 1) <= within


def _as_weight(column: ColumnSummary, certain: bool) -> ColumnSummary:
    """A weight that is missing or zero in places is for some wave or subgroup, and using it would drop rows."""
    certain = certain and not column.missing and column.low > 0
    return replace(column, purpose="weight" if certain else "likely weight", doubt=None if certain else "weight")


def background(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """In a survey, the segments come from the answers. Who gave them, where and how fast only describes."""
    beside = [column for column in columns if column.purpose is None and column.kind not in UNINFORMATIVE]
    plain = [column for column in beside if not (column.header.names_demographic and column.kind != "rating")]
    if not _mostly_ratings(plain):
        return
    questions = [column for column in beside if column.kind == "rating" or column.yes_no]
    answers = [column for column in questions if not column.header.names_demographic]
    for column in beside:
        if column.header.names_demographic:
            # "Education" may also be one of the things that people were asked to rate.
            could_be_answer = column.kind == "rating"
        elif column.kind == "number" and not column.header.measures:
            could_be_answer = True  # a slider, unless it is an age or a time taken under a name that is not listed
        else:
            continue
        if not (
            could_be_answer
            and (column.scores or column.steps or relations.strongest(column, answers) > PART_OF_BATTERY)
        ):
            yield replace(column, purpose="background")
