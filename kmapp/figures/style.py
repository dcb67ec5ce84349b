"""One look for every figure. A cluster has the same colour and shape wherever it is drawn."""

import html
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import plotly.graph_objects as go

# Spread apart under simulated protanopia, deuteranopia and tritanopia, and visible on white and on near-black.
PALETTE = ("#4B83BA", "#ED8300", "#1CBC86", "#D02900", "#792FD0", "#3AD1FF", "#FF9CC9", "#C7CD3B", "#A42F52", "#306290")
# Plotly's names. Eleven shapes against ten colours give 110 clusters a pair of their own.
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


def color(cluster: int) -> str:
    """The colour of a cluster, counted from 0. Noise (-1) is grey."""
    return MUTED if cluster < 0 else PALETTE[cluster % len(PALETTE)]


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
