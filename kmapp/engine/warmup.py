"""Compile the kernels of k-means, or load them from Numba's cache, before anyone is waiting for them."""

import atexit
import subprocess
import sys

import numpy as np

from kmapp.engine.compiled.kernels import assign_blocks
from kmapp.engine.compiled.threads import WORKERS, is_cached
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.placement import place
from kmapp.engine.rows import read_only
from kmapp.engine.seeding.plus_plus import pick_rows
from kmapp.engine.silhouette import silhouette
from kmapp.settings import Fitting


def warm_up() -> None:
    _compile_all_but_the_loop()
    X = np.random.default_rng(0).normal(size=(60, 2))
    fit_kmeans(X, 2, Fitting(), start=np.array([[0.0, 0.0], [99.0, 99.0]]))  # an empty cluster
    fit_kmeans(np.tile(X, (100, 1)), 2, Fitting(), effort=0.1)  # a search on a sample


def share_first_compiling() -> None:
    """The first time, have another core compile what a fit needs later, while this one compiles Lloyd's loop."""
    if WORKERS > 1 and not is_cached(assign_blocks):
        compile_elsewhere("kmapp.engine.warmup")


def compile_elsewhere(module: str) -> subprocess.Popen[bytes]:
    """Run a module that fills the cache. It takes a process, since compiling holds the interpreter's lock."""
    silent = subprocess.DEVNULL
    compiling = subprocess.Popen([sys.executable, "-P", "-m", module], stdin=silent, stdout=silent, stderr=silent)
    atexit.register(compiling.kill)
    return compiling


def _compile_all_but_the_loop() -> None:
    X, unweighted = read_only(np.eye(4)), read_only(None)
    pick_rows(X, unweighted, unweighted, np.ones(4), np.zeros((1, 1)))
    silhouette(X, np.arange(4) % 2)
    place(X, X)


if __name__ == "__main__":
    _compile_all_but_the_loop()
