from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from kmapp.teaching.playground import photos
from kmapp.teaching.playground.lessons import LESSONS, lesson
from kmapp.teaching.replay.captions import digits
from kmapp.ui.teaching.playground import offline_lesson

ON_SCREEN = """(root, place) => {
    const { board } = root.playground.easels[0], box = board.canvas.getBoundingClientRect();
    const [x, y] = board.toScreen(place);
    return [box.x + x, box.y + y];
}"""
# Any sooner, a double click would be the one that placed the centre.
LONG_SINCE_PLACED = "root => performance.now() - root.playground.easels[0].placedAt > 600"
OVERFLOWING = """root => [...root.querySelectorAll(".screen, .controls, .lesson, .words")]
    .filter((part) => part.scrollHeight > part.clientHeight + 2 || part.scrollWidth > part.clientWidth + 2)
    .map((part) => part.className)"""


class Hand:
    def __init__(self, tab):
        self.page, self.root = tab.page, tab.page.locator(".playground")

    def at(self, *place):
        return self.root.evaluate(ON_SCREEN, place)

    def click(self, *place, **options):
        self.page.mouse.click(*self.at(*place), **options)

    def drag(self, start, end, release=True):
        self.page.mouse.move(*self.at(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(*end), steps=8)
        if release:
            self.page.mouse.up()

    def swipe(self, start, end):
        """A drag with a finger."""
        screen = self.page.context.new_cdp_session(self.page)
        for step, (x, y) in enumerate(np.linspace(self.at(*start), self.at(*end), 8).tolist()):
            touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            screen.send("Input.dispatchTouchEvent", touch)
        self.page.wait_for_timeout(200)  # a finger that lifts at speed flings, and the next tap only stops that
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return self.drawn()

    def press(self, button, nth=0):
        self.page.get_by_role("button", name=button, exact=True).nth(nth).click()
        return self.drawn()

    def drawn(self, pane=0):
        """What the canvas shows once Python has answered, at the end of any animation."""
        self.page.wait_for_function("root => !root.playground.unanswered.length", arg=self.root.element_handle())
        self.root.evaluate("root => (root.playground.skip(), root.playground.redraw())")
        scene = self.root.evaluate("(root, pane) => root.playground.easels[pane].board.scene", pane)
        return {name: np.array(scene[name]) for name in ("points", "labels", "centers")}


def test_paint_place_step_drag_and_undo(tab):
    page, hand = tab.visit("playground").page, Hand(tab)
    assert not len(hand.press("Clear")["points"])
    hand.drag((2, 2), (2, 8))
    hand.drag((12, 2), (12, 8))
    hand.click(7.5, 5)
    painted = hand.drawn()["points"]
    assert len(painted) > 30 and painted[-1] == pytest.approx([7.5, 5], abs=0.05)
    hand.press("Erase")
    hand.drag((6, 5), (9, 5))
    points = hand.drawn()["points"]
    right = points[:, 0] > 7
    assert np.array_equal(points, painted[:-1]) and np.abs(points[:, 0] - 2 - 10 * right).max() < 0.6

    hand.press("Centres")
    for place in [(5, 5), (10, 5), (7, 9), (7, 1)]:
        hand.click(*place)
    hand.click(7, 9, button="right")
    hand.drawn()
    page.wait_for_function(LONG_SINCE_PLACED, arg=hand.root.element_handle())
    page.mouse.dblclick(*hand.at(7, 1))
    assert hand.drawn()["centers"] == pytest.approx(np.array([(5, 5), (10, 5)]), abs=0.05)
    assert np.array_equal(hand.press("Assign")["labels"], right)
    page.keyboard.press("ArrowRight")
    means = np.array([points[~right].mean(axis=0), points[right].mean(axis=0)])
    assert hand.drawn()["centers"] == pytest.approx(means, abs=0.001)

    hand.drag(means[0], (14.5, 9.5))
    dragged = hand.drawn()
    assert dragged["centers"][0] == pytest.approx([14.5, 9.5], abs=0.05)
    exact = np.array([dragged["centers"][0], means[1]])  # a drawn mean is rounded, which can turn a near tie
    assert np.array_equal(dragged["labels"], np.square(points[:, None] - exact).sum(axis=2).argmin(axis=1))
    hand.drag((14.5, 9.5), (16.5, 9))
    assert len(hand.drawn()["centers"]) == 1
    hand.press("Undo")
    assert hand.press("Undo")["centers"] == pytest.approx(means, abs=0.001)

    tab.go("Steps").go("Playground").refresh()
    assert np.array_equal(hand.drawn()["points"], points)
    page.get_by_role("button", name="Run to the end").click()
    expect(page.locator(".title")).to_have_text("Converged")


def test_two_starts_play_to_the_end_and_a_link_hands_them_on(new_tab):
    tab = new_tab().visit("playground?shape=moons&seed=4")
    page, hand = tab.page, Hand(tab)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    hand.press("Two starts")
    hand.press("Seed", 0)
    hand.press("Seed", 1)
    starts = [hand.drawn(pane) for pane in (0, 1)]
    page.get_by_role("button", name="Run to the end").click()
    expect(page.locator(".title")).to_have_text(["Converged"] * 2)
    assert not hand.root.evaluate(OVERFLOWING)
    hand.press("Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.startswith(f"{tab.url}/playground?") and "shape=moons&seed=4&centres=" in link
    assert page.evaluate("sessionStorage['kmapp.token']") not in link

    pupil = new_tab().visit(link.removeprefix(f"{tab.url}/"))
    for pane, start in enumerate(starts):
        assert all(np.array_equal(value, start[name]) for name, value in Hand(pupil).drawn(pane).items())
    pupil.visit("playground?centres=1_2_3")
    expect(pupil.page.get_by_text("This link is damaged")).to_be_visible()
    assert np.array_equal(Hand(pupil).drawn()["centers"], starts[0]["centers"])


def test_the_sum_of_squares_follows_a_centre_that_is_still_held(tab):
    page, hand = tab.visit("playground?lesson=mean").page, Hand(tab)
    hand.drag(hand.drawn()["centers"][0], (5, 8), release=False)
    held = hand.drawn()
    assert held["centers"][0] == pytest.approx([5, 8], abs=0.05)
    expect(page.locator(".inertia")).to_have_text(digits(np.square(held["points"] - held["centers"]).sum()))
    page.mouse.up()
    hand.press("A, in the crowd")
    tab.refresh()
    expect(page.locator(".asking")).to_contain_text("You said “A, in the crowd”")
    assert hand.drawn()["centers"][0] == pytest.approx(held["points"].mean(axis=0))


def test_every_lesson_asks_then_answers_on_one_screen(new_tab):
    tab = new_tab("dark").visit("playground?lesson=steps")
    page, hand = tab.page, Hand(tab)
    for key in LESSONS:
        taught = lesson(key)
        expect(page.locator(".story")).to_contain_text(taught.setup)
        assert not hand.root.evaluate(OVERFLOWING)
        drawn = hand.press(taught.choices[taught.right])
        expect(page.locator(".lesson")).to_contain_text(taught.answer)
        expect(page.locator(".asking")).to_contain_text("You were right")
        if key == "photo":
            expect(page.locator(".photo").nth(1)).to_have_js_property("naturalWidth", photos.SIZE[0])
        else:
            assert np.array_equal(drawn["labels"], taught.reveal[-1].panes[0].frame.labels)
        box = page.locator(".bottom").bounding_box()
        assert box["y"] + box["height"] <= 768 and not hand.root.evaluate(OVERFLOWING)
        if key != "photo":
            hand.press("Next lesson")


def test_the_controls_follow_the_boards_after_a_lesson_and_a_refresh(tab):
    page, hand = tab.visit("playground?lesson=start").page, Hand(tab)
    hand.press("No, it gets stuck")
    hand.press("Experiment with this scene")
    for _ in range(2):
        for pane, init in enumerate(["random", "k-means++"]):
            expect(page.locator(".playground select.init").nth(pane)).to_have_value(init)
            expect(page.locator(".playground select.k").nth(pane)).to_have_value("5")
        tab.refresh()


def test_quick_presses_each_take_a_step_and_capitals_count(tab):
    page, hand = tab.visit("playground").page, Hand(tab)
    page.get_by_label("Initializer").select_option("random")
    hand.press("Seed")
    hand.root.focus()
    for _ in range(4):
        page.keyboard.press("ArrowRight")
        slowly = hand.drawn()
    slow_title = page.locator(".title").inner_text()
    hand.press("Rewind")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    assert np.array_equal(hand.drawn()["centers"], slowly["centers"])
    expect(page.locator(".title")).to_have_text(slow_title)
    page.keyboard.press("R")
    expect(page.locator(".title")).to_have_text("Converged")


@pytest.mark.parametrize(("width", "height"), [(960, 700), (390, 800)])
def test_two_boards_leave_the_buttons_free_in_a_small_window(new_tab, width, height):
    tab = new_tab(width=width, height=height).visit("playground")
    hand = Hand(tab)
    hand.press("Two starts")
    hand.press("Seed", 1)
    assert hand.press("Assign") and not hand.root.evaluate(OVERFLOWING)
    assert all(board.bounding_box()["width"] > 250 for board in tab.page.locator(".board").all())


def test_a_phone_plays_by_touch(new_tab):
    tab = new_tab(width=390, height=750, touch=True).visit("playground")
    page, hand = tab.page, Hand(tab)
    before = len(hand.drawn()["points"])
    page.touchscreen.tap(*hand.at(3, 3))
    assert hand.drawn()["centers"][0] == pytest.approx([3, 3], abs=0.1)
    assert hand.swipe((3, 3), (10, 8))["centers"] == pytest.approx(np.array([[10, 8]]), abs=0.1)
    page.get_by_role("button", name="Paint").tap()
    expect(page.get_by_role("button", name="Paint")).to_have_attribute("aria-pressed", "true")
    assert len(hand.swipe((7, 9), (7, 1))["points"]) > before + 20

    page.get_by_label("Lesson", exact=True).select_option("mixture")
    page.get_by_role("button", name="The mixture").tap()
    hand.drawn()
    for board in page.locator(".board").all():
        expect(board).to_be_in_viewport(ratio=0.99)
        assert board.bounding_box()["y"] + board.bounding_box()["height"] <= page.locator(".bottom").bounding_box()["y"]

    tab.visit("steps").open_sample("iris")
    expect(forward := page.get_by_role("button", name="Step forward")).to_be_in_viewport(ratio=1)
    forward.tap()
    expect(page.locator(".title")).to_have_text("Seed 1 of 3")


def test_an_offline_lesson_asks_then_plays_its_recorded_steps(new_tab, tmp_path):
    (file := tmp_path / "lesson.html").write_text(offline_lesson("steps"), encoding="utf-8")
    tab, taught = new_tab(url="file:"), lesson("steps")
    page, hand = tab.page, Hand(tab)
    page.goto(file.as_uri())
    expect(page.locator(".asking")).to_contain_text(taught.question)
    assert np.array_equal(hand.press("Moving")["labels"], taught.reveal[-1].panes[0].frame.labels)
    expect(page.locator(".lesson")).to_contain_text(taught.answer)
    assert hand.press("Rewind")["centers"] == pytest.approx(taught.scene.panes[0].centers)
    assigned = hand.press("Assign")
    means = [assigned["points"][assigned["labels"] == own].mean(axis=0) for own in range(3)]
    assert hand.press("Move")["centers"] == pytest.approx(np.array(means), abs=0.001)


def test_an_open_playground_answers_again_after_the_server_restarts(serve, new_tab):
    app = ("-m", "streamlit", "run", "app.py", "--server.port={port}")
    with serve(*app) as url:
        tab = new_tab(url=url).visit("playground?centres=3_3")
    with serve(*app, port=urlsplit(url).port):
        expect(tab.page.locator(".title")).to_have_text("No centres yet", timeout=60_000)  # the new server's board
        hand = Hand(tab.settle())
        hand.click(12, 7)
        assert hand.press("Assign")["labels"].min() == 0
