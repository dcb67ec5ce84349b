from collections import Counter

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.analysis import choice, fit, prepared
from kmapp.samples import load_sample


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("in") / "customers.csv"
    load_sample("customers").frame.to_csv(path, index=False)
    return path


def test_labels_stay_on_their_rows_and_a_row_left_out_says_why():
    spend = [1.1, np.nan, 9.1, 1.2, 9.3, 1.4]
    frame = pd.DataFrame({"spend": spend, "visits": spend, "distance": list("abcdef")}, index=[7, 3, 3, 0, 9, 1])
    labelled = kmapp.analyze(frame, k=2).labelled()
    assert labelled.index.tolist() == [7, 3, 3, 0, 9, 1]
    assert labelled["segment"].fillna(0).tolist() == [1, 0, 2, 1, 2, 1]
    assert labelled["not_clustered"].notna().tolist() == [False, True, False, False, False, False]
    assert labelled["distance"].tolist() == list("abcdef") and labelled["distance_2"].count() == 5


def test_only_what_a_change_touches_is_recomputed(file, monkeypatch):
    calls = Counter()
    for name, module in {"prepare": prepared, "sweep": choice, "cluster": fit, "profile": fit}.items():
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, name=name, real=real: calls.update([name]) or real(*a))

    def work(analysis):
        calls.clear()
        analysis.summary()
        return set(calls)

    first = kmapp.Analysis(kmapp.read_table(file))
    assert work(first) == {"prepare", "sweep", "cluster", "profile"}
    assert work(first.with_edits(segment=1, name="Regulars")) == set()
    assert work(first.with_options(seed=1)) == {"cluster", "profile"}
    assert work(first.with_options(scale="minmax")) == {"prepare", "sweep", "cluster", "profile"}
    assert work(first.with_options(scale="minmax").with_options(scale="standard")) == set()


def test_a_name_follows_its_rows_not_its_number():
    x = np.concatenate([np.linspace(0, 1, 30), np.linspace(10, 11, 30), np.linspace(100, 101, 40)])
    named = kmapp.analyze(pd.DataFrame({"x": x}), k=2).with_edits(segment=2, name="Far", note="Call them")
    finer = named.with_options(k=3)
    assert (finer.names[0], finer.description.cards[0].note, finer.description.cards[1].note) == (
        "Far",
        "Call them",
        "",
    )
    lost = named.with_options(k=25)
    assert "Far" not in lost.names and "'Far'" in lost.notices[-1]
    assert lost.with_options(k=2).names[1] == "Far"
    assert named.with_edits(segment=2, name="").names[1] == "High x"
    with pytest.raises(kmapp.InputError, match="already called 'Far'"):
        named.with_edits(segment=1, name="Far")


def test_row_weights_equal_repeated_rows():
    frame = pd.DataFrame({"x": [0.5, 1.5, 4.5, 9.5, 10.5], "households": [1, 4, 2, 1, 3]})
    options = {"k": 2, "scale": "none", "transform": "none", "columns": ["x"]}
    weighted = kmapp.analyze(frame, roles={"households": "weight"}, **options).fit.clustering
    repeated = kmapp.analyze(frame.loc[frame.index.repeat(frame["households"])], **options).fit.clustering
    assert weighted.centers == pytest.approx(repeated.centers)


def test_hitting_the_iteration_limit_is_a_warning(file):
    (notice,) = kmapp.analyze(file, k=8, max_iter=2).description.notices
    assert notice.warning and "limit of 2 iterations" in notice


def test_more_segments_than_distinct_rows_is_refused():
    with pytest.raises(kmapp.InputError, match="only 2 distinct rows"):
        kmapp.analyze(pd.DataFrame({"x": [1.5, 1.5, 1.5, 5.5, 5.5, 5.5]}), k=3, columns=["x"])


@pytest.mark.parametrize(("columns", "fitted"), [("1", ["1"]), ([0, 2], ["0", "2"]), (pd.RangeIndex(2), ["0", "1"])])
def test_columns_can_be_named_as_the_dataframe_names_them(columns, fitted):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    assert kmapp.analyze(frame, k=2, columns=columns).summary()["features"] == fitted


def test_numbering_the_segments_from_one_in_place_changes_no_result():
    result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
    segments = result.segments
    segments += 1
    assert result.labelled()["segment"].tolist() == segments.tolist() == (result.segments + 1).tolist()
