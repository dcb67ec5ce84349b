"""Fewer dimensions before clustering."""

import numpy as np

from kmapp.prepare.encoding.encoder import Projection
from kmapp.progress import report
from kmapp.settings.preparation import Preparation

EXACT_UP_TO = 1500  # rows or columns, whichever are fewer; exact PCA is cubic in that
MOST_COMPONENTS = 300  # beyond that size


def projection_for(X: np.ndarray, preparation: Preparation) -> Projection | None:
    """None where there is nothing to reduce."""
    if preparation.reduce == "none" or min(X.shape) < 2 or not np.ptp(X, axis=0).any():
        return None
    report("Reducing the columns")
    return _pca(X, preparation.variance) if preparation.reduce == "pca" else _svd(X, preparation.components)


def _pca(X: np.ndarray, variance: float) -> Projection:
    """Centres X in place: the covariance solver would lose the digits of a column far from zero."""
    from sklearn.decomposition import PCA

    mean = X.mean(axis=0)
    X -= mean
    if min(X.shape) > EXACT_UP_TO:
        pca = PCA(MOST_COMPONENTS, svd_solver="randomized", random_state=0).fit(X)
    else:
        pca = PCA(svd_solver="covariance_eigh" if len(X) >= X.shape[1] else "full").fit(X)
    shares = np.cumsum(pca.explained_variance_ratio_)
    kept = min(int(shares.searchsorted(variance - 1e-12)) + 1, len(shares))
    return Projection(mean=mean.tolist(), components=pca.components_[:kept].tolist(), explained=float(shares[kept - 1]))


def _svd(X: np.ndarray, components: int) -> Projection:
    from sklearn.decomposition import TruncatedSVD

    svd = TruncatedSVD(min(components, *X.shape), random_state=0).fit(X)
    explained = float(svd.explained_variance_ratio_.sum())
    return Projection(mean=(0.0,) * X.shape[1], components=svd.components_.tolist(), explained=explained)
