"""What could mislead k-means about the prepared table, each with the settings that mend it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kmapp.phrases import count, listed, number, percent
from kmapp.prepare.cells import is_numeric, sample_of
from kmapp.prepare.encoding.encoder import NumberColumn
from kmapp.prepare.encoding.estimate import transform_of
from kmapp.prepare.encoding.transforms import skewness
from kmapp.prepare.features import Features
from kmapp.prepare.notices import distant_group_sentence
from kmapp.prepare.questions import about
from kmapp.settings.preparation import Preparation

SAMPLE_CELLS = 2_000_000
SPREAD_RATIO = 10
STRONG_SKEW = 2
STUBBORN_SKEW = 3  # what is left after a transform is often a second mode, which is worth keeping
NEAR_DUPLICATE = 0.98  # correlation
ILL_CONDITIONED = 1e6
MOST_COMPARED = 1000  # columns; comparing every pair is quadratic
WIDE = 50
DOMINANT_SHARE, DOMINANT_OF_TWO = 0.7, 0.9  # of the distance between rows
SPARSE_SHARE, FEWEST_SPARSE = 0.8, 10  # of zeros, and dimensions
FEWEST_ROWS = 10  # to judge a correlation by
MOST_HASHED = 12  # columns


@dataclass(frozen=True)
class Finding:
    topic: str
    sentence: str
    remedy: str = ""  # what `fix` does, in a few words
    fix: dict[str, Any] = field(default_factory=dict)  # flat options


@dataclass(frozen=True)
class CheckUp:
    shares: dict[str, float]  # each fitted column's part in the squared distance between rows, before any reduction
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class _Sample:
    """Some of the fitted rows, before any reduction."""

    X: np.ndarray
    amounts: dict[str, np.ndarray]  # prepared, for the columns that are one dimension
    originals: dict[str, np.ndarray]


def check_up(features: Features, preparation: Preparation) -> CheckUp:
    sample = _sample(features)
    variances = _variances(features, sample)
    total = sum(variances.values()) or 1.0
    shares = {name: variance / total for name, variance in variances.items()}
    reweighted = features.view != "plain" and features.encoder.projection  # the view has dealt with repeats
    findings = (
        *_distant_group(features),
        *_collapsed(features, sample, preparation),
        *_imbalance(variances, shares, preparation),
        *_skew(features, sample, preparation),
        *(() if reweighted else _redundancy(sample, preparation)),
        *(() if reweighted else _width(features, sample, preparation)),
        *_duplicate_rows(features, preparation),
    )
    return CheckUp(shares, findings)


def _sample(features: Features) -> _Sample:
    encoder = features.encoder
    sources = encoder.sources
    rows = features.rows[sample_of(len(features.rows), max(1000, SAMPLE_CELLS // len(sources)))]
    read = encoder.read(features.values.iloc[rows])
    X = encoder.encode(read, reduce=False)
    originals = {c.source: values for c, values in zip(encoder.columns, read, strict=True) if c.type == "number"}
    return _Sample(X, {name: X[:, at].copy() for at, name in enumerate(sources) if name in originals}, originals)


def _variances(features: Features, sample: _Sample) -> dict[str, float]:
    """Over every row where X has the columns: a sample can miss the few values that make a column dominate."""
    X, weights = (sample.X, None) if features.encoder.projection else (features.X, features.weights)
    mean, squares = np.average(X, axis=0, weights=weights), np.zeros(X.shape[1])
    step = max(1, SAMPLE_CELLS // X.shape[1])
    for start in range(0, len(X), step):
        block = np.square(X[start : start + step] - mean)
        squares += block.sum(axis=0) if weights is None else weights[start : start + step] @ block
    variances = pd.Series(squares / (len(X) if weights is None else weights.sum()))
    totals = variances.groupby(list(features.encoder.sources)).sum().to_dict()
    return {name: float(totals[name]) for name in features.fitted}


def _distant_group(features: Features) -> Iterator[Finding]:
    if len(features.distant_group):
        sentence = f"{distant_group_sentence(features)} Clipping pulls them in, and may hide a real segment."
        yield Finding("distant group", sentence, "Keep outliers", {"outliers": "keep"})


def _collapsed(features: Features, sample: _Sample, preparation: Preparation) -> Iterator[Finding]:
    collapsed, refused = [], []
    for column in features.encoder.columns:
        name = column.source
        if not isinstance(column, NumberColumn):
            continue
        known = np.sort(sample.originals[name][np.isfinite(sample.originals[name])])
        if len(known) < 2 or known[0] == known[-1]:
            continue
        if column.curve and column.curve.name != "signed-log" and _squeezed(known, column.curve(known)):
            collapsed.append(name)
        elif (
            not column.curve
            and transform_of(name, features.values[name], features.plan[name], preparation) == "yeo-johnson"
        ):
            refused.append(name)
    if collapsed:
        sentence = (
            f"The transform squeezed most values of {listed(collapsed)} together, so they hardly tell rows apart."
        )
        yield Finding("collapsed", sentence, "Leave untransformed", _transformed(collapsed, "none", preparation))
    if refused:
        sentence = about(refused, "would have collapsed under Yeo-Johnson, and [was|were] left untransformed.")
        yield Finding("refused", sentence, "Use the auto transform", _transformed(refused, "auto", preparation))


def _squeezed(before: np.ndarray, after: np.ndarray) -> bool:
    """Both ascending. Distinct values merged, or the middle half shrank to a sliver of the range."""
    if 2 * np.count_nonzero(np.diff(after)) <= np.count_nonzero(np.diff(before)):
        return True
    middles = [(values[3 * len(values) // 4] - values[len(values) // 4]) / np.ptp(values) for values in (before, after)]
    return bool(middles[1] < middles[0] / 10)


def _transformed(names: list[str], transform: str, preparation: Preparation) -> dict[str, Any]:
    return {"transforms": {**preparation.transforms, **dict.fromkeys(names, transform)}}


def _imbalance(variances: dict[str, float], shares: dict[str, float], preparation: Preparation) -> Iterator[Finding]:
    spreads = {name: variance**0.5 for name, variance in variances.items() if variance}
    if len(spreads) < 2:
        return
    widest, narrowest = max(spreads, key=spreads.__getitem__), min(spreads, key=spreads.__getitem__)
    ratio = spreads[widest] / spreads[narrowest]
    share = f"'{widest}' makes up {percent(shares[widest])} of the distance between rows"
    if ratio > SPREAD_RATIO:
        sentence = f"{share}: its spread is {number(ratio)} times that of '{narrowest}'."
    elif shares[widest] > (DOMINANT_OF_TWO if len(spreads) == 2 else DOMINANT_SHARE):
        sentence = f"{share}, so the other columns have little say."
    else:
        return
    if preparation.scale != "standard":
        yield Finding("spread", sentence, "Use standard scaling", {"scale": "standard"})
    elif preparation.column_weights:
        yield Finding("spread", sentence, "Weight columns equally", {"column_weights": {}})
    else:
        yield Finding("spread", sentence)


def _skew(features: Features, sample: _Sample, preparation: Preparation) -> Iterator[Finding]:
    measured = [name for name in sample.amounts if features.plan[name].kind == "number"]
    current = {name: transform_of(name, features.values[name], features.plan[name], preparation) for name in measured}
    limits = {name: STRONG_SKEW if current[name] == "none" else STUBBORN_SKEW for name in measured}
    skewed = [name for name in measured if abs(skewness(sample.amounts[name])) > limits[name]]
    if not skewed:
        return
    sentence = about(skewed, "[is|are] still strongly skewed, so a few extreme rows may get a segment to themselves.")
    if untried := [name for name in skewed if current[name] == "none"]:
        yield Finding("skew", sentence, "Use the auto transform", _transformed(untried, "auto", preparation))
    elif untried := [name for name in skewed if current[name] != "yeo-johnson"]:
        yield Finding("skew", sentence, "Use Yeo-Johnson", _transformed(untried, "yeo-johnson", preparation))
    elif preparation.outliers == "keep":
        yield Finding("skew", sentence, "Clip outliers", {"outliers": "clip"})
    else:
        yield Finding("skew", sentence)


def _redundancy(sample: _Sample, preparation: Preparation) -> Iterator[Finding]:
    names = [name for name, values in sample.amounts.items() if np.ptp(values)][:MOST_COMPARED]
    if len(names) < 2 or len(sample.X) < FEWEST_ROWS:
        return
    amounts = np.array([sample.amounts[name] for name in names])
    amounts -= amounts.mean(axis=1, keepdims=True)
    correlations = np.corrcoef(amounts / np.ptp(amounts, axis=1, keepdims=True))
    copies: dict[int, int] = {}  # a column -> the earlier one that it repeats
    for later, earlier in zip(*np.nonzero(np.tril(np.abs(correlations) >= NEAR_DUPLICATE, -1)), strict=True):
        if earlier not in copies:
            copies.setdefault(int(later), int(earlier))
    if copies:
        yield _near_duplicates({names[later]: names[earlier] for later, earlier in copies.items()}, preparation)
    elif preparation.reduce == "none" and len(sample.X) > len(names):
        smallest, largest = np.linalg.eigvalsh(correlations)[[0, -1]]
        if largest > ILL_CONDITIONED * smallest:
            size = number(largest / smallest) if largest < 1e12 * smallest else "over a trillion"
            sentence = f"Some columns follow from others, as a total does from its parts (condition number {size})."
            yield Finding("condition", sentence, "Reduce by PCA", {"reduce": "pca", "variance": 0.95})


def _near_duplicates(copies: dict[str, str], preparation: Preparation) -> Finding:
    copy, original = next(iter(copies.items()))
    sentence = f"'{copy}' nearly repeats '{original}', so the same thing counts twice."
    if len(copies) > 1:
        sentence = (
            f"{listed(copies)} nearly repeat other columns (the first, '{original}'), so the same things count twice."
        )
    remedy = "Stop fitting the copy" if len(copies) == 1 else "Stop fitting the copies"
    return Finding(
        "near duplicates", sentence, remedy, {"roles": preparation.roles | dict.fromkeys(copies, "describe")}
    )


def _width(features: Features, sample: _Sample, preparation: Preparation) -> Iterator[Finding]:
    rows, width = len(features.X), sample.X.shape[1]
    if preparation.reduce != "none":
        return
    zeros = sum(np.count_nonzero(values == 0) for values in sample.originals.values())
    zeros += (width - len(features.fitted)) * len(sample.X)  # all but one level of each category
    components = min(30, max(2, width // 2))
    if width >= FEWEST_SPARSE and (share := zeros / sample.X.size) > SPARSE_SHARE:
        sentence = f"The table is sparse: {percent(share)} of the fitted values are zero, so most rows look alike."
        yield Finding("sparse", sentence, "Reduce by truncated SVD", {"reduce": "svd", "components": components})
    elif width > rows:
        sentence = f"There are more dimensions ({width:,}) than rows ({rows:,}), so chance alone can suggest segments."
        yield Finding("wide", sentence, "Reduce by PCA", {"reduce": "pca"})
    elif width >= WIDE:
        sentence = f"In {width:,} dimensions, every row tends to be about as far from every other."
        yield Finding("wide", sentence, "Reduce by truncated SVD", {"reduce": "svd", "components": components})


def _duplicate_rows(features: Features, preparation: Preparation) -> Iterator[Finding]:
    """Rows equal in every column. A hash of the fitted numbers rules out most rows without a copy of the table."""
    if preparation.drop_duplicates:
        return
    hashes = np.zeros(len(features.values), np.uint64)
    for name in [name for name in features.fitted if is_numeric(features.values[name])][:MOST_HASHED]:
        hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(features.values[name].to_numpy() + 0)
    ordered = np.sort(hashes)
    candidates = features.rows[pd.Series(hashes[features.rows]).isin(ordered[1:][ordered[1:] == ordered[:-1]])]
    if repeats := int(features.values.iloc[candidates].duplicated().sum()):
        sentence = (
            f"{count(repeats, 'row repeats', 'rows repeat')} an earlier one in every column. "
            "That is harmless if they are different cases, and counts them twice if not."
        )
        yield Finding("duplicate rows", sentence, "Set the repeats aside", {"drop_duplicates": True})
