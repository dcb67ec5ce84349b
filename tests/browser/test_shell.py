import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

HOSTILE = [
    "![x](/leak.png)",
    "<img src=/leak.png>",
    "$5 to $9",
    "**b** _i_ `c` ~~s~~ a|b &amp; \\n",
    ":smile: :red[x] :material/home:",
    "www.example.invalid http://example.invalid a@example.invalid",
    "a -> b >= c -- d",
    "1. one",
    "# two",
    "- three",
]
LAUNCH = """import pathlib, sys
from kmapp.ui.shell.launch import launch
launch(pathlib.Path(sys.argv[1]), {port}, False)"""
WATCHED = """import pathlib, sys, tempfile, webbrowser
from streamlit import runtime
from kmapp.ui.shell.launch import launch
from kmapp.ui.shell.store import STORE
folder = pathlib.Path(sys.argv[1])
webbrowser.open = (folder / "opened").write_text
tempfile.SpooledTemporaryFile.rollover = None
files = lambda: runtime.get_instance().uploaded_file_mgr.file_storage.values()
STORE.weigh = lambda _: (folder / "held").write_text(str(sum(map(len, files()))))
launch(None, {port}, True)"""
PROBE = f"""
import time

import streamlit as st

from kmapp.progress import report
from kmapp.ui.shell.page import page
from kmapp.ui.text import plain
from kmapp.ui.widgets import view

with page("Probe", "", needs_table=False) as workspace:
    turns = view(workspace, st.number_input, "turns", 1, "Turns")
    for text in {HOSTILE!r}:
        st.markdown(plain(text))
    try:
        for turn in range(turns):
            report("Working", turn / turns)
            time.sleep(0.02)
    finally:
        workspace.view["ended"] = [*workspace.view.get("ended", []), turns]
    st.text(f"Done {{turns}}, ended {{sorted(set(workspace.view['ended']))}}")
"""


def k_field(tab):
    return tab.page.get_by_label("Segments, k", exact=True)


def test_work_survives_page_switches_and_a_refresh_and_is_private(new_tab):
    ann = new_tab().visit("steps").open_sample("iris").fill("Segments, k", 5).choose("Initializer", "Random rows")
    ann.go("Data").go("Steps")
    expect(k_field(ann)).to_have_value("5")

    ben = new_tab().visit("steps")
    expect(ben.page.locator(".open-table")).to_have_text("No table is open")
    ben.open_sample("wine").fill("Segments, k", 2)

    for tab, rows, k in [(ann, "150 rows", "5"), (ben, "178 rows", "2")]:
        tab.refresh()
        expect(tab.page.locator(".open-table")).to_contain_text(rows)
        expect(k_field(tab)).to_have_value(k)
        assert tab.page.url == f"{tab.url}/steps"  # no token in the address
    assert ann.page.get_by_role("combobox", name="Initializer").input_value() == "Random rows"


def test_a_duplicated_tab_starts_with_the_same_work_and_goes_its_own_way(new_tab):
    first, second = new_tab().visit("steps").open_sample("iris").fill("Segments, k", 5), new_tab().visit("steps")
    token = first.page.evaluate("sessionStorage['kmapp.token']")
    second.page.evaluate("token => sessionStorage.setItem('kmapp.token', token)", token)  # as duplicating does
    expect(k_field(second.refresh())).to_have_value("5")
    second.fill("Segments, k", 2)
    expect(k_field(first.refresh())).to_have_value("5")
    expect(k_field(second.refresh())).to_have_value("2")
    assert first.page.evaluate("sessionStorage['kmapp.token']") == token  # a refresh is no duplicate


def test_uploads_stay_in_the_workspace_alone_and_a_base_path_opens(start_server, new_tab, shoppers, tmp_path):
    """This server cannot spool to disk, and notes after each page how many files Streamlit still holds."""
    pd.concat([shoppers] * 120).to_csv(file := tmp_path / "large.csv", index=False)
    assert file.stat().st_size > 2**20
    url = start_server("-c", WATCHED, tmp_path, base="/team", STREAMLIT_SERVER_BASE_URL_PATH="team")
    new_tab(url=url).visit().upload(file)
    assert (tmp_path / "opened").read_text() == url
    assert (tmp_path / "held").read_text() == "0"


def test_a_tab_whose_workspace_is_gone_is_told(tab):
    tab.visit("steps").open_sample("iris")
    tab.page.evaluate("sessionStorage.setItem('kmapp.token', 'a'.repeat(48))")  # one that the server does not hold
    expect(tab.refresh().page.get_by_test_id("stAlert")).to_contain_text("expired")


def test_a_launched_file_with_hostile_names_stays_text_on_every_page(start_server, new_tab, tmp_path):
    frame = pd.DataFrame(
        {name: [(row * 7 + at) % 11 + row % 2 * 20.5 for row in range(24)] for at, name in enumerate(HOSTILE[:3])}
    )
    frame["Name"] = [f"</script>{HOSTILE[row % 2]} {row}" for row in range(24)]
    frame.to_csv(file := tmp_path / "__my__ table.csv", index=False)
    tab, requested = new_tab(url=start_server("-c", LAUNCH, file, cwd=tmp_path)), []
    tab.page.on("request", lambda request: requested.append(request.url))

    tab.visit("steps")  # the server's very first visit is to a subpage
    expect(tab.page.locator(".open-table b")).to_have_text(file.name)
    links = tab.page.get_by_test_id("stSidebarNavLink")
    titles = [text.split("\n")[-1] for text in links.all_inner_texts()]
    assert titles[0] == "Data"
    for title in titles:
        tab.go(title)
        assert not tab.page.locator('.katex, img[src*="leak"], a[href*="leak"]').count(), title
    tab.page.goto(tab.go("Steps").download("Download the animation").as_uri())
    tab.page.keyboard.press("ArrowRight")
    expect(tab.page.locator(".caption")).to_contain_text("</script>")
    assert not [url for url in requested if "leak" in url]
    assert "default-src 'self'" in tab.page.request.get(tab.url).headers["content-security-policy"]


@pytest.fixture
def probe(start_server, new_tab, tmp_path):
    """The shell around a page of the test's own."""
    shutil.copytree(Path(__file__).parents[2] / ".streamlit", tmp_path / ".streamlit")
    (tmp_path / "probe.py").write_text(PROBE)
    url = start_server("-m", "streamlit", "run", "probe.py", "--server.port={port}", cwd=tmp_path)
    return new_tab(url=url).visit()


def test_text_is_shown_as_typed_and_long_work_shows_progress_until_abandoned(probe):
    page = probe.page
    shown = page.get_by_test_id("stMarkdown").filter(has_not=page.get_by_test_id("stCaptionContainer"))
    assert [text.replace("\u2060", "") for text in shown.all_inner_texts()] == HOSTILE
    assert not shown.locator("a, img, strong, em, code, li, h1, .katex").count()
    expect(page.locator(".st-key-shell")).to_have_css("opacity", "0")

    field = page.get_by_label("Turns", exact=True)
    place = field.bounding_box()
    field.fill("100000")
    field.press("Enter")
    expect(page.locator(".st-key-shell")).to_have_css("opacity", "1")
    assert field.bounding_box() == place
    probe.fill("Turns", 30)
    expect(page.get_by_test_id("stText")).to_have_text("Done 30, ended [1, 30, 100000]")
    expect(page.locator(".working")).to_have_count(0)
