"""k-means under size limits, beside k-means-constrained and beside k-means without them.

The peer is left out if it is not installed: pip install k-means-constrained. Nearly all of the time is its own.
"""

from functools import partial
from importlib.util import find_spec

import numpy as np
from timing import customers, duration, print_table, side_by_side

import kmapp

PEER_CASES = [(2000, 4, 5, 0.0), (8000, 6, 10, 0.1), (10_000, 12, 6, 0.2)]  # rows, columns, k, and the leeway
LARGE_CASES = [(100_000, 8, 10), (1_000_000, 8, 10), (20_000, 4, 200)]


def inertia(X, labels):
    return sum(np.square(X[labels == one] - X[labels == one].mean(axis=0)).sum() for one in np.unique(labels))


def beside_the_peer():
    from k_means_constrained import KMeansConstrained

    for rows, columns, k, leeway in PEER_CASES:
        X, low, high = customers(rows, columns, 8, 1), round(rows / k * (1 - leeway)), round(rows / k * (1 + leeway))
        ours, peer = kmapp.KMeans(k, min_size=low, max_size=high), KMeansConstrained(k, low, high, random_state=0)
        ours.fit(X)  # compiles
        seconds, _ = side_by_side({"ours": partial(ours.fit, X), "peer": partial(peer.fit, X)}, 1)
        excess = inertia(X, ours.labels_) / inertia(X, peer.labels_) - 1
        times = duration(seconds["ours"]), duration(seconds["peer"]), f"{seconds['peer'] / seconds['ours']:.0f}x"
        yield f"{rows:,} x {columns}, k = {k}", f"{low:,} to {high:,}", *times, f"{excess:+.2%}"


def beside_no_limits():
    for rows, columns, k in LARGE_CASES:
        X, free, equal = customers(rows, columns, 8, 1), kmapp.KMeans(k), kmapp.KMeans(k, min_size=rows // k)
        seconds, _ = side_by_side({"free": partial(free.fit, X), "equal": partial(equal.fit, X)}, 2)
        cost = f"{equal.inertia_ / free.inertia_ - 1:+.1%}"
        yield f"{rows:,} x {columns}, k = {k}", duration(seconds["free"]), duration(seconds["equal"]), cost


if __name__ == "__main__":
    if find_spec("k_means_constrained"):
        header = ["Table", "Sizes", "kmapp", "k-means-constrained", "Speed", "Inertia"]
        print_table("Size limits", header, beside_the_peer())
    print_table("Equal sizes on large tables", ["Table", "No limits", "Equal sizes", "Inertia"], beside_no_limits())
