"""The order of worded answers, found from how people answered a battery of questions.

Answers to related questions rise and fall together, but only if the words are numbered in their true order. So every
order is tried, and the one that makes the questions correlate most is taken. Words say which end is the high one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pandas as pd

from kmapp.prepare.cells import as_scores
from kmapp.prepare.roles import answers
from kmapp.prepare.roles.relations import Relations
from kmapp.prepare.roles.summary import ColumnSummary

SMALLEST_BATTERY = 3
FEWEST_STEPS, MOST_STEPS = 3, 7  # of a scale in words alone
MOST_LABELS = 4  # beside numbers: two ends, a middle, and "don't know"
MOST_FREE_STEPS = 3
MOST_QUESTIONS = 30  # compared
ANSWERS_IN_COMMON = 0.7
STRAY_SHARE = 0.002  # of a battery's answers; a rarer wording is a slip

BEYOND_CHANCE, FAR_BEYOND_CHANCE = 4, 10  # times the mean squared correlation of unrelated questions
LINEAR_SHARE = 0.3  # of all the association between the questions, that the order must explain
SHARED_ORDER = 0.65  # of what each question's own best numbering would explain
WORST_TO_BEST = 0.35  # among brands or colours, one order does about as well as another
NEARLY_BEST = 0.85
CLEARLY_BEST = 0.95  # the runner-up, relative to the best
WORDS_AGREE, WORDS_AGREE_FULLY = 0.7, 0.9  # correlation between the order and the wording's tone
WORDS_COUNT = 0.15  # how far the wording can tip the choice between orders that do nearly as well


def worded_ratings(columns: list[ColumnSummary], relations: Relations) -> Iterator[ColumnSummary]:
    """Questions on one scale share their scores, though some answers were never given to some questions."""
    yield from _on_listed_scales(columns)
    for battery in _batteries(columns):
        given = frozenset().union(*(column.answers for column in battery))
        if answers.scale_of(given) is not None or answers.numbered_scores(given) or answers.has_yes_and_no(given):
            continue
        if sum(map(answers.is_number, given)) >= 2:
            scores, sure = _with_labelled_ends(battery, given, relations.sample), True
        else:
            scores, sure = _in_found_order(battery, given, relations.sample)
        if scores:
            for column in battery:
                yield replace(column, kind="rating", scores=scores, order_found=True, doubt=None if sure else "order")


def _on_listed_scales(columns: list[ColumnSummary]) -> Iterator[ColumnSummary]:
    by_scale = defaultdict(list)
    for column in columns:
        if column.kind == "rating" and (scale := answers.scale_of(column.answers)) is not None:
            by_scale[scale].append(column)
    for scale, same in by_scale.items():
        scores = answers.scores_on(scale, frozenset().union(*(column.answers for column in same)))
        yield from (replace(column, scores=scores) for column in same)


def _batteries(columns: list[ColumnSummary]) -> list[list[ColumnSummary]]:
    """Text columns, grouped by having most of their answers in common."""
    worded = [c for c in columns if c.kind in ("category", "rating", "flag") and len(c.answers) > 1 and not c.yes_no]
    groups: list[tuple[frozenset[str], list[ColumnSummary]]] = []
    for column in sorted(worded, key=lambda column: (-len(column.answers), column.name)):
        words = {answer for answer in column.answers if not answers.is_number(answer)}
        for given, battery in groups:
            shared = len(column.answers & given)
            if shared >= max(2, ANSWERS_IN_COMMON * len(column.answers)) and (not words or words & given):
                battery.append(column)
                break
        else:
            groups.append((column.answers, [column]))
    return [battery for _, battery in groups]


class _Battery:
    """How often each answer to one question goes with each answer to another, beyond what chance would give."""

    def __init__(self, battery: Sequence[ColumnSummary], steps: Sequence[str], sample: pd.DataFrame) -> None:
        positions = {step: float(at) for at, step in enumerate(steps)}
        chosen = np.column_stack([as_scores(sample[column.name], positions) for column in battery[:MOST_QUESTIONS]])
        answered, picked = np.isfinite(chosen), chosen[:, :, None] == np.arange(len(steps))
        self.counts = picked.sum(axis=0)  # questions x steps
        self.shares = self.counts / np.maximum(answered.sum(axis=0), 1)[:, None]
        centred = ((picked - self.shares) * answered[:, :, None]).reshape(len(chosen), -1)
        questions = chosen.shape[1]
        self.tables = (centred.T @ centred).reshape(questions, len(steps), questions, len(steps)).swapaxes(1, 2)
        self.pairs = first, second = np.triu_indices(questions, 1)
        together = np.maximum(answered.T.astype(float) @ answered, 1)
        self.chance = together[first, second] / together[first, first] / together[second, second]

    def strength(self, scorings: np.ndarray) -> np.ndarray:
        """The mean squared correlation between the questions, for each way (a row) of numbering the steps."""
        first, second = self.pairs
        products = (scorings[:, :, None] * scorings[:, None, :]).reshape(len(scorings), -1)
        own = np.arange(len(self.tables))
        variances = np.maximum(products @ self.tables[own, own].reshape(len(own), -1).T, 1e-9)
        covariances = products @ self.tables[first, second].reshape(len(first), -1).T
        return (covariances**2 / variances[:, first] / variances[:, second]).mean(axis=1)

    def association(self) -> tuple[float, float]:
        """Beyond chance: the mean of chi-squared over n, and its part that free numberings would explain."""
        first, second = self.pairs
        roots, freedom = np.sqrt(np.maximum(self.counts, 1)), (self.counts > 0).sum(axis=1) - 1
        scaled = self.tables[first, second] / roots[first][:, :, None] / roots[second][:, None, :]
        squares = np.linalg.svd(scaled, compute_uv=False) ** 2
        whole = squares.sum(axis=1) - self.chance * freedom[first] * freedom[second]
        leading = squares[:, 0] - self.chance * (freedom[first] + freedom[second])
        return float(whole.mean()), float(leading.mean())

    def dips(self, scorings: np.ndarray) -> np.ndarray:
        """How far each numbering is from giving every question's answers a single peak."""
        shares = self.shares[:, np.argsort(scorings, axis=1)]
        from_below = np.maximum.accumulate(shares, axis=2)
        from_above = np.maximum.accumulate(shares[..., ::-1], axis=2)[..., ::-1]
        return (np.minimum(from_below, from_above) - shares).sum(axis=2).mean(axis=0)


