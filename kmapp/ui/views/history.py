"""What has been done to shape the segments, in the order in which it applies. Each step can be undone on its own."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import streamlit as st

from kmapp.phrases import count, number, percent
from kmapp.prepare.tailoring.lassos import described
from kmapp.settings import Fitting
from kmapp.settings.fitting import NO_LIMITS, conditions_in
from kmapp.ui.editors.tailoring import remove_columns
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.views.kept import lost_remarks
from kmapp.ui.widgets import attempt, notices, single_click_key

_LONGEST_LABEL = 90
_MOST_FORMULAS = 3  # that are listed one by one
_SHOWN_HERE = ("shaped", "inside-segment", "name-unmatched")  # the codes of notices that are shown in another way


class Entry(NamedTuple):
    text: str
    undo: Callable[[], None]
    is_set_aside: bool = False


def history_and_notices(workspace: Workspace) -> None:
    if found := list(entries(workspace)):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="history"):
            st.caption("Shaped by", width="content")
            for at, entry in enumerate(found):
                _chip(entry, at)
            if (fitted := workspace.analysis.fit.clustering.original.k) != workspace.analysis.k:
                st.caption(f"k = {fitted} became {count(workspace.analysis.k, 'segment')}.", width="content")
    notices(notice for notice in workspace.analysis.description.notices if notice.code not in _SHOWN_HERE)
    lost_remarks(workspace)


def _chip(entry: Entry, at: int) -> None:
    label = entry.text if len(entry.text) <= _LONGEST_LABEL else f"{entry.text[: _LONGEST_LABEL - 1]}…"
    st.button(
        f"~~{plain(label)}~~ (set aside)" if entry.is_set_aside else plain(label),
        key=single_click_key("history", at, entry.text),
        help=f"Undo: {plain(entry.text)}",
        icon=":material/close:",
        icon_position="right",
        on_click=attempt(entry.undo),
    )


def entries(workspace: Workspace) -> Iterator[Entry]:
    analysis = workspace.analysis
    preparation, fitting = analysis.settings.preparation, analysis.settings.fitting
    if len(formulas := preparation.derive) > _MOST_FORMULAS:
        yield Entry(f"{len(formulas)} derived columns", partial(remove_columns, workspace, set(formulas)))
    else:
        for name, formula in formulas.items():
            yield Entry(f"{name} = {formula}", partial(remove_columns, workspace, {name}))
    conditions = [condition.text for condition in conditions_in(preparation.where) or ()]
    for condition, others in _each_with_the_others(conditions):
        yield Entry(f"Only {condition}", partial(workspace.change, where=" and ".join(others)))
    for lasso, others in _each_with_the_others(list(preparation.lassos)):
        yield Entry(described(lasso), partial(workspace.change, lassos=others))
    if fitting.limits_sizes:
        yield Entry(_limits_in_words(fitting), partial(workspace.change, **NO_LIMITS))
    taken, words = analysis.fit.steps, analysis.description.steps
    for at, (_, others) in enumerate(_each_with_the_others([one.step.text for one in taken])):
        text = words[at][0].upper() + words[at][1:]
        yield Entry(text, partial(workspace.change, steps=others), bool(taken[at].obstacle))


def _each_with_the_others(items: list[str]) -> Iterator[tuple[str, list[str]]]:
    return ((item, items[:at] + items[at + 1 :]) for at, item in enumerate(items))


def _limits_in_words(fitting: Fitting) -> str:
    bounds = {"at least": fitting.min_size, "at most": fitting.max_size}
    said = [f"{words} {percent(size) if size < 1 else number(size)}" for words, size in bounds.items() if size]
    told = "Equal sizes" if fitting.equal_sizes else f"Sizes of {' and '.join(said)}"
    return f"{told}, by {fitting.size_by}" if fitting.size_by else told
