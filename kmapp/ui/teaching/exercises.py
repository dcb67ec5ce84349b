"""Homework in the app: a student types each step, and is shown the first that went wrong."""

from functools import partial

import streamlit as st

from kmapp.teaching.exercises.marking import Slip, first_slip
from kmapp.teaching.exercises.printing import sheet, worked_key
from kmapp.teaching.exercises.problems import KINDS, LAST_SEED, MOST_EXERCISES, exercises
from kmapp.teaching.exercises.worked import Exercise, Step
from kmapp.ui.text import plain
from kmapp.ui.views.downloads import download

_USUAL_COUNT = 10
_NARROW, _WIDE = 72, 120  # a blank's width in pixels, under a letter and under words


def open_exercises() -> None:
    st.query_params["exercise"] = "1"


def homework() -> None:
    """The address holds the sheet and the exercise, so a teacher can link to one."""
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    seed = _in_address(bar, "sheet", "Sheet", LAST_SEED, least=0)
    number = _in_address(bar, "exercise", "Exercise", MOST_EXERCISES, least=1)
    with bar.popover("Print", icon=":material/print:"):
        count = st.number_input("Exercises on the sheet", 1, MOST_EXERCISES, _USUAL_COUNT)
        download("The sheet", partial(sheet, count, seed), f"sheet-{seed}.html", "text/html", width="stretch")
        download("The worked key", partial(worked_key, count, seed), f"key-{seed}.html", "text/html", width="stretch")
    bar.button("Back to the board", icon=":material/arrow_back:", type="tertiary", on_click=st.query_params.clear)

    exercise = exercises(number, seed)[-1]
    st.subheader(f"{number}. {KINDS[exercise.kind].title}", anchor=False)
    st.markdown(exercise.task)
    _answer_form(exercise, f"exercise-{seed}-{number}")


def _in_address(bar: st.delta_generator.DeltaGenerator, name: str, label: str, most: int, least: int) -> int:
    key, linked = f"homework-{name}", st.query_params.get(name, "1")
    usable = linked.isdecimal() and len(linked) <= len(str(most)) and least <= int(linked) <= most
    if not usable:
        st.warning(f"This link names no {name} from {least} to {most:,}, so {name} 1 is open.")
    st.session_state[key] = int(linked) if usable else 1

    def keep() -> None:
        st.query_params[name] = str(st.session_state[key])

    return bar.number_input(label, least, most, key=key, on_change=keep, width=150)


def _answer_form(exercise: Exercise, key: str) -> None:
    with st.form(key, border=False):
        st.container(key="exercise_points").markdown(f"**{exercise.statement}**")
        answers = [_blanks(step, number, key) for number, step in enumerate(exercise.steps, 1)]
        if not st.form_submit_button("Check", type="primary"):
            return
        if slip := first_slip(exercise, answers):
            _tell(slip, exercise.steps[slip.step])
        else:
            st.success("Every step is right.", icon=":material/check_circle:")


def _blanks(step: Step, number: int, key: str) -> list[str]:
    st.markdown(f"**Step {number}. {step.title}.** {step.ask}")
    row, typed = st.container(horizontal=True), []
    for at, blank in enumerate(step.blanks):
        width = _NARROW if len(blank.label) == 1 else _WIDE
        typed.append(row.text_input(blank.label, key=f"{key}-{number}-{at}", width=width, autocomplete="off"))
    return typed


def _tell(slip: Slip, step: Step) -> None:
    where = f"step {slip.step + 1} ({step.title})"
    if slip.why == "empty":
        so_far = "Right so far. " if slip.step else ""
        st.info(f"{so_far}Go on with {where}: **{slip.blank.label}** is empty.")
    elif slip.why == "unreadable":
        st.warning(f"In {where}, **{slip.blank.label}** is not a number. Write it as 2.5 or 5/2.")
    else:
        wrong = f"**The first slip is in {where}.** For {slip.blank.label} you wrote {plain(slip.typed)}."
        st.error(f"{wrong}\n\n{slip.blank.working}", icon=":material/error:")
