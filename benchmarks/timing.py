"""What the benchmarks share: generated tables, timing side by side, and a Markdown table."""

import os
import sys
import time

import numpy as np

QUICK = "--quick" in sys.argv


def now():
    """The wall clock or, with --cpu, the processor time of this process and of the commands that it has run."""
    return time.process_time() + sum(os.times()[2:4]) if "--cpu" in sys.argv else time.perf_counter()


def run_parts(parts, *arguments):
    """Those named on the command line, or else all."""
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part(*arguments)


def customers(rows, columns, groups, apart, seed=0):
    """Standardised groups of unequal size and width, with heavy tails. They overlap when `apart` is under about 1."""
    rng = np.random.default_rng([seed, rows, columns])
    sizes = rng.gamma(2, size=groups)
    member = rng.choice(groups, rows, p=sizes / sizes.sum())
    X = rng.logistic(size=(rows, columns)) * rng.uniform(0.35, 0.85, (groups, columns))[member]
    X += apart * rng.normal(size=(groups, columns))[member]
    return (X - X.mean(axis=0)) / X.std(axis=0)


def side_by_side(runs, rounds=3):
    """Each one's best time over rounds in which they take turns, and its last result."""
    seconds, results = {name: [] for name in runs}, {}
    for _ in range(rounds):
        for name, run in runs.items():
            time.sleep(0.2)  # the last one's threads may still be spinning
            began = time.perf_counter()
            results[name] = run()
            seconds[name].append(time.perf_counter() - began)
    return {name: min(times) for name, times in seconds.items()}, results


def print_table(title, header, lines):
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for line in lines:
        print(f"| {' | '.join(map(str, line))} |", flush=True)


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"
