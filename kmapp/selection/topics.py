"""How many topics. Sentence vectors have no elbow, and their silhouette levels off where a table's would fall again."""

import pandas as pd

from kmapp.selection.choose import USUAL_MAX_K, Suggestion, elbow

MOST_TOPICS = 24
_TEXTS_PER_TOPIC = 12
_LEVEL = 0.93  # of the best silhouette


def widest_k(rows: int, max_k: int | None) -> int:
    return max_k or min(MOST_TOPICS, max(USUAL_MAX_K, rows // _TEXTS_PER_TOPIC))


def suggest(curves: pd.DataFrame, rows: int, max_k: int | None) -> Suggestion | None:
    """The fewest topics that are nearly as distinct as any number of them; None if the curve shows nothing."""
    scores = curves["silhouette"].loc[2 : max_k or max(3, rows // _TEXTS_PER_TOPIC)].dropna()
    if not scores.max() > 0:
        return None
    k, peak = (int(scores.index[scores >= share * scores.max()][0]) for share in (_LEVEL, 1))
    bend = elbow(curves["inertia"])
    others = sorted({peak, bend}.intersection(scores.index) - {k})
    return Suggestion(
        k, f"Topics grow more distinct up to {k}, and little or no more after it.", tuple(others), bend, peak
    )
