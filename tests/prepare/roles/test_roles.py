import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.errors import InputError

R = np.random.default_rng(1)
N = 200


def whole(low, high, rows=N):
    return R.integers(low, high + 1, rows)


NOT_FITTED = [
    ("CustomerID", whole(1, 5000), "identifier"),
    ("customerid", whole(1, 5000), "identifier"),
    ("Invoice No.", whole(500_000, 500_080), "identifier"),
    ("id_cliente", whole(1, 5000), "identifier"),
    ("ZIP", whole(10_000, 99_999), "identifier"),
    ("Code postal", whole(10_000, 99_999), "identifier"),
    ("Kundennummer", whole(1, 5000), "identifier"),
    ("客户编号", whole(1, 5000), "identifier"),
    ("Номер клиента", whole(1, 5000), "identifier"),
    ("№", np.arange(N) + 1, "identifier"),
    ("#", np.arange(N) * 9 // 10, "identifier"),
    ("Unnamed: 0", np.arange(N), "identifier"),
    ("whatever", R.permutation(N) + 1000, "identifier"),
    ("card", whole(4 * 10**11, 5 * 10**11), "identifier"),
    ("phone", whole(2_000_000, 9_999_999), "identifier"),
    ("store_id", whole(101, 106), "category"),
    ("Region", whole(1, 9), "category"),
    ("thal", whole(1, 3), "category"),
    ("性别", whole(1, 2), "flag"),
    ("active", whole(0, 1), "flag"),
    ("member", R.random(N) < 0.5, "flag"),
    ("Year_Birth", whole(1940, 2000), "calendar"),
    ("order month", whole(1, 12), "calendar"),
    ("day_of_week", whole(0, 6), "calendar"),
    ("order_date", whole(20240101, 20240128), "calendar"),
    ("timestamp", 1.7e9 + R.random(N) * 1e5, "calendar"),
    ("time", np.arange(N) * 0.02, "calendar"),
    ("joined", pd.date_range("2020", periods=N), "date"),
    ("fee", np.full(N, 14.62), "constant"),
    ("sum", R.choice([0.3, 0.1 + 0.2], N), "constant"),
    ("remark", [f"This is what customer {at} had to say about the delivery" for at in range(N)], "text"),
    ("refund", np.where(np.arange(N) < 20, R.random(N), 0), "number"),
    ("sparse", np.where(np.arange(N) < 90, R.random(N), np.nan), "number"),
    ("sample_weight", R.random(N), "number"),
]
FITTED = [
    ("Number of visits", whole(0, 3)),
    ("NumWebPurchases", whole(0, 4)),
    ("NumWebVisitsMonth", whole(0, 12)),
    ("orders_number", whole(0, 40)),
    ("lines of code", whole(10, 9000)),
    ("bedrooms", whole(1, 4)),
    ("访问次数", whole(1, 4)),
    ("class size", whole(15, 30)),
    ("hours-per-week", whole(10, 50)),
    ("NO2", whole(2, 300)),
    ("NO", whole(2, 300)),
    ("paid", whole(2, 300)),
    ("Price index", whole(80, 140)),
    ("sorted", np.sort(whole(20, 90))),
    ("sorted and distinct", np.sort(R.choice(100_000, N, replace=False)) ** 2 // 1000),
    ("age", np.arange(N)),
    ("Population", whole(10**8, 10**9 - 1)),
    ("long", R.normal(50, 5, N)),
    ("distance", R.random(N)),
    ("weight", R.normal(70, 9, N)),
    ("tiny", R.normal(size=N) * 1e-20),
    ("offset", 1.7e9 + R.random(N)),
    ("education", np.repeat(np.arange(4, 19), [1, 1, 2, 2, 4, 6, 8, 14, 70, 20, 25, 10, 22, 8, 7])),
]


@pytest.mark.parametrize(("name", "values", "kind"), NOT_FITTED, ids=[case[0] for case in NOT_FITTED])
def test_what_is_no_measurement_is_fitted_only_when_named(prepared, measured, name, values, kind):
    table = {name: values, **measured()}
    features = prepared(table)
    assert (features.fitted, features.plan[name].kind) == (("alpha", "beta"), kind)
    named = prepared(table, columns=[name, "beta"])
    assert named.fitted == (name, "beta") and np.isfinite(named.X).all()


@pytest.mark.parametrize(("name", "values"), FITTED, ids=[case[0] for case in FITTED])
def test_a_measurement_is_fitted_first_or_last(prepared, measured, name, values):
    assert name in prepared({name: values, **measured()}).fitted
    assert name in prepared({**measured(), name: values}).fitted


def test_a_trailing_class_column_is_a_code(prepared, measured):
    assert prepared({**measured(210), "V3": np.repeat([1, 2, 3, 5, 6, 7, 8], 30)}).fitted == ("alpha", "beta")


def test_coordinates_describe_unless_they_are_all_there_is(prepared, measured, rng):
    places = {"pickup_lat": rng.uniform(40, 41, N), "pickup_lon": rng.uniform(-74, -73, N)}
    assert prepared(places | measured()).described == tuple(places)
    assert prepared(places).fitted == tuple(places)


def test_small_classroom_tables(prepared):
    marks = {"A": [1, 1.5, 3, 5, 3.5, 4.5, 3.5], "B": [1, 2, 4, 7, 5, 5, 4.5]}
    subjects = prepared({"Subject": range(1, 8), **marks})
    assert (subjects.fitted, subjects.label_column) == (("A", "B"), "Subject")
    assert prepared({"x": [1, 2, 3, 4, 5], "y": [1, 1, 2, 2, 2], "z": [4, 4, 4, 4, 9]}).fitted == ("x", "y", "z")
    assert prepared({"p": [1, 2, 3, 4, 5], "q": [2, 1, 3, 3, 2]}).fitted == ("p", "q")
    assert prepared({"x": [0, 0, 4, 4], "y": [0, 1, 0, 1]}).fitted == ("x", "y")
    assert prepared({"u": [0, 0, 4, 4], "v": [0, 1, 0, 1]}).fitted == ("u", "v")
    assert prepared({"idCours": [3, 8, 9, 20], "u": [0, 0, 4, 4], "v": [0, 1, 0, 1]}).fitted == ("u", "v")


def test_rows_are_labelled_by_a_name_before_an_identifier(prepared, measured):
    ids, names = {"id": np.arange(N)}, {"Full name": [f"Person {at}" for at in range(N)]}
    assert prepared(ids | measured() | names).label_column == "Full name"
    assert prepared(ids | measured()).label_column == "id"
    assert prepared(ids | measured() | names, roles={"id": "label"}).label_column == "id"
    assert prepared(measured()).label_column is None


def test_an_earlier_export_is_left_out_but_not_the_users_own_distance(prepared, rng):
    own = {"distance": rng.random(N), "margin": rng.random(N)}
    added = {"segment": whole(1, 3), "segment_name": rng.choice(["a", "b", "c"], N), "distance_2": rng.random(N)}
    features = prepared(own | added)
    assert (features.fitted, features.described) == (("distance", "margin"), ())


@pytest.mark.parametrize("words", [("No", "Yes"), (0, 1), (False, True), ("否", "是")])
def test_a_yes_no_survey_is_fitted_alone_as_zeros_and_ones(prepared, rng, words):
    yes = rng.random((N, 6)) < 0.4
    survey = {f"q{at}": np.where(yes[:, at], words[1], words[0]) for at in range(6)}
    features = prepared(survey | {"Age": whole(18, 70)})
    assert features.described == ("Age",)
    np.testing.assert_array_equal(features.X, yes)


def test_dummies_are_no_survey(prepared, rng):
    dummies = pd.get_dummies(rng.choice(list("abcdefgh"), N), dtype=int).assign(spend=rng.random(N))
    assert prepared(dummies).fitted == ("spend",)


def test_a_battery_of_ratings_is_fitted_and_a_code_beside_it_is_not(prepared):
    battery = {f"Q{at}": whole(1, 5) for at in range(4)} | {"Q4": whole(1, 4)}
    assert prepared(battery | {"arm": whole(1, 3)}).fitted == tuple(battery)


def test_worded_ratings_share_one_even_scale(prepared):
    words = np.array(["Strongly disagree", "Disagree", "Neutral", "agree ", "Strongly Agree", "Don't know"])
    steps = np.column_stack([whole(0, 4), whole(0, 4), whole(2, 5)])
    features = prepared({f"Q{at}": words[steps[:, at]] for at in range(3)}, scale="none")
    answered = steps[:, 2] < 5
    np.testing.assert_array_equal(features.X[answered], steps[answered] + 1)
    assert set(features.X[~answered, 2]) == {4}
    new = pd.DataFrame({"Q0": ["Somewhat agree"], "Q1": ["Very disagree"], "Q2": ["Disagree"]})
    assert features.encoder.apply(new).tolist() == [[3.5, 1, 2]]


def test_ratings_that_carry_their_number(prepared):
    words, steps = np.array(["1 - Awful", "2", "3", "4", "Superb (5)"]), whole(0, 4, (N, 3))
    features = prepared({f"Q{at}": words[steps[:, at]] for at in range(3)}, scale="none")
    np.testing.assert_array_equal(features.X, steps + 1)


def test_a_table_of_rare_counts_is_fitted_whole(prepared, rng):
    counts = pd.DataFrame(rng.poisson(0.1, (N, 60))).add_prefix("word")
    assert len(prepared(counts).fitted) == 60


def test_categories_are_fitted_when_nothing_else_is_left(prepared, rng):
    features = prepared({"id": np.arange(N), "colour": rng.choice(list("rgb"), N), "big": whole(0, 1)})
    assert features.fitted == ("colour", "big")
    assert (features.X.sum(axis=1) == 2).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["alhpa"]}, "no column called 'alhpa'. Did you mean 'alpha'"),
        ({"transforms": {"BETA": "none"}}, "Did you mean 'beta'"),
        ({"roles": {"zzz": "fit"}}, "The columns are 'alpha' and 'beta'"),
        ({"columns": []}, "No column is set to be fitted"),
        ({"roles": {"alpha": "ignore", "beta": "describe"}}, "No column is set to be fitted"),
        ({"roles": {"beta": "weight"}}, "cannot be negative, and 'beta'"),
    ],
)
def test_refusals_name_the_cause(prepared, measured, options, message):
    with pytest.raises(InputError, match=message):
        prepared(measured(), **options)


def test_a_table_with_nothing_to_cluster_says_why(prepared):
    with pytest.raises(InputError, match=r"'id' \(looks like an identifier\) and 'fee' \(the same value"):
        prepared({"id": range(30), "fee": 2.5})


def test_columns_with_one_fate_share_a_notice(prepared, measured):
    notices = prepared({"id": np.arange(N), "order_no": np.arange(N) * 3, **measured()}).notices
    assert notices == ("'id' and 'order_no' look like identifiers and were left out.",)


def test_a_date_saved_as_a_count_of_days_only_describes():
    days = np.random.default_rng(0).integers(44_000, 46_000, 60)
    frame = pd.DataFrame({"spend": np.linspace(1, 9, 60), "Joined": days, "Salary": days[::-1]})
    assert kmapp.analyze(frame, k=2).features.fitted == ("spend", "Salary")


def test_an_unnamed_index_is_not_fitted():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"spend": rng.normal(size=5000), "visits": rng.normal(size=5000)}).sample(60, random_state=0)
    assert kmapp.analyze(frame.to_csv().encode(), k=2).features.fitted == ("spend", "visits")