def _in_found_order(
    battery: list[ColumnSummary], given: frozenset[str], sample: pd.DataFrame
) -> tuple[dict[str, float], bool]:
    """The scores, or none if the answers have no order; and whether the order and its direction are beyond doubt."""
    if len(battery) < SMALLEST_BATTERY or not FEWEST_STEPS <= len(given) <= 2 * MOST_STEPS:
        return {}, True
    if np.median([len(column.answers) for column in battery]) < ANSWERS_IN_COMMON * len(given):
        return {}, True
    counts = _Battery(battery, sorted(given), sample).counts.sum(axis=0)
    steps = [step for step, count in zip(sorted(given), counts, strict=True) if count > STRAY_SHARE * counts.sum()]
    if not FEWEST_STEPS <= len(steps) <= MOST_STEPS:
        return {}, True
    answered = _Battery(battery, steps, sample)
    orders = np.array([order for order in permutations(range(len(steps))) if order[0] < order[1]], float)
    strengths, chance = answered.strength(orders), answered.chance.mean()
    best, (association, if_free) = strengths.max(), answered.association()
    if best < BEYOND_CHANCE * chance or best - chance < LINEAR_SHARE * association:
        return {}, True
    agreement = _agreement(orders, steps)
    # Some people favour the extremes, which draws the two ends together. The single peak holds them apart.
    merits = strengths / best - answered.dips(orders) + WORDS_COUNT * np.abs(agreement)
    chosen = int(np.where(strengths >= NEARLY_BEST * best, merits, -np.inf).argmax())
    worded_as_scale = abs(agreement[chosen]) > WORDS_AGREE
    clearly_best = np.delete(strengths, chosen).max() < CLEARLY_BEST * strengths[chosen]
    if not worded_as_scale and (best < SHARED_ORDER * if_free or not _order_matters(strengths, chance, len(steps))):
        return {}, True
    order = orders[chosen] if agreement[chosen] >= 0 else orders[chosen].max() - orders[chosen]
    sure = worded_as_scale and (clearly_best or (abs(agreement[chosen]) > WORDS_AGREE_FULLY and _all_known(steps)))
    return dict(zip(steps, (order + 1).tolist(), strict=True)), bool(sure)


