"""The waits that people feel.

Usage: python benchmarks/waits.py [first compiled growth memory predict] [--cpu] [--quick]
Each measurement has a process of its own. Peak memory is read from Linux's /proc.
"""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from features import COMMAND, command, timed
from interfaces import table
from timing import QUICK, duration, now, print_table, run_parts

import kmapp

UMAP = """
import kmapp, time
analysis = kmapp.analyze(kmapp.load_sample("wine"))
analysis.fit.projection()
began = time.perf_counter(), time.process_time()
analysis.fit.projection("umap")
print(time.perf_counter() - began[0], time.process_time() - began[1])
"""
COMPILED = """
import kmapp
from kmapp.methods import METHODS
from kmapp.samples import SAMPLES
from numba.core import event

with event.install_recorder("numba:compile") as recorder:
    for key in SAMPLES:
        kmapp.analyze(kmapp.load_sample(key)).findings
    analysis = kmapp.analyze(kmapp.load_sample("survey"), k=4)
    for options in [*({"method": method} for method in METHODS), {"min_size": 0.24}]:
        analysis.with_options(**options).fit.stability
    analysis.split(1).merge(2, 3).model.score(analysis.table)
print(*sorted({one.data["dispatcher"].__name__ for _, one in recorder.buffer}))
"""
PEAK = """
import atexit
atexit.register(lambda: print(open("/proc/self/status").read()))
from kmapp.cli import main; main()
"""


def python(*arguments, **environment):
    line = [sys.executable, *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True, env=os.environ | environment).stdout


def first(folder):
    """With an empty cache of kernels. Python's own bytecode is as the installation left it."""
    table(344, 6).to_csv(file := folder / "small.csv", index=False)
    cache, commands = {"NUMBA_CACHE_DIR": str(folder / "first")}, []
    for _ in range(3):
        began = now()
        python(*COMMAND[1:], "cluster", file, **cache)
        commands.append(now() - began)
    maps = [float(python("-c", UMAP, **cache).split()["--cpu" in sys.argv]) for _ in range(2)]
    pairs = {"kmapp cluster, 344 × 6": (commands[0], min(commands[1:])), "A process's first UMAP, 178 × 13": maps}
    lines = [(what, duration(cold), duration(warm), f"{cold / warm:.1f}x") for what, (cold, warm) in pairs.items()]
    print_table("The first time", ["Work", "Nothing compiled", "Later", "Ratio"], lines)


def compiled(folder):
    cache, began = {"NUMBA_CACHE_DIR": str(folder / "compiled")}, now()
    python("-m", "kmapp.analysis.warmup", **cache)
    line = duration(now() - began), python("-c", COMPILED, **cache).strip() or "Nothing"
    print_table("The warm-up of `make run`", ["It takes", "Then compiled by every sample and method"], [line])


def _stages(frame, k, folder):
    analysis = kmapp.Analysis(kmapp.read_table(frame)).with_options(k=k)
    yield timed("Prepare and fit", lambda: analysis.fit.clustering)
    yield timed("Summary", analysis.summary)
    yield timed("Stability", lambda: analysis.fit.stability)
    yield timed("Deck", analysis.report, folder / "deck.pptx")
    yield timed("Workbook", analysis.report, folder / "book.xlsx")


def growth(folder):
    list(_stages(table(300, 4), 3, folder))
    ks, widths = ((30, 100), (300, 1000)) if QUICK else ((100, 300, 1000), (1000, 3000, 10_000))
    cases = [(20_000, 10, k) for k in ks] + [(500, columns, None) for columns in widths]
    lines = (
        (
            f"{rows:,} × {columns:,}",
            k or "suggested",
            *(duration(seconds) for _, seconds in _stages(table(rows, columns), k, folder)),
        )
        for rows, columns, k in cases
    )
    print_table("Growth", ["Table", "k", "Prepare and fit", "Summary", "Stability", "Deck", "Workbook"], lines)


def _peak(file, *options):
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", python("-c", PEAK, "cluster", file, *options))[1])


def memory(folder):
    file, deck, rows = folder / "large.csv", ("--report", folder / "deck.pptx"), 400_000 if QUICK else 1_000_000
    table(300, 6).to_csv(file, index=False)
    idle = min(_peak(file, *deck) for _ in range(2))

    def worded():
        emails = pd.Series(np.random.default_rng(0).integers(1e9, size=rows)).map("user{}@example.org".format)
        return pd.concat([emails.rename("email"), table(rows, 4), table(rows, 4, 8)], axis=1)

    def lines():
        for title, make in (("20 numbers", lambda: table(rows, 20)), ("An email, 4 numbers, 8 categories", worded)):
            make().to_csv(file, index=False)
            size, peaks = file.stat().st_size, [_peak(file, *deck, *more) for more in ((), ("--out", folder / "o.csv"))]
            yield title, f"{size / 1e6:.0f} MB", *(f"{(peak - idle) / size:.1f}x" for peak in peaks)

    title = f"Peak memory on {rows:,} rows, in file sizes above the {idle / 1e6:.0f} MB of a tiny table"
    print_table(title, ["Columns", "File", "With a deck", "And every row written"], lines())


def _served(model, bodies):
    """Per body: the median wait on a kept-alive connection, and the server's processor time."""
    with subprocess.Popen([*COMMAND, "serve", model, "--port=0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
            connection, process = http.client.HTTPConnection("127.0.0.1", port), psutil.Process(server.pid)

            def ask(body):
                began = time.perf_counter()
                connection.request("POST", "/predict", json.dumps(body).encode(), {"Content-Type": "application/json"})
                assert json.load(connection.getresponse())["segment"]
                return time.perf_counter() - began

            for body in bodies:
                ask(body)
                used, waits = sum(process.cpu_times()[:2]), [ask(body) for _ in range(300)]
                used = sum(process.cpu_times()[:2]) - used
                yield f"{duration(np.median(waits))} ({duration(used / len(waits))})"
        finally:
            server.terminate()


def predict(folder):
    def lines():
        for numbers, categories in ((6, 0), (8, 4), (40, 0)):
            frame = pd.concat([table(500, numbers), table(500, 4, 4).iloc[:, :categories]], axis=1)
            frame.to_csv(file := folder / "rows.csv", index=False)
            command("cluster", file, "--k=4", *(f"--column={name}" for name in frame), "--model", folder / "model.json")
            row = json.loads(frame.iloc[0].to_json())
            texts = {name: str(value) for name, value in row.items()}
            bodies = row, texts, texts | {"measure_0": "$1,200"}
            yield f"{numbers} numbers, {categories} categories", *_served(folder / "model.json", bodies)

    header = ["Model", "Numbers", "Strings", "With `$1,200`"]
    print_table("/predict on one row: the median wait (the server's processor time)", header, lines())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_parts([first, compiled, growth, memory, predict], Path(scratch))
