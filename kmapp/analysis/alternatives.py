"""Other good cuts of the same table: other views, and latent classes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Final, Literal

import numpy as np

from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.analysis.viewing import takes_views
from kmapp.errors import InputError
from kmapp.methods import METHODS
from kmapp.progress import step
from kmapp.selection.structure import adjusted_rand, are_alike
from kmapp.selection.views import wording
from kmapp.selection.views.spaces import View
from kmapp.settings.preparation import ViewName

MOST = 3
_LATENT: Final = "latent"
_HINTED = 2
_LARGEST = 0.97  # a share of the rows; beyond it, a cut only sets a few outliers apart

# After the view that the search found best. The most often right on tables with known classes come first.
_IN_ORDER_OF_PROMISE: tuple[ViewName | Literal["latent"], ...] = (
    "plain",
    "learned",
    _LATENT,
    "categories",
    "mix",
    "level",
    "balanced",
    "columns",
)


@dataclass(frozen=True)
class Offer:
    title: str
    built_on: str
    evidence: str


def alternative_options(fit: Fit, refit: Callable[[dict[str, Any]], Fit]) -> list[dict[str, Any]]:
    """What to change for each alternative. Each differs from the result and from those before it."""
    rows = _sampled_rows(fit)
    chosen, cuts = list[dict[str, Any]](), [fit.segments[rows]]
    for done, options in enumerate(_candidates(fit)):
        with step("Trying other views", done / len(_IN_ORDER_OF_PROMISE)), suppress(InputError):
            other = refit(options)
            if _is_sound(other) and not any(are_alike(other.segments[rows], cut) for cut in cuts):
                chosen.append(options)
                cuts.append(other.segments[rows])
        if len(chosen) == MOST:
            break
    return chosen


def _sampled_rows(fit: Fit) -> np.ndarray:
    return fit.features.rows[fit.choice.sample.positions]


def _candidates(fit: Fit) -> Iterator[dict[str, Any]]:
    """The options that are worth a whole fit. A view that cuts the sample just as the result does is not."""
    fitting = fit.settings.fitting
    models_columns = not takes_views(fitting)
    method: dict[str, Any] = {"method": "kmeans", "metric": "auto"} if models_columns else {}
    search = replace(fit.prepared, settings=fit.settings.with_options(**method)).search
    if not search.applies:
        return
    k = fit.clustering.original.k
    in_use = None if models_columns else fit.features.view
    labels = fit.segments[search.features.rows]
    for name in dict.fromkeys([search.best.name, *_IN_ORDER_OF_PROMISE]):
        if name != _LATENT:
            if name != in_use and (view := search.promising(name)) and _differs(view, labels, k):
                yield method | {"view": name}
        elif not models_columns:
            yield {"method": _LATENT, "metric": "auto", "view": "auto", "k": fitting.k or k}


def _differs(view: View, labels: np.ndarray, k: int) -> bool:
    own = view.labels(k)
    return own is None or not are_alike(own, labels)


def _is_sound(fit: Fit) -> bool:
    return fit.k > 1 and fit.clustering.sizes.max() <= _LARGEST * len(fit.features.X)


@remembered
def hinted(fit: Fit) -> tuple[ViewName, ...]:
    """The first views that cut the sample in another way, known without fitting them."""
    return tuple(islice((options["view"] for options in _candidates(fit) if options["view"] != "auto"), _HINTED))


def described(other: Fit, in_use: Fit) -> Offer:
    prepared, verdict = other.prepared, other.verdict
    if METHODS[other.settings.fitting.method].uses_categories:
        title = METHODS[other.settings.fitting.method].title
        built_on = "as classes, in each of which every column has a distribution of its own"
    else:
        view = prepared.view or prepared.search.plain
        title, built_on = wording.TITLES[view.name], wording.built_on(prepared.search, view)
    rows = _sampled_rows(in_use)
    agreement = adjusted_rand(other.segments[rows], in_use.segments[rows])
    agrees = f"Agreement with the result in use: {max(agreement, 0):.2f}, from 0 (chance) to 1."
    return Offer(title, f"Built {built_on}.", f"{verdict.headline}. {verdict.evidence} {agrees}")
