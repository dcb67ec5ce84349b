"""A Gaussian mixture retold half-step by half-step. scikit-learn takes the steps, as it did in the fit."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kmapp.engine.clustering import Clustering
from kmapp.engine.rows import nearest
from kmapp.methods.job import Job
from kmapp.phrases import count, percent
from kmapp.progress import report
from kmapp.teaching.replay.captions import Words, digits
from kmapp.teaching.replay.frames import Frame

if TYPE_CHECKING:
    from sklearn.mixture import GaussianMixture

EM = {
    "seed": "choose k starting components",
    "repeat": "repeat",
    "assign": "   share rows out by likelihood",
    "move": "   refit components to their shares",
    "stop": "until the likelihood stops rising",
}
MEASURE = "Log-likelihood"  # the mean over the rows
SURE_FROM = 0.9  # a row's largest probability
ELLIPSE_RADIUS = 2  # standard deviations
_ROUNDS_IN_FULL, _THEN_EVERY = 20, 10  # of a long run, the later iterations are thinned
_MOST_ROUNDS = 200
_CORNERS = 60
_FORMULAS = {
    "assign": "r_{ij} ∝ π_{j} N(x_{i} | μ_{j}, Σ_{j})",
    "move": "μ_{j} = Σ_{i} r_{ij} x_{i} / Σ_{i} r_{ij}",
}
_LIKELIHOOD = "L = mean ln Σ_{j} π_{j} N(x | μ_{j}, Σ_{j})"


def from_centers(X: np.ndarray, centers: np.ndarray) -> list[Frame]:
    """EM from round components of equal size, until the likelihood stops rising."""
    from sklearn.mixture import GaussianMixture

    k, spread = len(centers), float(nearest(X, centers)[1].mean()) / X.shape[1] or 1.0
    model = GaussianMixture(
        k,
        reg_covar=1e-3 * spread,
        weights_init=np.full(k, 1 / k),
        means_init=centers,
        precisions_init=np.tile(np.eye(X.shape[1]) / spread, (k, 1, 1)),
    )
    return _frames(model, [X] * _MOST_ROUNDS, X, np.zeros(X.shape[1]), until_still=True)


def of_fit(job: Job, clustering: Clustering, shown: np.ndarray) -> list[Frame]:
    """The run that gave `clustering`, taken again. `shown` are the positions of the drawn rows."""
    run = clustering.evidence["em"]
    positions = np.arange(len(job.X)) if job.order is None else job.order
    rounds = []
    for rows, iterations in run.phases:
        rounds += [job.X[positions[rows]] - run.middle] * iterations
    frames = _frames(run.start, rounds, job.X[shown] - run.middle, run.middle)
    return _numbered_as(frames, clustering.centers)


def _frames(
    start: "GaussianMixture", rounds: list[np.ndarray], drawn: np.ndarray, middle: np.ndarray, until_still: bool = False
) -> list[Frame]:
    """`rounds` has the rows that each iteration is fitted to. They and `drawn` are measured from `middle`."""
    model = _at_its_start(start)
    frame = Frame("seed", model.means_ + middle, np.full(len(drawn), -1), covariances=_covariances(model))
    frames, last_shown = [frame], 0
    frames.append(_shared_out(model, drawn, replace(frame, likelihood=model.score(rounds[0]))))
    for iteration, X in enumerate(rounds, 1):
        report("Replaying the mixture", iteration / len(rounds))
        before = model.lower_bound_
        with warnings.catch_warnings(action="ignore"):  # that one iteration did not converge
            model.fit(X)
        ends = iteration == len(rounds) or (until_still and abs(model.lower_bound_ - before) < model.tol)
        if ends or iteration <= _ROUNDS_IN_FULL or iteration % _THEN_EVERY == 0:
            moved = replace(frames[-1], kind="move", centers=model.means_ + middle, covariances=_covariances(model))
            moved = replace(moved, likelihood=model.score(X), iteration=iteration, sampled=len(X) < len(rounds[-1]))
            frames.append(replace(moved, switched=frame.switched, skipped=2 * (iteration - last_shown - 1)))
            frames.append(_shared_out(model, drawn, frames[-1]))
            last_shown = iteration
        if ends:
            break
    return [*frames, replace(frames[-1], kind="stop", switched=frame.switched)]


def _at_its_start(start: "GaussianMixture") -> "GaussianMixture":
    """A copy that stands where `start` would begin, and takes one iteration at each `fit`."""
    from sklearn.base import clone

    model = clone(start).set_params(max_iter=1, warm_start=True)
    precisions, full = model.precisions_init, model.covariance_type == "full"
    model.weights_, model.means_ = np.array(model.weights_init), np.array(model.means_init)
    model.covariances_ = np.linalg.inv(precisions) if full else 1 / precisions
    model.precisions_cholesky_ = np.linalg.cholesky(precisions) if full else np.sqrt(precisions)
    model.converged_, model.lower_bound_ = False, -np.inf
    return model


def _covariances(model: "GaussianMixture") -> np.ndarray:
    return np.array([one if one.ndim == 2 else np.diag(one) for one in model.covariances_])


def _shared_out(model: "GaussianMixture", drawn: np.ndarray, last: Frame) -> Frame:
    """The E-step."""
    shares = model.predict_proba(drawn)
    labels = shares.argmax(axis=1)
    return replace(
        last,
        kind="assign",
        labels=labels,
        certainty=shares.max(axis=1),
        sizes=np.bincount(labels, minlength=len(last.centers)),
        switched=np.flatnonzero((labels != last.labels) & (last.labels >= 0)),
        iteration=last.iteration + 1,
        skipped=0,
    )


def _numbered_as(frames: list[Frame], centers: np.ndarray) -> list[Frame]:
    """With the numbers that the components were given after the fit."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    order = linear_sum_assignment(cdist(centers, frames[-1].centers))[1]
    numbers = np.append(np.argsort(order), -1)
    return [
        replace(
            frame,
            centers=frame.centers[order],
            covariances=np.asarray(frame.covariances)[order],
            labels=numbers[frame.labels],
            sizes=frame.sizes[order] if len(frame.sizes) else frame.sizes,
        )
        for frame in frames
    ]