def _all_known(steps: Sequence[str]) -> bool:
    return all(answers.tone(step) or answers.is_middle(step) for step in steps)


def _agreement(orders: np.ndarray, steps: Sequence[str]) -> np.ndarray:
    """Each order's correlation with the tone of the words. A word that is not known may lie anywhere."""
    tones = np.array([answers.tone(step) for step in steps])
    known = np.array([answers.is_middle(step) for step in steps]) | (tones != 0)
    if 2 * known.sum() < len(steps) or not np.ptp(tones[known]):
        return np.zeros(len(orders))
    places, tones = orders[:, known] - orders[:, known].mean(axis=1, keepdims=True), tones[known] - tones[known].mean()
    return places @ tones / np.linalg.norm(places, axis=1) / np.linalg.norm(tones)


def _order_matters(strengths: np.ndarray, chance: float, steps: int) -> bool:
    """Two camps that each favour a brand put those two at the ends, and leave every order of the others tied."""
    best = strengths.max()
    tied = np.count_nonzero(strengths > CLEARLY_BEST * best)
    return bool(best > FAR_BEYOND_CHANCE * chance and strengths.min() - chance < WORST_TO_BEST * best and tied < steps)


def _with_labelled_ends(battery: list[ColumnSummary], given: frozenset[str], sample: pd.DataFrame) -> dict[str, float]:
    """For "Strongly disagree", 2, 3, 4, "Strongly agree": each word takes a free step, or is no answer."""
    numbers = {answer: float(answer) for answer in sorted(given) if answers.is_number(answer)}
    words = sorted(given - numbers.keys())
    low, high = min(numbers.values()), max(numbers.values())
    free = [step for step in np.arange(low - 1, high + 2).tolist() if step not in numbers.values()]
    if not 0 < len(words) <= MOST_LABELS or len(free) > MOST_FREE_STEPS or high - low > answers.HIGHEST_RATING:
        return {}
    options = [
        option
        for option in product([*free, np.nan], repeat=len(words))
        if all(option.count(step) <= 1 for step in free)
    ]
    placed = np.nan_to_num(np.array(options), nan=(low + high) / 2)
    tones = np.array([answers.tone(word) for word in words])
    merits = np.sign(placed - (low + high) / 2) @ np.sign(tones)
    if len(battery) > 1:
        answered = _Battery(battery, [*words, *numbers], sample)
        strengths = answered.strength(np.hstack([placed, np.tile(list(numbers.values()), (len(placed), 1))]))
        if strengths.max() > BEYOND_CHANCE * answered.chance.mean():
            merits = strengths / strengths.max() + WORDS_COUNT * merits / len(words)
        elif not tones.any():
            return {}
    elif not tones.any():
        return {}
    # Of equally good options: one that fills the middle step, and leaves a word that says nothing off the ends.
    fills_middle = np.array([sum(low < step < high for step in option) for option in options])
    at_ends = np.array([sum(step < low or step > high for step in option) for option in options])
    chosen = options[int(np.lexsort((at_ends, -fills_middle, -merits.round(9)))[0])]
    return numbers | {word: step for word, step in zip(words, chosen, strict=True) if not np.isnan(step)}
