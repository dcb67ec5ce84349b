import os
import signal

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp import progress
from kmapp.distributed import cluster_files, rows
from kmapp.errors import InputError
from kmapp.reports import render
from kmapp.settings import Settings

# Nothing here is estimated, so a sample cannot change the prepared space.
RAW = {"scale": "none", "transform": "none", "outliers": "keep", "columns": ("spend", "visits", "tenure")}
START = [{"spend": spend, "visits": 9, "tenure": 10} for spend in (9, 10, 15)]


def run(source, scheduler, out=None, **options):
    return cluster_files(source, Settings().with_options(**options), scheduler, out)


def assert_same(result, expected, out):
    summary, wanted = result.summary(), expected.summary()
    for key in ("rows", "rows_clustered", "features", "k"):
        assert summary[key] == wanted[key]
    assert summary["inertia"] == pytest.approx(wanted["inertia"], rel=1e-10)
    assert result.sizes == [segment.size for segment in result.model.segments] == expected.fit.clustering.sizes.tolist()
    for mine, theirs in zip(summary["segments"], wanted["segments"], strict=True):
        assert (mine["size"], mine["means"]) == (theirs["size"], pytest.approx(theirs["means"], rel=1e-10))
    np.testing.assert_allclose(result.model.centers, expected.model.centers, atol=1e-10)
    written, labelled = (frame.drop(columns="segment_name") for frame in (pd.read_parquet(out), expected.labelled()))
    pd.testing.assert_frame_equal(written.astype({"segment": "Int64"}), labelled, check_dtype=False)


def test_a_table_that_is_its_own_sample_gives_the_in_memory_result(shop_file, scheduler, tmp_path):
    result, expected = run(shop_file, scheduler, tmp_path / "out.parquet"), kmapp.analyze(shop_file)
    assert_same(result, expected, tmp_path / "out.parquet")
    assert result.model == expected.model
    assert result.summary()["notices"] == expected.summary()["notices"]
    assert len(list((tmp_path / "out.parquet").glob("part-*.parquet"))) == 3


@pytest.mark.parametrize("border", [0.0, 0.2])
def test_the_same_start_takes_the_same_steps(shop_file, scheduler, tmp_path, small_sample, monkeypatch, border):
    monkeypatch.setattr(rows, "BORDER_SHARE", border)
    options = {"centers": START, "tol": 0, **RAW}
    result, expected = (
        run(shop_file, scheduler, tmp_path / "out.parquet", **options),
        kmapp.analyze(shop_file, **options),
    )
    assert_same(result, expected, tmp_path / "out.parquet")
    mine, theirs = result.sample.fit.clustering.trace, expected.fit.clustering.trace
    assert [step.moved for step in mine.steps] == [step.moved for step in theirs.steps]
    assert [step.inertia for step in mine.steps] == pytest.approx([step.inertia for step in theirs.steps])
    assert result.passes < mine.iterations - 2 or not border
    for column in ("region", "member"):
        for exact, truth in zip(
            result.sample.fit.profiles.by_column[column], expected.fit.profiles.by_column[column], strict=True
        ):
            np.testing.assert_allclose(exact.mean, truth.mean)


def test_weights_gaps_and_an_empty_cluster(shop, scheduler, tmp_path, small_sample):
    shop["weight"] = np.random.default_rng(1).integers(0, 5, len(shop)).astype(float)
    shop.loc[::17, "visits"] = np.nan
    shop.to_parquet(tmp_path / "in.parquet", row_group_size=800)
    start = [*START[1:], {"spend": 900, "visits": 900, "tenure": 900}]
    options = {"centers": start, "roles": {"weight": "weight"}, "missing": "drop", **RAW}
    result = run(tmp_path / "in.parquet", scheduler, tmp_path / "out.parquet", **options)
    expected = kmapp.analyze(tmp_path / "in.parquet", **options)
    assert any(step.relocated for step in result.sample.fit.clustering.trace.steps)
    assert_same(result, expected, tmp_path / "out.parquet")
    assert result.summary()["effective_rows"] == pytest.approx(expected.summary()["effective_rows"])
    assert result.sample.fit.profiles.shares == pytest.approx(expected.fit.profiles.shares)
    for exact, truth in zip(*(one.fit.profiles.by_column["region"] for one in (result.sample, expected)), strict=True):
        assert (exact.mean, exact.counts.tolist()) == (pytest.approx(truth.mean), truth.counts.tolist())
    assert result.left_out == {reason: len(found) for reason, found in expected.features.excluded.items()}


