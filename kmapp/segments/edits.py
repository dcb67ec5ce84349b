"""What the user wrote about segments. It is tied to their rows, so it follows them when the numbering changes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kmapp.engine.contingency import best_pairs

_RECOGNISABLE = 0.25  # the least Jaccard similarity at which a name still describes a segment
_NAME_OVER_NOTE = 1.0  # added to a name's similarity, so that a remark which is only a note never displaces it


@dataclass(frozen=True, eq=False)
class Remark:
    members: np.ndarray  # a bit per table row, packed
    name: str = ""
    note: str = ""
    cluster: int = 0  # when it was written: all that a remark on an empty segment can be placed by


@dataclass(frozen=True, eq=False)
class Edits:
    remarks: tuple[Remark, ...] = ()
    value_column: str | None = None  # None picks one by its name; "" means none

    def placed(self, segments: np.ndarray, k: int = 0) -> dict[int, Remark]:
        """The remark for each cluster that has one. `segments` holds every table row's cluster, or -1.

        A remark goes only to a cluster of which most rows were among those that it was written about.
        """
        if not self.remarks:
            return {}
        sizes = np.bincount(segments + 1, minlength=k + 1)[1:]
        similarity = np.empty((len(self.remarks), len(sizes)))
        for row, remark in zip(similarity, self.remarks, strict=True):
            theirs = segments[np.unpackbits(remark.members, count=len(segments)).view(bool)]
            shared = np.bincount(theirs + 1, minlength=len(sizes) + 1)[1:]
            jaccard = shared / np.maximum(sizes + len(theirs) - shared, 1)
            fits = (jaccard > _RECOGNISABLE) & (shared > sizes / 2)
            row[:] = np.where(fits, jaccard + (_NAME_OVER_NOTE if remark.name else 0), 0)
            if not len(theirs) and remark.cluster < k:
                row[remark.cluster] = sizes[remark.cluster] == 0
        return {cluster: self.remarks[at] for at, cluster in best_pairs(similarity).items()}

    def remarked(self, segments: np.ndarray, cluster: int, name: str | None, note: str | None) -> Self:
        """With a cluster's name or note set; None leaves it as it is, and "" clears it."""
        members = np.packbits(segments == cluster)
        old = self.placed(segments, cluster + 1).get(cluster, Remark(members))
        new = Remark(members, old.name if name is None else name, old.note if note is None else note, cluster)
        kept = tuple(remark for remark in self.remarks if remark is not old)
        return replace(self, remarks=(*kept, new) if new.name or new.note else kept)
