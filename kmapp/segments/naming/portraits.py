"""A segment in the words of its own kind of data, where high and low in a column would say little."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Trait:
    column: str
    higher: bool
    sentence: str
    statistic: Literal["median", "mean", "share"] | None = None  # what it compares with the overall, if a chart can
    level: str | None = None  # the level or term whose share that is
    relative: bool = False  # it is of the column as a view sees it


@dataclass(frozen=True)
class Portrait:
    name: str
    detail: str  # added when another segment has the same name
    traits: tuple[Trait, ...]


EMPTY = Portrait("Empty", "", ())
