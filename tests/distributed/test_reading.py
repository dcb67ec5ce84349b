import gzip

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.distributed import cluster_files, score_files
from kmapp.distributed.parts.files import File, find_files
from kmapp.distributed.parts.text import csv_parts
from kmapp.errors import InputError
from kmapp.io.write import write_table
from kmapp.settings import Reading, Settings

THREE = Settings().with_options(k=3)


@pytest.fixture
def export(shop):
    """As a German spreadsheet saves it. Only the first rows show what 1.250 and 01/02/2024 mean."""
    lines = ["Kundenliste 2024", "", "Nr;Umsatz;Besuche;Dauer;Seit;Ort;Notiz"]
    for at, row in enumerate(shop.itertuples()):
        spend = f"{row.spend * 100:,.{2 * (at < 9)}f}".translate(str.maketrans(",.", ".,"))
        visits = "unbekannt" if at == 2500 else f"{row.visits:.2f}".replace(".", ",")
        note = '"zwei;\nZeilen ""x"""' if at % 3 else '5" Disk' if at == 300 else "=1+1"
        town = "Köln" if at > 2000 else " Bonn"
        tenure = f"{row.tenure:.0f}" + ",5" * (at == 2900) + ";7" * (at == 1700)
        lines.append(f"{at:05};{spend} €;{visits};{tenure};{25 if at < 9 else 1 + at % 12:02}/02/2024;{town};{note}")
        lines += [lines[2]] * (at == 1000)
    return "\r\n".join([*lines, "Summe;999.999 €;;;;;", ""]).encode("cp1252")