def test_equal_sizes_are_numbered_as_in_memory(scheduler, tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 2)) + np.repeat([[50, 0], [0, 0], [0, 50]], 100, axis=0)
    pd.DataFrame(values, columns=["a", "b"]).to_parquet(tmp_path / "in.parquet")
    run(tmp_path / "in.parquet", scheduler, tmp_path / "out.csv", k=3, seed=3)
    expected = kmapp.analyze(tmp_path / "in.parquet", k=3)
    assert pd.read_csv(tmp_path / "out.csv")["segment"].tolist() == (expected.segments + 1).tolist()
    assert expected.segments[100] == 0  # the centre that is lowest in every column


@pytest.mark.parametrize("init", ["k-means++", "parallel"])
def test_a_tiny_distant_group_in_sorted_files_gets_its_segment(shop, scheduler, tmp_path, small_sample, init):
    shop = pd.concat([shop] * 10, ignore_index=True).sort_values("spend", ignore_index=True)
    shop.loc[20_000:20_003, "tenure"] += 500
    shop.to_parquet(tmp_path / "in.parquet", row_group_size=10_000)
    result = run(tmp_path / "in.parquet", scheduler, k=4, init=init, **RAW)
    assert result.sizes[-1] == 4
    assert result.sample_rows < 600
    assert result.sample.features.weights.sum() < result.sample_rows - 3
    assert result.inertia <= 1.001 * kmapp.analyze(shop, k=4, **RAW).fit.clustering.inertia


def test_a_running_number_is_not_fitted_though_the_sample_has_gaps_in_it(shop, scheduler, tmp_path, small_sample):
    shop.assign(zeile=np.arange(len(shop))).to_parquet(tmp_path / "in.parquet")
    expected = kmapp.analyze(tmp_path / "in.parquet", k=3).features.fitted
    assert run(tmp_path / "in.parquet", scheduler, k=3).model.columns == expected == RAW["columns"]


def test_the_report_and_the_text_give_exact_figures_and_say_what_is_sampled(shop_file, scheduler, small_sample):
    result = run(shop_file, scheduler, k=3)
    page = render(result.report(), "html").decode()
    for told in (result.text(), page):
        assert "3,000" in told
        assert f"{result.sizes[0]:,}" in told
        assert f"sample of {result.sample_rows:,}" in told
    assert render(result.report(), "xlsx")[:2] == b"PK"


@pytest.mark.parametrize("during", ["Pass 2", "Labelling"])
def test_killing_a_worker_changes_nothing(shop_file, cluster, scheduler, tmp_path, small_sample, during):
    cluster.wait_for_workers(2)
    calm, killed = run(shop_file, scheduler, tmp_path / "calm.csv", centers=START), []

    def kill(doing, _):
        if doing.startswith(during) and not killed:
            killed.append(cluster.workers[0].pid)
            os.kill(killed[0], signal.SIGKILL)

    with progress.listening(kill):
        result = run(shop_file, scheduler, tmp_path / "rough.csv", centers=START)
    assert killed
    assert (result.model, result.inertia) == (calm.model, calm.inertia)
    assert (tmp_path / "rough.csv").read_bytes() == (tmp_path / "calm.csv").read_bytes()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"method": "minibatch"}, "--method minibatch"),
        ({"outliers": "lof"}, "--outliers lof"),
        ({"missing": "knn"}, "--missing knn"),
        ({"drop_duplicates": True}, "--drop-duplicates"),
        ({"kind": "transactions"}, "--kind transactions"),
    ],
)
def test_what_cannot_run_in_parts_is_refused_by_name(shop_file, options, named):
    with pytest.raises(InputError, match=f"{named} cannot run on a scheduler"):
        run(shop_file, "local", **options)


def test_derived_columns_and_a_filter_give_the_in_memory_result(shop_file, scheduler, small_sample, tmp_path):
    formulas = {"per visit": "spend / visits", "twice": "2 * tenure"}
    options = RAW | {"columns": ("per visit", "spend"), "derive": formulas, "where": "region = North and twice > 17"}
    options |= {"centers": [{"spend": spend, "per visit": 1} for spend in (9, 14)], "tol": 0}
    result = run(shop_file, scheduler, tmp_path / "out.parquet", **options)
    assert_same(result, kmapp.analyze(shop_file, **options), tmp_path / "out.parquet")


@pytest.mark.parametrize("view", ["mix", "categories"])
def test_a_view_found_on_the_sample_holds_for_every_row(scheduler, small_sample, hidden, tmp_path, view):
    frame, group = hidden(view, rows=3000, seed=77)  # with seed 0, the draw of the sample repeats that of the groups
    frame.to_parquet(tmp_path / "in.parquet")
    result = run(tmp_path / "in.parquet", scheduler, tmp_path / "out.csv")
    segments = pd.read_csv(tmp_path / "out.csv")["segment"]
    assert result.summary()["view"] == view and result.sample_rows
    assert segments.tolist() == result.model.score(frame).labelled()["segment"].tolist()
    assert np.mean(segments == group + 1) > 0.95
