"""Which k to suggest, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.engine.rows import nearest
from kmapp.prepare import Features
from kmapp.selection.sample import MOST_ROWS
from kmapp.selection.valleys import Valleys

USUAL_MAX_K = 10  # the elbow is always taken on this range; on a wider one it would move with the range
WIDEST_MAX_K = 30

_WIDENING, _ROWS_PER_CLUSTER = 5, 5
_WORTH_WIDENING = 0.3  # a silhouette
_SAME = 0.01  # silhouettes closer than this are a tie
_DISTINCT = 0.38  # a silhouette from which finer segments stand on their own
_CLEAR_FALL = 0.75  # a silhouette peak beats a later elbow if the silhouette has fallen to this share by then
_NEARLY = 0.95  # as a share of the suggestion's silhouette
_SMALLEST, _LARGEST = 0.02, 0.8  # shares of the rows
_STANDS_OUT, _STANDS_OUT_SILHOUETTE = 2.5, 0.25
_NOTHING_LEFT = 1e-12  # as a share of the inertia at k = 1
_NEARLY_ALL = 0.8
_MOST_OTHERS = 3


@dataclass(frozen=True)
class Suggestion:
    k: int
    reason: str
    others: tuple[int, ...] = ()  # also defensible
    elbow: int | None = None
    peak: int | None = None


def search(
    curves_for: Callable[[range], pd.DataFrame], rows: int, max_k: int | None, scan: Sequence[Valleys] = ()
) -> pd.DataFrame:
    """Curves from k = 1, past the last valley, and widened while the silhouette is still at its best at the edge."""
    most = max(2, min(max_k or WIDEST_MAX_K, rows - 1))
    first_edge = max(max_k or _by_valleys(scan).k + 1, USUAL_MAX_K)
    curves = curves_for(range(1, min(first_edge, max(2, rows - 1)) + 1))
    widest = min(most, rows // _ROWS_PER_CLUSTER)
    while max_k is None and (edge := int(curves.index[-1])) < widest and _rising(curves):
        curves = pd.concat([curves, curves_for(range(edge + 1, min(edge + _WIDENING, most) + 1))])
    return curves.dropna(subset="inertia")


def _rising(curves: pd.DataFrame) -> bool:
    """Judged beyond k = 4: a first coarse split often scores well although there are many finer groups."""
    silhouettes = curves["silhouette"]
    return bool(silhouettes.iloc[-2:].max() >= max(_WORTH_WIDENING, silhouettes.loc[5:].max() - _SAME))


def elbow(inertia: pd.Series) -> int:
    """The k farthest below the straight line from the first point of the curve to the last."""
    curve = inertia.loc[:USUAL_MAX_K]
    below = np.linspace(curve.iloc[0], curve.iloc[-1], len(curve)) - curve.to_numpy()
    return max(2, int(curve.index[int(below.argmax())]))


def suggest(
    curves: pd.DataFrame,
    rows: int,
    yes_no: bool = False,
    max_k: int | None = None,
    scan: Sequence[Valleys] = (),
    unsound: Sequence[int] = (),
) -> Suggestion:
    """As many segments as have valleys between them; more only where the curves find the finer ones distinct."""
    if len(curves) < 2:
        return Suggestion(1, "Every row is the same, so there is nothing to split.")
    allowed = curves.loc[2 : min(max_k or WIDEST_MAX_K, max(2, rows // 3))]
    if not set(allowed.index) <= set(unsound):
        allowed = allowed.drop(index=list(unsound), errors="ignore")
    scores = _without_slivers(allowed, curves)["silhouette"]
    at_elbow = min(elbow(curves["inertia"]), max_k or USUAL_MAX_K)
    bend = int(min(scores.index, key=lambda k: (abs(k - at_elbow), k)))
    peak = _peak(scores, curves)
    k, reason = _by_curves(curves, bend, peak, yes_no)
    others = [bend - 1, bend + 1] if yes_no or peak is None else [peak, bend, *_rival_peaks(scores, k)]

    valleys = _by_valleys([one for one in scan if one.k in allowed.index])
    finer_is_distinct = k > valleys.k and (curves["silhouette"][k] >= _DISTINCT or _stands_out(curves)[k])
    if valleys.k > k or (valleys.is_deep and not finer_is_distinct):
        borders = "every border lies" if valleys.found == valleys.k - 1 else "many of the borders lie"
        k, others = valleys.k, [k, *others]
        reason = f"At {k}, {borders} in a thin zone between groups, and more segments would cut through them."
    others = [other for other in dict.fromkeys(others) if other != k and other in scores.index]
    return Suggestion(k, reason, tuple(sorted(others[:_MOST_OTHERS])), bend, peak)


def isolating_filled_rows(curves: pd.DataFrame, features: Features) -> list[int]:
    """The values of k at which a cluster is just the rows whose missing values were filled in alike."""
    if not 0 < len(features.filled) < len(features.X) / 2:
        return []
    rows = features.order[:MOST_ROWS]
    X, filled = features.X[rows], np.isin(rows, features.filled)

    def isolates(centers: np.ndarray) -> bool:
        labels = nearest(X, centers)[0]
        return bool((np.bincount(labels, filled) > _NEARLY_ALL * np.bincount(labels)).any())

    return [k for k, centers in zip(curves.index, curves["centers"], strict=True) if isolates(centers)]


def _by_valleys(scan: Sequence[Valleys]) -> Valleys:
    """The fewest clusters with the most valleys. Real groups often touch, so half of the borders may lack one."""
    mostly_real = [one for one in scan if 2 * one.found >= one.k - 1]
    return max([Valleys(), *mostly_real], key=lambda one: one.found - (one.k - 1 - one.found) / 2)


def _by_curves(curves: pd.DataFrame, bend: int, peak: int | None, yes_no: bool) -> tuple[int, str]:
    scores = curves["silhouette"]
    if yes_no or peak is None:
        cause = "On yes/no answers the silhouette misleads" if yes_no else "The silhouette has no peak"
        return bend, f"{cause}, so the elbow decides: beyond {bend}, more segments add little."
    if peak > bend:
        return peak, f"Segments are most distinct at {peak}, although the big gains end at {bend}."
    if scores[bend] >= scores[peak] - _SAME:
        return bend, f"No other k separates the rows clearly better, and more than {bend} add little."
    if _stands_out(curves)[bend] or scores[bend] >= max(_DISTINCT, _CLEAR_FALL * scores[peak]):
        return bend, f"Beyond {bend}, more segments add little. Fewer are more distinct, but say less."
    return peak, f"Segments are more distinct at {peak} than at the elbow, {bend}."


def _without_slivers(allowed: pd.DataFrame, curves: pd.DataFrame) -> pd.DataFrame:
    even = allowed["smallest"].ge(_SMALLEST) & allowed["largest"].le(_LARGEST)
    sound = even | _stands_out(curves).loc[allowed.index]
    return allowed[sound] if sound.any() else allowed


def _stands_out(curves: pd.DataFrame) -> pd.Series:
    """Where the last split gained far more than any later one does: the mark of a true number of groups."""
    floor = _NOTHING_LEFT * curves["inertia"].iloc[0]
    gains = -np.log(curves["inertia"].clip(lower=floor)).diff()
    best_later = gains[::-1].cummax()[::-1].shift(-1)
    sharp = gains.gt(_STANDS_OUT * best_later) & curves["silhouette"].ge(_STANDS_OUT_SILHOUETTE)
    return sharp | curves["inertia"].le(floor)


def _peak(scores: pd.Series, curves: pd.DataFrame) -> int | None:
    """The best silhouette; None if it only creeps up with k, as it does on a few repeated values."""
    marked = scores[_stands_out(curves).loc[scores.index] & scores.ge(0.8 * scores.max())]
    if len(marked):
        return int(marked.index[-1])
    best = int(scores.index[scores >= scores.max() - _SAME][0])
    creeping = best > USUAL_MAX_K // 2 and scores[best] < curves["silhouette"].iloc[-1] + 2 * _SAME
    return None if creeping else best


def _rival_peaks(scores: pd.Series, k: int) -> list[int]:
    """The values of k at which the silhouette has a peak nearly as high as at `k`, the highest first."""
    is_peak = scores.ge(scores.shift(1).fillna(-1)) & scores.ge(scores.shift(-1).fillna(np.inf))
    return list(scores[is_peak & scores.ge(_NEARLY * scores[k])].sort_values(ascending=False).index)
