"""The top of an agglomerative tree, laid out to be drawn."""

from typing import Any

import numpy as np


def top_of_tree(tree: np.ndarray, labels: np.ndarray, most: int = 40) -> tuple[dict[str, Any], float]:
    """The last joins, each with the cluster that holds all its rows (or -1), and the height of the cut."""
    leaves, k = len(tree) + 1, int(labels.max()) + 1
    clusters = np.append(labels, np.zeros(len(tree), int))  # per node: the leaves, then the joins
    sizes = np.append(np.ones(leaves, int), tree[:, 3].astype(int))
    for node, (left, right) in enumerate(tree[:, :2].astype(int), leaves):
        clusters[node] = clusters[left] if clusters[left] == clusters[right] else -1
    found: dict[str, Any] = {"x": [], "y": [], "clusters": [], "leaf_x": [], "sizes": []}
    lowest = max(leaves, 2 * leaves - max(most, k))

    def draw(node: int) -> tuple[float, float]:
        if node < lowest:
            found["leaf_x"].append(len(found["sizes"]))
            found["sizes"].append(int(sizes[node]))
            return found["leaf_x"][-1], 0.0
        children, height = tree[node - leaves, :2].astype(int), float(tree[node - leaves, 2])
        ends = [draw(child) for child in children]
        middle = (ends[0][0] + ends[1][0]) / 2
        for child, (x, y) in zip(children, ends, strict=True):
            found["x"].append([x, x, middle])
            found["y"].append([y, height, height])
            found["clusters"].append(int(clusters[child]))
        return middle, height

    draw(2 * leaves - 2)
    heights = np.concatenate([[0], tree[:, 2], [1.1 * tree[-1, 2]]])
    return found, float(heights[leaves - k : leaves - k + 2].mean())
