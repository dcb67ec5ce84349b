"""Centres for rows that arrive one at a time, from a window of bounded size."""

import numpy as np
from numpy.typing import ArrayLike

from kmapp.engine.checks import checked_matrix
from kmapp.engine.lloyd import run_lloyd
from kmapp.engine.rows import Rows
from kmapp.engine.seeding.plus_plus import plus_plus
from kmapp.errors import InputError
from kmapp.settings.fitting import Fitting, Replacement

_DECAY = 0.999
_LLOYD_STEPS = 5


class StreamWindow:
    """Centres for a stream of rows, from a window that holds `size` of them.

    Parameters
    ----------
    k : int
        How many centres.
    size : int, default=5000
        How many rows are kept.
    replacement : {"recent", "reservoir", "farthest"}, default="recent"
        What row number t replaces once the window is full. "recent": the oldest row, so the centres follow a drift.
        "reservoir": a random row, with probability size / t, so the window is a uniform sample of all so far.
        "farthest": the stored row farthest from it, with probability 0.999 / t, which all but freezes the window.
    refresh_every : int, default=100
        How many rows must arrive before `centers` is computed again.
    random_state : int, Generator or None, default=0
        The seed.

    Attributes
    ----------
    seen : int
        How many rows have arrived.

    References
    ----------
    J. S. Vitter (1985). Random sampling with a reservoir. ACM Transactions on Mathematical Software 11.

    Examples
    --------
    >>> import kmapp
    >>> window = kmapp.StreamWindow(k=2, size=4)
    >>> window.extend([[500], [0], [2], [10], [12]])
    >>> sorted(window.centers.tolist())
    [[1.0], [11.0]]
    """

    def __init__(
        self,
        k: int,
        size: int = 5000,
        replacement: Replacement = "recent",
        refresh_every: int = 100,
        random_state: int | np.random.Generator | None = 0,
    ) -> None:
        Fitting.of(k=k, window=size, replacement=replacement)
        self.k, self.size, self.replacement, self.refresh_every = k, size, replacement, refresh_every
        self.seen = 0
        self._admitting, self._seeding = np.random.default_rng(random_state).spawn(2)
        self._stored = np.empty((0, 0))
        self._centers, self._refreshed_at = np.empty((0, 0)), 0

    @property
    def rows(self) -> np.ndarray:
        """The rows in the window, shaped (at most `size`, columns), in no particular order.

        Examples
        --------
        >>> import kmapp
        >>> window = kmapp.StreamWindow(k=1, size=2)
        >>> window.extend([[1], [2], [3]])
        >>> sorted(window.rows.tolist())
        [[2.0], [3.0]]
        """
        return self._stored[: self.seen]

    @property
    def centers(self) -> np.ndarray:
        """k-means++ and a few Lloyd steps on the window; fewer than k until it holds that many distinct rows.

        Examples
        --------
        >>> import kmapp
        >>> window = kmapp.StreamWindow(k=1)
        >>> window.extend([[1, 10], [3, 30]])
        >>> window.centers.tolist()
        [[2.0, 20.0]]
        """
        if self.seen and (len(self._centers) < self.k or self.seen - self._refreshed_at >= self.refresh_every):
            start = plus_plus(self.rows, None, self.k, self._seeding)
            self._centers = run_lloyd(Rows(self.rows), start, _LLOYD_STEPS, 0).steps[-1].centers
            self._refreshed_at = self.seen
        return self._centers

    def add(self, row: ArrayLike) -> None:
        """Take in one row.

        Parameters
        ----------
        row : array-like of shape (columns,)
            Finite numbers, as many as in every earlier row.

        Examples
        --------
        >>> import kmapp
        >>> window = kmapp.StreamWindow(k=2)
        >>> window.add([1.5, 20])
        >>> window.seen
        1
        """
        self.extend(np.reshape(row, (1, -1)))

    def extend(self, rows: ArrayLike) -> None:
        """Take in many rows; the same as adding each in turn, and faster.

        Parameters
        ----------
        rows : array-like of shape (rows, columns)
            Finite numbers.

        Examples
        --------
        >>> import kmapp
        >>> window = kmapp.StreamWindow(k=2, size=2)
        >>> window.extend([[1], [2], [3]])
        >>> window.seen, len(window.rows)
        (3, 2)
        """
        new = checked_matrix(rows, "The stream")
        if not self.seen:
            self._stored = np.empty((self.size, new.shape[1]))
        if new.shape[1] != self._stored.shape[1]:
            raise InputError(f"The stream's rows have {self._stored.shape[1]} values each, not {new.shape[1]}.")
        numbers = self.seen + np.arange(len(new))
        self.seen += len(new)
        room = np.count_nonzero(numbers < self.size)
        self._stored[numbers[:room]] = new[:room]
        self._replace(new[room:], numbers[room:])

    def _replace(self, new: np.ndarray, numbers: np.ndarray) -> None:
        if self.replacement == "recent":
            self._stored[numbers[-self.size :] % self.size] = new[-self.size :]
            return
        slots = self._admitting.random(len(new)) * (numbers + 1)
        if self.replacement == "reservoir":
            self._stored[slots[slots < self.size].astype(int)] = new[slots < self.size]
        else:
            for row in new[slots < _DECAY]:
                self._stored[np.square(self._stored - row).sum(axis=1).argmax()] = row
