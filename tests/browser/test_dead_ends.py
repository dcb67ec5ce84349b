"""Clicks and refusals that only a real browser can show."""

import pandas as pd
from playwright.sync_api import expect


def test_a_double_click_is_one_action(tab):
    page = tab.visit().open_sample("iris").go("Compare").page
    for k in (4, 5):
        tab.click("Pin this run").go("Clusters").fill("Segments, k", k).go("Compare")
    for label in ("Unpin", "Use this"):
        page.get_by_role("button", name=label, disabled=False).first.hover()
        for nth in (1, 2):  # so slowly that the cards have moved in between
            page.mouse.down(click_count=nth)
            page.mouse.up(click_count=nth)
            tab.settle()
    expect(page.get_by_role("button", name="Unpin")).to_have_count(1)
    expect(page.get_by_test_id("stMarkdown").filter(has_text="in use").first).to_contain_text("Gaussian mixture")


def test_refusals_are_in_sight(tab, shoppers, tmp_path):
    shoppers.assign(essay=["x" * 33_000, *["short"] * 299]).to_csv(tmp_path / "long.csv", index=False)
    page = tab.visit().upload(tmp_path / "long.csv").page
    page.get_by_text("Change how the file is read").click()
    tab.settle().page.get_by_label("Footer rows", exact=True).scroll_into_view_if_needed()
    tab.fill("Header row", 999)
    expect(page.get_by_test_id("stAlert").filter(has_text="999")).to_be_in_viewport()

    tab.go("Profiles").click("Download the table").click("Excel")
    expect(page.get_by_test_id("stAlert").filter(has_text="Save the table as CSV")).to_be_in_viewport()
    assert len(pd.read_csv(tab.settle().download("CSV"))) == 300
