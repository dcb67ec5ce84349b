import re

import pandas as pd
from playwright.sync_api import expect
from pptx import Presentation

import kmapp
from kmapp.reports import ReportOptions, build_report, render
from kmapp.samples import load_sample

OVERFLOWING = """() => [...document.querySelectorAll('.slide')].flatMap((slide) => {
    const spills = (one) => {
        const range = document.createRange();
        range.selectNodeContents(one);
        const text = range.getBoundingClientRect(), box = one.getBoundingClientRect();
        return text.right > box.right + 2 || text.bottom > box.bottom + 5 || text.top < box.top - 5;
    };
    const grown = (table) => table.offsetHeight > parseFloat(table.style.height) * slide.offsetWidth / 100 + 3;
    const found = [...slide.querySelectorAll('.text, .bars div, .badge')].filter(spills);
    return [...found, ...[...slide.querySelectorAll('table')].filter(grown)].map((one) => one.textContent);
})"""
LOADED_FONTS = """async () => [...await document.fonts.ready]
    .filter((font) => font.status === 'loaded' && font.family.includes('Slide'))
    .map((font) => `${font.family.replaceAll('"', '')} ${font.weight}`)"""


def test_slides_step_by_keyboard_and_download(tab):
    page = tab.visit("present").open_sample("iris").page
    title, counter = page.locator(".slide.shown h2"), page.locator(".deck output")
    expect(title).to_have_text("150 records in 3 segments")
    expect(page.get_by_label("Title", exact=True)).to_have_count(0)
    total = page.locator(".slide").count()
    for key, at in (
        ("ArrowRight", 2),
        ("Space", 3),
        ("ArrowLeft", 2),
        ("End", total),
        ("PageDown", total),
        ("Home", 1),
    ):
        page.keyboard.press(key)
        expect(counter).to_have_text(f"{at} / {total}")
    assert page.evaluate(LOADED_FONTS) == ["Slide Sans 400", "Slide Sans 700"]
    page.keyboard.press("f")
    expect(page.locator(".slides:fullscreen")).to_have_count(1)
    page.keyboard.press("f")
    expect(page.locator(".slides:fullscreen")).to_have_count(0)
    page.keyboard.press("ArrowRight")

    tab.click("Customize").page.get_by_label("Title", exact=True).press_sequentially("Fun in fields\n")
    expect(page.locator(".slide.cover h2")).to_have_text("Fun in fields")
    expect(counter).to_have_text(f"2 / {total}")  # typing stepped nowhere, and the place was kept
    page.get_by_test_id("stMain").locator("h1").click()
    page.keyboard.press("ArrowRight")
    expect(counter).to_have_text(f"3 / {total}")

    tab.settle().click("Download")
    deck = Presentation(tab.download("PowerPoint"))
    assert len(deck.slides) == total and deck.slides[0].shapes.title.text == "Fun in fields"
    assert "<title>Fun in fields</title>" in tab.download("Web page").read_text(encoding="utf-8")
    assert len(pd.read_excel(tab.download("Excel workbook"), "Rows", engine="openpyxl")) == 150


def test_a_slide_and_its_controls_fit_a_small_laptop(new_tab):
    page = new_tab(height=640).visit("present").open_sample("iris").page
    expect(page.locator(".deck nav")).to_be_in_viewport(ratio=1)


def test_the_file_works_offline_fits_its_text_and_prints_a_slide_per_page(browser, tmp_path):
    analysis = kmapp.analyze(load_sample("customers"), k=12, max_k=3)
    analysis = analysis.with_edits(1, '<img src="x.png"> ' + "Wide " * 12, "A long note. " * 76)
    report = build_report(analysis.with_edits(2, "高价值客户" * 16, "备注" * 30), ReportOptions(show_rows=True))
    (path := tmp_path / "report.html").write_bytes(render(report, "html"))
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page, heard = context.new_page(), []
        page.on("request", lambda request: heard.append(request.url))
        page.on("console", lambda message: heard.append(message.text))
        page.goto(path.as_uri())
        page.keyboard.press("ArrowRight")
        page.keyboard.press("n")
        expect(page.locator(".slide:visible h2")).to_have_text(report.slides[1].title)
        expect(page.locator(".notes")).to_contain_text(report.slides[1].notes[0])
        assert page.evaluate(LOADED_FONTS) == ["Slide Sans 400", "Slide Sans 700"]
        page.emulate_media(media="print")
        assert page.evaluate(OVERFLOWING) == []
        assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == len(report.slides)
        assert heard == [path.as_uri()]


def test_the_story_is_shaped_from_the_cards_to_the_template(tab, tmp_path):
    page = tab.visit("profiles").open_sample("customers").page
    tab.click("Outcome: none").click("Make “Churned” the outcome").page.keyboard.press("Escape")
    expect(page.locator(".segment-card .outcome").first).to_contain_text("Churn rate")
    tab.click("Rename or add a note")
    offered = page.locator(".st-key-offered_name button").first
    name = offered.inner_text()
    offered.click()
    tab.settle().fill("Action", "Ring them")
    expect(page.locator(".segment-card .head").first).to_contain_text(name)
    page.get_by_role("tab", name="Where to act").click()
    tab.settle().go("Present").click("Arrange").click("Save")
    house = Presentation()
    house.slide_master.name = "House"
    house.save(tmp_path / "house.pptx")
    tab.click("Download").page.locator(".st-key-template_file input").set_input_files(tmp_path / "house.pptx")
    expect(page.get_by_text("PowerPoint uses your template")).to_be_visible()
    deck = Presentation(tab.settle().download("PowerPoint"))
    assert deck.slide_master.name == "House" and deck.slides[1].shapes.title.text.startswith("Churn rate reaches")
    assert f"{name}: Ring them" in [
        shape.text for slide in deck.slides for shape in slide.shapes if shape.has_text_frame
    ]
