"""One merge or split from the settings, taken on the clustering that the steps before it left."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kmapp.analysis.memory import remembered
from kmapp.analysis.prepared import Prepared
from kmapp.engine.clustering import Clustering
from kmapp.errors import InputError
from kmapp.methods.job import Job
from kmapp.methods.shaping import merged, split
from kmapp.prepare.tailoring.lassos import row_keys
from kmapp.segments.anchors import anchor_of, recognised
from kmapp.settings.steps import Step


@dataclass(frozen=True, eq=False)
class Taken:
    step: Step  # anchored, and with the numbers that its segments have now
    obstacle: str = ""  # why the step was set aside, if it was


def taken(prepared: Prepared, job: Job, before: Clustering, step: Step) -> tuple[Clustering, Taken]:
    """A step that goes by numbers is refused if it cannot be taken. An anchored one waits until it can."""
    if not step.anchors:
        step = anchored(prepared, before.labels, before.k, step)
        return _after(job, before, step), Taken(step)
    keys, found = _keys(prepared), {}
    for number, anchor in zip(step.segments, step.anchors, strict=True):
        if (cluster := recognised(anchor, number - 1, keys, before.labels, before.k)) is not None:
            found[cluster + 1] = anchor
    if len(found) < len(step.segments):
        which = "The segment that it was made on is" if step.into else "The segments that it was made on are"
        return before, Taken(step, f"{which} no longer there.")
    try:
        return _after(job, before, step.at(found)), Taken(step.at(found))
    except InputError as error:
        return before, Taken(step, str(error))


def anchored(prepared: Prepared, labels: np.ndarray, k: int, step: Step) -> Step:
    for number in step.segments:
        require_segment(number, k)
    return step.at({number: anchor_of(_keys(prepared), labels, number - 1) for number in step.segments})


def saved_steps(prepared: Prepared, clustering: Clustering) -> Iterator[Taken]:
    """Those of a restored model, anchored in this table. A model's file holds no hash of a row."""
    labels, shaped = clustering.original.labels, clustering.geometry.shaped
    for one, k in shaped.stages if shaped else ():
        step = Step(tuple(cluster + 1 for cluster in one.clusters), len(one.centers) if one.type == "split" else None)
        yield Taken(anchored(prepared, labels, k, step))
        labels = one.relabelled(labels, k, prepared.features.X, clustering.missing)


def require_segment(number: int, k: int) -> None:
    if not 1 <= number <= k:
        raise InputError(f"There is no segment {number}. They are numbered 1 to {k}.", code="no-segment")


def _after(job: Job, before: Clustering, step: Step) -> Clustering:
    clusters = tuple(number - 1 for number in step.segments)
    return split(job, before, clusters[0], step.into) if step.into else merged(job, before, clusters)


@remembered
def _keys(prepared: Prepared) -> np.ndarray:
    """For the rows of X."""
    return row_keys(prepared.table.frame)[prepared.features.rows]
