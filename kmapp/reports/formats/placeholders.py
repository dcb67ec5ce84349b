"""Text fitted into a template's placeholder, by the font, capitals and margins that it inherits."""

from typing import Any

from pptx.enum.text import MSO_AUTO_SIZE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.util import Pt

from kmapp.reports.layout.marks import Box
from kmapp.reports.layout.typeset import fit

# Text is measured in Arial. Any font but these is given the room of Verdana, one of the widest in use.
_LIKE_ARIAL = ("aptos", "arial", "arimo", "calibri", "cambria", "helvetica", "liberation sans", "times new roman")
_USUAL, _WIDE = 0.94, 0.84  # what is left of a size
_MARGINS = {"lIns": Pt(7.2), "tIns": Pt(3.6), "rIns": Pt(7.2), "bIns": Pt(3.6)}  # where none is given


def box_of(shape: Any) -> Box:
    return Box(*(length / Pt(1) for length in (shape.left, shape.top, shape.width, shape.height)))


def theme_of(master: Any) -> Any:
    return parse_xml(master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)


def allowance(master: Any, typeface: str = "+mn-lt") -> float:
    """How much smaller to set text in a font than in Arial. By default, in the theme's font for body text."""
    if scheme := {"+mj-lt": "a:majorFont", "+mn-lt": "a:minorFont"}.get(typeface):
        typeface = next(
            (one.get("typeface", "") for one in theme_of(master).iterfind(f".//{qn(scheme)}/{qn('a:latin')}")), ""
        )
    return _USUAL if typeface.lower().removesuffix(" light").removesuffix(" display") in _LIKE_ARIAL else _WIDE


def fill_in(shape: Any, words: str, sizes: range) -> None:
    layout = shape.part.slide_layout
    master, own = layout.slide_master, layout.placeholders.get(idx=shape.placeholder_format.idx)
    is_title = shape.placeholder_format.idx == 0
    parents = [one.element for one in (own, own._base_placeholder) if one is not None]
    styles = [level for parent in parents for level in parent.xpath("p:txBody/a:lstStyle/a:lvl1pPr")]
    styles += master.element.xpath(f"p:txStyles/p:{'title' if is_title else 'body'}Style/a:lvl1pPr")
    frames = [frame for parent in parents for frame in parent.xpath("p:txBody/a:bodyPr")]
    runs = [run for style in styles for run in style.iterfind(qn("a:defRPr"))]
    fonts = [font for run in runs for font in run.iterfind(qn("a:latin"))]
    room = box_of(shape).inset(*(int(_first(frames, side, usual)) / Pt(1) for side, usual in _MARGINS.items()))
    across = room.w * allowance(master, _first(fonts, "typeface", "+mj-lt" if is_title else "+mn-lt"))
    as_drawn = words.upper() if _first(runs, "cap", "none") == "all" else words
    size, (fitted,) = fit([as_drawn], across, room.h, sizes, bold=True)
    frame = shape.text_frame
    frame.text = fitted if fitted.endswith("…") or as_drawn == words else words
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE
    for run in frame.paragraphs[0].runs:
        run.font.size = Pt(size)


def _first(elements: list[Any], attribute: str, default: Any) -> Any:
    return next((one.get(attribute) for one in elements if attribute in one.attrib), default)
