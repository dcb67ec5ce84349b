"""k-means in plain NumPy: what the compiled kernels must equal, and the text to show a class."""

import numpy as np


def assign(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Give each row its nearest centre; of equally near ones, the first."""
    offsets = X[:, None, :] - centers[None, :, :]  # rows x centres x columns
    return (offsets**2).sum(axis=2).argmin(axis=1)


def move(X: np.ndarray, labels: np.ndarray, centers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Move each centre to the mean of its rows. One without rows stays."""
    moved = centers.copy()
    for cluster in np.unique(labels):
        own = labels == cluster
        moved[cluster] = np.average(X[own], axis=0, weights=weights[own])
    return moved


def kmeans(X: np.ndarray, centers: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Assign and move, until no row changes cluster."""
    labels = assign(X, centers)
    while True:
        centers = move(X, labels, centers, weights)
        before, labels = labels, assign(X, centers)
        if (labels == before).all():
            return labels, centers
