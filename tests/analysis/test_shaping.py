"""Merges and splits move no other row, follow their rows through a refit, and hold on every route."""

import json

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.analysis.inside import evidence_inside
from kmapp.distributed.search import require_supported
from kmapp.figures.style import color
from kmapp.methods import METHODS
from kmapp.reports.content.appendix import stated_settings

PLAIN = {"scale": "none", "transform": "none", "outliers": "keep", "view": "plain"}
MIDDLES, SIZES = [(0, 0), (30, 0), (0, 40), (45, 45), (90, 10)], [90, 70, 50, 40, 30]


@pytest.fixture(scope="module")
def blobs():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(middle, 2, (size, 2)) for middle, size in zip(MIDDLES, SIZES, strict=True)])
    return pd.DataFrame(points.round(3), columns=["width", "height"])


@pytest.fixture(scope="module")
def five(blobs):
    return kmapp.analyze(blobs, k=5, **PLAIN)


def sizes(result):
    return [one["size"] for one in result.summary()["segments"]]


def colours(result):
    return [color(cluster, result.fit.profiles.colors) for cluster in range(result.k)]


def codes(result):
    return [notice.code for notice in result.notices]


def test_a_merge_leaves_the_others_as_they_were(five):
    before = five.with_edits(5, name="Far", note="Call them")
    after = before.merge(4, 2)
    assert after.segments.tolist() == np.repeat([0, 1, 2, 1, 3], SIZES).tolist()
    for old, new in ((0, 0), (2, 2), (4, 3)):
        assert (before.names[old], colours(before)[old]) == (after.names[new], colours(after)[new])
    assert after.description.cards[3].note == "Call them"


def test_a_split_adds_its_parts_last_in_free_colours(five):
    merged = five.merge(1, 2, 3)
    after = merged.split(1, into=3)
    assert after.segments.tolist() == np.repeat([0, 3, 4, 1, 2], SIZES).tolist()
    assert after.names[1:3] == merged.names[1:] and colours(after)[:3] == colours(merged)
    assert len(set(colours(after))) == len(set(after.names)) == 5


def test_distance_margin_and_runner_up_by_hand():
    """Centres at 1, 11, 31 and 61. The first and third merge, and the last splits at 60 and 62.5."""
    frame = pd.DataFrame({"x": [0, 0.5, 1, 1.5, 2, 9.5, 10.5, 11.5, 12.5, 30, 31, 32, 60, 62.0]})
    model = kmapp.analyze(frame, k=4, steps=["merge 1 3", "split 3"], columns=["x"], **PLAIN).model
    low = 3 + (model.centers[2, 0] > 61)
    found = model.score(pd.DataFrame({"x": [29.0, 16.5, 47.0, 60.5]})).labelled()
    assert found["segment"].tolist() == [1, 2, low, low]
    assert found["distance"].tolist() == pytest.approx([2, 5.5, 13, 0.5])
    assert found["runner_up"].tolist()[:2] == [2, 1] and found["runner_up"].tolist()[3] == 7 - low
    assert found["margin"].tolist() == pytest.approx([16, 9, 2, 1])


def test_the_empty_middle_of_a_merged_segment_is_unusual(five):
    scores = five.merge(1, 5).model.score(pd.DataFrame({"width": [0.0, 90, 12], "height": [0.0, 10, 0]}))
    assert scores.placement.labels.tolist() == [0, 0, 0] and scores.unusual.tolist() == [False, False, True]


SCORING = [{"method": name} for name, method in METHODS.items() if method.scores]


@pytest.mark.parametrize("options", [*SCORING, {"equal_sizes": True}, {"metric": "cosine"}, {"roles": {"n": "weight"}}])
def test_steps_compose_and_hold_in_the_saved_model(blobs, options):
    frame = blobs.assign(n=1 + np.arange(len(blobs)) % 3) if "roles" in options else blobs
    before = kmapp.analyze(frame, k=3, view="plain", **options)
    after = before.split(1, into=3).merge(2, 5).split(2)
    untouched = before.segments == 2
    assert after.k == 5 and ((after.segments == 2) == untouched).all()
    model = kmapp.load_model(after.model.to_json().encode())
    assert (model.score(frame).placement.labels == after.segments).all()
    assert (after.fit.placement.runner_up != after.segments).all() and (after.fit.placement.margin >= 0).all()
    restored = kmapp.restore(model, frame[::-1][:-3])
    assert (restored.segments == after.segments[::-1][:-3]).all()
    assert restored.names == after.names and colours(restored) == colours(after)
    assert sizes(restored.merge(1, 2))[1:] == sizes(restored)[2:]
    if before.fit.clustering.geometry.is_soft:
        was, now = (one.labelled().filter(like="membership_").to_numpy() for one in (before, after))
        assert now.sum(axis=1) == pytest.approx(1) and now[:, 2] == pytest.approx(was[:, 2])


