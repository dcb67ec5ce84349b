import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import kmapp
from kmapp.data import retype
from kmapp.io import read_table
from kmapp.io.layout import totals
from kmapp.io.layout.totals import find_totals


def report(seed, above=False, levels=1, label="Kaikki {}", size=8):
    """Groups of places, with two summed columns and a mean, all rounded after adding up. `real` marks the data."""
    rng = np.random.default_rng(seed)

    def group(name, depth):
        if not depth:
            return pd.DataFrame({"name": [name], "people": rng.lognormal(8, 1), "area": rng.uniform(5, 900)}).assign(
                rate=rng.normal(6, 1), real=True
            )
        width = rng.integers(2, size) if depth == 1 else 3
        rows = pd.concat([group(f"{name}{at}", depth - 1) for at in range(width)])
        real = rows[rows["real"]]
        total = pd.DataFrame([[label.format(name), *real[["people", "area"]].sum(), real["rate"].mean(), False]])
        total.columns = rows.columns
        return pd.concat([total, rows] if above else [rows, total])

    frame = group("P", levels + 1).round({"people": 0, "area": 1, "rate": 1}).reset_index(drop=True)
    return frame.drop(columns="real"), frame["real"]


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("levels", [0, 1, 2])
@pytest.mark.parametrize("label", ["Kaikki {}", "{} Total", ""])
def test_rounded_and_nested_totals_are_found_under_any_name(above, levels, label):
    for seed in range(3):
        frame, real = report(seed, above, levels, label)
        text = frame.to_csv(index=False, sep=";", decimal=",")
        assert read_table(text.encode()).frame["name"].tolist() == frame["name"][real].tolist()


def test_the_total_of_a_group_of_one_is_found_among_the_others():
    frame, real = report(0)
    lone = pd.DataFrame([["Capital", 9150, 33.5, 6.1], ["Kaikki", 9150, 33.5, 6.1]], columns=frame.columns)
    text = pd.concat([lone, frame[:-1]]).to_csv(index=False)
    assert read_table(text.encode()).frame["name"].tolist() == ["Capital", *frame["name"][real]]


@pytest.mark.parametrize("size", [20, 3000])
@pytest.mark.parametrize(("label", "how"), [("North Average", "mean"), ("Alue", "sum")])
def test_totals_in_a_dataframe_keep_their_rows_and_get_no_segment(size, label, how):
    groups = [pd.DataFrame(one, columns=["x", "y"]) for one in np.random.default_rng(0).normal(50, 9, (3, size, 2))]
    parts = [[rows.assign(name="a"), rows.agg([how]).assign(name=label)] for rows in (one.round(2) for one in groups)]
    frame = pd.concat([one for part in parts for one in part], ignore_index=True).round(2)
    assert read_table(frame).totals == (size, 2 * size + 1, 3 * size + 2)
    assert not read_table(frame, footer_rows=0).totals
    if size == 20:
        labelled = kmapp.analyze(frame, k=2).labelled()
        assert labelled["segment"].isna().tolist() == (frame["name"] == label).tolist()


def test_a_total_that_was_sorted_among_its_parts():
    frame, real = report(0, levels=1)
    frame = pd.concat([frame[real][:4], frame[-1:], frame[real][4:]])
    assert read_table(frame).totals == (4,)


@pytest.mark.parametrize("years", [12, 600])
def test_a_level_that_sums_the_other_levels(years):
    men, women = np.random.default_rng(0).integers(1000, 9000, (2, years))
    levels = {"Men": men, "Women": women, "Total": men + women}
    frame = pd.concat(pd.DataFrame({"sex": sex, "year": range(years), "people": n}) for sex, n in levels.items())
    assert read_table(frame).totals == tuple(range(2 * years, 3 * years))
    assert not read_table(frame.assign(people=np.r_[men, women, women])).totals


@pytest.mark.parametrize("name", ["last", None])
def test_a_zero_a_filled_in_mean_and_a_copy_make_no_total(name):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3))).assign(name="a")
    frame[1] = np.resize([0.5, -0.5], 30)
    for last in ([7.25, 0, 3.5], [frame[0].mean(), 0.25, 3.5], frame.iloc[-1, :3]):
        assert not read_table(pd.concat([frame, pd.DataFrame([[*last, name]], columns=frame.columns)])).totals


def test_a_table_that_is_read_again_keeps_its_totals_and_gains_none():
    frame = report(0)[0]
    for table in (read_table(frame), read_table(frame.to_csv(index=False).encode(), footer_rows=0)):
        assert retype(table, text_columns=["rate"]).totals == table.totals
        assert read_table(table, schema=table.schema, footer_rows=2).totals == table.totals


