import numpy as np
from click.testing import CliRunner

import kmapp
from kmapp.cli import main
from kmapp.distributed import cluster_files
from kmapp.settings import Settings


def test_counts_of_rows_are_exact_or_said_to_be_the_samples(shop, scheduler, tmp_path, small_sample):
    numbers = shop.select_dtypes("float").copy()
    numbers.iloc[::10, 0] = np.nan
    numbers.iloc[:70] = np.nan
    numbers.assign(kept="yes").to_parquet(file := tmp_path / "holes.parquet")
    result = cluster_files(file, Settings().with_options(k=3), scheduler)
    told = {notice.code: notice for notice in result.notices}
    assert result.sample_rows and told["rows-left-out"].startswith("70 rows were not clustered")
    assert told["rows-filled"].startswith("In the sample: ")
    assert [notice.code for notice in result.notices].count("rows-left-out") == 1


def test_rows_are_not_replaced_unless_the_model_can_be_written_too(shop_file, scheduler, tmp_path):
    (out := tmp_path / "rows.csv").write_text("earlier")
    (model := tmp_path / "model.json").mkdir()
    command = list(map(str, ["cluster", shop_file, "-k", 3, "--scheduler", scheduler, "--out", out, "--model", model]))
    assert CliRunner().invoke(main, command).exit_code == 2 and out.read_text() == "earlier"
    model.rmdir()
    assert CliRunner().invoke(main, command).exit_code == 0 and model.is_file() and out.read_text() != "earlier"


def test_restoring_compares_a_table_with_all_the_fitted_rows_and_not_the_sample(
    shop, shop_file, scheduler, small_sample
):
    model = kmapp.load_model(cluster_files(shop_file, Settings().with_options(k=3), scheduler).model.to_json().encode())
    same, shorter = (
        next(notice for notice in kmapp.restore(model, table).notices if notice.code == "restored")
        for table in (shop_file, shop[:-7])
    )
    assert "as long as the table" in same and not same.warning
    assert "7 rows fewer" in shorter
