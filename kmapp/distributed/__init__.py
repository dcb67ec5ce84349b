"""Tables too large for memory: the same Encoder, kernels and Lloyd loop, over parts of files, on Dask."""

from kmapp.distributed.clustering import cluster_files
from kmapp.distributed.result import Result
from kmapp.distributed.scoring import score_files

__all__ = ["Result", "cluster_files", "score_files"]
