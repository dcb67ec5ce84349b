"""What a laid-out slide is made of. Lengths are points, on a page of 960 by 540; all text is clean and fitted."""

from typing import Literal, NamedTuple

WIDTH, HEIGHT = 960, 540
INK, SOFT, NAVY, WHITE = "#1B2430", "#566170", "#16283F", "#FFFFFF"
PANEL, RULE, GREY, ACCENT, PALE = "#F2F5F9", "#DAE0E8", "#B9C1CC", "#2368B5", "#C5D3E6"
PADDING = 7  # at each side of a table's cell
_LIGHT = 0.3  # the luminance from which dark text reads better than white

Align = Literal["left", "center", "right"]
Anchor = Literal["top", "middle", "bottom"]


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        return Box(self.x + left, self.y + top, self.w - left - right, self.h - top - bottom)


class Text(NamedTuple):
    box: Box
    text: str
    size: float
    color: str = INK
    bold: bool = False
    align: Align = "left"
    anchor: Anchor = "top"
    role: Literal["", "title", "subtitle", "footer", "number"] = ""


class Patch(NamedTuple):
    """A rectangle, or with a label a segment's round badge."""

    box: Box
    fill: str
    label: str = ""
    ringed: bool = False  # in white, to stand out from dots of its own colour

    @property
    def size(self) -> float:
        return round(self.box.h * (0.56, 0.5, 0.38, 0.3)[len(self.label) - 1])


class BarChart(NamedTuple):
    """Horizontal bars that fill the box, from 0 at its left to `full` at its right, each with its label at its end."""

    box: Box
    name: str
    categories: tuple[str, ...]
    values: tuple[float, ...]
    labels: tuple[str, ...]
    colors: tuple[str, ...]
    full: float
    thickness: float  # as a share of a bar's row
    size: float

    @property
    def description(self) -> str:
        return f"{self.name}. " + "; ".join(map(": ".join, zip(self.categories, self.labels, strict=True)))


class DotSeries(NamedTuple):
    name: str
    color: str
    diameter: int
    at: tuple[tuple[float, float], ...]


class DotChart(NamedTuple):
    box: Box
    series: tuple[DotSeries, ...]
    description: str
    joined: bool = False  # each series is then a line, as thick as its diameter


class TableCell(NamedTuple):
    text: str
    size: float
    color: str = INK
    fill: str = WHITE
    bold: bool = False
    align: Align = "left"
    indent: float = 0


class TableMark(NamedTuple):
    """The first row is the header."""

    box: Box
    widths: tuple[float, ...]
    heights: tuple[float, ...]
    rows: tuple[tuple[TableCell, ...], ...]


class Band(NamedTuple):
    """A polygon that lets what is behind it show."""

    box: Box
    outline: tuple[tuple[float, float], ...]  # from 0 to 1 within the box, rightwards and downwards
    fill: str
    opacity: float


Mark = Text | Band | Patch | BarChart | DotChart | TableMark


def _channels(color: str) -> list[int]:
    return list(bytes.fromhex(color[1:]))


def tint(color: str, strength: float) -> str:
    return "#" + bytes(round(255 - (255 - channel) * strength) for channel in _channels(color)).hex().upper()


def ink_on(fill: str) -> str:
    red, green, blue = ((channel / 255) ** 2.2 for channel in _channels(fill))
    return INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > _LIGHT else WHITE
