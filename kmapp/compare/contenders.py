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
_LOPSIDED, _MOSTLY_NOISE = 0.9, 0.25  # the largest segment's share of the rows, and the noise's, in a usable result
_CLEARLY_FEWER = 0.5  # neighbours split, against k-means
_THROUGH_A_GAP = 0.25  # neighbours split by a border, against one through a dense area


@dataclass(frozen=True, eq=False)
class Ground:
    """A sample of the prepared rows in use, and the pairs in it that are among each other's nearest."""

    X: np.ndarray
    rows: np.ndarray  # positions in the table
    pairs: np.ndarray  # (2, pairs)
    weights: np.ndarray | None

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
    dense_split: float  # what one more border splits, where k-means has no gap left to put it in
    ari: float  # with the result in use
    moves: Moves
    hues: np.ndarray  # per cluster: the segment in use that it matches, or a number beyond them


def ground(X: np.ndarray, rows: np.ndarray, weights: np.ndarray | None) -> Ground:
    from sklearn.neighbors import kneighbors_graph

    some = np.sort(np.random.default_rng(0).permutation(len(X))[:MOST_ROWS])
    if len(some) < 2:
        return Ground(X, rows, np.empty((2, 0), int), weights)
    links = kneighbors_graph(X[some] - X[some[0]], max(1, min(_NEIGHBOURS, len(some) // 4)))
    mutual = np.array(links.multiply(links.T).nonzero())
    return Ground(X[some], rows[some], mutual, None if weights is None else weights[some])


def contender(
    title: str, suits: str, fit: Clustering, segments: np.ndarray, in_use: np.ndarray, on: Ground
) -> Contender:
    from sklearn.metrics import adjusted_rand_score

    labels, moved = segments[on.rows], moves(in_use, segments)
    plain, finer = (_kmeans_split(on, labels >= 0, k) for k in (fit.k, 2 * fit.k))
    masses = np.bincount(labels + 1, on.weights, fit.k + 1)[1:]
    matched, spare = {new: old for old, new in moved.successors.items()}, iter(range(in_use.max() + 1, 10**6))
    return Contender(
        title,
        suits,
        segments,
        fit.k,
        noise=float(np.mean(fit.labels < 0)),
        largest=float(masses.max() / (masses.sum() or 1)),
        seconds=fit.seconds,
        silhouette=silhouette(on.X, labels, on.weights).mean,
        split=on.split_share(labels),
        kmeans_split=plain,
        dense_split=max(0.0, finer - plain) / fit.k,
        ari=float(adjusted_rand_score(in_use[on.rows], labels)),
        moves=moved,
        hues=np.array([matched[at] if at in matched else next(spare) for at in range(fit.k)]),
    )


def _kmeans_split(on: Ground, clustered: np.ndarray, k: int) -> float:
    labels, X = np.full(len(on.X), -1), on.X[clustered]
    if len(X):
        labels[clustered] = fit_kmeans(X, distinct_rows(X, None, k), Fitting(), effort=0.2).labels
    return on.split_share(labels)


def judgement(contenders: Sequence[Contender], has_groups: bool) -> str:
    """The first contender is the result in use, and `has_groups` is the verdict on it.

    Agreement alone proves nothing: methods of one family cut a structureless cloud in the same places.
    """
    in_use, *others = contenders
    usable = [one for one in contenders if one.k > 1 and one.largest <= _LOPSIDED and one.noise <= _MOSTLY_NOISE]
    if best := _best_suited(usable, in_use):
        return (
            f"{best.title} suits this data best: it is made for {best.suits}. Its borders run through the gaps, while "
            f"k-means with {count(best.k, 'segment')} cuts through dense areas ({best.kmeans_split:.1%} of "
            f"neighbouring rows split, against {best.split:.1%})."
        )
    if not others:
        return "Choose a method, or pin a result, to compare with."
    if cleaner := [one for one in usable if _is_cleaner(one, in_use) or (has_groups and _finds_more_gaps(one, in_use))]:
        best = max(cleaner, key=lambda one: one.k)
        told = f"The data falls most cleanly into the {best.k} segments of {best.title}."
        also_by_kmeans = best.k != in_use.k and best.kmeans_split <= best.split + _CHANCE
        return f"{told} k-means can find those too: try k = {best.k}." if also_by_kmeans else told
    alike = [one.title for one in others if one.ari >= _ALIKE and one.k == in_use.k]
    if has_groups and in_use.k > 1 and _in_gaps(in_use.split, in_use.k - 1, in_use):
        if len(alike) == len(others):
            return "All find much the same segments, and their borders run through the gaps. Keep the one in use."
        return "The borders of the result in use already run through the gaps, and no other does better. Keep it."
    if len(alike) == len(others):
        return (
            "These results are much the same. That does not show that the groups are real, since like methods cut "
            "any cloud in like places: Choose k has the evidence for that."
        )
    agree = f" Much the same as the result in use: {listed(alike, quote='')}." if alike else ""
    return (
        "No method here finds gaps that k-means misses, and k-means gives compact segments that are easy to explain. "
        f"Where the results differ, they cut the same cloud in other places.{agree}"
    )


def _best_suited(usable: list[Contender], in_use: Contender) -> Contender | None:
    """Of those that follow shapes which k-means cannot, and that the result in use does not beat."""

    def unbeaten(one: Contender) -> bool:
        level = one.split <= in_use.split + _CHANCE and not one.silhouette < in_use.silhouette
        return level or one.split < in_use.split - _CHANCE

    def splits_fewer(one: Contender) -> bool:
        return one.split < min(_CLEARLY_FEWER * one.kmeans_split, one.kmeans_split - 2 * _CHANCE)

    def rank(one: Contender) -> tuple[float, float, bool]:
        return round(one.split / one.kmeans_split, 1), round(one.noise, 1), one is not in_use

    return min((one for one in usable if unbeaten(one) and splits_fewer(one)), key=rank, default=None)


def _is_cleaner(one: Contender, in_use: Contender) -> bool:
    return one.split < _THROUGH_A_GAP * in_use.split - _CHANCE and one.silhouette >= in_use.silhouette


def _finds_more_gaps(one: Contender, in_use: Contender) -> bool:
    """It has more segments, which k-means finds as well, and their further borders split next to no neighbours."""
    further = max(one.split, one.kmeans_split) - in_use.split
    return one.k > in_use.k and _in_gaps(further, one.k - in_use.k, one)


def _in_gaps(split: float, borders: int, one: Contender) -> bool:
    return split < _THROUGH_A_GAP * borders * one.dense_split
