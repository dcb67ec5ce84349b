"""The player that replays a fit: in a page, or as a file that needs nothing but a browser."""

import streamlit as st

from kmapp.analysis import Analysis
from kmapp.engine.clustering import Clustering
from kmapp.ui.assets import asset
from kmapp.ui.teaching.offline import offline_file
from kmapp.ui.teaching.playback import animation

_SCRIPTS = ("teaching/pen.js", "teaching/board.js", "teaching/controls.js", "teaching/player.js")


def player(analysis: Analysis, clustering: Clustering | None = None, *, key: str, init: str | None = None) -> None:
    """Replay the analysis's fit, or another `clustering` of its features; name that one's `init` to see it seeded."""
    component = st.components.v2.component(
        "player", html=asset("teaching/player.html"), css=asset("teaching/player.css"), js=asset(*_SCRIPTS)
    )
    component(key=key, data=animation(analysis, clustering, init))


def offline_page(analysis: Analysis) -> str:
    title = f"The fit of {analysis.table.name}, step by step"
    markup, css = asset("teaching/player.html"), asset("teaching/player.css")
    return offline_file(title, markup, css, asset(*_SCRIPTS), "mount", animation(analysis))
