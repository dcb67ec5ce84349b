"""From files to segments: search on a sample, settle on every row, then label every row."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from kmapp.analysis import Analysis
from kmapp.analysis.given import Given
from kmapp.distributed.matrix import Recipe
from kmapp.distributed.parts.files import find_files
from kmapp.distributed.parts.labelling import label_parts
from kmapp.distributed.parts.output import check_output, drafting
from kmapp.distributed.parts.splitting import split
from kmapp.distributed.result import Result
from kmapp.distributed.rows import PartRows
from kmapp.distributed.sample import draw_sample
from kmapp.distributed.scheduler import LOCAL, connected
from kmapp.distributed.search import analysis_of, require_supported
from kmapp.distributed.seeding import parallel_start
from kmapp.distributed.totals import Summed, Totals, exact_profiles, totals_of
from kmapp.engine.checks import require_distinct_rows
from kmapp.engine.clustering import Clustering
from kmapp.engine.compiled.tally import MASS
from kmapp.engine.fit import fit_kmeans
from kmapp.engine.geometry import Geometry
from kmapp.engine.lloyd import default_max_iter, run_lloyd
from kmapp.engine.placement import Placement
from kmapp.engine.rows import assigned
from kmapp.engine.seeding.initializers import completed
from kmapp.engine.trace import Trace
from kmapp.io import Table
from kmapp.methods.starts import chosen_start
from kmapp.model.fingerprint import Fingerprint
from kmapp.model.results import result_columns, with_derived
from kmapp.phrases import count
from kmapp.prepare.ordering import direction_of
from kmapp.progress import report
from kmapp.settings import Settings

_DEFAULTS = Settings()


def cluster_files(
    pattern: str | Path,
    settings: Settings = _DEFAULTS,
    scheduler: str = LOCAL,
    out: str | Path | None = None,
    *,
    before_output: Callable[[Result], None] = lambda _: None,
) -> Result:
    """Segment the table in a file, a folder or the files that a glob matches, and write its rows to `out`.

    `before_output` gets the result while an earlier `out` is still in place; if it raises, that stays.
    """
    require_supported(settings)
    files, out = find_files(pattern), Path(out) if out else None
    if out:
        check_output(out, pattern, files)
    with drafting(out) as draft, connected(scheduler) as workers:
        parts = split(workers, files, settings.reading)
        sample = draw_sample(workers, parts, _title(pattern), settings.reading)
        analysis, recipe, drawn = analysis_of(sample, settings)
        rows = PartRows(workers, parts, recipe, drawn, sample.rows)
        trace = _fit(analysis, rows, sample.rows, sample.is_whole)
        if settings.fitting.init != "manual":  # typed centres keep their numbers
            trace = _largest_first(rows, trace, analysis.features.encoder.names)
        passes, centers, features = rows.passes, trace.steps[-1].centers, analysis.features
        del rows  # and the border rows that it holds

        geometry = Geometry.for_fitting(tie_order=trace.seeding_order)
        labels = geometry.place(features.X, centers).labels
        inertia = assigned(features.X, centers, features.weights)[1].inertia
        given = Given(analysis.settings, features, Clustering(labels, inertia, centers, trace, geometry))
        analysis = replace(analysis, given=given)
        sampled = analysis.fit.profiles
        summed = Summed.of(sampled, features)
        labeller = partial(
            _label, recipe=recipe, centers=centers, geometry=geometry, names=analysis.names, summed=summed
        )
        found, unread = label_parts(workers, parts, sample.table, labeller, draft)

        exact = replace(given, profiles=exact_profiles(sampled, [totals for totals, _ in found]), names=analysis.names)
        analysis = replace(analysis, given=exact)
        left_out = dict(sum((excluded for _, excluded in found), Counter[str]()))
        model = analysis.model
        if not sample.is_whole:
            model = model.changed(fingerprint=Fingerprint(in_order="", rows=sample.rows))
        result = Result(analysis, model, sample.rows, trace.steps[-1].inertia, left_out, unread, passes)
        before_output(result)
    return result


def _title(pattern: str | Path) -> str:
    """A report is shared, so it names no more of the path than it must."""
    path = Path(pattern).absolute()
    return path.name if path.exists() else f"{path.parent.name}/{path.name}"


def _fit(analysis: Analysis, rows: PartRows, total: int, sample_is_whole: bool) -> Trace:
    features, fitting = analysis.features, analysis.settings.fitting
    X, k = features.X[features.order], fitting.k or analysis.choice.default_k()
    weights = None if features.weights is None else features.weights[features.order]
    report(f"Finding {count(k, 'segment')}")

    def settled(start: np.ndarray) -> Trace:
        return run_lloyd(rows, start, fitting.max_iter or default_max_iter(total), fitting.tol)

    if (start := chosen_start(features, k, fitting)) is not None:
        return settled(start)
    if fitting.init == "parallel":
        require_distinct_rows(X, weights, k)
        start = completed(X, weights, k, np.random.default_rng(fitting.seed), parallel_start(rows, k, fitting.seed))
    searched = fit_kmeans(X, k, fitting, weights, start).trace
    assert searched
    if sample_is_whole:
        rows.assign(searched.steps[-1].centers)
        return searched
    return replace(settled(searched.steps[-1].centers), restarts=searched.restarts, sample_rows=len(X))


def _largest_first(rows: PartRows, trace: Trace, names: tuple[str, ...]) -> Trace:
    """By the exact weights, and equal ones as in memory."""
    assert rows.last
    return trace.reordered(np.lexsort((rows.last.centers @ direction_of(names), -rows.last.sums[:, MASS])))


def _label(
    table: Table, recipe: Recipe, centers: np.ndarray, geometry: Geometry, names: tuple[str, ...], summed: list[Summed]
) -> tuple[pd.DataFrame, tuple[Totals, Counter[str]]]:
    prepared, placement = recipe.prepared(table.frame), Placement.nowhere(len(table.frame))
    placement.put(prepared.rows, geometry.place(prepared.X, centers))
    weights = np.zeros(len(table.frame))
    weights[prepared.rows] = 1 if prepared.weights is None else prepared.weights
    frame = recipe.tailoring.extended(table.frame)
    totals = totals_of(summed, frame, placement.labels, weights, len(centers))
    excluded = Counter({reason: len(rows) for reason, rows in prepared.excluded.items()})
    columns = result_columns(placement, names, prepared.excluded)
    return pd.DataFrame(with_derived(columns, table.frame, frame)), (totals, excluded)
