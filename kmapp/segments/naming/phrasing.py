"""What to say of one segment in one column: "few web visits", "region mostly North"."""

import numpy as np

from kmapp.lexicon import naming as words
from kmapp.lexicon.answers import YES_NO
from kmapp.segments.measures import P95, Measure, polarity
from kmapp.segments.naming.opinions import opinion

CLEAR = 0.2  # the least effect size that earns a "high" or a "low", and by which one segment outdoes another
_CLEAR_RUNNER_UP = 0.25  # "very high" needs another segment that is this high
_PLAINLY = 2 / 3  # a level that fewer members have is only "mostly" theirs
_MOST_COUNTED = 50
_SHORT_TOPIC = 3  # words


def phrase_for(measure: Measure, cluster: int) -> str:
    higher, topic = measure.effect_size[cluster] > 0, measure.name.subject
    if measure.level is not None:
        return _level_phrase(measure, cluster)
    if measure.steps:
        return typical_answer(measure, cluster)
    if measure.is_date:
        return f"{'late' if higher else 'early'} {topic}"
    assert measure.quantiles is not None
    own = measure.quantiles[:, cluster]
    if not higher and not own[:P95].any():
        if own[P95]:
            return f"mostly no {topic}"
        return f"almost no {topic}" if measure.mean[cluster] else f"no {topic}"
    phrase = measure.name.high if higher else measure.name.low
    if phrase in (f"high {topic}", f"low {topic}") and _counts_things(measure):
        phrase = f"{'many' if higher else 'few'} {topic}"
    return f"very {phrase}" if phrase.split()[0] in words.GRADABLE and outdoes(measure, cluster) else phrase


def _counts_things(measure: Measure) -> bool:
    """A plural that holds small whole numbers, as "cards" does."""
    assert measure.quantiles is not None
    overall, topic = measure.quantiles[:, -1], measure.name.subject
    is_plural = topic.endswith("s") and not topic.endswith(words.NO_PLURAL)
    return is_plural and not measure.unit and all(0 <= value <= _MOST_COUNTED and value % 1 == 0 for value in overall)


def _level_phrase(measure: Measure, cluster: int) -> str:
    has_it, topic, level = measure.effect_size[cluster] > 0, measure.name.subject, str(measure.level)
    share = measure.mean[cluster] if has_it else 1 - measure.mean[cluster]
    hedge = "mostly " if share < _PLAINLY else ""
    if measure.is_yes:
        return f"{hedge}{topic}" if has_it else f"{hedge}not {topic}"
    if level.lower() in ("no", "none") and len(topic.split()) <= _SHORT_TOPIC and not topic.endswith("?"):
        return f"{hedge}no {topic}"
    reads_on = len(topic.split()) <= _SHORT_TOPIC and " " not in level and level.lower() not in YES_NO  # "region North"
    return f"{topic} {hedge}{level}" if reads_on or topic.endswith("?") else f"{topic}: {hedge}{level}"


def typical_answer(measure: Measure, cluster: int) -> str:
    """The typical answer on a worded scale, since "low" may be either end of it. Between two, the one nearer to all."""
    if measure.top and measure.direction(cluster):
        return str(opinion(measure, cluster))
    median, side = measure.typical[cluster], np.sign(measure.effect_size[cluster])
    _, answer = min(measure.steps, key=lambda step: (abs(step[0] - median), side * polarity(measure.steps) * step[0]))
    return f"{measure.name.subject}: {answer}"


def outdoes(measure: Measure, cluster: int) -> bool:
    """Whether it is clearly further out than another segment that is itself far out, by its average too."""
    side = np.sign(measure.effect_size[cluster])
    others = np.arange(len(measure.effect_size)) != cluster
    runner_up = (side * measure.effect_size[others]).max()
    by_mean = not (side * (measure.mean[:-1][others] - measure.mean[cluster]) > 0).any()
    return bool(
        others.sum() > 1 and by_mean and _CLEAR_RUNNER_UP < runner_up < abs(measure.effect_size[cluster]) - CLEAR
    )


def mid(measure: Measure) -> str:
    return f"mid {measure.name.subject}"


def comparison(measure: Measure, cluster: int) -> str:
    higher, topic = measure.effect_size[cluster] > 0, measure.name.subject
    if measure.level is not None:
        often = f"{'more' if higher else 'less'} often {topic}"
        return often if measure.is_yes else f"{often} {measure.level}"
    if abs(measure.effect_size[cluster]) >= CLEAR or measure.is_date or measure.steps:
        return phrase_for(measure, cluster)
    if measure.name.high.startswith("many "):
        return f"{'more' if higher else 'fewer'} {topic}"
    return f"{'higher' if higher else 'lower'} {topic}"
