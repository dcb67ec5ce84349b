"""The presenter's own PowerPoint template: its layouts, and the slides' marks fitted into them."""

import io
import zipfile
from dataclasses import dataclass
from typing import Any

from lxml import etree
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.exc import PythonPptxError
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from kmapp.errors import InputError
from kmapp.figures.style import PALETTE
from kmapp.reports.formats.placeholders import allowance, box_of, theme_of
from kmapp.reports.layout import marks
from kmapp.reports.layout.marks import BarChart, Box, Mark, Patch, TableMark, Text, ink_on
from kmapp.reports.layout.slides import BODY

_MOST_UNPACKED = 500 * 2**20  # bytes
_TEMPLATE_TYPE = "application/vnd.openxmlformats-officedocument.presentationml.template.main+xml"
_MISSPELT_CORE = b"http://schemas.openxmlformats.org/officedocument/2006/relationships/metadata/core-properties"
TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
_MARGINALS = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_CONTENT = BODY.inset(top=-12)  # with the line that leads it
_FOOTER = 16  # points below the content, for its source
_LEAST_ROOM = 0.4  # of the slide's height and width, below the title
_ACCENTS = {color: f"accent{at}" for at, color in enumerate(PALETTE[:6], 1)}
# The theme's colour for each of the house colours, and how opaque it is, in percent.
_THEMED = {
    marks.INK: ("tx1", 100),
    marks.SOFT: ("tx1", 70),
    marks.GREY: ("tx1", 28),
    marks.PANEL: ("tx1", 5),
    marks.WHITE: ("bg1", 100),
    marks.ACCENT: ("accent1", 100),
    **{color: (accent, 100) for color, accent in _ACCENTS.items()},
}


@dataclass(frozen=True)
class Template:
    deck: Any  # without its own slides
    cover: Any
    layout: Any  # for every other slide
    body: Box  # where its content goes
    font_allowance: float

    def fitted(self, mark: Mark) -> Mark | None:
        """Moved and scaled into the body. None for what lies outside the content, which the template decides."""
        if mark.box.y < _CONTENT.y - 1:
            return None
        across, down = self.body.w / _CONTENT.w, self.body.h / _CONTENT.h
        x, y, w, h = mark.box
        box = Box(self.body.x + (x - _CONTENT.x) * across, self.body.y + (y - _CONTENT.y) * down, w * across, h * down)
        even = min(across, down)

        def size(points: float) -> float:
            return max(1, round(2 * points * even * self.font_allowance) / 2)

        match mark:
            case Patch() if w == h:  # a badge stays round, and a bullet square
                return mark._replace(
                    box=Box(box.x + (box.w - w * even) / 2, box.y + (box.h - h * even) / 2, w * even, h * even)
                )
            case Text() | BarChart():
                return mark._replace(box=box, size=size(mark.size))
        if not isinstance(mark, TableMark):
            return mark._replace(box=box)
        rows = tuple(
            tuple(cell._replace(size=size(cell.size), indent=cell.indent * across) for cell in row) for row in mark.rows
        )
        return TableMark(
            box, tuple(one * across for one in mark.widths), tuple(one * down for one in mark.heights), rows
        )

    def recolour(self, slide: Any) -> None:
        """Give the theme's colours to all that was drawn in the house colours."""
        charts = [shape.chart._chartSpace for shape in slide.shapes if getattr(shape, "has_chart", False)]
        for root in (slide.element, *charts):
            for color in list(root.iter(qn("a:srgbClr"))):
                if fill := _fill_behind(color):
                    color.set("val", ink_on(self._accent(fill))[1:])
                elif themed := _THEMED.get(f"#{color.get('val')}"):
                    scheme = (
                        f'<a:schemeClr {nsdecls("a")} val="{themed[0]}"><a:alpha val="{themed[1]}000"/></a:schemeClr>'
                    )
                    replacement = parse_xml(scheme)
                    replacement[:] = list(color) or list(replacement)  # a band keeps its own opacity
                    color.getparent().replace(color, replacement)

    def _accent(self, color: str) -> str:
        """What the theme makes of a segment's colour."""
        theme = theme_of(self.layout.slide_master)
        own = theme.find(f".//{qn('a:' + _ACCENTS[color])}/{qn('a:srgbClr')}") if color in _ACCENTS else None
        return color if own is None else f"#{own.get('val')}"


