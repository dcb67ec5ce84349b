"""One look for every figure. A cluster has the same colour and shape wherever it is drawn."""

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import plotly.graph_objects as go

# Spread apart under simulated protanopia, deuteranopia and tritanopia, and visible on white and on near-black.
PALETTE = ("#4B83BA", "#ED8300", "#1CBC86", "#D02900", "#792FD0", "#3AD1FF", "#FF9CC9", "#C7CD3B", "#A42F52", "#306290")
# Each next colour is the one farthest in OKLab from all before it. With these, every segment of a deck has its own.
_MORE = """
    #007800 #B478FF #00F096 #F04B96 #968700 #785A2D #6969FF #B42DA5 #008778 #87A5F0 #FFB478 #B4695A #C387C3
    #B4A569 #004BD2 #FF4B3C #784B78 #F069E1 #00A500 #00A5B4 #9669A5 #87D2A5 #0096FF #78C300 #695AB4 #C34B78
    #FF8778 #1E695A #C35AD2 #D2B4FF #965AE1 #78B4A5 #699669 #871EA5 #78E1E1 #D27887 #F0A500 #D2D296
"""
COLORS = (*PALETTE, *_MORE.split())
# Plotly's names. Eleven shapes against 48 colours give 528 clusters a pair of their own.
SYMBOLS = (
    "circle",
    "square",
    "triangle-up",
    "diamond",
    "cross",
    "triangle-down",
    "x",
    "star",
    "pentagon",
    "triangle-right",
    "triangle-left",
)
ACCENT = "#2F76C4"
MUTED = "#8B8F98"
# For shaded cells: like no segment's colour, and light enough for dark text in both themes.
ABOVE, BELOW = "#F7D354", "#A9AFB9"
SHADING = "Yellow is above the overall, and grey is below."
_PALEST = 222  # in the darkest of a colour's channels, so that it shows on a white page

Colors = Sequence[str]  # those that segments have of their own, as an image's and shaped ones do; otherwise empty


def color(cluster: int, own: Colors = ()) -> str:
    """The colour of a cluster, counted from 0. Noise (-1) is grey."""
    if cluster < 0:
        return MUTED
    return _visible(own[cluster]) if cluster < len(own) else COLORS[cluster % len(COLORS)]


def colors_at(hues: Sequence[int]) -> tuple[str, ...]:
    """Those at these places in the palette, and then the unused ones, for clusters that match none of these."""
    unused = (hue for hue in range(len(COLORS)) if hue not in hues)
    return tuple(map(color, [*hues, *unused]))


def _visible(code: str) -> str:
    channels = bytes.fromhex(code[1:])
    too_pale = max(0, min(channels) - _PALEST)
    return f"#{bytes(channel - too_pale for channel in channels).hex().upper()}"


def symbol(cluster: int) -> str:
    return "circle-open" if cluster < 0 else SYMBOLS[cluster % len(SYMBOLS)]


def safe(text: object) -> str:
    """Users' text for a Plotly title, label or hover template, where tags and %{...} would otherwise act."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def figure(*traces: Any, **layout: Any) -> "go.Figure":
    """A figure with the house margins. Text and grid colours are left to the theme of the page that shows it."""
    import plotly.graph_objects as go

    house = {
        "colorway": PALETTE,
        "margin": {"l": 10, "r": 10, "t": 44 if {"title", "title_text"} & layout.keys() else 24, "b": 10},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": MUTED, "activecolor": ACCENT},
        "hoverlabel": {"namelength": -1},
        "legend": {"itemsizing": "constant"},
        "xaxis": {"automargin": True},
        "yaxis": {"automargin": True},
    }
    return go.Figure(list(traces), house).update_layout(**layout)
