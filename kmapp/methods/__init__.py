"""Prepared features -> Clustering, by whichever method, distance and start the settings name."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module

import numpy as np

from kmapp.engine.checks import require_distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.errors import InputError, Notice
from kmapp.methods.catalogue import METHODS, METRICS
from kmapp.methods.distances import geometry_for
from kmapp.methods.job import Job
from kmapp.methods.sizes import amounts_of
from kmapp.methods.starts import chosen_start
from kmapp.phrases import count, listed, percent
from kmapp.prepare import Features
from kmapp.prepare.ordering import direction_of
from kmapp.settings import Fitting

__all__ = ["METHODS", "METRICS", "cluster", "job_for", "metric_of"]

_MUCH_NOISE = 0.3  # a share of the rows


def metric_of(features: Features, fitting: Fitting) -> str:
    method = METHODS[fitting.method]
    if fitting.metric == "auto":
        return features.natural_metric if features.natural_metric in method.metrics else method.metrics[0]
    if fitting.metric not in method.metrics:
        able = listed((name for name, other in METHODS.items() if fitting.metric in other.metrics), last="or")
        told = f"{method.title} cannot use the {METRICS[fitting.metric]} distance. Use the method {able}."
        raise InputError(told, code="unsuitable-metric", option="metric")
    if features.natural_metric == "cosine" and fitting.metric in ("mahalanobis", "gower"):
        told = f"Text and places are compared by direction, not by {METRICS[fitting.metric]}. Choose cosine."
        raise InputError(told, code="unsuitable-metric", option="metric")
    return fitting.metric


def job_for(features: Features, k: int | None, fitting: Fitting, suggested: Callable[[], int]) -> Job:
    start = chosen_start(features, k or suggested(), fitting) if _has_own_start(fitting) else None
    k = k if start is None else len(start)
    geometry = geometry_for(metric_of(features, fitting), fitting)
    job = Job(features.X, features.weights, k, fitting, geometry, start, features.encoder.unit_rows, suggested)
    job = replace(job, direction=direction_of(features.encoder.names))
    if fitting.init != "stream":  # a stream is about the order in which rows arrive
        job = replace(job, order=features.order)
    job = replace(job, amounts=amounts_of(features, fitting))
    return _with_columns(job, features) if METHODS[fitting.method].models_columns else job


def _with_columns(job: Job, features: Features) -> Job:
    encoder = features.encoder
    if (missing := encoder.missing_cells(encoder.read(features.values))) is None:
        return job
    one_hot = tuple(len(column.names) if column.type == "category" else 0 for column in encoder.columns)
    return replace(job, one_hot=one_hot, missing=missing[features.rows])


def _has_own_start(fitting: Fitting) -> bool:
    return METHODS[fitting.method].starts and fitting.init in ("rules", "manual")


def cluster(job: Job) -> Clustering:
    """Clusters are numbered largest first, unless the user typed their centres, and so numbered them."""
    if job.order is not None:
        return _in_table_order(cluster(job.of_rows(job.order)), job.order)
    method = METHODS[job.fitting.method]
    module, function = method.function.rsplit(".", 1)
    run = getattr(import_module(f"kmapp.methods.{module}"), function)
    if method.k != "found" or len(job.X) < 2:
        require_distinct_rows(job.X, job.weights, job.k or 1)
    began = time.perf_counter()
    fit: Clustering = job.result(np.zeros(1, int), job.X) if len(job.X) == 1 else run(job)
    fit = replace(fit, seconds=time.perf_counter() - began, notices=(*_caveats(job, fit), *fit.notices))
    typed = job.start is not None and job.fitting.init == "manual"
    return fit if typed else fit.largest_first(job.weights, job.direction)


def _in_table_order(fit: Clustering, order: np.ndarray) -> Clustering:
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    missing = None if fit.missing is None else fit.missing[back]
    leaves = {"leaves": order[fit.evidence["leaves"]]} if "leaves" in fit.evidence else {}
    return replace(fit, labels=fit.labels[back], missing=missing, evidence=fit.evidence | leaves)


def _caveats(job: Job, fit: Clustering) -> Iterator[Notice]:
    method = METHODS[job.fitting.method]
    if job.weights is not None and not method.weighs:
        told = f"{method.title} does not use row weights to find the segments; every row counted once."
        yield Notice(told, warning=True, code="weights-unused", option="method")
    if job.fitting.init in ("rules", "manual") and not method.starts:
        told = f"{method.title} has no starting centres, so yours were not used."
        yield Notice(told, warning=True, code="start-unused", option="method")
    if job.fitting.limits_sizes and not job.limits:
        who = f"The {METRICS[job.geometry.metric]} distance" if method.keeps_sizes else method.title
        told = f"{who} cannot keep to size limits, so they were not applied."
        advice = "Use k-means with the Euclidean distance."
        yield Notice(told, warning=True, code="limits-unused", option="method", advice=advice)
    if job.k and job.k != fit.k:
        why = "finds the number of groups itself" if method.k == "found" else f"could not make {job.k} groups"
        yield Notice(f"{method.title} {why}: there are {fit.k}.", code="other-k", option="k")
    if noise := int(np.count_nonzero(fit.labels < 0)):
        share = noise / len(fit.labels)
        told = f"In no dense group, and shown as noise: {count(noise, 'row')} ({percent(share)})."
        yield Notice(told, warning=share > _MUCH_NOISE, code="noise")