def test_a_sorted_year_is_not_the_mean_of_its_neighbours():
    frame = pd.DataFrame({"year": np.arange(400) // 25 + 1999, "job": np.resize(["Acting", "Music", "Media"], 400)})
    assert not read_table(frame).totals


def random_columns(rng):
    rows, width = rng.choice([4, 6, 10, 30, 200]), rng.integers(1, 7)
    size, quantity = rng.lognormal(5, 1.5, (rows, 1)), rng.integers(1, 4, (rows, 1))
    values = [
        rng.poisson(rng.choice([0.5, 2, 10]), (rows, width)),
        rng.integers(1, 6, (rows, width)) * rng.choice([1, 100]),
        rng.normal(50, 15, (rows, width)).round(rng.integers(3)),
        (size * rng.lognormal(0, 0.2, (rows, width))).round(),
        (quantity * rng.choice([4.99, 19.99], (rows, 1)) * rng.uniform(1, 2, width)).round(2),
    ][rng.integers(5)]
    return [pa.array(column) for column in (values[np.argsort(values[:, 0])] if rng.random() < 0.3 else values).T]


def test_random_tables_almost_never_have_totals():
    rng = np.random.default_rng(0)
    assert sum(bool(find_totals(random_columns(rng), []).rows) for _ in range(500)) <= 1


def test_a_long_plain_table_is_judged_by_its_ends(monkeypatch):
    searched, search = [], totals._search
    monkeypatch.setattr(totals, "_search", lambda values, *more: searched.append(len(values)) or search(values, *more))
    read_table(pd.DataFrame(np.random.default_rng(0).lognormal(3, 1, (20_000, 4))))
    assert searched == [1000]


@pytest.mark.parametrize("named_once", [False, True])
@pytest.mark.parametrize("others", [",,", ",9,4"])
def test_subtotals_of_one_column_are_skipped_wherever_their_label_is(named_once, others):
    lines, spends = ["account,branch,spend,orders,discount"], []
    for group, branch in enumerate(["North", "South", "West"]):
        own = [100.25 + 7 * group + at for at in range(50)]
        lines += [f"A{group}{at},{branch * (not at or not named_once)},{x},{at % 9},4" for at, x in enumerate(own)]
        lines.append(f",{branch} Total,{sum(own)}{others}")
        spends += own
    assert read_table("\n".join(lines).encode()).frame["spend"].tolist() == spends


@pytest.mark.parametrize("seed", range(5))
def test_a_product_called_total_keeps_every_row(seed):
    rng = np.random.default_rng(seed)
    products = rng.choice(["Colgate Total", "Soap", "Total hip brace", "Comb"], 800)
    frame = pd.DataFrame({"product": products, "qty": rng.integers(1, 4, 800), "price": rng.choice([2, 4, 150], 800)})
    table = read_table(frame.to_csv(index=False).encode())
    assert len(table.frame) == 800 and not table.notices


PEOPLE = "name,spend,visits,rating\n" + "".join(f"P{at},{100 + 7 * at},{at % 9 + 20},Good\n" for at in range(30))


@pytest.mark.parametrize("last", ["Min,150,22,Good", "Suma,150,22,Good", ",150,22,Average"])
def test_a_last_row_that_is_only_named_like_a_statistic_stays(last):
    assert len(read_table((PEOPLE + last).encode()).frame) == 31


@pytest.mark.parametrize(
    "block", ["Mean,201.5,23.7,\nSD,61.6,2.6,\nCV%,30.6,11,\nn,30,30,", "Min,100,20,\nMax,303,28,"]
)
def test_a_block_of_statistics_is_skipped(block):
    assert len(read_table((PEOPLE + block).encode()).frame) == 30


def test_a_first_row_that_sums_the_rest_is_skipped():
    header, rows = PEOPLE.split("\n", 1)
    assert read_table(f"{header}\nNation,6045,711,\n{rows}".encode()).frame["name"][0] == "P0"
    assert read_table(f"{header}\nGiant,6000,700,\n{rows}".encode()).frame["name"][0] == "Giant"


@pytest.mark.parametrize(("last", "rows", "other"), [("Total,150,22,", 31, 30), ("Total,9000,990,", 30, 31)])
def test_a_total_that_does_not_add_up_is_a_question(last, rows, other):
    data = (PEOPLE + last).encode()
    [question] = [notice for notice in read_table(data).notices if notice.answers]
    answered = [read_table(data, **answer.options) for answer in question.answers]
    assert [len(table.frame) for table in (read_table(data), *answered)] == [rows, rows, other]
    assert not any(notice.answers for table in answered for notice in table.notices)


@pytest.mark.parametrize("order", ["year", "area"])
def test_a_country_that_is_sorted_among_its_regions_in_every_year(order):
    regions = pd.MultiIndex.from_product([["Alba", "Brae", "Moray", "Skye"], range(2010, 2020)], names=["area", "year"])
    parts = pd.DataFrame(
        np.random.default_rng(0).integers(500, 9000, (40, 2)), regions, ["jobs", "homes"]
    ).reset_index()
    country = parts.groupby("year", as_index=False)[["jobs", "homes"]].sum().assign(area="Caledonia")
    frame = pd.concat([parts, country]).sort_values([order, "area"], ignore_index=True)
    assert read_table(frame).totals == tuple(frame.index[frame["area"] == "Caledonia"])
    assert not read_table(frame[frame["area"] != "Alba"]).totals


@pytest.mark.parametrize(("others", "rows"), [("MIN", 41), ("DAL", 40)])
def test_a_central_last_row_is_data_if_other_rows_have_its_name(others, rows):
    values = np.random.default_rng(0).normal(50, 10, (40, 4)).round(1)
    teams = [others if row % 8 == 3 else f"T{row % 5}" for row in range(40)]
    frame = pd.DataFrame(np.vstack([values, values.mean(axis=0).round(1) + 0.7]), [*teams, "MIN"], list("abcd"))
    assert len(read_table(frame.to_csv(index_label="team").encode()).frame) == rows
