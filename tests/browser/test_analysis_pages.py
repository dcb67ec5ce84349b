"""The analyst's path through the real app."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import kmapp
from kmapp.samples import load_sample


def open_tab(tab, title):
    tab.page.get_by_role("tab", name=title, exact=True).click()
    return tab.settle()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_from_upload_through_every_page_to_the_download(tab, tmp_path):
    file = tmp_path / "shop.csv"
    load_sample("customers").frame.to_csv(file, index=False, sep=";", decimal=",")
    expected, page = kmapp.analyze(file, k=7), tab.page

    tab.visit().upload(file)
    expect(page.locator(".segment-line")).to_have_count(expected.choice.suggestion.k)
    open_tab(tab.go("Prepare"), "Before and after")
    expect(page.locator(".js-plotly-plot").first).to_be_visible()

    tab.go("Choose k")
    x, y = middle(page.locator(".js-plotly-plot").first.locator(".barlayer .point").nth(6))
    page.mouse.move(x, y, steps=5)
    expect(page.locator(".hoverlayer").first).to_contain_text("k = 7")
    page.mouse.click(x, y)
    expect(page.get_by_label("Segments, k", exact=True)).to_have_value("7")

    tab.settle().go("Clusters")
    expect(page.locator(".js-plotly-plot").first.locator(".scatterlayer .trace")).to_have_count(7)
    page.mouse.move(*middle(page.locator(".scatterlayer .point").first))
    expect(page.locator(".hoverlayer").first).to_contain_text(expected.prepared.row_names([0])[0][:2])

    tab.go("Steps")
    expect(page.locator("canvas").first).to_be_visible()

    tab.go("Profiles").click("Rename or add a note").fill("Name", "=Regulars")
    page.keyboard.press("Escape")
    tab.refresh()
    expect(page.locator(".segment-card").first).to_contain_text("=Regulars")
    exported = pd.read_csv(tab.click("Download the table").download("CSV"))
    assert exported["segment"].fillna(0).tolist() == expected.labelled()["segment"].fillna(0).tolist()
    assert set(exported["segment_name"][exported["segment"] == 1]) == {"'=Regulars"}


def lasso(page, start, end):
    """Around the map's whole height, between two shares of its width."""
    area = page.locator(".js-plotly-plot").first.locator(".nsewdrag").bounding_box()
    inner, outer = (area["x"] + share * area["width"] for share in (start, end))
    top, bottom = area["y"] + 2, area["y"] + area["height"] - 2
    page.mouse.move(inner, top + 8)
    page.mouse.down()
    for corner in ((inner, bottom), (outer, bottom), (outer, top), (inner, top)):
        page.mouse.move(*corner, steps=8)
    page.mouse.up()


def test_a_lasso_reaches_the_rows_that_are_not_drawn(tab, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(16_000, 2)), columns=["x", "y"])
    frame.iloc[::2] += 40
    frame.to_csv(tmp_path / "many.csv", index=False)
    page = tab.visit().upload(tmp_path / "many.csv").go("Clusters").page
    expect(page.get_by_text("It draws a sample")).to_be_visible()
    lasso(page, 0.5, 1)
    expect(page.get_by_text("8,000 rows selected")).to_be_visible()
    saved = pd.read_csv(tab.settle().click("Download these rows").download(re.compile("^CSV")))
    assert len(saved) == 8000 and saved["segment"].nunique() == 1
    page.keyboard.press("Escape")
    tab.click("Leave these out").go("Prepare")
    expect(page.get_by_text("8,000 of 16,000 rows")).to_be_visible()


def test_a_lasso_lists_exactly_its_rows_and_a_change_shows_who_moved(tab, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100, 2)) + 40 * (np.arange(100) < 30)[:, None], columns=["x", "y"])
    frame.to_csv(tmp_path / "two.csv", index=False)
    page = tab.visit().upload(tmp_path / "two.csv").go("Clusters").page
    area = page.locator(".js-plotly-plot").first.locator(".nsewdrag").bounding_box()
    small_is_right = middle(page.locator(".scatterlayer .trace").nth(1))[0] > area["x"] + area["width"] / 2
    lasso(page, 0.5, 1 if small_is_right else 0)
    expect(page.get_by_text("30 rows selected")).to_be_visible()

    open_tab(tab.fill("Segments, k", 1), "Who moved")
    expect(page.get_by_text("30 rows (30%) changed segment")).to_be_visible()
