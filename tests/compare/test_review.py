from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.compare.review import ANSWER, KEY, ROW, read_review, review_sheet, review_workbook, score_review
from kmapp.io.write import to_bytes


def test_a_review_sheet_is_blind_and_comes_back_as_kappa(shoppers):
    analysis = kmapp.analyze(shoppers)
    sheet = review_sheet(shoppers, analysis.segments, analysis.names)
    truth = analysis.segments[sheet[ROW] - 1]
    assert np.bincount(truth).tolist() == [100, 100, 50] and list(sheet) == [ROW, ANSWER, *shoppers, KEY]
    assert np.count_nonzero(np.diff(truth)) > 100 and sheet[KEY].str[:5].nunique() > 240

    def scored(answers, sheet=sheet):
        returned = read_review(
            review_workbook(sheet.assign(**{ANSWER: answers}), analysis.description.cards), "review.xlsx"
        )
        return score_review(returned, shoppers, analysis.segments, analysis.names)

    assert scored([analysis.names[at].upper() for at in truth]).kappa == 1
    muddled = scored(
        np.where(truth == 2, np.nan, np.where(pd.Series(truth).groupby(truth).cumcount() < 30, 2 - truth, truth + 1))
    )
    assert (muddled.kappa, muddled.answered, muddled.blank) == (pytest.approx(0.4), 200, 50)  # (0.7 - 0.5) / (1 - 0.5)
    assert "do not match" in muddled.sentence
    with pytest.raises(kmapp.InputError, match="holds 'gold'"):
        scored("gold")
    with pytest.raises(kmapp.InputError, match="not those of the open table"):
        scored(1, sheet.assign(spend=sheet["spend"] * 2))


SEGMENTS, NAMES = np.repeat([0, 1, 2], [150, 100, 50]), ("Savers", "Big spenders", "Lapsed")


def filled_in(shoppers, format):
    """Perfectly, mostly by number and sometimes by name."""
    sheet = review_sheet(shoppers, SEGMENTS, NAMES, 40)
    truth = SEGMENTS[sheet[ROW] - 1].tolist()
    sheet[ANSWER] = pd.Series([NAMES[one] if at % 25 == 0 else one + 1 for at, one in enumerate(truth)], dtype=object)
    return read_review(to_bytes(sheet.sort_values("spend"), format), f"review.{format}")


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_sheet_survives_renumbering_and_renaming(shoppers, format):
    sheet = filled_in(shoppers, format)
    same = score_review(sheet, shoppers, SEGMENTS, NAMES)
    assert (same.kappa, same.answered, same.blank, same.renumbered) == (1, 120, 0, False)
    refit = np.array([1, 0, 2])[SEGMENTS]
    refit[sheet[ROW].iloc[0] - 1] = 2
    later = score_review(sheet, shoppers, refit, ("Lapsed", "Thrifty", "Savers"))  # old names, on other segments
    assert later.renumbered and later.counts.tolist() == [[40, 0, 0], [0, 39, 0], [0, 1, 40]]


def test_a_sheet_of_other_segments_is_refused_rather_than_failed(shoppers):
    for segments in (SEGMENTS.clip(max=1), np.arange(300) % 3):
        with pytest.raises(kmapp.InputError) as refusal:
            score_review(filled_in(shoppers, "csv"), shoppers, segments, NAMES[: segments.max() + 1])
        assert refusal.value.code == "segments-changed"


def test_a_sheet_that_version_0_2_0_wrote_is_scored_by_its_numbers_and_names(shoppers):
    """It has no keys. It was filled in perfectly: every third row by name, and the others by number."""
    sheet = read_review(Path(__file__).with_name("review-0.2.0.xlsx").read_bytes(), "review.xlsx")
    assert KEY not in sheet
    swapped = np.array([1, 0, 2])[SEGMENTS]
    for segments, names in [(SEGMENTS, NAMES), (SEGMENTS, ("A", "B", "C")), (swapped, ("B", "Savers", "C"))]:
        review = score_review(sheet, shoppers, segments, names)
        assert (review.kappa, review.answered, review.renumbered) == (1, 30, segments is swapped)
    assert "still numbered" in score_review(sheet, shoppers, swapped, ("A", "B", "C")).sentence
    assert score_review(read_review(to_bytes(sheet, "csv"), "review.csv"), shoppers, SEGMENTS, NAMES).kappa == 1
    with pytest.raises(kmapp.InputError, match="it had 3, and there are now 2"):
        score_review(sheet, shoppers, SEGMENTS.clip(max=1), NAMES[:2])
