"""Homework in the app: a student types each step, and is shown the first that went wrong."""

from functools import partial

import streamlit as st

from kmapp.teaching.exercises.marking import Slip, first_slip
from kmapp.teaching.exercises.printing import sheet, worked_key
from kmapp.teaching.exercises.problems import KINDS, LAST_SEED, MOST_EXERCISES, exercises
from kmapp.teaching.exercises.sketch import sketch
from kmapp.teaching.exercises.worked import Exercise, Step
from kmapp.ui.text import plain
from kmapp.ui.views.downloads import download

_USUAL_COUNT = 10
_NARROW, _WIDE = 52, 83  # a blank's width in pixels, so that a step fits one line of a phone
_FEW_BLANKS = 4

Answers = list[list[str]]  # what was typed in each blank of each step


def open_exercises() -> None:
    st.query_params["exercise"] = "1"


def homework(handed_in: dict[str, Answers]) -> None:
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
    _answer_form(exercise, f"exercise-{seed}-{number}", handed_in)


def _in_address(bar: st.delta_generator.DeltaGenerator, name: str, label: str, most: int, least: int) -> int:
    key, linked = f"homework-{name}", st.query_params.get(name, "1")
    usable = linked.isdecimal() and len(linked) <= len(str(most)) and least <= int(linked) <= most
    if not usable:
        st.warning(f"This link names no {name} from {least} to {most:,}, so {name} 1 is open.")
    st.session_state[key] = int(linked) if usable else 1

    def keep() -> None:
        st.query_params[name] = str(st.session_state[key])

    return bar.number_input(label, least, most, key=key, on_change=keep, width=150)


def _answer_form(exercise: Exercise, key: str, handed_in: dict[str, Answers]) -> None:
    """Marks what was last checked, beside the steps and in a line that stays on screen."""
    keys = [[f"{key}-{number}-{at}" for at in range(len(step.blanks))] for number, step in enumerate(exercise.steps)]
    answers = handed_in.get(key)
    slip = first_slip(exercise, answers) if answers else None
    right_steps = slip.step if slip else len(answers or ())

    def hand_in() -> None:
        handed_in[key] = [[st.session_state[blank] for blank in blanks] for blanks in keys]

    with st.form(key, border=False):
        st.container(key="exercise_points").markdown(f"**{exercise.statement}**")
        st.container(key="exercise_sketch").image(sketch(exercise))
        for at, step in enumerate(exercise.steps):
            mark = " :green-badge[:material/check: Right]" if at < right_steps else ""
            st.markdown(f"**Step {at + 1}. {step.title}.** {step.ask}{mark}")
            _blanks(step, keys[at], answers[at] if answers else [""] * len(step.blanks))
            under = st.container()  # always there, so that the blanks below keep their place and the focus
            if slip and slip.step == at and slip.why == "wrong":
                under.error(f"For {slip.blank.label} you wrote {plain(slip.typed)}.", icon=":material/error:")
                under.expander(f"The working for {slip.blank.label}").markdown(slip.blank.working)
        bar = st.container(key="exercise_verdict", horizontal=True, vertical_alignment="center")
        bar.form_submit_button("Check", type="primary", on_click=hand_in)
        if answers:
            bar.markdown(_verdict(slip, exercise), width="stretch")


def _blanks(step: Step, keys: list[str], typed: list[str]) -> None:
    row = st.container(horizontal=True, gap="xsmall")
    width = _NARROW if len(step.blanks) > _FEW_BLANKS else _WIDE
    for blank, key, text in zip(step.blanks, keys, typed, strict=True):
        row.text_input(blank.label, text, key=key, width=width, autocomplete="off")


def _verdict(slip: Slip | None, exercise: Exercise) -> str:
    if slip is None:
        return ":green[**Every step is right.**]"
    where, label = f"step {slip.step + 1} ({exercise.steps[slip.step].title})", slip.blank.label
    if slip.why == "empty":
        return f"{'Right so far. ' if slip.step else ''}Go on with {where}: **{label}** is empty."
    if slip.why == "unreadable":
        return f":orange[In {where}, **{label}** is not a number. Write it as 2.5 or 5/2.]"
    return f":red[**The first slip is in {where}, at {label}.**]"
