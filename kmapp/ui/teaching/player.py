"""The player that replays a fit: in a page, or as a file that needs nothing but a browser."""

import html
import json

import streamlit as st

from kmapp.analysis import Analysis
from kmapp.engine.clustering import Clustering
from kmapp.ui.assets import asset
from kmapp.ui.teaching.playback import animation

_SCRIPTS = ("teaching/pen.js", "teaching/board.js", "teaching/controls.js", "teaching/player.js")
_OFFLINE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; \
script-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; background: light-dark(#fff, #0f131a); --player-height: calc(100vh - 32px); }}
body {{ margin: 16px 24px; }}
{css}
.code {{ font-size: 0.9em; }} /* system fonts run wider than the app's */
</style>
{markup}
<script type="module">
{script}
mount({{ parentElement: document, data: {data} }});
</script>
</html>
"""


def player(analysis: Analysis, clustering: Clustering | None = None, *, key: str, init: str | None = None) -> None:
    """Replay the analysis's fit, or another `clustering` of its features; name that one's `init` to see it seeded."""
    component = st.components.v2.component(
        "player", html=asset("teaching/player.html"), css=asset("teaching/player.css"), js=asset(*_SCRIPTS)
    )
    component(key=key, data=animation(analysis, clustering, init))


def offline_page(analysis: Analysis) -> str:
    data = json.dumps(animation(analysis), separators=(",", ":"))
    return _OFFLINE.format(
        title=html.escape(f"k-means on {analysis.table.name}, step by step"),
        css=asset("teaching/player.css"),
        markup=asset("teaching/player.html"),
        script=asset(*_SCRIPTS),
        data=data.replace("<", "\\u003c"),  # so that no name can end the script
    )
