"""A report as a PowerPoint deck: real placeholders, native charts and tables, and speaker notes."""

import io
import math
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

import pandas as pd
from lxml import etree
from pptx import Presentation
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_MARKER_STYLE
from pptx.enum.shapes import MSO_SHAPE, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from kmapp.figures.style import PALETTE
from kmapp.io.write.excel import table_block, workbook
from kmapp.reports.formats.placeholders import fill_in
from kmapp.reports.formats.template import TITLES, Template, opened
from kmapp.reports.layout import slides as layout
from kmapp.reports.layout.marks import (
    HEIGHT,
    INK,
    NAVY,
    PADDING,
    PALE,
    PANEL,
    RULE,
    SOFT,
    WHITE,
    WIDTH,
    Band,
    BarChart,
    Box,
    DotChart,
    Mark,
    Patch,
    TableMark,
    Text,
    ink_on,
)
from kmapp.reports.layout.typeset import LEADING, clean
from kmapp.reports.report import Report, Slide

_ALIGN = {"left": PP_ALIGN.LEFT, "center": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}
_ANCHOR = {"top": MSO_ANCHOR.TOP, "middle": MSO_ANCHOR.MIDDLE, "bottom": MSO_ANCHOR.BOTTOM}
_INHERITED = {"footer": PP_PLACEHOLDER.FOOTER, "number": PP_PLACEHOLDER.SLIDE_NUMBER}
_KEPT_LAYOUTS = ("Title Slide", "Title and Content", "Title Only")
_TITLE_SIZES, _COVER_SIZES, _LEAD_SIZES = range(12, 27), range(18, 41), range(10, 21)  # in a template
_NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_WHOLE_PLOT = (
    f'<c:layout {nsdecls("c")}><c:manualLayout><c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
    '<c:x val="0"/><c:y val="0"/><c:w val="1"/><c:h val="1"/></c:manualLayout></c:layout>'
)


def render(report: Report, template: bytes | None = None) -> bytes:
    theirs = None if template is None else opened(template)
    deck = theirs.deck if theirs else _house_deck()
    facts, now = deck.core_properties, datetime.now(UTC)
    facts.title, facts.last_modified_by, facts.comments, facts.created, facts.modified = report.title, "", "", now, now
    for told, marks in zip(report.slides, layout.lay_out(report), strict=True):
        if theirs:
            slide = _slide_in(theirs, told, marks)
        else:
            slide = deck.slides.add_slide(
                deck.slide_layouts.get_by_name("Title Only" if told.section else "Title Slide")
            )
            for mark in marks:
                _DRAW[type(mark)](slide, mark)
        if (notes := slide.notes_slide.notes_text_frame) is not None:  # a template's notes page may have no text
            notes.text = "\n".join(map(clean, told.notes))
    if deck.element.find(qn("p:notesMasterIdLst")) is None:
        _list_notes_master(deck)
    deck.save(file := io.BytesIO())
    return file.getvalue()


def _slide_in(template: Template, told: Slide, marks: list[Mark]) -> Any:
    """Titles and footers go in the template's placeholders, and keep its look."""
    slide = template.deck.slides.add_slide(template.layout if told.section else template.cover)
    spare = [one for one in slide.placeholders if one.element.ph_type not in TITLES]
    title = next(one for one in slide.placeholders if one.element.ph_type in TITLES)
    fill_in(title, clean(told.title), _TITLE_SIZES if told.section else _COVER_SIZES)
    leads = [
        one for one in spare if one.element.ph_type in (PP_PLACEHOLDER.SUBTITLE, PP_PLACEHOLDER.BODY) and one.height
    ]
    if leads and not told.section:
        fill_in(leads[0], clean(told.lead), _LEAD_SIZES)
        spare.remove(leads[0])
    for unused in spare:
        unused.element.getparent().remove(unused.element)
    for mark in marks if told.section else ():
        if isinstance(mark, Text) and mark.role in _INHERITED:
            _marginal(template, slide, mark)
        elif fitted := template.fitted(mark):
            _DRAW[type(fitted)](slide, fitted)
    template.recolour(slide)
    return slide


def _marginal(template: Template, slide: Any, mark: Text) -> None:
    """The slide's number, where the layout has one. The footer is never dropped, as it may give the sample's size."""
    if mark.role == "footer":
        below = template.body._replace(y=template.body.y + template.body.h + 4, h=12)
        _text(slide, mark._replace(box=below, size=9, role=""))
        return
    for source in slide.slide_layout.placeholders:
        if source.element.ph_type == PP_PLACEHOLDER.SLIDE_NUMBER:
            number = deepcopy(source.element)
            number.nvSpPr.cNvPr.set("id", str(max(shape.shape_id for shape in slide.shapes) + 1))
            slide.shapes._spTree.insert_element_before(number, "p:extLst")


