"""Merging and splitting the clusters of a finished fit."""

from dataclasses import replace

import numpy as np

from kmapp.engine.checks import distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.shaping import Merge, Shaped, Split
from kmapp.errors import InputError
from kmapp.methods import METHODS, cluster
from kmapp.methods.job import Job
from kmapp.phrases import count
from kmapp.settings import Fitting
from kmapp.settings.fitting import MAX_K

_ABOUT_THE_WHOLE_TABLE = ("rules", "manual", "stream")  # starts


def merged(job: Job, fit: Clustering, clusters: tuple[int, ...]) -> Clustering:
    step, members = Merge(clusters=clusters), job.of_rows(np.isin(fit.labels, clusters))
    middle = np.average(members.X, axis=0, weights=members.weights) if len(members.X) else fit.centers[clusters[0]]
    return _after(job, fit, step, step.arranged(list(fit.centers), middle))


def split(job: Job, fit: Clustering, which: int, into: int) -> Clustering:
    order = np.arange(len(job.X)) if job.order is None else job.order
    inside = splitting(job, into).of_rows(order[fit.labels[order] == which])
    if fit.k + into - 1 > MAX_K:
        raise InputError(f"There can be at most {MAX_K:,} segments. Split into fewer.", code="no-split", option="steps")
    if (different := distinct_rows(inside.X, inside.weights, into) if len(inside.X) else 0) < into:
        told = f"Segment {which + 1} has only {count(different, 'different row')}, so it cannot be split into {into}."
        raise InputError(told, code="no-split", option="steps")
    parts = cluster(inside)
    if np.count_nonzero(parts.sizes) < into:
        told = f"{METHODS[inside.fitting.method].title} finds fewer than {into} parts in segment {which + 1}."
        raise InputError(told, code="no-split", option="steps")
    step = Split(cluster=which, centers=parts.centers.tolist(), geometry=parts.geometry)
    return _after(job, fit, step, step.arranged(list(fit.centers), list(parts.centers)))


def splitting(job: Job, into: int) -> Job:
    """In the fit's own space and by its method, or by the nearest to k-means if that method has no centres."""
    fitting = job.fitting.without_limits()
    if fitting.init in _ABOUT_THE_WHOLE_TABLE:
        fitting = fitting.changed(init=Fitting().init)
    if not METHODS[fitting.method].scores:
        fitting = fitting.changed(method="kmeans" if job.geometry.is_euclidean else "kmedoids")
    return replace(job, k=into, fitting=fitting, start=None, amounts=None)


def _after(job: Job, fit: Clustering, step: Merge | Split, centers: list[np.ndarray]) -> Clustering:
    earlier = fit.geometry.shaped.steps if fit.geometry.shaped else ()
    shaped = Shaped(centers=fit.original.centers.tolist(), steps=(*earlier, step))
    return shaped_fit(job, fit.original, shaped, np.array(centers))


def shaped_fit(job: Job, original: Clustering, shaped: Shaped, centers: np.ndarray) -> Clustering:
    """`centers` mark where the segments are. It is the steps that say which one a row is in."""
    return replace(
        job.result(shaped.labels(original.labels, job.X, original.missing), centers),
        geometry=original.geometry.changed(shaped=shaped),
        scorable=original.scorable,
        seconds=original.seconds,
        missing=original.missing,
        unshaped=original,
    )
