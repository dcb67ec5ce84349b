"""Finding a segment again after a refit, or in a corrected table, from the hashes of a few of its rows.

They are its rows with the lowest hashes. So of all the rows whose hash is that low it is known whether they were in
the segment, and those are a fair sample of the table (Beyer et al., 2007).
"""

import numpy as np

from kmapp.prepare.tailoring.lassos import as_keys, as_letters
from kmapp.settings.steps import Anchor

_ROWS = 32
_RECOGNISABLE = 2 / 3  # a Jaccard similarity; being over a half, it holds for one segment at most


def anchor_of(keys: np.ndarray, labels: np.ndarray, cluster: int) -> Anchor:
    """`keys` has the hash of each row that `labels` has a cluster for."""
    members = keys[labels == cluster]
    return Anchor(len(members), as_letters(np.unique(members)[:_ROWS]))


def recognised(anchor: Anchor, was: int, keys: np.ndarray, labels: np.ndarray, k: int) -> int | None:
    """The cluster that has much the same rows as the one numbered `was` had, if any."""
    known = as_keys(anchor.hashes)
    sampled = keys <= known.max() if len(known) == _ROWS else np.ones(len(keys), bool)
    keys, now = keys[sampled], labels[sampled]
    belonged = np.isin(keys, known)
    # This also holds where every hash has changed, as when the table has gained a column.
    as_it_was = np.isin(keys[belonged], keys[now == was]).all()
    if was < k and as_it_was and np.count_nonzero(labels == was) == anchor.size:
        return was
    shared, sizes = (np.bincount(some + 1, minlength=k + 1)[1:] for some in (now[belonged], now))
    similarity = shared / np.maximum(sizes + np.count_nonzero(belonged) - shared, 1)
    return int(similarity.argmax()) if similarity.max(initial=0) >= _RECOGNISABLE else None
