"""The view in use, the way back to the plain one, and which columns carry the segments."""

import streamlit as st

from kmapp.analysis import Analysis
from kmapp.analysis.alternatives import hinted
from kmapp.analysis.charts.fitting import MOST_BARS, carrying
from kmapp.analysis.explaining import carrying_of
from kmapp.phrases import listed, percent
from kmapp.selection.views import wording
from kmapp.selection.views.carrying import NOISE_UNDER
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.tabs import open_tab
from kmapp.ui.text import plain
from kmapp.ui.widgets import attempt, chart, setting, single_click_key

OTHER_WAYS = "Other ways to cut it"


def view_in_use(workspace: Workspace) -> None:
    """Nothing, unless a view is in use, or a clearly better one was only offered because of the user's settings."""
    prepared = workspace.analysis.prepared
    if (name := prepared.features.view) != "plain":
        told = next((notice for notice in workspace.analysis.notices if notice.code == "view"), None)
        sentence = told.removesuffix(told.advice) if told else wording.TITLES[name]
        _offer(workspace, sentence, "Use the columns as they are", "plain")
    elif offered := prepared.offered_view:
        sentence = f"The segments could be built {wording.reason(prepared.search, offered)}"
        _offer(workspace, sentence, "Use that view", offered.name)


def _offer(workspace: Workspace, sentence: str, action: str, name: str) -> None:
    words, button = st.columns([3, 1], vertical_alignment="center")
    words.markdown(f":material/visibility: {plain(sentence)}")
    change = attempt(workspace.change, view=name)
    button.button(action, key=single_click_key("view", name), on_click=change, width="stretch")


def hint(workspace: Workspace) -> None:
    if names := hinted(workspace.analysis.fit):
        titles = listed((wording.TITLES[name].lower() for name in names), quote="", last="or")
        if st.button(OTHER_WAYS, type="tertiary", icon=":material/alt_route:", help=f"Try it {titles}."):
            open_tab(workspace, "compare", OTHER_WAYS)
            st.switch_page("pages/compare.py")


def view_field(workspace: Workspace) -> None:
    search, asked = workspace.analysis.prepared.search, workspace.analysis.settings.preparation.view
    if search.applies or asked != "auto":
        names = [name for name in wording.TITLES if name in ("auto", asked) or search.view(name)]
        told = "The space in which rows are compared. Automatic keeps the columns as they are unless another view "
        told += "is clearly better, and only offers it once you have set columns, a transform or the scaling."
        setting(workspace, st.selectbox, "view", "View", options=names, format_func=wording.TITLES.get, help=told)


def show_carrying(workspace: Workspace) -> None:
    analysis = workspace.analysis
    if analysis.k < 2:
        st.caption("With one segment, no column tells segments apart.")
        return
    found = carrying_of(analysis.fit)
    noise = [name for name in found.noise if name in analysis.features.fitted]
    if noise and len(noise) < len(analysis.features.fitted):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            verb = "differs" if len(noise) == 1 else "differ"
            st.markdown(plain(f"{listed(noise)} hardly {verb} between these segments."), width="stretch")
            kept = [name for name in analysis.features.fitted if name not in noise]
            st.button("Fit only the others", on_click=attempt(workspace.change, **_fitting_only(analysis, kept)))
    chart(carrying(analysis.description), config={"displayModeBar": False})
    rest = f" The best {MOST_BARS} of {len(found.shares)} are shown." if len(found.shares) > MOST_BARS else ""
    st.caption(
        "The share of each column's variation that lies between the segments. A column under "
        f"{percent(NOISE_UNDER)} only adds noise to the distances between these segments.{rest}"
    )


def _fitting_only(analysis: Analysis, kept: list[str]) -> dict[str, object]:
    """The view stays, where it is more than a choice of columns."""
    features = analysis.features
    dropped = dict.fromkeys((*analysis.prepared.plain_features.fitted, *features.fitted), "describe")
    roles = analysis.settings.preparation.roles | {name: role for name, role in dropped.items() if name not in kept}
    return {"roles": roles, "view": "plain" if features.view == "columns" else features.view}
