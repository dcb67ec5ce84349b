import io
import zipfile

import pytest
from pptx import Presentation
from pptx.util import Inches

import kmapp
from kmapp.reports import ReportOptions, build_report, render
from kmapp.reports.options import SECTIONS


def saved(deck):
    deck.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture(scope="module")
def house():
    deck = Presentation()
    deck.slide_master.name = "House"
    own = deck.slides.add_slide(deck.slide_layouts[1])
    own.shapes.title.text = own.notes_slide.notes_text_frame.text = "Last year's secret"
    return saved(deck)


def test_a_deck_takes_the_templates_master_size_and_colours_and_none_of_its_slides(findings, house, unpacked):
    report = build_report(findings)
    data = render(report, "pptx", house)
    slides = list(Presentation(io.BytesIO(data)).slides)
    assert [slide.shapes.title.text for slide in slides] == [slide.title for slide in report.slides]
    assert {slide.slide_layout.slide_master.name for slide in slides} == {"House"}
    for slide in slides[1:]:
        title = slide.shapes.title
        for shape in (shape for shape in slide.shapes if not shape.is_placeholder):
            assert shape.top >= title.top + title.height - 1 and shape.left >= 0
            assert shape.left + shape.width <= Inches(10) and shape.top + shape.height <= Inches(7.5)
    parts = unpacked(data)
    assert "secret" not in "".join(parts.values()) and parts["ppt/presentation.xml"].count("<p:notesMasterId ") == 1
    drawn = "".join(text for name, text in parts.items() if name.startswith(("ppt/slides/", "ppt/charts/")))
    assert 'val="accent2"' in drawn and "ED8300" not in drawn and "Arial" not in drawn


def test_titles_shrink_for_a_wide_font_and_for_capitals(findings, house):
    def size(old, new):
        with zipfile.ZipFile(io.BytesIO(house)) as source, zipfile.ZipFile(changed := io.BytesIO(), "w") as target:
            for name in source.namelist():
                target.writestr(name, source.read(name).replace(old, new))
        deck = Presentation(io.BytesIO(render(report, "pptx", changed.getvalue())))
        assert deck.slides[1].shapes.title.text == words
        return deck.slides[1].shapes.title.text_frame.paragraphs[0].runs[0].font.size

    words = "A finding that runs on and on, well past the end of a second line, to be fitted at last in the title"
    options = ReportOptions(headlines={"headline": words}, leave_out=tuple(SECTIONS)[1:])
    report = build_report(findings, options)
    usual = size(b"Calibri", b"Arial")
    assert size(b"Calibri", b"Verdana") < usual and size(b'<a:defRPr sz="4400"', b'<a:defRPr cap="all"') < usual


def test_a_potx_is_a_template_too(findings, house):
    with zipfile.ZipFile(io.BytesIO(house)) as source, zipfile.ZipFile(potx := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"presentation.main+xml", b"template.main+xml"))
    assert (
        Presentation(io.BytesIO(render(build_report(findings), "pptx", potx.getvalue()))).slide_master.name == "House"
    )


def test_a_template_that_cannot_be_used_is_refused_with_the_reason(customers, house, tmp_path):
    bare = Presentation()
    for layout in [layout for layout in bare.slide_layouts if layout.name != "Blank"]:
        bare.slide_layouts.remove(layout)
    template = tmp_path / "house.pptx"
    for data, report, reason in [
        (b"a,b\n1,2", "deck.pptx", "not a .pptx"),
        (saved(bare), "deck.pptx", "Title Only"),
        (house, "deck.html", "for PowerPoint"),
        (house, "house.pptx", "its own template"),
    ]:
        template.write_bytes(data)
        with pytest.raises(kmapp.InputError, match=reason):
            customers.report(tmp_path / report, template=template)
    assert [path.name for path in tmp_path.iterdir()] == ["house.pptx"]
