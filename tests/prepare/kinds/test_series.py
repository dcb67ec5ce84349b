import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import kmapp
from kmapp.errors import InputError
from kmapp.prepare import prepare
from kmapp.prepare.kinds.recognition import in_time_order
from kmapp.reshape import open_table
from kmapp.segments.naming.shapes import shape_of

TIME = np.linspace(0, 1, 40)


def bump(at):
    return np.exp(-np.square((TIME - at) / 0.06))


def prepared(frame, **options):
    return prepare(open_table(frame, kmapp.Settings().with_options(**options)))


def test_shifted_curves_of_any_size_are_grouped_by_shape():
    rng = np.random.default_rng(0)
    curves = [bump(at) for at in np.linspace(0.15, 0.85, 18)]
    curves += [bump(at) + bump(at + 0.3) for at in np.linspace(0.15, 0.55, 12)]
    frame = pd.DataFrame(rng.uniform(1, 900, (30, 1)) * (np.array(curves) + rng.uniform(0, 9, (30, 1)))).add_prefix("t")
    frame.iloc[3, 30] = np.nan
    result, truth = kmapp.analyze(frame, kind="series", k=2), [0] * 18 + [1] * 12
    assert result.segments.tolist() == truth and result.names == ("One peak", "Two peaks")
    assert adjusted_rand_score(truth, kmapp.analyze(frame, kind="series", k=2, metric="euclidean").segments) < 0.5
    model = kmapp.load_model(result.model.to_json().encode())
    assert model.score(frame.iloc[:, ::-1] * 3).placement.labels.tolist() == truth
    with pytest.raises(InputError, match="DTW"):
        model.sql()


def test_gaps_are_interpolated_and_rows_normalised():
    rows = [[1, np.nan, 3, 4], [np.nan, 50, 70, 70], [14.62] * 4, [1, np.nan, np.nan, np.nan]]
    features = prepared(pd.DataFrame(rows, columns=["2020", "2021", "2022", "2023"]), kind="series")
    expected = [np.array([-3, -1, 1, 3]) / 5**0.5, [-1, -1, 1, 1], [0] * 4]
    np.testing.assert_allclose(features.X, expected)
    assert features.natural_metric == "dtw"


@pytest.mark.parametrize(
    "curve, name",
    [
        (TIME, "rising"),
        (-TIME, "falling"),
        (bump(0.3), "peaks"),
        (-bump(0.6), "dips"),
        (np.sin(30 * TIME), "regular cycles"),
        (np.random.default_rng(0).normal(size=40), "irregular"),
    ],
)
def test_shapes_in_words(curve, name):
    assert shape_of((curve - curve.mean()) / curve.std()).name == name


def test_steps_are_put_in_order():
    assert in_time_order(["w1", "w10", "w2"]) == ["w1", "w2", "w10"]
    assert in_time_order(["2024-02", "2024-01", "2023-12"]) == ["2023-12", "2024-01", "2024-02"]
    for names in (["w51", "w52", "w1"], ["31/12/23", "01/01/24", "02/01/24"], ["Nov", "Dec", "Jan"]):
        assert in_time_order(names) == names


def test_series_are_offered_and_numbered_questions_are_not():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 12)))

    def offered(frame):
        features = prepared(frame)
        return features.kind == "table" and any("--kind series" in notice for notice in features.notices)

    assert offered(noise.add_prefix("Week ")) and offered(noise.cumsum(axis=1).cumsum(axis=1).add_prefix("V"))
    assert not offered(noise.add_prefix("Q"))


def test_months_that_a_pivot_sorted_by_name_go_back_in_order():
    months = ["Jan", "February", "Mar", "Apr", "May", "June"]
    dated = [f"{month} {year}" for year in (2023, 2024) for month in months]
    assert (in_time_order(sorted(months)), in_time_order(sorted(dated))) == (months, dated)
    assert in_time_order([*months[3:], *months[:3]])[0] == "Apr"  # a financial year
