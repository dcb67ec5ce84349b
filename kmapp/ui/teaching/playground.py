"""The Playground's canvas: gestures come in, Python computes, and pictures go out."""

from functools import partial
from typing import Any

import streamlit as st

from kmapp.engine.seeding.initializers import INITIALIZERS
from kmapp.errors import InputError
from kmapp.figures.style import MUTED, PALETTE, SYMBOLS
from kmapp.teaching.playground.drawing import CODE, snapshot
from kmapp.teaching.playground.gestures import MOST_GESTURES, read_gestures
from kmapp.teaching.playground.lessons import LESSONS, lesson
from kmapp.teaching.playground.links import link_to, linked_scene
from kmapp.teaching.playground.scene import MOST_CENTERS, Scene
from kmapp.teaching.playground.shapes import SHAPES, WORLD
from kmapp.teaching.playground.state import ERASER, Playground
from kmapp.ui.assets import asset
from kmapp.ui.editors.start import INITS
from kmapp.ui.shell.store import STORE
from kmapp.ui.teaching.exercises import open_exercises

_FIXED = {
    "map": {"bounds": [(0, 0), WORLD], "colors": PALETTE, "symbols": SYMBOLS, "muted": MUTED},
    "lessons": [(key, f"{at}. {title}") for at, (key, (title, _)) in enumerate(LESSONS.items(), 1)],
    "shapes": [(key, shape.title) for key, shape in SHAPES.items()],
    "inits": [(init, INITS[init].replace("rows", "points")) for init in INITIALIZERS],
    "code": CODE,
    "eraser": ERASER,
    "mostCenters": MOST_CENTERS,
    "mostGestures": MOST_GESTURES,
}


def open_link(playground: Playground, link: dict[str, str]) -> None:
    """A refusal shows on the board until the next gesture, as any other does."""
    try:
        playground.open(linked_scene(link))
    except InputError as error:
        st.session_state["playground:outcome"] = ([playground.scene], str(error))


@st.fragment
def canvas(playground: Playground) -> None:
    """A gesture reruns this fragment alone."""
    bar = st.container(key="playground_bar", horizontal=True, vertical_alignment="center")
    if bar.button("Exercises", icon=":material/edit_note:", type="tertiary", on_click=open_exercises):
        st.rerun()
    sequence, refusal = st.session_state.pop("playground:outcome", ([playground.scene], ""))
    component = st.components.v2.component(
        "playground",
        html=asset("teaching/playground.html"),
        css=asset("teaching/player.css", "teaching/playground.css"),
        js=asset(
            "teaching/pen.js",
            "teaching/board.js",
            "teaching/controls.js",
            "teaching/easel.js",
            "teaching/playground.js",
        ),
    )
    heard = {"heard": st.session_state.get("playground:heard"), "refusal": refusal, "canUndo": playground.can_undo}
    component(key="playground", data=_FIXED | heard | picture(sequence), on_message_change=partial(_hear, playground))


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
    """The scenes of a sequence share their points, and the last is the present one."""
    scene = sequence[-1]
    return {
        "points": scene.points.tolist(),
        "sequence": [[snapshot(pane) for pane in shown.panes] for shown in sequence],
        "next": scene.next_step,
        "shape": scene.preset[0] if scene.preset else "",
        "k": scene.natural_k,
        "link": link_to(scene),
        "lesson": scene.lesson and _lesson(scene.lesson, scene.guess),
    }


def _lesson(key: str, guess: int | None) -> dict[str, Any]:
    """The answer stays here until a prediction is made."""
    taught = lesson(key)
    asked = ("setup", "question", "choices", "marks", "axes", "ticks")
    told = () if guess is None else ("right", "answer", "charts")
    return {"key": key, "guess": guess} | {name: getattr(taught, name) for name in (*asked, *told)}
