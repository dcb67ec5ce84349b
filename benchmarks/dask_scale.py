"""Parquet to labels, model and report on a local Dask cluster, beside MiniBatchKMeans and dask-ml.

    python benchmarks/dask_scale.py [ROWS ...] [--folder KEEP_THE_DATA_HERE] [--dask-ml PYTHON_THAT_HAS_IT]

Every run is a process of its own, timed from its start to its exit. The peers run on the largest table.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from timing import duration, print_table

COLUMNS, K, GROUP_ROWS = 87, 8, 100_000
NAMES = [f"feature_{at:02}" for at in range(COLUMNS)]


def generate(path, rows):
    """Overlapping groups of unequal size and width, in float32 z-scores, so that no peer needs to scale them."""
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(K, 3))
    centers, widths = 0.35 * rng.normal(size=(COLUMNS, K)), rng.uniform(0.7, 1.3, (COLUMNS, K))
    centers -= (centers @ shares)[:, None]
    spread = np.sqrt((centers**2 + widths**2) @ shares)[:, None]
    centers, widths = (centers / spread).astype("f4"), (widths / spread).astype("f4")

    def group(first):
        own, size = np.random.default_rng([1, first]), min(GROUP_ROWS, rows - first)
        member = own.choice(K, size, p=shares)
        values = (own.standard_normal(size, "f4") * w[member] + c[member] for c, w in zip(centers, widths, strict=True))
        return pa.table(list(values), NAMES)

    firsts, draft = range(0, rows, GROUP_ROWS), path.with_suffix(".tmp")
    schema = pa.schema(dict.fromkeys(NAMES, pa.float32()))
    with pq.ParquetWriter(draft, schema, use_dictionary=False) as writer, ThreadPoolExecutor(2) as pool:
        for at in range(0, len(firsts), 8):
            for table in pool.map(group, firsts[at : at + 8]):
                writer.write_table(table)
    draft.rename(path)


def matrices(path):
    file = pq.ParquetFile(path)
    for at in range(file.num_row_groups):
        yield np.ascontiguousarray(np.array([column.to_numpy() for column in file.read_row_group(at).columns]).T)


def kmapp_run(path, out, report=True, **options):
    from kmapp.distributed import cluster_files
    from kmapp.reports import render
    from kmapp.settings import Settings

    result = cluster_files(path, Settings().with_options(k=K, **options), "local", out / "labels.parquet")
    result.model.save(out / "model.json")
    if report:
        (out / "report.html").write_bytes(render(result.report(), "html"))
    columns = result.model.encoder.columns
    return result.model.centers * [column.scale for column in columns] + [column.center for column in columns]


def kmapp_raw(path, out):
    """On the values as they are, so that it minimises the same inertia as the peers."""
    return kmapp_run(path, out, report=False, scale="none", transform="none", outliers="keep")


def minibatch(path, out):
    """One pass to fit, and one to label. Only the labels are written."""
    from sklearn.cluster import MiniBatchKMeans

    model = MiniBatchKMeans(K, random_state=0)
    for X in matrices(path):
        for batch in np.array_split(X, max(1, len(X) // 4096)):
            model.partial_fit(batch)
    pq.write_table(pa.table({"segment": np.concatenate([model.predict(X) for X in matrices(path)])}), out / "labels")
    return model.cluster_centers_


def dask_ml(path, out):
    """Its defaults, with the table held in the workers' memory. Only the labels are written."""
    import dask.dataframe as dd
    from dask_ml.cluster import KMeans
    from distributed import Client

    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with Client(host="127.0.0.1", n_workers=psutil.cpu_count(), threads_per_worker=1, **options):
        X = dd.read_parquet(path).to_dask_array().persist().compute_chunk_sizes()
        model = KMeans(K, random_state=0).fit(X)
        pq.write_table(pa.table({"segment": model.labels_.compute()}), out / "labels")
        return model.cluster_centers_


RUNS = {
    kmapp_run: "kmapp, defaults: labelled table, model and report",
    kmapp_raw: "kmapp, unprepared as the peers are: labelled table and model",
    minibatch: "MiniBatchKMeans, streamed: labels",
    dask_ml: "dask-ml KMeans: labels",
}


def measure(run, path, python, patience):
    """Seconds, the peak of resident memory summed over the process tree, and the centres or why there are none."""
    out, peak, began = Path(tempfile.mkdtemp(dir=path.parent)), 0, time.perf_counter()
    with (out / "log").open("w") as log:
        process = psutil.Popen(
            [python, __file__, "--run", run.__name__, path, out], stdout=log, stderr=subprocess.STDOUT
        )
        while process.poll() is None and time.perf_counter() - began < patience:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
            time.sleep(0.1)
    seconds = time.perf_counter() - began
    if process.poll() is None:
        for one in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                one.kill()
        outcome = "stopped unfinished"
    elif process.returncode:
        outcome = "failed: " + (out / "log").read_text().strip().splitlines()[-1]
    else:
        outcome = np.array(json.loads((out / "centers.json").read_text()))
    shutil.rmtree(out, ignore_errors=True)
    return seconds, peak, outcome


def inertias(path, outcomes):
    """All by one measure: squared distances to the nearest centre, in the file's own units and in float64."""
    totals = dict.fromkeys((run for run, centers in outcomes.items() if not isinstance(centers, str)), 0.0)
    for X in matrices(path):
        X = X.astype(float)
        for run in totals:
            centers = outcomes[run]
            totals[run] += np.vdot(X, X) + (np.square(centers).sum(axis=1) - 2 * X @ centers.T).min(axis=1).sum()
    return totals


def lines(folder, sizes, python_with_dask_ml, patience):
    for rows in sizes:
        if not (path := folder / f"customers-{rows}.parquet").exists():
            generate(path, rows)
        runs = {kmapp_run: sys.executable}
        if rows == max(sizes):
            runs |= {kmapp_raw: sys.executable, minibatch: sys.executable}
            runs |= {dask_ml: python_with_dask_ml} if python_with_dask_ml else {}
        found = {run: measure(run, path, python, patience) for run, python in runs.items()}
        totals = inertias(path, {run: outcome for run, (_, _, outcome) in found.items()})
        for run, (seconds, peak, outcome) in found.items():
            inertia = f"{totals[run]:,.0f}" if run in totals else outcome
            ratio = f"{totals[run] / totals[kmapp_raw]:.7f}x" if {run, kmapp_raw} <= totals.keys() else ""
            relative = f"{seconds / found[kmapp_run][0]:.2f}x"
            yield f"{rows:,}", RUNS[run], duration(seconds), relative, f"{peak / 1e9:.2f} GB", inertia, ratio


def main(arguments=()):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", type=int, nargs="*", default=[200_000])
    parser.add_argument("--folder", type=Path, help="where generated files are kept between runs")
    parser.add_argument("--dask-ml", help="a Python that has dask-ml, distributed and pyarrow")
    parser.add_argument("--patience", type=float, default=240, help="seconds after which a run is stopped")
    given = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        (folder := given.folder or Path(scratch)).mkdir(parents=True, exist_ok=True)
        header = "Rows", "Run", "Time", "Against defaults", "Peak memory", "Inertia", "Against unprepared"
        print_table(f"{COLUMNS} columns, k = {K}", header, lines(folder, given.rows, given.dask_ml, given.patience))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        name, path, out = sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4])
        (out / "centers.json").write_text(json.dumps(np.asarray(globals()[name](path, out)).tolist()))
    else:
        main(sys.argv[1:])
