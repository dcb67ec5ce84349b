"""Merges and splits as they are written in the setting `steps`."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

_WORDS = re.compile(r"merge((?: \d{1,6}){2,})|split (\d{1,6})(?: into (\d{1,6}))?")
_ANCHOR = re.compile(r"(\d{1,12}):((?:[A-Za-z0-9_-]{8})*)")


class Anchor(NamedTuple):
    """What a segment is known by once its number has changed. It holds no cell."""

    size: int
    hashes: str  # of a few of its rows


@dataclass(frozen=True)
class Step:
    """
    >>> Step.read("Merge 4, 2").words, Step.read("split 1").words
    ('merge 2 4', 'split 1 into 2')
    """

    segments: tuple[int, ...]  # from 1, as the steps before this one left them
    into: int | None = None  # None for a merge
    anchors: tuple[Anchor, ...] = ()  # one for each segment; with none, the step goes by the numbers

    @classmethod
    def read(cls, text: str) -> Self:
        words, *marks = text.split(" @")
        found = _WORDS.fullmatch(" ".join(words.lower().replace(",", " ").split()))
        if not found:
            raise ValueError("Write a step like: merge 2 4, or: split 1 into 3")
        segments = tuple(sorted(map(int, (found[1] or found[2]).split())))
        into = None if found[1] else int(found[3] or 2)
        if len(set(segments)) < len(segments):
            raise ValueError("A segment cannot be merged with itself")
        if into is not None and into < 2:
            raise ValueError("Split a segment into 2 or more")
        anchors = [Anchor(int(mark[1]), mark[2]) for mark in map(_ANCHOR.fullmatch, marks) if mark]
        if marks and not len(marks) == len(anchors) == len(segments):
            raise ValueError("Leave out all from the first @")
        return cls(segments, into, tuple(anchors))

    @property
    def words(self) -> str:
        numbers = " ".join(map(str, self.segments))
        return f"split {numbers} into {self.into}" if self.into else f"merge {numbers}"

    @property
    def text(self) -> str:
        return " @".join([self.words, *(f"{anchor.size}:{anchor.hashes}" for anchor in self.anchors)])

    @property
    def added(self) -> int:
        """To the number of segments."""
        return (self.into or 1) - len(self.segments)

    def at(self, anchors: dict[int, Anchor]) -> Self:
        """On the segments of these numbers."""
        numbers = tuple(sorted(anchors))
        return replace(self, segments=numbers, anchors=tuple(anchors[number] for number in numbers))
