"""A report as plain data: what each slide and sheet says, with nothing about where it goes or in which format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd


class Line(NamedTuple):
    """Words, led by a segment's badge if they are about one."""

    text: str
    cluster: int | None = None


class Figure(NamedTuple):
    value: str
    caption: str


class Series(NamedTuple):
    name: str
    values: tuple[float, ...]  # NaN where there is none
    labels: tuple[str, ...]  # the values as they are shown


class Contrast(NamedTuple):
    """A segment's value and then everyone's. With no values, the labels are shown alone."""

    name: str
    values: tuple[float, ...]
    labels: tuple[str, str]
    most: float  # the length of a full bar


class Cell(NamedTuple):
    text: str
    effect_size: float = 0.0  # -1 to 1: below or above the overall


class Dots(NamedTuple):
    cluster: int
    size: float  # 0 to 1: how large they are drawn
    at: tuple[tuple[float, float], ...]  # from 0 to 1, rightwards and upwards


@dataclass(frozen=True)
class Figures:
    """Large numbers, on a panel."""

    figures: tuple[Figure, ...]


@dataclass(frozen=True)
class Points:
    heading: str
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class BarList:
    """A row per line, and a chart per series, all on one scale."""

    lines: tuple[Line, ...]
    series: tuple[Series, ...]
    most: float  # the length of a full bar, the same on every page of a long list


@dataclass(frozen=True)
class Contrasts:
    heading: str
    cluster: int
    series: tuple[Contrast, ...]


@dataclass(frozen=True)
class Tabulation:
    """With `numeric`, each line leads a row of figures; otherwise of words."""

    header: tuple[str, ...]
    lines: tuple[Line, ...]
    cells: tuple[tuple[Cell, ...], ...]
    numeric: bool = True


@dataclass(frozen=True)
class Map:
    dots: tuple[Dots, ...]
    middles: dict[int, tuple[float, float]]
    across: str
    upwards: str


@dataclass(frozen=True)
class Curves:
    heading: str
    lines: tuple[Dots, ...]
    first: str  # the names of the steps at either end
    last: str


@dataclass(frozen=True)
class Swatch:
    heading: str
    color: str


class Position(NamedTuple):
    cluster: int
    share: float
    value: float


@dataclass(frozen=True)
class Positions:
    """Each segment's badge, by its share across and a value upwards."""

    points: tuple[Position, ...]
    across: str
    upwards: str
    overall: float
    text: Callable[[float], str] = field(compare=False)  # writes a value


@dataclass(frozen=True)
class Flows:
    """Bands from the lines on the left to those on the right."""

    periods: tuple[str, str]
    sources: tuple[Line, ...]
    targets: tuple[Line, ...]
    amounts: tuple[tuple[float, ...], ...]  # a row for each source
    totals: tuple[tuple[str, ...], tuple[str, ...]]  # of each side's lines, as they are shown


Block = Flows | Positions | Figures | Points | BarList | Contrasts | Tabulation | Map | Curves | Swatch


class SlideColumn(NamedTuple):
    width: float  # relative to the slide's other columns
    blocks: tuple[Block, ...]  # one, or several Points


@dataclass(frozen=True)
class Slide:
    section: str  # "" for the cover
    title: str
    lead: str = ""
    columns: tuple[SlideColumn, ...] = ()
    notes: tuple[str, ...] = ()  # for the speaker
    cluster: int | None = None
    key: str = ""  # what options call it


class Part(NamedTuple):
    """A titled table on a sheet. `formats` has Excel's number format for a column, or else for a row's position."""

    heading: str
    frame: pd.DataFrame
    formats: dict[str | int, str]
    is_prose: bool = False  # then the frame is one column of sentences
    marks: pd.DataFrame | None = None  # for some of the columns: 1 or -1 where a cell is significantly high or low


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    footer: str
    shares: tuple[float, ...]  # of each segment, for the cover
    colors: tuple[str, ...]  # the segments' own, if they have any
    slides: tuple[Slide, ...]
    sheets: Callable[[], dict[str, tuple[Part, ...]]]  # made only if a workbook is
    rows: int
    labelled: Callable[[], pd.DataFrame] | None
    crosstab: Callable[[], tuple[Part, ...]] = tuple  # likewise
    unarranged: tuple[Slide, ...] = ()  # after the cover, before the presenter hid, moved or retitled any
