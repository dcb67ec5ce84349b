from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

APP = ("-m", "streamlit", "run", "app.py", "--server.port={port}")
RECORDS = "Object.keys(localStorage).filter(key => key.startsWith('kmapp.work.')).map(key => localStorage[key])"
FILL = """for (let size = 2 ** 22; size >= 1; size /= 2) {
    try { localStorage.setItem(`ballast${size}`, "x".repeat(size)); } catch {}
}"""
BLOCK = """const write = Storage.prototype.setItem;
Storage.prototype.setItem = function (key, text) {
    if (key.startsWith("kmapp.")) throw new DOMException("Access is denied", "SecurityError");
    write.call(this, key, text);
};"""


@pytest.fixture
def file(shoppers, tmp_path):
    shoppers.to_csv(path := tmp_path / "shoppers.csv", index=False)
    return path


def rename(tab, segment, name, note=""):
    tab.page.locator(f".st-key-edit-{segment - 1} button:visible").click()
    tab.page.get_by_label("Name", exact=True).fill(name)
    tab.page.get_by_label("Note", exact=True).fill(note)
    tab.page.get_by_role("button", name="Save", exact=True).click()
    expect(tab.page.locator(f".st-key-card-{segment - 1}")).to_contain_text(name)
    return tab.settle()


def shape(tab, segment, item, button):
    tab.click(f"Shape segment {segment}").page.get_by_role("menuitem", name=item).click()
    tab.settle().page.get_by_role("dialog").get_by_role("button", name=button, exact=True).click()
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    return tab.settle()


def cards(tab):
    return tab.page.locator(".segment-card").all_inner_texts()


def news(tab):
    return tab.page.locator(".st-key-news")


def test_work_outlasts_the_tab_and_the_server(serve, new_tab, file, shoppers):
    with serve(*APP) as url:  # leaving it kills the process that it started
        tab = new_tab(url=url).visit().upload(file).go("Profiles")
        shape(rename(tab, 3, "Lapsed", "Call them"), 1, "Merge with…", "Merge")
        before = cards(rename(shape(tab, 1, "Split…", "Split"), 1, "Savers"))
        history = tab.page.locator(".st-key-history").inner_text()
        assert "Merge" in history and "Split" in history
        later = new_tab(url=url, beside=tab)
        tab.page.goto("about:blank")
    with serve(*APP, port=urlsplit(url).port):
        later.visit().upload(file)
        expect(news(later)).to_contain_text("Your work is back from this browser: 2 names, 1 note and 2 shaping")
        later.screenshot("back", whole=False)
        assert cards(later.go("Profiles")) == before
        assert later.page.locator(".st-key-history").inner_text() == history
        [record] = later.page.evaluate(RECORDS)
        assert "Lapsed" in record and "Shopper " not in record

        shoppers.assign(spend=shoppers["spend"].mask(shoppers.index == 4, 111))[::-1].to_csv(file, index=False)
        tab.visit().upload(file).go("Profiles")
        expect(tab.page.locator(".segment-card", has_text="Lapsed")).to_contain_text("(50)")
        tab.click("Forget this work")
        assert "Lapsed" not in " ".join(cards(tab)) and tab.page.evaluate(RECORDS) == []


def test_two_tabs_keep_their_own_work_and_a_lost_name_can_be_given_away(new_tab, file):
    first = rename(new_tab().visit().upload(file).go("Profiles"), 3, "Lapsed", "Call <b>them</b>")
    second = rename(new_tab(beside=first).visit().upload(file).go("Profiles"), 1, "Savers")
    first.go("Steps").fill("Segments, k", 1).go("Profiles")
    expect(news(first)).to_contain_text("Another tab has saved other work")
    assert len(first.page.evaluate(RECORDS)) == 2
    expect(first.page.locator(".st-key-lost")).to_contain_text("Call <b>them</b>")
    first.click("Kept in this browser").screenshot("lost", whole=False)
    first.page.keyboard.press("Escape")
    first.page.get_by_role("combobox", name="Give it to a segment").click()
    first.page.get_by_role("option").first.click()
    expect(first.page.locator(".segment-card")).to_contain_text("Lapsed")
    expect(first.page.locator(".st-key-lost")).to_have_count(0)
    assert "Savers" in cards(second.refresh())[0]
    assert not news(new_tab().visit().upload(file)).count()  # another person's browser


@pytest.mark.parametrize(("script", "told"), [(FILL, "storage is full"), (BLOCK, "blocks kmapp's storage")])
def test_a_full_or_blocked_storage_is_stated(tab, script, told):
    tab.page.add_init_script(script)
    tab.visit("steps").open_sample("iris").fill("Segments, k", 5)
    expect(tab.page.locator(".st-key-storage")).to_contain_text(told)
    tab.screenshot(told[:6], whole=False)
