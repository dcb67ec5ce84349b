"""Real texts that speak for each topic. They are rows of the table, so they go only where rows may be shown."""

import textwrap

import numpy as np

from kmapp.engine.silhouette import cluster_members
from kmapp.prepare import Features

MOST, LONGEST = 3, 160  # quotations; characters
_CANDIDATES = 200


def quotations(features: Features, labels: np.ndarray, distances: np.ndarray, k: int) -> tuple[tuple[str, ...], ...]:
    """Per cluster, the different texts that are nearest to its centre. Those that need no cutting come first."""
    texts, found = features.values[features.fitted[0]], []
    for members in cluster_members(labels, k):
        nearest = members[np.argsort(distances[members], kind="stable")][: min(_CANDIDATES, len(members) // 2 + MOST)]
        tidy = (" ".join(str(text).split()) for text in texts.iloc[features.rows[nearest]])
        different: dict[str, str] = {}
        for text in tidy:
            different.setdefault("".join(filter(str.isalpha, text.casefold())), text)
        chosen = sorted(different.values(), key=lambda text: len(text) > LONGEST)[:MOST]
        found.append(tuple(map(_quoted, chosen)))
    return tuple(found)


def _quoted(text: str) -> str:
    kept = textwrap.wrap(text[: 2 * LONGEST], LONGEST)[0]
    return f"“{text}”" if kept == text else f"“{kept}…”"
