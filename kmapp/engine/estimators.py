"""The engine as scikit-learn estimators."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from kmapp.engine.checks import checked_matrix, checked_weights, distinct_rows
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.minibatch import first_centers, fit_minibatch, learn_batch
from kmapp.engine.rows import assigned
from kmapp.engine.sizes.fit import Problem, fit_within, may_search, priced
from kmapp.engine.sizes.limits import Limits
from kmapp.errors import InputError
from kmapp.settings import Fitting


@contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """k-means that refines its result by centre swaps and Hartigan's moves. A scikit-learn estimator.

    Parameters
    ----------
    n_clusters : int, default=8
        How many centres.
    init : str or array-like of shape (n_clusters, columns), default="k-means++"
        An initializer's name, as for `initial_centers`; or the centres, and then there is one run and no refinement.
    n_init : int or "auto", default="auto"
        How many starts to try; "auto" is 1 to 10, by the size of the table.
    refine : bool, default=True
        False gives plain Lloyd on every row.
    max_iter : int, optional
        The most iterations in a run of Lloyd's loop; by default 1000 * log10(rows).
    tol : float, default=1e-4
        The loop stops once the centres' summed squared shift is at most this times the columns' mean variance.
    random_state : int, RandomState or None, default=0
        The seed. It gives the same result on any number of threads.
    min_size, max_size : float, optional
        The fewest and the most rows in a cluster, whatever they weigh; a value under 1 is a share of the rows.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, columns)
    labels_ : ndarray of shape (rows,)
        Each row's nearest centre, from 0; of equally near ones, the first. Under size limits, the centre with the
        least squared distance plus price; identical rows may have had to be parted.
    prices_ : ndarray of shape (n_clusters,)
        What holds the sizes within their limits; all 0 if no limit binds.
    inertia_ : float
        The weighted sum of squared distances from the rows to their centres.
    n_iter_ : int
        The iterations of the winning run.
    trace_ : Trace
        Every step of that run, and why it stopped.

    References
    ----------
    S. P. Lloyd (1982). Least squares quantization in PCM. IEEE Transactions on Information Theory 28.

    J. A. Hartigan (1975). Clustering Algorithms. Wiley.

    P. Fränti (2018). Efficiency of random swap clustering. Journal of Big Data 5.

    Examples
    --------
    >>> import kmapp
    >>> model = kmapp.KMeans(2).fit([[0], [2], [10], [12]])
    >>> sorted(model.cluster_centers_.tolist()), model.inertia_
    ([[1.0], [11.0]], 4.0)
    >>> sorted(kmapp.KMeans(2, min_size=2).fit([[0], [2], [4], [12]]).cluster_centers_.tolist())
    [[1.0], [8.0]]
    """

    _method = staticmethod(fit_kmeans)

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike = "k-means++",
        n_init: int | str = "auto",
        refine: bool = True,
        max_iter: int | None = None,
        tol: float = 1e-4,
        random_state: Any = 0,
        min_size: float | None = None,
        max_size: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.refine = refine
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.min_size = min_size
        self.max_size = max_size

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the centres.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Finite numbers.
        y : None
            Ignored; here for scikit-learn's pipelines.
        sample_weight : array-like of shape (rows,), optional
            How much each row counts.

        Returns
        -------
        self

        Examples
        --------
        >>> import kmapp
        >>> kmapp.KMeans(1).fit([[0], [4]], sample_weight=[3, 1]).cluster_centers_.tolist()
        [[1.0]]
        """
        matrix, fitting = self._matrix(X, reset=True), self._fitting()
        weights = checked_weights(sample_weight, len(matrix))
        if len(matrix) < self.n_clusters:
            raise InputError(f"n_samples={len(matrix)} is too few for n_clusters={self.n_clusters}. Choose fewer.")
        start, k = self._start(matrix), distinct_rows(matrix, weights, int(self.n_clusters))
        if k < self.n_clusters:  # as in scikit-learn, so that one odd fold does not end a grid search
            told = f"X has only {k} distinct rows for n_clusters={self.n_clusters}, so some centres are repeated."
            warnings.warn(told, ConvergenceWarning, stacklevel=2)
        result = self._method(matrix, k, fitting, weights, None if start is None else start[:k])
        if fitting.limits_sizes:
            problem = Problem(matrix, weights, Limits.of(fitting, len(matrix)))
            result = fit_within(problem, result, fitting, may_search(fitting, start))
        assert result.trace
        repeated = np.arange(self.n_clusters) % k
        self.cluster_centers_ = result.centers[repeated]
        self.prices_ = np.array(result.geometry.prices or np.zeros(k))[repeated]
        self.labels_, self.inertia_ = result.labels, result.inertia
        self.trace_, self.n_iter_ = result.trace, result.trace.iterations
        if result.trace.stop == "limit" and self.max_iter is None:
            warnings.warn("The fit stopped at its iteration limit. Raise max_iter.", ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's nearest centre, with the prices counted in. Size limits bind the fitted rows only.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Finite numbers.

        Returns
        -------
        ndarray of shape (rows,)

        Examples
        --------
        >>> import kmapp
        >>> model = kmapp.KMeans(2, init=[[0], [10]]).fit([[0], [2], [10], [12]])
        >>> model.predict([[9], [3]]).tolist()
        [1, 0]
        """
        matrix = self._matrix(X)
        if self.prices_.any():
            return priced(self.prices_).place(matrix, self.cluster_centers_).labels
        return assigned(matrix, self.cluster_centers_)[0]

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The distance from each row to each centre.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Finite numbers.

        Returns
        -------
        ndarray of shape (rows, n_clusters)

        Examples
        --------
        >>> import kmapp
        >>> model = kmapp.KMeans(2, init=[[0], [10]]).fit([[0], [2], [10], [12]])
        >>> model.transform([[4]]).tolist()
        [[3.0, 7.0]]
        """
        matrix = self._matrix(X)
        return cdist(matrix, self.cluster_centers_).astype(matrix.dtype, copy=False)

    def score(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the inertia of X about the fitted centres, so that higher is better.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Finite numbers.
        y : None
            Ignored; here for scikit-learn's pipelines.
        sample_weight : array-like of shape (rows,), optional
            How much each row counts.

        Returns
        -------
        float

        Examples
        --------
        >>> import kmapp
        >>> model = kmapp.KMeans(2, init=[[0], [10]]).fit([[0], [2], [10], [12]])
        >>> model.score([[4], [11]])
        -9.0
        """
        matrix = self._matrix(X)
        return -assigned(matrix, self.cluster_centers_, checked_weights(sample_weight, len(matrix)))[1].inertia

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _matrix(self, X: ArrayLike, reset: bool = False) -> np.ndarray:
        if not reset:
            check_is_fitted(self)
        with _as_input_errors():
            kinds = [np.float64, np.float32]
            # Converting what needs no conversion would be a tenth of a small fit.
            ready = type(X) is np.ndarray and X.dtype in kinds and X.ndim == 2 and X.size > 0
            options = {"dtype": kinds, "order": "C", "ensure_all_finite": False}
            return checked_matrix(validate_data(self, X, reset=reset, skip_check_array=ready, **options))

    def _fitting(self) -> Fitting:
        if self.n_clusters is None:
            raise InputError("n_clusters must be a whole number. kmapp.analyze can suggest one.")
        seed = self.random_state
        return Fitting.of(
            k=self.n_clusters,
            init=self.init if isinstance(self.init, str) else "manual",
            restarts=None if self.n_init == "auto" else self.n_init,
            refine=self.refine,
            min_size=self.min_size,
            max_size=self.max_size,
            max_iter=self.max_iter,
            tol=self.tol,
            seed=seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31 - 1),
        )

    def _start(self, X: np.ndarray) -> np.ndarray | None:
        if isinstance(self.init, str):
            return None
        start = checked_matrix(self.init, "init").astype(float)
        if start.shape != (self.n_clusters, X.shape[1]):
            raise InputError(f"init must have the shape {(self.n_clusters, X.shape[1])}, not {start.shape}.")
        return start

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class MiniBatchKMeans(KMeans):
    """`KMeans` in which each centre is the running mean of the rows that small random batches give it.

    Parameters
    ----------
    n_clusters, init, n_init, refine, random_state
        As for `KMeans`. They govern the start, which is a quick fit on a few batches' worth of rows.
    max_iter : int, optional
        The most passes over the rows; by default 100 * log10(rows).
    tol : float, default=1e-4
        As for `KMeans`, but ten batches in a row must shift the centres by less.
    batch_size : int, default=1024
        Rows per batch.

    Attributes
    ----------
    cluster_centers_, labels_, inertia_, n_iter_, trace_
        As for `KMeans`. `partial_fit` sets the first three.

    References
    ----------
    D. Sculley (2010). Web-scale k-means clustering. WWW.

    Examples
    --------
    >>> import kmapp
    >>> model = kmapp.MiniBatchKMeans(2).fit([[0], [2], [10], [12]])
    >>> sorted(model.cluster_centers_.tolist())
    [[1.0], [11.0]]
    """

    _method = staticmethod(fit_minibatch)  # type: ignore[assignment]

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike = "k-means++",
        n_init: int | str = "auto",
        refine: bool = True,
        max_iter: int | None = None,
        tol: float = 1e-4,
        batch_size: int = 1024,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            n_clusters, init=init, n_init=n_init, refine=refine, max_iter=max_iter, tol=tol, random_state=random_state
        )
        self.batch_size = batch_size

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the centres from random batches, then assign every row.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Finite numbers.
        y : None
            Ignored; here for scikit-learn's pipelines.
        sample_weight : array-like of shape (rows,), optional
            How much each row counts.

        Returns
        -------
        self

        Examples
        --------
        >>> import kmapp
        >>> kmapp.MiniBatchKMeans(2, init=[[0], [10]]).fit([[0], [2], [10], [12]]).labels_.tolist()
        [0, 0, 1, 1]
        """
        super().fit(X, y, sample_weight)
        weights = checked_weights(sample_weight, len(self.labels_))
        self._seen = np.bincount(self.labels_, weights, self.n_clusters).astype(float)
        return self

    def partial_fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from one more batch; the first also chooses the start. `labels_` and `inertia_` are this batch's.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Finite numbers.
        y : None
            Ignored; here for scikit-learn's pipelines.
        sample_weight : array-like of shape (rows,), optional
            How much each row counts.

        Returns
        -------
        self

        Examples
        --------
        >>> import kmapp
        >>> model = kmapp.MiniBatchKMeans(2, init=[[0], [10]])
        >>> model.partial_fit([[0], [10]]).partial_fit([[2], [12]]).cluster_centers_.tolist()
        [[1.0], [11.0]]
        """
        first = not hasattr(self, "cluster_centers_")
        matrix = self._matrix(X, reset=first)
        weights = checked_weights(sample_weight, len(matrix))
        if first:
            fitting, start = self._fitting(), self._start(matrix)
            self.cluster_centers_ = first_centers(matrix, weights, self.n_clusters, fitting) if start is None else start
            self._seen, self.prices_ = np.zeros(self.n_clusters), np.zeros(self.n_clusters)
        self.cluster_centers_ = learn_batch(self.cluster_centers_, self._seen, matrix, weights).centers
        self.labels_, tally = assigned(matrix, self.cluster_centers_, weights)
        self.inertia_ = tally.inertia
        return self

    def _fitting(self) -> Fitting:
        return super()._fitting().changed(batch_size=self.batch_size)
