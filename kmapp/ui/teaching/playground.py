"""The Playground's canvas: gestures come in, Python computes, and pictures go out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from kmapp.engine.seeding.initializers import INITIALIZERS
from kmapp.errors import InputError
from kmapp.figures.style import MUTED, PALETTE, SYMBOLS
from kmapp.teaching.playground.columns import drawable, scene_of_columns
from kmapp.teaching.playground.drawing import CODE, snapshot
from kmapp.teaching.playground.gestures import MOST_GESTURES, read_gestures
from kmapp.teaching.playground.lessons import LESSONS, lesson
from kmapp.teaching.playground.links import link_to, linked_scene
from kmapp.teaching.playground.photos import original_address
from kmapp.teaching.playground.scene import MOST_CENTERS, MOST_POINTS, Scene
from kmapp.teaching.playground.shapes import SHAPES, WORLD
from kmapp.teaching.playground.state import ERASER, Playground
from kmapp.ui.assets import asset
from kmapp.ui.editors.start import INITS
from kmapp.ui.shell.store import STORE
from kmapp.ui.teaching.exercises import open_exercises
from kmapp.ui.teaching.offline import offline_file
from kmapp.ui.views.downloads import download

_STYLES = ("teaching/player.css", "teaching/playground.css")
_SCRIPTS = tuple(f"teaching/{name}.js" for name in ("pen", "board", "controls", "easel", "playground"))
_LESSON_MENU = [(key, f"{at}. {title}") for at, (key, (title, _)) in enumerate(LESSONS.items(), 1)]
_FIXED = {
    "map": {"bounds": [(0, 0), WORLD], "colors": PALETTE, "symbols": SYMBOLS, "muted": MUTED},
    "lessons": _LESSON_MENU,
    "shapes": [(key, shape.title) for key, shape in SHAPES.items()],
    "inits": [(init, INITS[init].replace("rows", "points")) for init in INITIALIZERS],
    "code": CODE,
    "eraser": ERASER,
    "mostCenters": MOST_CENTERS,
    "mostGestures": MOST_GESTURES,
}


def open_link(playground: Playground, link: dict[str, str]) -> None:
    _open(playground, partial(linked_scene, link))


def _open(playground: Playground, make: Callable[[], Scene]) -> None:
    """A refusal shows on the board until the next gesture, as any other does."""
    try:
        playground.open(make())
    except InputError as error:
        st.session_state["playground:outcome"] = ([playground.scene], str(error))


@st.fragment
def canvas(playground: Playground, table: pd.DataFrame | None) -> None:
    """A gesture reruns this fragment alone."""
    bar = st.container(key="playground_bar", horizontal=True, vertical_alignment="center")
    with bar:
        if key := playground.scene.lesson:
            about = "One HTML file that asks the question and plays the answer, with no server."
            make, icon = partial(offline_lesson, key), ":material/download:"
            download(
                "Download this lesson", make, f"lesson-{key}.html", "text/html", help=about, icon=icon, type="tertiary"
            )
        elif table is not None and len(columns := drawable(table)) > 1:
            _offer_columns(playground, table, columns)
    if bar.button("Exercises", icon=":material/edit_note:", type="tertiary", on_click=open_exercises):
        st.rerun()
    sequence, refusal = st.session_state.pop("playground:outcome", ([playground.scene], ""))
    component = st.components.v2.component(
        "playground", html=asset("teaching/playground.html"), css=asset(*_STYLES), js=asset(*_SCRIPTS)
    )
    heard = {"heard": st.session_state.get("playground:heard"), "refusal": refusal, "canUndo": playground.can_undo}
    component(key="playground", data=_FIXED | heard | picture(sequence), on_message_change=partial(_hear, playground))


def _offer_columns(playground: Playground, table: pd.DataFrame, columns: list[str]) -> None:
    with st.popover("Use the table", icon=":material/table:", type="tertiary"):
        across, up = st.selectbox("Across", columns), st.selectbox("Up", columns, index=1)
        st.caption(f"Both are standardised. Of the rows that have both, up to {MOST_POINTS:,} are drawn at random.")
        make = partial(scene_of_columns, table, across, up)
        st.button("Put them on the board", type="primary", on_click=_open, args=(playground, make))


def offline_lesson(key: str) -> str:
    """The question, and every scene of the answer as it was recorded."""
    taught = lesson(key)
    scenes = taught.reveal
    if scenes[0].panes[0].steps > taught.scene.panes[0].steps:  # so that Rewind goes back to the start
        scenes = [taught.scene, *scenes]
    reveal = [replace(scene, lesson=key, guess=taught.right) for scene in scenes]
    recording = {
        "fixed": _FIXED | {"recorded": True, "lessons": [entry for entry in _LESSON_MENU if entry[0] == key]},
        "asked": picture([taught.scene]),
        "told": picture(reveal),
        "nexts": [scene.next_step or "assign" for scene in reveal[:-1]] + [None],
    }
    markup, script = asset("teaching/playground.html"), asset(*_SCRIPTS, "teaching/recorded.js")
    return offline_file(f"k-means: {LESSONS[key][0]}", markup, asset(*_STYLES), script, "playRecording", recording)


def _hear(playground: Playground) -> None:
    """The browser repeats a message until it is answered, so each is acted on only once."""
    state = st.session_state
    message = state.playground.message
    if not isinstance(message, dict) or (name := str(message.get("id"))[:40]) == state.get("playground:heard"):
        return
    state["playground:heard"] = name
    STORE.get(state.token)  # playing counts as use of the workspace
    sequence, refusal = [playground.scene], ""
    try:
        for gesture in read_gestures(message.get("gestures")):
            sequence = playground.apply(gesture)
    except InputError as error:
        refusal = str(error)
    state["playground:outcome"] = (sequence, refusal)


def picture(sequence: list[Scene]) -> dict[str, Any]:
    """The scenes of a sequence share each board's points, and the last is the present one."""
    scene = sequence[-1]
    return {
        "points": [[] if scene.is_photo else pane.start.points.tolist() for pane in scene.panes],
        "axes": scene.axes and scene.axes._asdict(),
        "sequence": [[snapshot(pane) for pane in shown.panes] for shown in sequence],
        "photo": original_address() if scene.is_photo else None,
        "next": scene.next_step,
        "shape": scene.preset[0] if scene.preset else "",
        "k": scene.natural_k,
        "link": link_to(scene),
        "lesson": scene.lesson and _lesson(scene.lesson, scene.guess),
    }


def _lesson(key: str, guess: int | None) -> dict[str, Any]:
    """The answer stays here until a prediction is made."""
    taught = lesson(key)
    asked = ("setup", "question", "choices", "marks", "axes", "ticks", "invitation")
    told = () if guess is None else ("right", "answer", "charts")
    second = taught.second_axes and taught.second_axes._asdict()
    return {"key": key, "guess": guess, "secondAxes": second} | {
        name: getattr(taught, name) for name in (*asked, *told)
    }