def test_a_method_without_centres_is_shaped_and_keeps_its_noise(blobs):
    before = kmapp.analyze(blobs, method="dbscan", eps=2.5, min_samples=5, **PLAIN)
    after = before.merge(2, 3).split(1)
    assert (before.segments < 0).any() and ((after.segments < 0) == (before.segments < 0)).all()
    assert ((after.segments == 1) == np.isin(before.segments, [1, 2])).all()
    assert np.isin(after.segments[before.segments == 0], [0, after.k - 1]).all()


def test_a_step_follows_its_rows_when_the_numbers_change(five, blobs):
    merged = five.merge(2, 4)
    fewer = merged.with_options(where="width > 1")  # which makes the second segment the largest
    together = np.repeat([False, True, False, True, False], SIZES)
    assert ((fewer.segments == 0) == together).all() and "step-set-aside" not in codes(fewer)
    corrected = blobs.drop(index=range(40)).sample(frac=1, random_state=1)
    corrected.iloc[:10] += 0.01
    again = kmapp.analyze(corrected, **merged.settings.options())
    assert ((again.segments == 0) == together[corrected.index]).all()
    assert sizes(kmapp.analyze(blobs.assign(kind="a"), **merged.settings.options())) == sizes(merged)


@pytest.mark.parametrize("typed", [False, True])
def test_a_step_without_its_segments_waits_and_says_so(five, blobs, typed):
    merged = kmapp.analyze(blobs, k=5, steps=["merge 2 4"], **PLAIN) if typed else five.merge(2, 4)
    two = merged.with_options(k=2)
    assert two.k == 2 and "step-set-aside" in codes(two) and not two.model.settings.fitting.steps
    assert (two.with_options(k=5).segments == merged.segments).all()


def test_a_model_holds_no_row_hash_and_its_steps_still_follow_their_rows(five, blobs):
    merged = five.merge(2, 4)
    assert merged.model.settings.fitting.steps == ("merge 2 4",)
    restored, fewer = kmapp.restore(merged.model, blobs), {"where": "width > 1"}
    assert (restored.with_options(**fewer).segments == merged.with_options(**fewer).segments).all()


def test_stability_and_the_verdict_are_of_the_shaped_segments(five):
    assert five.fit.verdict.structure.level == "clear"
    merged, halved = five.merge(1, 2, 5), five.split(1, into=3)
    assert merged.fit.stability.min() > 0.95, "the merge is repeated on each refit"
    assert halved.fit.stability[1:5].min() > 0.95 and 0.4 < halved.fit.stability[[0, 5, 6]].mean() < 0.9
    assert merged.fit.verdict.structure.level != "clear" and "by hand" in merged.fit.verdict.headline


def test_a_report_states_the_steps_as_the_users_own(five):
    findings = five.with_edits(2, name="East").merge(2, 4).split(1).findings
    assert "merge 'East' and" in " ".join(findings.fit) and not any("by hand" in one for one in findings.notices)
    stated = stated_settings(findings)
    assert (stated["k"], stated["steps"]) == ("5, before the steps", "merge 2 4; split 1 into 2")


def test_evidence_tells_a_segment_with_groups_inside_from_one_without(five):
    merged = five.merge(1, 2, 3)
    inside = evidence_inside(merged.fit, 0)
    assert (inside.verdict.structure.level, inside.verdict.k) == ("clear", 3)
    assert (merged.segments[inside.projection.shown] == 0).all()
    assert evidence_inside(five.fit, 0).verdict.structure.level == "none"


def test_within_equals_an_analysis_of_those_rows(blobs):
    frame = blobs.astype({"height": object}).set_axis(blobs.index + 1000)
    frame.loc[1100, "height"] = "n/a"
    outer = kmapp.analyze(frame, k=5, view="plain").merge(2, 3)
    inside, rows = outer.within(2, k=2), outer.segments == 1
    pd.testing.assert_frame_equal(inside.labelled(), kmapp.analyze(frame[rows], k=2, view="plain").labelled())
    assert inside.prepared.row_names([0]) == [f"Row {rows.argmax() + 1}"] and inside.model.caveats


@pytest.mark.parametrize(
    ("action", "told"),
    [
        (lambda result: result.merge(2, 2), "itself"),
        (lambda result: result.merge(0, 2), "no segment 0"),
        (lambda result: result.split(6), "no segment 6"),
        (lambda result: result.split(5, into=31), "only 30 different rows"),
        (lambda result: result.split(1, into=1), "2 or more"),
        (lambda result: result.with_options(steps=["join 1 2"]), "Write a step like"),
        (lambda result: require_supported(result.merge(1, 2).settings), "cannot run on a scheduler"),
    ],
)
def test_refusals(five, action, told):
    with pytest.raises(kmapp.InputError, match=told):
        action(five)


def test_a_model_whose_steps_do_not_fit_is_refused(five):
    saved = json.loads(five.merge(1, 2).model.to_json())
    saved["geometry"]["shaped"]["steps"][0]["clusters"] = [0, 7]
    with pytest.raises(kmapp.InputError):
        kmapp.load_model(json.dumps(saved).encode())
