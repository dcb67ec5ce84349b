"""A segment in the words of its own kind of data, where high and low in a column would say little."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trait:
    column: str
    higher: bool
    sentence: str


@dataclass(frozen=True)
class Portrait:
    name: str
    detail: str  # added when another segment has the same name
    traits: tuple[Trait, ...]


EMPTY = Portrait("Empty", "", ())