def _fill_behind(color: Any) -> str:
    """For the colour of text in a badge or a shaded cell, that fill. Such text must not follow a dark theme."""
    if color.getparent().getparent().tag != qn("a:rPr"):
        return ""
    for holder in color.iterancestors(qn("p:sp"), qn("a:tc")):
        fills = [
            fill for own in (qn("p:spPr"), qn("a:tcPr")) for fill in holder.findall(f"{own}/{qn('a:solidFill')}/*")
        ]
        if fills and fills[0].tag == qn("a:srgbClr") and f"#{fills[0].get('val')}" != marks.WHITE:
            return f"#{fills[0].get('val')}"
        if fills and fills[0].get("val") in _ACCENTS.values():
            return next(color for color, accent in _ACCENTS.items() if accent == fills[0].get("val"))
    return ""


def opened(data: bytes) -> Template:
    try:
        deck = Presentation(_as_presentation(data))
        layouts = [layout for master in deck.slide_masters for layout in master.slide_layouts if _title(layout)]
        page = Box(0, 0, deck.slide_width / Pt(1), deck.slide_height / Pt(1))  # type: ignore[operator]
    except (zipfile.BadZipFile, PythonPptxError, etree.XMLSyntaxError, KeyError, ValueError, TypeError):
        raise _refusal("it is not a .pptx or .potx file, or it is damaged or has a password") from None
    bodies = {at: _body(layout, page) for at, layout in enumerate(layouts)}
    roomy = [at for at, body in bodies.items() if body.h >= _LEAST_ROOM * page.h and body.w >= _LEAST_ROOM * page.w]
    if not roomy:
        raise _refusal("none of its layouts has a title at the top with room below. Add a Title Only layout")
    best = min(roomy, key=lambda at: (_is_cover(layouts[at]), len(_content(layouts[at])), -bodies[at].h))
    _remove_slides(deck)
    cover = next(filter(_is_cover, layouts), layouts[0])
    return Template(deck, cover, layouts[best], bodies[best], allowance(layouts[best].slide_master))


def _refusal(why: str) -> InputError:
    return InputError(f"The template cannot be used: {why}.", code="bad-template", option="template")


def _as_presentation(data: bytes) -> io.BytesIO:
    """A .potx differs only in its content type, which the library refuses."""
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        if sum(part.file_size for part in source.infolist()) > _MOST_UNPACKED:
            raise ValueError("too large")
        for name in source.namelist():
            content = source.read(name)
            if name == "[Content_Types].xml":
                content = content.replace(_TEMPLATE_TYPE.encode(), CONTENT_TYPE.PML_PRESENTATION_MAIN.encode())
            if name == "_rels/.rels":  # LibreOffice misspells it, and the library would add a second such part
                content = content.replace(_MISSPELT_CORE, RELATIONSHIP_TYPE.CORE_PROPERTIES.encode())
            target.writestr(name, content)
    return copy


def _title(layout: Any) -> Any:
    return next((one for one in layout.placeholders if one.element.ph_type in TITLES and one.height), None)


def _content(layout: Any) -> list[Any]:
    return [one for one in layout.placeholders if one.element.ph_type not in (*TITLES, *_MARGINALS)]


def _is_cover(layout: Any) -> bool:
    return layout.element.get("type") == "title" or _title(layout).element.ph_type == PP_PLACEHOLDER.CENTER_TITLE


def _body(layout: Any, page: Box) -> Box:
    """Below the title, within the margins that the master keeps for its own content."""
    title = box_of(_title(layout))
    kept = (
        one for one in layout.slide_master.placeholders if one.element.ph_type == PP_PLACEHOLDER.BODY and one.height
    )
    area = next(map(box_of, kept), page.inset(0.05 * page.w, 0, 0.05 * page.w, 0.1 * page.h))
    left, top = max(area.x, 0), max(area.y, title.y + title.h)
    return Box(left, top, min(area.x + area.w, page.w) - left, min(area.y + area.h, 0.94 * page.h) - top - _FOOTER)


def _remove_slides(deck: Any) -> None:
    """With the sections and custom shows that list them."""
    listing = deck.element.get_or_add_sldIdLst()
    for entry in list(listing):
        deck.part.drop_rel(entry.rId)
        listing.remove(entry)
    for listed in deck.element.xpath("p:custShowLst | p:extLst/p:ext[*[local-name()='sectionLst']]"):
        listed.getparent().remove(listed)
