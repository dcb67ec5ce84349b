import numpy as np
import pandas as pd
import pytest

from kmapp.io import read_table

COUNTRIES = ["South Africa", "Central African Republic", "American Samoa", "West Bank and Gaza", "Australia"]
COUNTRIES += [f"Land {at}" for at in range(55)]
GROUPS = {
    "Africa": slice(0, 20),
    "Europe & Central Asia (excluding high income)": slice(15, 45),
    "EU-27": slice(20, 47),
    "Low income": slice(0, 60, 2),
    "Pacific island small states": slice(2, 4),
    "World": slice(0, 60),
}


def atlas(groups=GROUPS, years=1, seed=0):
    """Countries and groups of them, sorted by name. Groups hold a little more than is listed."""
    rng, frames = np.random.default_rng(seed), []
    for year in range(2000, 2000 + years):
        frame = pd.DataFrame(rng.lognormal(12, 1, (60, 2)), COUNTRIES, ["people", "income"])
        added = pd.DataFrame({name: 1.01 * frame[rows].sum() for name, rows in groups.items()}).T
        frames.append(pd.concat([frame, added]).round().assign(year=year))
    return pd.concat(frames).rename_axis("place").reset_index().sort_values(["place", "year"], ignore_index=True)


@pytest.mark.parametrize("years", [1, 3, 40])
@pytest.mark.parametrize("groups", [GROUPS, {"World": slice(0, 60)}])
def test_the_world_and_its_regions_are_no_countries(years, groups):
    frame = atlas(groups, years)
    assert read_table(frame).totals == tuple(frame.index[frame["place"].isin(list(groups))])
    read = read_table(frame.to_csv(index=False).encode()).frame
    assert read["place"].tolist() == sorted(COUNTRIES * years)


@pytest.mark.parametrize("part", ["Land 7", "Land 8"])
def test_a_region_that_is_one_of_the_parts_is_data(part):
    frame = atlas({"World": slice(0, 60)}, years=3).replace({part: "European Union"})
    assert read_table(frame).totals == tuple(frame.index[frame["place"] == "World"])


@pytest.mark.parametrize("seed", range(20))
def test_funds_that_invest_in_the_world_are_data(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(0, 5, (400, 8)).round(2)).assign(size=rng.lognormal(5, 1, 400).round())
    assert not read_table(frame.assign(focus=rng.choice([*COUNTRIES[:25], "Global", "Europe", "Asia"], 400))).totals


def towns(names, seed):
    """Forty towns, two overlapping groups of them and their total."""
    values = np.random.default_rng(seed).integers(100, 900, (40, 3))
    added = [values[rows].sum(axis=0) for rows in (slice(0, 30), slice(1, 40, 2), slice(0, 40))]
    return pd.DataFrame([*values, *added], [*COUNTRIES[5:45], *names], list("abc")).reset_index(names="place")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shuffled", [False, True])
def test_named_totals_that_overlap_are_found(seed, shuffled):
    frame = towns(["Total coast", "Total union", "Total"], seed)
    frame = frame.sample(frac=1, random_state=seed, ignore_index=True) if shuffled else frame
    assert read_table(frame).totals == tuple(frame.index[frame["place"].str.startswith("Total")])


@pytest.mark.parametrize("seed", range(5))
def test_large_rows_that_the_total_leaves_out_are_kept_with_a_warning(seed):
    frame = towns(["Coast", "Union", "Nation"], seed)
    for source, rows in ((frame, "rows 41 and 42"), (frame.to_csv(index=False).encode(), "lines 42 and 43")):
        table = read_table(source)
        assert table.frame["place"].drop(list(table.totals)).tolist() == frame["place"][:-1].tolist()
        [notice] = [notice for notice in table.notices if notice.code == "outside-total"]
        assert notice.warning and rows in notice


def test_a_product_called_total_that_the_total_includes_is_data():
    frame = towns(["Coast", "Union", "Total"], 0).drop([40, 41]).reset_index(drop=True)
    frame.loc[frame[["a", "b", "c"]][:40].min(axis=1).idxmax(), "place"] = "Colgate Total"
    assert read_table(frame).totals == (40,)