def ellipses(centers: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """The corners of each component's outline in the plane."""
    angles = np.linspace(0, 2 * np.pi, _CORNERS, endpoint=False)
    circle = ELLIPSE_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    variances, axes = np.linalg.eigh(covariances)
    roots = (axes * np.sqrt(variances.clip(0))[:, None]) @ axes.transpose(0, 2, 1)  # symmetric, so corners never spin
    return centers[:, None] + circle @ roots


def mixture_words(frames: Sequence[Frame], at: int, start: str) -> Words:
    """`start` says where the components began."""
    frame, previous = frames[at], frames[max(at - 1, 0)]
    now, before = (digits(one.likelihood or 0.0) for one in (frame, previous))
    unsure = 0 if frame.certainty is None else int((frame.certainty < SURE_FROM).sum())
    in_doubt = f"{count(unsure, 'row') if unsure else 'No row'} under {percent(SURE_FROM)} sure"
    title, caption = {
        "seed": ("The start", f"{start} Each ellipse reaches {ELLIPSE_RADIUS} standard deviations."),
        "assign": (
            f"Iteration {frame.iteration}: share out",
            f"Each row gets a probability for every component; the paler, the more in doubt. {in_doubt}.",
        ),
        "move": (
            f"Iteration {frame.iteration}: refit",
            f"Each component took the mean, shape and size of its shares; log-likelihood went from {before} to {now}.",
        ),
        "stop": ("The end", f"Each row goes to its likeliest component. {in_doubt}; the log-likelihood is {now}."),
    }[frame.kind]
    if frame.skipped:
        caption = f"({count(frame.skipped, 'step')} skipped.) {caption}"
    if frame.sampled:
        title += ", searching on a sample"
    return Words(title, caption, _FORMULAS.get(frame.kind, _LIKELIHOOD), frame.kind)
