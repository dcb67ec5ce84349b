"""Which k to suggest, and why."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

USUAL_MAX_K = 10  # the elbow is always taken on this range; on a wider one it would move with the range
WIDEST_MAX_K = 30
_SAME = 0.01  # silhouettes closer than this are a tie, which the smaller k wins
_CLEAR_FALL = 0.75  # a silhouette peak beats a later elbow if the silhouette has fallen to this share by then
_SMALLEST, _LARGEST = 0.02, 0.8


@dataclass(frozen=True)
class Suggestion:
    k: int
    reason: str
    others: tuple[int, ...] = ()  # also defensible
    elbow: int | None = None
    peak: int | None = None


def search(curves_for: Callable[[range], pd.DataFrame], rows: int, max_k: int | None) -> pd.DataFrame:
    """Curves from k = 1, widened while the silhouette is still at its best at the edge."""
    most = max(2, min(max_k or WIDEST_MAX_K, rows - 1))
    curves = curves_for(range(1, min(max(max_k or 0, USUAL_MAX_K), max(2, rows - 1)) + 1))
    while max_k is None and (edge := int(curves.index[-1])) < min(most, rows // 5) and _rising(curves):
        curves = pd.concat([curves, curves_for(range(edge + 1, min(edge + 5, most) + 1))])
    return curves.dropna(subset="inertia")


def _rising(curves: pd.DataFrame) -> bool:
    """Judged beyond k = 4: a first coarse split often scores well although there are many finer groups."""
    silhouettes = curves["silhouette"]
    return bool(silhouettes.iloc[-2:].max() >= max(0.3, silhouettes.loc[5:].max() - _SAME))


def elbow(inertia: pd.Series) -> int:
    """The k farthest below the straight line from the first point of the curve to the last."""
    curve = inertia.loc[:USUAL_MAX_K]
    below = np.linspace(curve.iloc[0], curve.iloc[-1], len(curve)) - curve.to_numpy()
    return max(2, int(curve.index[int(below.argmax())]))


def suggest(curves: pd.DataFrame, rows: int, yes_no: bool = False, max_k: int | None = None) -> Suggestion:
    """The larger of the elbow and the silhouette's peak, unless the peak is clear. Slivers are avoided."""
    if len(curves) < 2:
        return Suggestion(1, "Every row is the same, so there is nothing to split.")
    bend = min(elbow(curves["inertia"]), max_k or USUAL_MAX_K)
    options = curves.loc[2 : min(max_k or WIDEST_MAX_K, max(2, rows // 3))]
    sound = options["smallest"].ge(_SMALLEST) & options["largest"].le(_LARGEST) | _stands_out(curves)
    options = options[sound.loc[options.index]] if sound.loc[options.index].any() else options
    scores = options["silhouette"]
    peak = _peak(scores, curves)
    bend = int(min(options.index, key=lambda k: (abs(k - bend), k)))
    if yes_no or peak is None:
        cause = "On yes/no answers the silhouette misleads" if yes_no else "The silhouette has no peak"
        k, reason = bend, f"{cause}, so the elbow decides: beyond {bend}, more segments add little."
    elif peak == bend or (peak < bend and scores[bend] >= scores[peak] - _SAME):
        k, reason = bend, f"No other k separates the rows clearly better, and more than {bend} add little."
    elif peak > bend:
        k, reason = peak, f"Segments are most distinct at {peak}, although the big gains end at {bend}."
    elif scores[bend] < _CLEAR_FALL * scores[peak] and not _stands_out(curves)[bend]:
        k, reason = peak, f"Segments are far more distinct at {peak} than at the elbow, {bend}."
    else:
        k, reason = bend, f"Beyond {bend}, more segments add little. Fewer are more distinct, but say less."
    local_peaks = scores[scores.ge(scores.shift(1).fillna(-1)) & scores.ge(scores.shift(-1).fillna(np.inf))]
    nearly = local_peaks[local_peaks >= 0.95 * scores[k]].sort_values(ascending=False).index.tolist()
    others = [bend - 1, bend + 1] if yes_no or peak is None else [peak, bend, *nearly]
    others = [other for other in dict.fromkeys(others) if other != k and other in options.index]
    return Suggestion(k, reason, tuple(sorted(others[:3])), bend, peak)


def _stands_out(curves: pd.DataFrame) -> pd.Series:
    """Where the last split gained far more than any later one does: the mark of a true number of groups."""
    gains = -np.log(curves["inertia"].clip(lower=1e-12 * curves["inertia"].iloc[0])).diff()
    later = gains[::-1].cummax()[::-1].shift(-1)
    return gains.gt(2.5 * later) & curves["silhouette"].ge(0.25) | curves["inertia"].le(
        1e-12 * curves["inertia"].iloc[0]
    )


def _peak(scores: pd.Series, curves: pd.DataFrame) -> int | None:
    """The best silhouette; None if it only creeps up with k, as it does on a few repeated values."""
    marked = scores[_stands_out(curves).loc[scores.index] & scores.ge(0.8 * scores.max())]
    if len(marked):
        return int(marked.index[-1])
    best = int(scores.index[scores >= scores.max() - _SAME][0])
    creeping = best > USUAL_MAX_K // 2 and scores[best] < curves["silhouette"].iloc[-1] + 2 * _SAME
    return None if creeping else best
