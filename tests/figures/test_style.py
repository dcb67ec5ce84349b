import tomllib
from pathlib import Path

import numpy as np
import pytest

from kmapp.figures.style import MUTED, PALETTE, color, safe, symbol
from kmapp.reports.content.voice import MOST_SEGMENTS

THEME = tomllib.loads((Path(__file__).parents[2] / ".streamlit/config.toml").read_text())["theme"]
# Machado, Oliveira and Fernandes (2009), at full severity, in linear RGB.
VISION = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def oklab(colors, vision):
    rgb = np.array([list(bytes.fromhex(one[1:])) for one in colors]) / 255
    seen = np.clip(np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ np.transpose(vision), 0, 1)
    cones = np.cbrt(seen @ np.transpose([[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]]))
    return cones @ np.transpose([[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]])


@pytest.mark.parametrize("vision", VISION)
def test_colours_stay_apart_from_each_other_and_from_both_backgrounds(vision):
    seen = oklab([*PALETTE, THEME["light"]["backgroundColor"], THEME["dark"]["backgroundColor"]], VISION[vision])
    distances = np.linalg.norm(seen[:, None] - seen, axis=2)
    assert distances[np.triu_indices(len(seen), 1)].min() > 0.08  # 0.02 is just noticeable


def test_the_theme_has_the_same_palette():
    assert tuple(THEME["chartCategoricalColors"]) == PALETTE


def test_a_hundred_clusters_have_a_look_of_their_own():
    assert len({(color(cluster), symbol(cluster)) for cluster in range(100)}) == 100
    assert color(-1) == MUTED


def test_users_text_is_inert_in_plotly():
    assert safe("<b>5%{x} & co") == "&lt;b&gt;5%&#123;x} &amp; co"


def test_every_segment_of_a_deck_has_a_colour_of_its_own():
    seen = oklab([*map(color, range(MOST_SEGMENTS)), MUTED], VISION["typical"])
    assert np.linalg.norm(seen[:, None] - seen, axis=2)[np.triu_indices(len(seen), 1)].min() > 0.07


def test_a_segments_own_colour_is_kept_unless_it_would_vanish_on_white():
    assert [color(at, ["#0E341E", "#FFFFFF"]) for at in (0, 1, -1)] == ["#0E341E", "#DEDEDE", MUTED]
