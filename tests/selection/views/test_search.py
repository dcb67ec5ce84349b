import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, mutual_info_score

import kmapp
from kmapp.selection.views.association import gain
from kmapp.selection.views.learning import Partition

VIEWS = ["mix", "level", "columns", "learned", "categories"]


def told(analysis, code):
    return [notice for notice in analysis.notices if notice.code == code]


@pytest.mark.parametrize("view", VIEWS)
def test_hidden_groups_are_found_in_the_simplest_view_that_shows_them(hidden, view):
    frame, group = hidden(view)
    result = kmapp.analyze(frame)
    assert (result.summary()["view"], result.k) == (view, 3) and result.summary()["structure"] != "none"
    assert adjusted_rand_score(group, result.segments) > 0.9 and len(told(result, "view")) == 1
    plain = result.with_options(view="plain")
    assert adjusted_rand_score(group, plain.segments) < 0.7 and not told(plain, "view")
    assert "No natural groups" not in plain.fit.verdict.headline
    assert result.with_options(view=view).segments.tolist() == result.segments.tolist()
    assert result.alternatives[0].summary()["view"] == "plain"


@pytest.mark.parametrize("view", VIEWS)
def test_a_look_alike_has_no_groups_even_in_a_view_that_is_forced_on_it(hidden, view):
    result = kmapp.analyze(hidden(view, apart=0)[0])
    assert (result.summary()["view"], result.summary()["structure"]) == ("plain", "none")
    assert result.with_options(view=view).summary()["structure"] == "none"


@pytest.mark.parametrize(
    "options",
    [
        {"scale": "robust"},
        {"transform": "log1p"},
        {"columns": [f"item_{at}" for at in range(6)]},
        {"roles": {"item_0": "describe"}},
        {"init": "rules", "rules": ["item_0 > 200"], "k": 3},
    ],
    ids=str,
)
def test_what_the_user_set_is_kept_and_the_view_only_offered(hidden, options):
    result = kmapp.analyze(hidden("mix")[0], **options)
    assert result.summary()["view"] == "plain" and result.prepared.offered_view.name == "mix"
    assert result.alternatives[0].summary()["view"] == "mix"


def test_an_outcome_joins_no_view(hidden):
    frame, group = hidden("categories")
    result = kmapp.analyze(frame.assign(Churn=np.where(group == 0, "Yes", "No")))
    assert result.summary()["view"] == "categories"
    assert not any("Churn" in one.summary()["features"] for one in (result, *result.alternatives))


def test_a_view_that_has_no_meaning_says_so(hidden):
    result = kmapp.analyze(hidden("columns")[0], view="level")
    assert result.summary()["view"] == "plain" and told(result, "view-refused")[0].warning


def test_two_humps_in_one_column_do_not_take_over():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 1)) + 0.5 * rng.normal(size=(600, 8))).add_prefix("item_")
    result = kmapp.analyze(frame.assign(dose=rng.normal(size=600) + 12 * (rng.random(600) < 0.5)))
    assert result.summary()["view"] == "plain"


def test_alternatives_differ_and_keep_a_given_k():
    result = kmapp.analyze(kmapp.load_sample("customers"), k=4)
    every = [result, *result.alternatives]
    assert 2 <= len(every) <= 4 and {one.k for one in every} == {4}
    assert all(adjusted_rand_score(a.segments, b.segments) < 0.8 for at, a in enumerate(every) for b in every[:at])


def test_the_search_looks_at_no_more_rows_of_a_longer_table(hidden):
    frame, group = hidden("mix", rows=20_000)
    result = kmapp.analyze(frame, k=3)
    assert len(result.prepared.view.X) == 3000 and adjusted_rand_score(group, result.segments) > 0.9


def test_the_gain_of_categories_is_their_information_less_the_price_of_the_clusters():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=500)
    answers = [np.where(rng.random(500) < 0.7, labels, rng.integers(3, size=500)) for _ in range(4)]
    information = sum(mutual_info_score(labels, one) for one in answers)
    expected = information - mutual_info_score(labels, labels) - 4 * 2 / (2 * 500)
    assert gain(labels, np.empty((500, 0)), [np.eye(3)[one] for one in answers]) == pytest.approx(expected)


def test_cutting_a_normal_cloud_in_two_loses_what_theory_says():
    Z = np.random.default_rng(0).normal(size=(200_000, 2))
    expected = -0.5 * np.log(1 - 2 / np.pi) - np.log(2)
    assert Partition.of(Z, (Z[:, 0] > 0).astype(int)).gain == pytest.approx(expected, abs=0.01)
