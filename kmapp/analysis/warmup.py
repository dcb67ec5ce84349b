"""`python -m kmapp.analysis.warmup` compiles every kernel into Numba's cache, so that no first use waits for one."""

import numpy as np
import pandas as pd

from kmapp.analysis import analyze
from kmapp.engine.warmup import warm_up
from kmapp.maps.projection import project


def compile_kernels() -> None:
    """Those of k-means, and then of each method that has its own."""
    warm_up()
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 12))).add_prefix("week ")
    analysis = analyze(table, k=3, view="plain")
    for method in ("fuzzy", "kmedians", "kmedoids", "minibatch"):
        _ = analysis.with_options(method=method).fit.clustering
    _ = analysis.with_options(max_size=20).fit.clustering
    _ = analysis.with_options(kind="series", metric="dtw").fit.clustering


def compile_umap() -> None:
    project(np.random.default_rng(0).normal(size=(40, 2)), ("x", "y"), np.arange(40), "umap")


if __name__ == "__main__":
    compile_kernels()
    compile_umap()
