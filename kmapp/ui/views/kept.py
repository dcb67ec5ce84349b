"""What the page says about kept work: that it is back, what else there is, and remarks that have lost their segment."""

import html
import time
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmapp.phrases import count
from kmapp.segments.edits import Remark
from kmapp.ui.shell.kept import KeptWork
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain, told
from kmapp.ui.widgets import attempt, single_click_key

TROUBLES = {
    "full": "This browser's storage is full, so your latest changes are not kept.",
    "blocked": "This browser blocks kmapp's storage, so your work is not kept.",
    "long": "This work is too large for the browser's storage, so your latest changes are not kept.",
}
_SPANS = {"day": 86_400, "hour": 3_600, "minute": 60}
_MOST_LOST = 10  # shown at a time


def kept_work_line(slot: DeltaGenerator, workspace: Workspace) -> None:
    if trouble := workspace.storage_trouble:
        box = slot.container(key="storage", horizontal=True, vertical_alignment="center")
        box.warning(f"{TROUBLES[trouble]} Save the model on the Score page before you close this tab.")
        if trouble == "full":
            _forget_others(box.popover("Make room"), workspace, "full")
    if not (news := workspace.keeper.news):
        return
    with slot.container(key="news", border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f":blue[:material/history:] {told(news.text)}", width="stretch")
        if news.offer:
            st.button("Use that work", "take_up", on_click=attempt(workspace.take_up, news.offer))
        if news.restored:
            _ways_out(workspace, "news")
        st.button("Dismiss", "dismiss", type="tertiary", on_click=partial(setattr, workspace.keeper, "news", None))


def kept_work_menu(slot: DeltaGenerator, workspace: Workspace) -> None:
    """In the sidebar, once there is something to keep."""
    others, is_kept = workspace.other_work, workspace.holds_work and not workspace.storage_trouble
    if not others and not is_kept:
        return
    label = "Kept in this browser" if is_kept else "Earlier work"
    with slot.popover(label, type="tertiary", icon=":material/save:"), st.container(width=420):
        st.caption("This browser keeps your names, notes and settings, and no rows. Open the table to get them back.")
        if is_kept:
            with st.container(horizontal=True):
                _ways_out(workspace, "menu")
        for work in others:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{plain(work.name)}**, {_age(work)}: {work.contents}", width="stretch")
                st.button("Use", single_click_key("use", work.key), on_click=attempt(workspace.take_up, work))
                st.button("Forget", single_click_key("forget", work.key), on_click=partial(workspace.forget, work))
        _forget_others(st.expander("Forget all other work"), workspace, "menu")


def _forget_others(slot: DeltaGenerator, workspace: Workspace, place: str) -> None:
    slot.caption("Removes the work on every table from this browser, but for what is open now. It cannot be undone.")
    slot.button("Forget it all", f"{place}:forget_all", on_click=workspace.forget_other_work)


def _ways_out(workspace: Workspace, place: str) -> None:
    hint = "Back to the defaults. This work stays in the browser, and the sidebar offers it."
    st.button("Start afresh", f"{place}:afresh", hint, attempt(workspace.start_afresh))
    hint = "Back to the defaults, and remove this work from the browser."
    st.button("Forget this work", f"{place}:forget", hint, attempt(workspace.start_afresh, forget=True))


def _age(work: KeptWork) -> str:
    seconds = time.time() - work.saved
    for unit, span in _SPANS.items():
        if seconds >= span:
            return f"{count(int(seconds // span), unit)} ago"
    return "just now"


def lost_remarks(workspace: Workspace) -> None:
    """Each name or note that no segment matches, whole, to be given to a segment or discarded."""
    description = workspace.analysis.description
    if not (lost := description.lost):
        return
    with st.container(key="lost", border=True):
        more = f" {len(lost) - _MOST_LOST:,} more will follow." if len(lost) > _MOST_LOST else ""
        st.caption(f"No segment matches what you wrote here. It is kept, and goes back if its segment does.{more}")
        for at, remark in enumerate(lost[:_MOST_LOST]):
            _lost_remark(workspace, remark, (at, remark.written, description.fit.key))


def _lost_remark(workspace: Workspace, remark: Remark, subject: object) -> None:
    analysis, key = workspace.analysis, single_click_key("give", subject)

    def label(cluster: int) -> str:
        own = analysis.description.remarks.get(cluster)
        return analysis.titles[cluster] + (" (replaces your name)" if own and own.name and remark.name else "")

    def give() -> None:
        cluster, st.session_state[key] = st.session_state[key], None
        workspace.give_remark(remark, cluster)

    with st.container(horizontal=True, vertical_alignment="center"):
        notes = (f"<span>{html.escape(text)}</span>" for field, text in remark.written.items() if field != "name")
        st.html(f'<div class="lost-remark"><b>{html.escape(remark.name)}</b>{"".join(notes)}</div>')
        st.selectbox(
            "Give it to a segment",
            range(analysis.k),
            None,
            label,
            key,
            on_change=attempt(give),
            placeholder="Give it to a segment",
            label_visibility="collapsed",
            width=320,
        )
        st.button(
            "Discard", single_click_key("discard", subject), on_click=partial(workspace.give_remark, remark, None)
        )
