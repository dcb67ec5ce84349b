import pandas as pd
import pytest
from playwright.sync_api import expect

from kmapp import analyze
from kmapp.figures.style import color
from kmapp.samples import load_sample
from kmapp.ui.teaching.player import offline_page

# The colour on the canvas at a place on the map.
PIXEL = """(root, place) => {
    const { board } = root.player;
    const [x, y] = board.toScreen(place).map((value) => value * devicePixelRatio);
    return [...board.pen.getImageData(x, y, 1, 1).data.slice(0, 3)];
}"""


def test_the_player_runs_in_the_browser_and_ends_on_the_result(tab):
    page, sent = tab.page, []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    tab.visit("steps").open_sample("iris")
    expect(page.locator(".player")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Another start")).to_be_in_viewport(ratio=1)
    assert sent
    sent.clear()

    page.keyboard.press("ArrowRight")
    expect(page.locator(".title")).to_have_text("Seed 1 of 3")
    page.get_by_label("Speed").select_option("8")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".caption")).to_contain_text("best of")
    expect(page.locator(".play")).to_have_text("Play")
    page.wait_for_function(
        "(root) => root.player.at === root.player.last", arg=page.locator(".player").element_handle()
    )
    drawn = page.locator(".player").evaluate("root => [...root.player.board.scene.labels]")
    assert drawn == analyze(load_sample("iris")).fit.clustering.labels.tolist()

    page.get_by_label("Frame", exact=True).fill("5")
    expect(page.locator(".title")).to_have_text("Iteration 1: move")
    page.get_by_role("button", name="Step back").click()
    expect(page.locator(".code [aria-current]")).to_contain_text("assign rows")
    assert not sent

    tab.click("Another start")
    expect(page.locator(".title")).to_have_text("The task")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_offline_file_plays_the_hand_solved_example(new_tab, tmp_path, theme):
    start = {"init": "manual", "centers": [{"x": 0}, {"x": 3}], "scale": "none", "transform": "none"}
    analysis = analyze(pd.DataFrame({"x": [0, 2, 3, 10]}), columns=["x"], **start)
    (file := tmp_path / "steps.html").write_text(offline_page(analysis), encoding="utf-8")
    page = new_tab(theme, url="file:").page
    page.goto(file.as_uri())

    page.keyboard.press("ArrowRight")
    for inertia in ["50", "38", "33"]:
        page.keyboard.press("ArrowRight")
        expect(page.locator(".inertia")).to_have_text(inertia)
    expect(page.locator(".legend li")).to_have_text(["2", "2", "changed"])
    painted = [page.locator(".player").evaluate(PIXEL, [x, 0.05]) for x in (2, 10)]
    for pixel, cluster in zip(painted, (0, 1), strict=True):
        assert pixel == pytest.approx(list(bytes.fromhex(color(cluster)[1:])), abs=4)
    page.keyboard.press("a")
    expect(page.locator(".sheet p")).to_have_text("Inertia = 0 + 4 + 4 + 25 = 33")
    expect(page.locator(".sheet .nearest").nth(1)).to_be_visible()

    page.keyboard.press(" ")
    page.keyboard.press(" ")
    expect(page.locator(".inertia")).to_have_text("26.5")
    expect(page.locator(".play")).to_have_text("Play")
    page.keyboard.press("End")
    expect(page.locator(".title")).to_have_text("Converged")


def test_the_player_is_wholly_in_view_on_the_initializers_page(tab):
    page = tab.visit("initializers").open_sample("iris").page
    page.get_by_role("tab", name="Replay the worst run").click()
    expect(page.locator(".player")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("combobox", name="Initializer")).to_be_in_viewport()
    page.keyboard.press("PageDown")
    expect(page.locator(".title")).to_have_text("Seed 1 of 3")


def test_homework_is_typed_above_the_player_and_a_clicker_works_from_any_field(tab, tmp_path):
    (file := tmp_path / "points.csv").write_text("x\n0\n2\n3\n10\n")
    page = tab.visit().upload(file).page
    tab.go("Steps").click("Options")
    page.get_by_text("Values as typed: no").click()
    page.keyboard.press("Escape")
    tab.settle().choose("Initializer", "Centres by hand")
    expect(grid := page.get_by_test_id("stDataFrame")).to_be_in_viewport(ratio=1)
    grid.click(position={"x": 200, "y": 35 * 3 + 17})  # adds a blank line, which must not hold up the edits
    tab.settle().page.keyboard.press("Escape")
    for line, value in enumerate(["-1", "3"], 1):  # a minus is also the player's key for slower
        grid.click(position={"x": 200, "y": 35 * line + 17})
        tab.settle()
        page.keyboard.press(value[0])
        page.locator(".gdg-input").fill(value)
        page.keyboard.press("Enter")
        tab.settle()
    expect(page.get_by_label("Speed")).to_have_value("1")
    page.get_by_text("Your starting centres").click()
    expect(page.locator(".player")).to_be_in_viewport(ratio=1)
    page.get_by_label("Segments, k", exact=True).focus()
    page.keyboard.press("PageDown")
    page.get_by_label("Speed").focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".inertia")).to_have_text("51")


def test_an_arrow_steps_the_worst_run_right_after_its_tab_is_clicked(tab):
    page = tab.visit("initializers").open_sample("iris").page
    page.get_by_role("tab", name="Replay the worst run").click()
    expect(tab.settle().page.locator(".position")).to_contain_text("1 /")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".position")).to_contain_text("2 /")
