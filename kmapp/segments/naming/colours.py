"""The colour of each segment of pixels, and what to call it."""

from bisect import bisect
from collections.abc import Mapping
from colorsys import rgb_to_hsv
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kmapp.io.formats.picture import COLOURS, PLACES
from kmapp.prepare import Features
from kmapp.segments.naming.portraits import Portrait, Trait

_KEPT = 0.95  # of the variation in colour
_MOST_UNASKED = 10  # colours
_HUES = {
    14: "red",
    42: "orange",
    70: "yellow",
    160: "green",
    195: "cyan",
    255: "blue",
    292: "purple",
    340: "magenta",
    361: "red",
}
_GREYS = {0.13: "black", 0.4: "dark grey", 0.68: "grey", 0.92: "light grey", 2: "white"}
_GREY_SATURATION, _GREY_CHROMA = 0.12, 0.07
_VERY_DARK, _DARK, _BRIGHT = 0.35, 0.56, 0.7  # in value
_DULL, _PALE = 0.3, 0.45  # in saturation
_SALMON_HUE, _SALMON_SATURATION = 0.06, 0.6
_MIDDLE = (38, 62)  # percent across or down
_WHEN_DARK = {"orange": "brown", "yellow": "olive", "cyan": "teal", "magenta": "plum"}
_WHEN_PALE = {"red": "pink", "magenta": "pink", "orange": "beige", "yellow": "cream"}


@dataclass(frozen=True, eq=False)
class Palette:
    colours: np.ndarray  # (k, 3) bytes: each segment's mean
    places: np.ndarray | None  # (k, 2) percent from the left and the top, where place counted

    def code(self, cluster: int) -> str:
        return f"#{self.colours[cluster].tobytes().hex().upper()}"

    def portrait(self, cluster: int) -> Portrait:
        red, green, blue = self.colours[cluster].tolist()
        told = f"Its mean colour is {self.code(cluster)}: red {red}, green {green} and blue {blue}, out of 255."
        name, traits = colour_name(red, green, blue), (Trait(COLOURS[0], True, told),)
        if self.places is None:
            return Portrait(name, self.code(cluster), traits)
        across, down = np.digitize(self.places[cluster], _MIDDLE)
        where = f"{('top', '', 'bottom')[down]} {('left', '', 'right')[across]}".strip() or "middle"
        return Portrait(f"{name}, {where}", self.code(cluster), traits)


def palette(features: Features, segments: np.ndarray, k: int) -> Palette:
    means = features.values[[*COLOURS, *PLACES]].groupby(segments).mean().reindex(range(k), fill_value=0).to_numpy()
    return Palette(np.rint(means[:, :3]).astype(np.uint8), means[:, 3:] if PLACES[0] in features.fitted else None)


def colours_needed(inertia: pd.Series, suggested: int) -> int:
    """A photo has no natural groups, and looks wrong in two or three. `inertia` is by k, from 1."""
    inertia = inertia.loc[:_MOST_UNASKED]
    enough = inertia.index[inertia <= (1 - _KEPT) * inertia.iloc[0]]
    return max(suggested, int(enough[0] if len(enough) else inertia.dropna().index[-1]))


def colour_name(red: int, green: int, blue: int) -> str:
    hue, saturation, value = rgb_to_hsv(red / 255, green / 255, blue / 255)
    if saturation < _GREY_SATURATION or saturation * value < _GREY_CHROMA:
        return _band(_GREYS, value)
    name = _band(_HUES, 360 * hue)
    if name in _WHEN_DARK and value < _BRIGHT:
        return f"dark {_WHEN_DARK[name]}" if value < _VERY_DARK else _WHEN_DARK[name]
    if value < _DARK:
        return f"dark {name}"
    if name == "orange" and hue < _SALMON_HUE and saturation < _SALMON_SATURATION:
        return "salmon"
    if saturation < _PALE and value > _BRIGHT:
        return _WHEN_PALE.get(name, f"light {name}")
    return f"greyish {name}" if saturation < _DULL else name


def _band(names: Mapping[Any, str], value: float) -> str:
    """`names` are keyed by where each one ends."""
    return list(names.values())[bisect(list(names), value)]
