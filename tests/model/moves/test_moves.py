import json

import numpy as np
import pandas as pd
import pytest

import kmapp

BEFORE = pd.DataFrame({"ID": list("ABCDEFG"), "Spend": [10.5, 12, 11, 9, 95, 90, 99], "w": [1, 2, 3, 4, 1, 2, 3.5]})
AFTER = pd.DataFrame({"ID": list("GEABHI"), "Spend": [13.5, 97, 88, 14, 9, 91], "w": [1, 1, 5, 1, 2, 3.5]})


def named(analysis, light="Light"):
    return analysis.with_edits(1, name=light).with_edits(2, name="Heavy").model


@pytest.fixture(scope="module")
def model():
    return named(kmapp.analyze(BEFORE[["ID", "Spend"]], k=2, roles={"ID": "label"}))


def codes(moves):
    return [notice.code for notice in moves.notices]


def test_a_case_solved_by_hand(model):
    moves = model.moves(BEFORE, AFTER)
    assert (list(moves.table.index), list(moves.table)) == (["Light", "Heavy", "New"], ["Light", "Heavy", "Lost"])
    assert moves.table.to_numpy().tolist() == [[1, 1, 2], [1, 1, 1], [1, 1, 0]]
    assert moves.value_before.to_numpy().tolist() == [[12, 10.5, 20], [99, 95, 90], [0, 0, 0]]
    assert moves.value_after.to_numpy().tolist() == [[14, 88, 0], [13.5, 97, 0], [9, 91, 0]]
    assert moves.totals["rows"].to_dict() == {"stayed": 2, "moved": 2, "arrived": 2, "left": 3}
    assert " ".join(moves.rows()["movement"]) == "moved stayed left left stayed left moved arrived arrived"
    assert moves.sizes.to_dict("list") == {"Before": [4, 3], "After": [3, 3]}
    assert moves.headline() == "29% of rows stayed in their segment, 29% moved and 43% left; 2 arrived"
    assert json.loads(json.dumps(moves.summary()))["table"]["Light"]["Lost"] == 2


def test_weights_are_the_earlier_ones_and_value_takes_its_own_periods():
    model = named(kmapp.analyze(BEFORE, k=2, roles={"ID": "label", "w": "weight"}))
    moves = model.moves(BEFORE, AFTER)
    assert moves.weighted.to_numpy().tolist() == [[2, 1, 7], [3.5, 1, 2], [2, 3.5, 0]]
    assert (moves.value_before.loc["Light", "Heavy"], moves.value_after.loc["Light", "Heavy"]) == (10.5, 440)
    assert moves.shares["After"].tolist() == pytest.approx([4 / 13.5, 9.5 / 13.5])
    assert "unweighted" in codes(model.moves(BEFORE, AFTER.drop(columns="w")))


def test_ids_match_in_spite_of_zeros_case_and_blanks(model):
    after = b"id,spend\n7,90\n ann@x.test ,11\n12.0,95\n,9\n"
    moves = model.moves(b"ID,Spend\n007,10\nAnn@X.test,12\n12,99\n70,9", after)
    assert moves.rows()["movement"].tolist() == ["moved", "stayed", "stayed", "left"]
    assert {"no-id", "ids-matched"} <= set(codes(moves))
    floats = pd.DataFrame({"ID": [7.0, np.nan], "Spend": [9, 9]})
    assert model.moves(b"ID,Spend\n007,10\n008,9", floats).totals["rows"]["stayed"] == 1


def test_ids_that_differ_only_in_case_within_a_period_are_different_rows(model):
    moves = model.moves(b"ID,Spend\nab,10\nAB,90\ncd,9", b"ID,Spend\nAB,91\nab,11\nCD,9")
    assert moves.totals["rows"]["stayed"] == 3


def test_a_repeated_id_is_refused_unless_the_whole_row_repeats(model):
    assert model.moves(BEFORE, pd.concat([AFTER, AFTER[:1]])).table.equals(model.moves(BEFORE, AFTER).table)
    with pytest.raises(kmapp.InputError, match=r"After: 1 ID is on several rows.*'G'"):
        model.moves(BEFORE, pd.concat([AFTER, AFTER[:1].assign(Spend=1)]))


def test_a_row_without_a_segment_is_not_lost_and_a_segment_may_be_called_lost():
    model = named(kmapp.analyze(BEFORE[["ID", "Spend"]], k=2, roles={"ID": "label"}), "Lost")
    table = model.moves(BEFORE, AFTER.assign(Spend=AFTER["Spend"].mask(AFTER["ID"].isin(["G", "H"])))).table
    assert list(table) == ["Lost (segment 1)", "Heavy", "No segment", "Lost"]
    assert table.to_numpy().tolist() == [[1, 1, 0, 2], [0, 1, 1, 1], [0, 1, 0, 0]]


