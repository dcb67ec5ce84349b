"""Samples for pictures and checks, in which small segments stay visible."""

import numpy as np

from kmapp.engine.silhouette import cluster_members


def stratified(labels: np.ndarray, most: int, order: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Ascending positions of about `most` rows, and how many rows each stands for. Noise is a group of its own.

    With an `order` of the rows, they are drawn and returned as if they stood in that order.
    """
    if order is not None:
        positions, stands_for = stratified(labels[order], most)
        return order[positions], stands_for
    if len(labels) <= most:
        return np.arange(len(labels)), np.ones(len(labels))
    groups, rng = [rows for rows in cluster_members(labels + 1) if len(rows)], np.random.default_rng(0)
    least = max(1, min(50, most // (4 * len(groups))))
    share = (most - least * len(groups)) / len(labels)
    taken = [rng.choice(rows, min(len(rows), least + max(0, int(share * len(rows)))), replace=False) for rows in groups]
    stands_for = np.concatenate(
        [np.full(len(part), len(rows) / len(part)) for rows, part in zip(groups, taken, strict=True)]
    )
    positions = np.concatenate(taken)
    order = np.argsort(positions)
    return positions[order], stands_for[order]