def test_a_split_messy_export_reads_as_in_memory(export, scheduler, tmp_path):
    (path := tmp_path / "export.csv").write_bytes(export)
    assert len(csv_parts(File.at(path), Reading(), 40_000)) > 3
    result, expected = cluster_files(path, THREE, scheduler, tmp_path / "out.csv"), kmapp.analyze(path, k=3)
    assert result.rows == 3000
    assert result.model.encoder == expected.model.encoder
    assert result.unread == expected.table.decisions.unread == {"Besuche": (1, 4171, "unbekannt")}
    write_table(expected.labelled(), tmp_path / "expected.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), pd.read_csv(tmp_path / "expected.csv"))
    uneven = next(told for told in expected.notices if "cells where the table has" in told)
    assert f"export.csv: {uneven}" in result.notices
    repeated = next(told for told in expected.notices if "repeating the column names" in told)
    assert f"export.csv: {repeated}" in result.notices


def test_subtotals_in_a_split_file_are_refused(shop, scheduler, tmp_path):
    groups = [shop.loc[first : first + 99, ["region", "spend", "visits"]] for first in range(0, len(shop), 100)]
    totals = [group.sum(numeric_only=True).to_frame().T.assign(region="Subtotal") for group in groups]
    pd.concat(part for pair in zip(groups, totals, strict=True) for part in pair).to_csv(
        tmp_path / "in.csv", index=False
    )
    with pytest.raises(InputError, match="is a subtotal"):
        cluster_files(tmp_path / "in.csv", THREE, scheduler)


def test_parts_agree_on_types_that_the_sample_did_not_show(shop, scheduler, tmp_path, small_sample):
    shop["orders"] = (np.arange(len(shop)) % 50).astype(object)
    shop.loc[1234, "orders"], shop.loc[2345, "orders"] = 2.5, "lost"
    shop.to_csv(tmp_path / "in.csv", index=False)
    cluster_files(tmp_path / "in.csv", THREE, scheduler, tmp_path / "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert written["orders"][1234] == 2.5
    assert written["orders (as typed)"].dropna().to_dict() == {2345: "lost"}
    pd.testing.assert_frame_equal(written[shop.columns[:-1]], shop.iloc[:, :-1])


def test_a_folder_of_csv_files_in_any_column_order(shop, scheduler, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    shop[:1000].to_csv(folder / "part-2.csv", index=False)
    shop[:0].to_csv(folder / "part-3.csv", index=False)
    (folder / "part-10.csv.gz").write_bytes(gzip.compress(shop.iloc[1000:, ::-1].to_csv(index=False).encode()))
    (folder / "_SUCCESS").touch()
    cluster_files(folder, THREE, scheduler, tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    pd.testing.assert_frame_equal(written[shop.columns], shop)
    assert written["segment"].tolist() == kmapp.analyze(shop, k=3).labelled()["segment"].tolist()


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_parquet_types_survive(shop, scheduler, tmp_path, ending):
    shop["region"] = shop["region"].astype("category")
    shop["joined"] = pd.date_range("2020-01-01", periods=len(shop), freq="D", tz="Europe/Paris")
    shop["member"] = shop["member"].astype("boolean").mask(shop.index == 2999)
    shop["card"] = pd.array(2**60 + np.arange(len(shop)), "Int64")
    shop["segment"] = "mine"
    shop["tenure"] = shop["tenure"].round()
    shop[:1000].astype({"tenure": int}).to_parquet(tmp_path / "a1.parquet", index=False)
    shop[1000:].astype({"tenure": "float32"}).to_parquet(tmp_path / "a2.parquet", index=False)
    cluster_files(tmp_path / "a*.parquet", THREE, scheduler, out := tmp_path / f"out.{ending}")
    written = pd.read_csv(out) if ending == "csv" else pd.read_parquet(out)
    assert written["segment_2"].tolist() == kmapp.analyze(shop, k=3).labelled()["segment_2"].tolist()
    for name in ("card", "segment", "region", "tenure"):
        assert written[name].tolist() == shop[name].tolist()
    assert (pd.to_datetime(written["joined"], utc=True) == shop["joined"]).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda part: part.rename(columns={"spend": "sales"}), r"a2.parquet' lacks 'spend' and adds 'sales'"),
        (lambda part: part.astype({"spend": str}), r"'spend' holds \w*string in '.*a2.parquet' but double"),
    ],
)
def test_parts_that_differ_are_named(shop, scheduler, tmp_path, change, message):
    shop.to_parquet(tmp_path / "a1.parquet")
    change(shop).to_parquet(tmp_path / "a2.parquet")
    with pytest.raises(InputError, match=message):
        cluster_files(tmp_path, THREE, scheduler)


def test_files_that_are_no_parts_of_one_table(shop, shop_file, scheduler, tmp_path):
    with pytest.raises(InputError, match="names no Parquet or CSV file"):
        find_files(tmp_path / "*.csv")
    shop.to_csv(tmp_path / "more.csv")
    with pytest.raises(InputError, match=r"is Parquet and '.*more\.csv' is not"):
        cluster_files(tmp_path, THREE, scheduler)
    shop_file.write_bytes(shop_file.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"shop\.parquet' is damaged"):
        cluster_files(shop_file, THREE, scheduler)


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_scoring_equals_scoring_in_memory(shop, scheduler, tmp_path, small_sample, ending):
    model = kmapp.analyze(shop, k=3, columns=["spend", "visits", "region"]).split(1).merge(2, 4).model
    shop.loc[5, "spend"], shop.loc[2000, "region"], shop.loc[7, ["spend", "visits"]] = 900, "West", np.nan
    path = tmp_path / f"new.{ending}"
    shop[:2100].to_csv(path, index=False) if ending == "csv" else shop[:2100].to_parquet(path, row_group_size=700)
    summary, expected = score_files(model, path, scheduler, tmp_path / "out.parquet"), model.score(path)
    assert summary == expected.summary()
    assert (summary["rows_scored"], summary["unseen"]) == (2099, {"region": 1})
    written = pd.read_parquet(tmp_path / "out.parquet").astype({"segment": "Int64", "runner_up": "Int64"})
    pd.testing.assert_frame_equal(written, expected.labelled(), check_dtype=False)