@pytest.mark.parametrize(
    "periods",
    [(2022, 2023, 2024), ("Q4 2023", "Q1 2024", "Q2 2024"), ("Wave 2", "Wave 9", "Wave 10"), ("Jan", "Feb", "Apr")],
)
def test_a_period_column_is_found_and_put_in_order(model, periods):
    parts = [AFTER.assign(When=periods[2]), BEFORE[:5].assign(When=periods[0]), BEFORE.assign(When=periods[1])]
    long = pd.concat(parts).drop(columns="w")
    moves = model.moves(long)
    assert moves.periods == tuple(map(str, periods)) and moves.sizes.sum().tolist() == [5, 7, 6]
    assert moves.table.equals(model.moves(BEFORE, AFTER).table)
    assert model.moves(long, period_column="when", between=periods[:2]).totals["rows"]["arrived"] == 2


@pytest.mark.parametrize(
    ("tables", "options", "told"),
    [
        ([BEFORE], {}, "needs two periods"),
        ([BEFORE], {"cut": "2024-01-01"}, "Only lines of sales"),
        ([BEFORE, AFTER.drop(columns="ID")], {}, "After: The table has no column called 'ID'"),
        ([BEFORE, AFTER], {"value_column": "ID"}, "does not hold numbers"),
        ([BEFORE, AFTER], {"between": ["Before", "2020"]}, "two different periods"),
    ],
)
def test_refusals(model, tables, options, told):
    with pytest.raises(kmapp.InputError, match=told):
        model.moves(*tables, **options)


def test_scoring_says_how_many_rows_have_vanished(model):
    scores = model.score(BEFORE[:5])
    assert scores.summary()["rows_absent"] == 2 and "rows-absent" in codes(scores)
    assert "rows-absent" not in codes(model.score(BEFORE[:1]))


@pytest.fixture(scope="module")
def lines():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=900), "D")
    return pd.DataFrame({"Customer": rng.integers(250, size=900) + 1, "Date": days, "Amount": rng.gamma(2, 30, 900)})


def test_a_period_and_an_as_of_date_agree_with_pandas(lines):
    analysis = kmapp.analyze(lines, kind="transactions", k=3, as_of="2024-06-30", period_days=91)
    within = lines[lines["Date"].between("2024-04-01", "2024-06-30")].groupby("Customer")
    customers = analysis.table.frame.set_index("Customer")
    assert customers["Spend"].to_dict() == pytest.approx(within["Amount"].sum().to_dict())
    assert (
        customers["Days since last order"].tolist()
        == (pd.Timestamp("2024-06-30") - within["Date"].max()).dt.days.tolist()
    )
    model = kmapp.load_model(analysis.model.to_json().encode())
    assert model.score(lines, as_of="2024-06-30").labelled()["segment"].equals(analysis.labelled()["segment"])
    recent = lines[lines["Date"] > lines["Date"].max() - pd.Timedelta(days=91)]
    assert len(model.score(lines).labelled()) == recent["Customer"].nunique()
    with pytest.raises(kmapp.InputError, match="no purchase from"):
        kmapp.analyze(lines, kind="transactions", as_of="2020-01-01")


def test_lines_cut_at_dates_agree_with_scoring_each_part(lines):
    model = kmapp.analyze(lines, kind="transactions", k=3).model
    moves = model.moves(lines, cut=["2024-04-09", "2024-07-18"])
    parts = lines[lines["Date"].between("2024-04-10", "2024-07-18")], lines[lines["Date"] > "2024-07-18"]
    scored = model.score(parts[0], as_of="2024-07-18"), model.score(parts[1])
    then, now = (scores.labelled().set_index("Customer")["segment_name"] for scores in scored)
    both = pd.concat({"then": then, "now": now}, axis=1).fillna({"then": "New", "now": "Lost"})
    expected = pd.crosstab(both["then"], both["now"])
    assert (moves.table.loc[expected.index, expected.columns].to_numpy() == expected.to_numpy()).all()
    assert moves.totals["value_after"].sum() == pytest.approx(parts[1]["Amount"].sum())
    assert moves.totals["rows"]["left"] == model.moves(*parts).totals["rows"]["left"] and "period-lengths" in codes(
        moves
    )
    with pytest.raises(kmapp.InputError, match="leaves a period empty"):
        model.moves(lines, cut="2030-01-01")
