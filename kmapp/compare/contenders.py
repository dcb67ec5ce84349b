"""Other results beside the one in use, scored on common ground, and which of them suits the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kmapp.compare.agreement import Moves, moves
from kmapp.engine.checks import distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.silhouette import silhouette
from kmapp.phrases import count, listed
from kmapp.settings import Fitting

MOST_ROWS = 3000
_NEIGHBOURS = 8
_CHANCE = 0.002  # a share of the neighbouring pairs
_ALIKE = 0.8  # an adjusted Rand index


@dataclass(frozen=True, eq=False)
class Ground:
    """A sample of the prepared rows in use, and the pairs in it that are among each other's nearest."""

    X: np.ndarray
    rows: np.ndarray  # positions in the table
    pairs: np.ndarray  # (2, pairs)

    def split_share(self, labels: np.ndarray) -> float:
        """The share of neighbouring rows that are put in different clusters. It favours no shape."""
        own, theirs = labels[self.pairs]
        both = (own >= 0) & (theirs >= 0)
        return float(((own != theirs) & both).sum() / max(both.sum(), 1))


@dataclass(frozen=True, eq=False)
class Contender:
    title: str
    suits: str
    segments: np.ndarray  # per table row
    k: int
    noise: float
    largest: float
    seconds: float
    silhouette: float
    split: float
    kmeans_split: float  # of k-means with the same k
    ari: float  # with the result in use
    moves: Moves
    hues: np.ndarray  # per cluster: the segment in use that it matches, or a number beyond them


def ground(X: np.ndarray, rows: np.ndarray) -> Ground:
    from sklearn.neighbors import kneighbors_graph

    some = np.sort(np.random.default_rng(0).permutation(len(X))[:MOST_ROWS])
    if len(some) < 2:
        return Ground(X, rows, np.empty((2, 0), int))
    links = kneighbors_graph(X[some] - X[some[0]], max(1, min(_NEIGHBOURS, len(some) // 4)))
    return Ground(X[some], rows[some], np.array(links.multiply(links.T).nonzero()))


def contender(
    title: str, suits: str, fit: Clustering, segments: np.ndarray, in_use: np.ndarray, on: Ground
) -> Contender:
    from sklearn.metrics import adjusted_rand_score

    labels, moved = segments[on.rows], moves(in_use, segments)
    dense = np.flatnonzero(labels >= 0)
    plain = np.full(len(labels), -1)
    if len(dense):
        plain[dense] = fit_kmeans(on.X[dense], distinct_rows(on.X[dense], None, fit.k), Fitting(), effort=0.2).labels
    matched, spare = {new: old for old, new in moved.successors.items()}, iter(range(in_use.max() + 1, 10**6))
    return Contender(
        title,
        suits,
        segments,
        fit.k,
        float(np.mean(fit.labels < 0)),
        float(fit.sizes.max() / fit.sizes.sum()),
        fit.seconds,
        silhouette(on.X, labels).mean,
        on.split_share(labels),
        on.split_share(plain),
        float(adjusted_rand_score(in_use[on.rows], labels)),
        moved,
        np.array([matched[at] if at in matched else next(spare) for at in range(fit.k)]),
    )


def judgement(contenders: Sequence[Contender]) -> str:
    """The first contender is the result in use."""
    in_use, *others = contenders
    usable = [one for one in contenders if one.k > 1 and one.largest <= 0.9 and one.noise <= 0.25]
    unbeaten = [
        one
        for one in usable
        if one.split < in_use.split - _CHANCE
        or (one.split <= in_use.split + _CHANCE and not one.silhouette < in_use.silhouette)
    ]
    better = [one for one in unbeaten if one.split < 0.5 * one.kmeans_split - _CHANCE]
    if better:
        best = min(
            better, key=lambda one: (round(one.split / one.kmeans_split, 1), round(one.noise, 1), one is not in_use)
        )
        return (
            f"{best.title} suits this data best: it is made for {best.suits}. Its borders run through the gaps, while "
            f"k-means with {count(best.k, 'segment')} cuts through dense areas ({best.kmeans_split:.1%} of "
            f"neighbouring rows split, against {best.split:.1%})."
        )
    if not others:
        return "Choose a method, or pin a result, to compare with."
    alike = [one.title for one in others if one.ari >= _ALIKE]
    if len(alike) == len(others):
        return (
            "All find much the same segments, so these belong to the data and not to the method. Keep the one in use."
        )
    if finer := [
        one for one in usable if one.split < 0.25 * in_use.split - _CHANCE and one.silhouette >= in_use.silhouette
    ]:
        title, k = finer[0].title, finer[0].k
        return f"The data falls most cleanly into the {k} segments of {title}. k-means can find those too: try k = {k}."
    if in_use.split <= _CHANCE and in_use.k > 1:
        return "The borders of the result in use already run through the gaps, and no other does better. Keep it."
    agree = f" Much the same as the result in use: {listed(alike, quote='')}." if alike else ""
    return (
        "No method finds gaps that k-means misses, so k-means suits this data: its segments are compact and easy to "
        f"explain. Where the results differ, they cut the same cloud in other places.{agree}"
    )
