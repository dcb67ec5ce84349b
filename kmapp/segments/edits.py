"""What the user wrote. A remark is tied to its segment's rows, so it follows them when the numbering changes.

To leave its table, for a corrected one or for the browser's storage, a remark gives up its rows for a sketch of them.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from kmapp.engine.contingency import best_pairs
from kmapp.segments.sketches import Sketch, Sketcher

_RECOGNISABLE = 0.25  # the least Jaccard similarity at which a name still describes a segment
_NAME_OVER_NOTE = 1.0  # added to a name's similarity, so that a remark which is only a note never displaces it


@dataclass(frozen=True, eq=False)
class Remark:
    members: bytes | Sketch  # a bit per table row, or a sketch of those rows
    name: str = ""
    note: str = ""
    cluster: int = 0  # when it was written: all that a remark on an empty segment can be placed by
    action: str = ""  # what the business should do about the segment

    @property
    def written(self) -> dict[str, str]:
        """Each text that is not empty, by its field."""
        return {name: text for name, text in vars(self).items() if isinstance(text, str) and text}


@dataclass(frozen=True, eq=False)
class Edits:
    remarks: tuple[Remark, ...] = ()
    value_column: str | None = None  # None picks one by its name; "" means none; "A + B" is a sum
    deck: dict[str, Any] = field(default_factory=dict)  # the report's options that were chosen, as plain values

    @property
    def is_empty(self) -> bool:
        return vars(self) == vars(Edits())

    @property
    def sketches(self) -> dict[Remark, Sketch]:
        """Of the remarks that are not tied to rows of this table."""
        return {one: one.members for one in self.remarks if isinstance(one.members, Sketch)}

    def placed(self, segments: np.ndarray, k: int = 0) -> dict[int, Remark]:
        """The remark for each cluster that has one. `segments` holds every table row's cluster, or -1.

        A remark goes only to a cluster of which most rows were among those that it was written about.
        """
        if not self.remarks:
            return {}
        sizes = np.bincount(segments + 1, minlength=k + 1)[1:]
        similarity = np.zeros((len(self.remarks), len(sizes)))
        for row, remark in zip(similarity, self.remarks, strict=True):
            if isinstance(remark.members, Sketch):
                continue
            theirs = segments[_unpacked(remark.members, len(segments))]
            shared = np.bincount(theirs + 1, minlength=len(sizes) + 1)[1:]
            jaccard = shared / np.maximum(sizes + len(theirs) - shared, 1)
            fits = (jaccard > _RECOGNISABLE) & (shared > sizes / 2)
            row[:] = np.where(fits, jaccard + (_NAME_OVER_NOTE if remark.name else 0), 0)
            if not len(theirs) and 0 <= remark.cluster < k:
                row[remark.cluster] = sizes[remark.cluster] == 0
        return {cluster: self.remarks[at] for at, cluster in best_pairs(similarity).items()}

    def remarked(
        self,
        segments: np.ndarray,
        cluster: int,
        name: str | None = None,
        note: str | None = None,
        action: str | None = None,
    ) -> Self:
        """With a cluster's name, note or action set; None leaves it as it is, and "" clears it."""
        old = self.placed(segments, cluster + 1).get(cluster, Remark(b""))
        given: dict[str, Any] = {"name": name, "note": note, "action": action}
        new = replace(old, **{field: text for field, text in given.items() if text is not None})
        return self.without(old)._with(new, segments, cluster)

    def given_to(self, segments: np.ndarray, cluster: int, remark: Remark) -> Self:
        """With a remark that had lost its segment on this one. Its name wins; other texts are joined."""
        old = self.placed(segments, cluster + 1).get(cluster, Remark(b""))
        texts: dict[str, Any] = old.written | remark.written
        for both in (old.written.keys() & remark.written.keys()) - {"name"}:
            texts[both] = f"{old.written[both]}\n{remark.written[both]}"
        return self.without(old).without(remark)._with(replace(remark, **texts), segments, cluster)

    def without(self, remark: Remark) -> Self:
        return replace(self, remarks=tuple(one for one in self.remarks if one is not remark))

    def detached(self, sketcher: Sketcher) -> Self:
        """With a sketch in place of each remark's rows."""

        def sketched(remark: Remark) -> Remark:
            if isinstance(remark.members, Sketch):
                return remark
            return replace(remark, members=sketcher.sketch(_unpacked(remark.members, len(sketcher.frame))))

        return replace(self, remarks=tuple(map(sketched, self.remarks)))

    def attached(self, sketcher: Sketcher, segments: np.ndarray, k: int) -> Self:
        """With each sketch tied to the cluster that it describes, if there is one and no remark has it yet."""
        loose = list(self.sketches)
        similarity = sketcher.similarities(list(self.sketches.values()), segments, k)
        similarity[:, list(self.placed(segments, k))] = 0
        for row, remark in zip(similarity, loose, strict=True):
            row[row > 0] += _NAME_OVER_NOTE if remark.name else 0
        tied = {loose[at]: _tied(loose[at], segments, cluster) for at, cluster in best_pairs(similarity).items()}
        return replace(self, remarks=tuple(tied.get(one, one) for one in self.remarks))

    def _with(self, remark: Remark, segments: np.ndarray, cluster: int) -> Self:
        return replace(self, remarks=(*self.remarks, _tied(remark, segments, cluster))) if remark.written else self


def _tied(remark: Remark, segments: np.ndarray, cluster: int) -> Remark:
    return replace(remark, members=np.packbits(segments == cluster).tobytes(), cluster=cluster)


def _unpacked(members: bytes, rows: int) -> np.ndarray:
    return np.unpackbits(np.frombuffer(members, np.uint8), count=rows).view(bool)
