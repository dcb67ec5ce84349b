"""The colour of each segment of pixels, and what to call it."""

from bisect import bisect
from colorsys import rgb_to_hsv
from dataclasses import dataclass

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
        across, down = np.digitize(self.places[cluster], [38, 62])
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
    if saturation < 0.12 or saturation * value < 0.07:
        return _band(_GREYS, value)
    name = _band(_HUES, 360 * hue)
    if value < (0.7 if name in _WHEN_DARK else 0.56):
        name = _WHEN_DARK.get(name, name)
        return f"dark {name}" if value < 0.35 or name not in _WHEN_DARK.values() else name
    if name == "orange" and hue < 0.06 and saturation < 0.6:
        return "salmon"
    if saturation < 0.45 and value > 0.7:
        return _WHEN_PALE.get(name, f"light {name}")
    return f"greyish {name}" if saturation < 0.3 else name


def _band(names: dict, value: float) -> str:
    """`names` are keyed by where each one ends."""
    return list(names.values())[bisect(list(names), value)]