def _list_notes_master(deck: Any) -> None:
    """The library adds the notes master without listing it, and Keynote is reported to refuse such a file."""
    relation = deck.part.relate_to(deck.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    listing = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{relation}"/></p:notesMasterIdLst>'
    deck.element.sldMasterIdLst.addnext(parse_xml(listing))


def _house_deck() -> Any:
    """The library's own, redesigned, so that a slide which the presenter adds matches the rest."""
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    for unused in [one for one in deck.slide_layouts if one.name not in _KEPT_LAYOUTS]:
        deck.slide_layouts.remove(unused)
    master, cover = deck.slide_master, deck.slide_layouts[0]
    _theme(master.part.part_related_by(RELATIONSHIP_TYPE.THEME))
    title, body, date, footer, number = master.placeholders
    for shape, box, size, color, align in (
        (title, layout.TITLE, 27, INK, "l"),
        (body, layout.BODY, 20, INK, "l"),
        (date, layout.NUMBER._replace(x=layout.NUMBER.x - 100, w=100), 10, SOFT, "r"),
        (footer, layout.FOOTER, 10, SOFT, "l"),
        (number, layout.NUMBER, 10, SOFT, "r"),
        (cover.placeholders[0], layout.COVER_TITLE, 48, WHITE, "l"),
        (cover.placeholders[1], layout.COVER_LEAD, 22, PALE, "l"),
    ):
        shape.left, shape.top, shape.width, shape.height = _emu(box)
        _no_margins(shape.text_frame)
        style = f'<a:defRPr sz="{size}00" b="{int("Title" in shape.name)}">{_fill(color)}</a:defRPr>'
        bullet, indent = ("", "") if shape == body else ("<a:buNone/>", ' marL="0" indent="0"')
        level = f'<a:lstStyle {nsdecls("a")}><a:lvl1pPr algn="{align}"{indent}>{bullet}{style}</a:lvl1pPr></a:lstStyle>'
        shape.element.txBody.replace(shape.element.txBody.find(qn("a:lstStyle")), parse_xml(level))
    _paint(cover.background.fill, NAVY)
    return deck


def _theme(part: Any) -> None:
    theme = parse_xml(part.blob)
    theme.set("name", "kmapp")
    colors = [INK, WHITE, NAVY, PANEL, *PALETTE[:6]]  # dark and light twice, then the accents
    for slot, color in zip(theme.find(f".//{qn('a:clrScheme')}"), colors, strict=False):
        slot[:] = [parse_xml(f'<a:srgbClr {nsdecls("a")} val="{color[1:]}"/>')]
    for font in theme.iter(qn("a:latin")):
        font.set("typeface", "Arial")
    part._blob = etree.tostring(theme, xml_declaration=True, encoding="UTF-8", standalone=True)


def _emu(box: Box) -> list[int]:
    return [Pt(length) for length in box]


def _rgb(color: str) -> RGBColor:
    return RGBColor.from_string(color[1:])


def _fill(color: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{color[1:]}"/></a:solidFill>'


def _paint(fill: Any, color: str) -> None:
    fill.solid()
    fill.fore_color.rgb = _rgb(color)


def _no_margins(frame: Any) -> None:
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0


def _write(frame: Any, words: str, size: float, color: str, bold: bool = False, align: str = "left") -> None:
    paragraph = frame.paragraphs[0]
    paragraph.alignment, paragraph.line_spacing, paragraph.space_before = _ALIGN[align], Pt(size * LEADING), 0
    paragraph.text = words
    for run in paragraph.runs:
        run.font.size, run.font.bold, run.font.color.rgb = Pt(size), bold, _rgb(color)


def _text(slide: Any, mark: Text) -> None:
    if mark.role in _INHERITED:
        source = next(one for one in slide.slide_layout.placeholders if one.element.ph_type == _INHERITED[mark.role])
        slide.shapes.clone_placeholder(source)
        shape = slide.shapes[-1]
    elif mark.role:
        shape = slide.shapes.title if mark.role == "title" else slide.placeholders[1]
    else:
        shape = slide.shapes.add_textbox(0, 0, 0, 0)
    shape.left, shape.top, shape.width, shape.height = _emu(mark.box)
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, _ANCHOR[mark.anchor]
    _no_margins(frame)
    _write(frame, mark.text, mark.size, mark.color, mark.bold, mark.align)
    if mark.role == "number":  # a field, which follows when slides are moved
        run = shape.element.find(f".//{qn('a:r')}")
        run.tag = qn("a:fld")
        run.attrib.update(source.element.find(f".//{qn('a:fld')}").attrib)


def _patch(slide: Any, mark: Patch) -> None:
    shape = slide.shapes.add_shape(MSO_SHAPE.OVAL if mark.label else MSO_SHAPE.RECTANGLE, *_emu(mark.box))
    shape.element.remove(shape.element.find(qn("p:style")))  # the theme's outline and shadow
    _paint(shape.fill, mark.fill)
    if mark.ringed:
        shape.line.color.rgb, shape.line.width = _rgb(WHITE), Pt(2)
    if mark.label:
        frame = shape.text_frame
        frame.word_wrap, frame.vertical_anchor = False, MSO_ANCHOR.MIDDLE
        _no_margins(frame)
        _write(frame, mark.label, mark.size, ink_on(mark.fill), True, "center")
        frame.paragraphs[0].line_spacing = None


def _band(slide: Any, mark: Band) -> None:
    x, y, w, h = mark.box
    first, *others = [(Pt(x + across * w), Pt(y + down * h)) for across, down in mark.outline]
    shape = slide.shapes.build_freeform(*first).add_line_segments(others).convert_to_shape()
    shape.element.remove(shape.element.find(qn("p:style")))
    _paint(shape.fill, mark.fill)
    alpha = parse_xml(f'<a:alpha {nsdecls("a")} val="{round(100_000 * mark.opacity)}"/>')
    shape.element.spPr.find(f".//{qn('a:srgbClr')}").append(alpha)


def _table(slide: Any, mark: TableMark) -> None:
    table = slide.shapes.add_table(len(mark.heights), len(mark.widths), *_emu(mark.box)).table
    table.horz_banding = False
    table._tbl.tblPr.find(qn("a:tableStyleId")).text = _NO_TABLE_STYLE
    for column, size in zip(table.columns, mark.widths, strict=True):
        column.width = Pt(size)
    for row, size, cells in zip(table.rows, mark.heights, mark.rows, strict=True):
        row.height = Pt(size)
        for cell, told in zip(row.cells, cells, strict=True):
            _no_margins(cell)
            cell.margin_left, cell.margin_right = Pt(PADDING + told.indent), Pt(PADDING)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            _write(cell.text_frame, told.text, told.size, told.color, told.bold, told.align)
            _paint(cell.fill, told.fill)
            cell._tc.tcPr.insert(0, parse_xml(f'<a:lnB {nsdecls("a")} w="9525">{_fill(RULE)}</a:lnB>'))


def _chart(slide: Any, kind: Any, box: Box, data: Any, description: str) -> Any:
    """Bare, with its plot filling the box, so that it lines up with the labels beside it."""
    frame = slide.shapes.add_chart(kind, *_emu(box), data)
    frame.element.nvGraphicFramePr.cNvPr.set("descr", description)
    chart = frame.chart
    chart.has_legend = chart.has_title = False
    for axis in (chart.category_axis, chart.value_axis):
        axis.visible = axis.has_major_gridlines = False
    chart.value_axis.minimum_scale = 0
    area = chart._chartSpace.plotArea
    for old in area.findall(qn("c:layout")):
        area.remove(old)
    area.insert(0, parse_xml(_WHOLE_PLOT))
    return chart


class _TextOnlyData(CategoryChartData):
    """The library's own workbook would make a formula of a name such as =1+1."""

    @property
    def xlsx_blob(self) -> bytes:
        frame = pd.DataFrame({"": [category.label for category in self.categories], "values": self[0].values})
        return workbook(table_block("Sheet1", frame.set_axis(["Category", self[0].name], axis=1)))


def _bars(slide: Any, mark: BarChart) -> None:
    data = _TextOnlyData()
    data.categories = mark.categories
    data.add_series(mark.name, [value if math.isfinite(value) else None for value in mark.values])
    chart = _chart(slide, XL_CHART_TYPE.BAR_CLUSTERED, mark.box, data, mark.description)
    chart.value_axis.maximum_scale, chart.category_axis.reverse_order = mark.full, True
    chart.font.size = Pt(mark.size)
    plot = chart.plots[0]
    plot.gap_width, plot.vary_by_categories = round(100 / mark.thickness - 100), False
    for point, label, color in zip(plot.series[0].points, mark.labels, mark.colors, strict=True):
        _paint(point.format.fill, color)
        frame = point.data_label.text_frame
        frame.word_wrap = False
        _write(frame, label, mark.size, INK)
        point.data_label.position = XL_LABEL_POSITION.OUTSIDE_END


def _dots(slide: Any, mark: DotChart) -> None:
    data = XyChartData()
    for told in mark.series:
        series = data.add_series(told.name)
        for x, y in told.at:
            series.add_data_point(x, y)
    kind = XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS if mark.joined else XL_CHART_TYPE.XY_SCATTER
    chart = _chart(slide, kind, mark.box, data, mark.description)
    chart.category_axis.minimum_scale, chart.category_axis.maximum_scale, chart.value_axis.maximum_scale = 0, 1, 1
    for series, told in zip(chart.plots[0].series, mark.series, strict=True):
        if mark.joined:
            series.format.line.color.rgb, series.format.line.width = _rgb(told.color), Pt(told.diameter)
        else:
            series.marker.style, series.marker.size = XL_MARKER_STYLE.CIRCLE, told.diameter
            _paint(series.marker.format.fill, told.color)
            series.marker.format.line.fill.background()


_DRAW: dict[type, Any] = {Text: _text, Band: _band, Patch: _patch, BarChart: _bars, DotChart: _dots, TableMark: _table}
