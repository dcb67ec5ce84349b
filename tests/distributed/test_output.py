import pandas as pd
import pytest

from kmapp import progress
from kmapp.distributed import cluster_files
from kmapp.errors import InputError
from kmapp.settings import Settings

THREE = Settings().with_options(k=3)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def interrupt(doing, _):
    if doing.startswith("Labelling"):
        raise KeyboardInterrupt


@pytest.mark.parametrize("name", ["out.parquet", "out.csv"])
def test_a_failed_run_leaves_everything_as_it_was(shop_file, scheduler, tmp_path, name):
    for _ in ("with no output yet", "with an earlier one"):
        before = contents(tmp_path)
        with pytest.raises(KeyboardInterrupt), progress.listening(interrupt):
            cluster_files(shop_file, THREE.with_options(k=2), scheduler, tmp_path / name)
        assert contents(tmp_path) == before
        cluster_files(shop_file, THREE, scheduler, tmp_path / name)


def test_a_new_output_does_not_mix_with_an_earlier_one(shop, shop_file, scheduler, tmp_path):
    cluster_files(shop_file, THREE, scheduler, tmp_path / "out")
    shop[:100].to_parquet(shop_file)
    cluster_files(shop_file, THREE, scheduler, tmp_path / "out")
    assert len(pd.read_parquet(tmp_path / "out")) == 100
    assert {path.name for path in tmp_path.iterdir()} == {"out", "shop.parquet"}


def test_an_input_that_changes_between_passes_fails_the_run(shop, shop_file, scheduler, tmp_path):
    def rewrite(doing, _):
        if doing.startswith("Finding"):
            shop[::-1].to_parquet(shop_file, row_group_size=500)

    with pytest.raises(InputError, match="changed while it was being read"), progress.listening(rewrite):
        cluster_files(shop_file, THREE, scheduler, tmp_path / "out.parquet")
    assert list(tmp_path.iterdir()) == [shop_file]


@pytest.mark.parametrize(
    ("pattern", "out", "message"),
    [
        ("shop.parquet", "shop.parquet", "among the files"),
        ("*.parquet", "labels.parquet", "among the files"),
        ("**/*.parquet", "labels", "among the files"),
        (".", "labels.csv", "among the files"),
        ("shop.parquet", ".", "among the files"),
        ("shop.parquet", "mine", "holds more than an earlier output"),
        ("shop.parquet", "labels.xlsx", "cannot be written in parts"),
        ("shop.parquet", "nowhere/labels.csv", "folder does not exist"),
    ],
)
def test_an_output_that_would_do_harm_is_refused(shop_file, tmp_path, pattern, out, message):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "part-000000.parquet").write_text("not kmapp's")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=message):
        cluster_files(tmp_path / pattern, THREE, "local", tmp_path / out)
    assert contents(tmp_path) == before
