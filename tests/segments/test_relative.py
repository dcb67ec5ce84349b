import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.analysis.explaining import drivers_of
from kmapp.reports import build_report

GROUP = np.repeat([0, 1], [180, 120])


@pytest.fixture(scope="module")
def baskets():
    """Of any size, and either mostly food or mostly drink."""
    rng = np.random.default_rng(0)
    mix = np.array([[6, 1, 2, 2], [1, 6, 2, 2]])[GROUP] * rng.lognormal(0, 0.1, (300, 4))
    return pd.DataFrame(mix * rng.lognormal(4, 2, (300, 1)), columns=["food", "drink", "soap", "paper"])


def test_by_mix_segments_are_told_by_shares_of_their_total(baskets):
    analysis = kmapp.analyze(baskets, k=2, view="mix")
    assert analysis.names == ("High share of food", "High share of drink")
    food, shares = analysis.description.cards[0].traits[0], 100 * baskets["food"] / baskets.sum(axis=1)
    expected = [*shares.groupby(GROUP).median(), shares.median()]
    assert analysis.fit.profiles.measure_of(food).typical == pytest.approx(expected)
    assert analysis.summary()["segments"][0]["means"]["food"] == pytest.approx(baskets["food"][:180].mean())
    assert all(rule.text.startswith("Share of") and rule.precision > 0.98 for rule in analysis.findings.rules)
    assert (drivers_of(analysis.fit)[["food", "drink"]].sum(axis=1) > 0.95).all()
    slides = build_report(analysis).slides
    assert "built on the ratios between the amounts" in repr(slides[1]) and "By mix, size set aside" in repr(slides[-1])
    assert "--view" not in repr(slides)


def test_amounts_that_cannot_be_added_up_are_told_by_an_index(baskets):
    analysis = kmapp.analyze(baskets.assign(paper=1000 * baskets["paper"]), k=2, view="mix")
    assert analysis.names[0] == "Relatively high food"
    assert [measure.typical[-1] for measure in analysis.fit.profiles.relative] == pytest.approx([100] * 4, rel=0.01)


def test_with_rating_style_set_aside_ratings_are_told_against_the_rows_average():
    rng = np.random.default_rng(0)
    taste = np.array([[1, 1, -1, -1, 0], [-1, -1, 1, 1, 0]])[GROUP]
    ratings = (rng.integers(1, 8, (300, 1)) + taste + rng.normal(0, 0.4, (300, 5))).round().clip(1, 7)
    frame = pd.DataFrame(ratings, columns=[f"q{at}" for at in range(1, 6)])
    profiles = kmapp.analyze(frame, k=2, view="level").fit.profiles
    assert profiles.relative[-1].column == "q5" and len(profiles.relative) == 5
    for measure in profiles.relative:
        assert measure.mean[-1] == pytest.approx((frame[measure.column] - frame.mean(axis=1)).mean())
