"""A name's parts as one phrase, where customers have everyday words: "deal-driven web shoppers"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kmapp.lexicon import naming as words

_ADJECTIVES = ("high", "low", "mid", "many", "few", "very high", "very low")  # that can be said once of two columns
_SHORT_PAIR = 3  # words, in two subjects that share an adjective


class Part(NamedTuple):
    """One thing that a name says. Two parts are the same if their plain words are."""

    plain: str  # "many web purchases"
    before: str = ""  # as a word before another part's noun: "deal-driven"
    noun: str = ""  # "web shoppers"


def part(plain: str, subject: str, higher: bool, furthest: bool = False) -> Part:
    """`furthest` says that the segment outdoes another which is itself far out."""
    for pattern, low, high in words.PERSONAS:
        if (persona := high if higher else low) and re.fullmatch(pattern, subject.lower()):
            before, noun = persona
            return Part(plain, before, words.FURTHEST.get(noun, noun) if furthest else noun)
    return Part(plain)


def has_persona(subject: str, higher: bool) -> bool:
    return part("", subject, higher) != Part("")


def gains_by_a_second(parts: Sequence[Part]) -> bool:
    """The second part says who they are ("big spenders"), or joins the first in one phrase."""
    return any(one.noun for one in parts[1:]) or (any(one.noun for one in parts) and "," not in phrased(parts))


def plainly(parts: Sequence[Part]) -> str:
    """With a shared adjective said once, as in "high milk and grocery"."""
    said = [one.plain for one in parts]
    for adjective in _ADJECTIVES if len(said) == 2 else ():
        subjects = [phrase.removeprefix(f"{adjective} ") for phrase in said]
        if not set(subjects) & set(said) and len(" ".join(subjects).split()) <= _SHORT_PAIR:
            return f"{adjective} {' and '.join(subjects)}"
    if len(said) > 1 and all(phrase.startswith("relatively ") for phrase in said):
        said[1:] = [phrase.removeprefix("relatively ") for phrase in said[1:]]
    return ", ".join(said)


def phrased(parts: Sequence[Part]) -> str:
    """One part gives the noun, those that can go before it do, and the rest follow."""
    nouns = [one for one in parts if one.noun]
    if not nouns:
        return plainly([Part(one.before or one.plain) for one in parts])
    head = next((one for one in nouns if not one.before), nouns[-1])
    before = [one.before for one in parts if one is not head and one.before]
    after = [one.plain for one in parts if one is not head and not one.before]
    if after and head.before and not before:  # shorter: "long-standing, low discount share"
        return ", ".join([head.before, *after])
    both_compare = bool(before) and before[-1].endswith("er") and head.noun.split()[0].endswith("er")
    return ", ".join([(", " if both_compare else " ").join([*before, head.noun]), *after])
