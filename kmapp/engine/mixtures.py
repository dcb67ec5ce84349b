"""Fitted mixtures as plain records, and each row's log-likelihood under each of their components.

No sum here goes through BLAS, whose rounding depends on how many rows it is given.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, model_validator

from kmapp.settings.base import Record


class Gaussian(Record):
    share: PositiveFloat
    whitener: tuple[tuple[float, ...], ...] = Field(repr=False)  # triangular: (x - centre) @ this is standard normal

    def log_joint(self, offsets: np.ndarray) -> np.ndarray:
        """Of rows that lie `offsets` from the centre, less a constant that all components share."""
        whitener = np.array(self.whitener)
        standard = np.einsum("ij,jk->ik", offsets, whitener)
        height = np.log(self.share) + np.log(np.abs(whitener.diagonal())).sum()
        return height - np.square(standard).sum(axis=1) / 2


class NormalIndicator(Record):
    """An amount: a normal distribution in each class."""

    type: Literal["normal"] = "normal"
    dimension: NonNegativeInt
    classes: tuple[tuple[float, PositiveFloat], ...]  # the mean and the variance

    @property
    def width(self) -> int:
        return 1

    @property
    def terms(self) -> np.ndarray:
        """Per class: a, b and c of the log-density a + b x + c x²."""
        mean, variance = np.array(self.classes).T
        constant = -(np.log(2 * np.pi * variance) + mean**2 / variance) / 2
        return np.column_stack([constant, mean / variance, -0.5 / variance])

    def log_likelihood(self, X: np.ndarray) -> np.ndarray:
        mean, variance = np.array(self.classes).T
        return -(np.log(2 * np.pi * variance) + np.square(X[:, [self.dimension]] - mean) / variance) / 2


class DiscreteIndicator(Record):
    """An answer: a probability for each level in each class.

    A category's level is whichever of its one-hot dimensions is set. A rating's, or a flag's, is the number of `cuts`
    below its value, so a value between two steps counts as the nearer.
    """

    type: Literal["category", "rating"]
    dimension: NonNegativeInt  # a category's first
    cuts: tuple[float, ...] = ()
    classes: tuple[Annotated[tuple[PositiveFloat, ...], Field(min_length=1)], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_every_level(self) -> Self:
        levels = len(self.cuts) + 1 if self.type == "rating" else self.width
        if any(len(probabilities) != levels for probabilities in self.classes):
            raise ValueError("The probabilities do not match the levels")
        return self

    @property
    def width(self) -> int:
        return len(self.classes[0]) if self.type == "category" else 1

    @property
    def terms(self) -> np.ndarray:
        """Per class: the log-probability of each level."""
        return np.log(self.classes)

    def levels(self, X: np.ndarray) -> np.ndarray:
        """Each row's level; -1 for a category that has none of them."""
        if self.type == "rating":
            return np.searchsorted(self.cuts, X[:, self.dimension])
        one_hot = X[:, self.dimension : self.dimension + self.width]
        return np.where(one_hot.any(axis=1), one_hot.argmax(axis=1), -1)

    def log_likelihood(self, X: np.ndarray) -> np.ndarray:
        no_level = np.zeros(len(self.classes))
        return np.vstack([self.terms.T, no_level])[self.levels(X)]


Indicator = NormalIndicator | DiscreteIndicator


class LatentClasses(Record):
    """Within a class the indicators are independent, so their log-likelihoods add, and a missing one adds nothing."""

    shares: tuple[PositiveFloat, ...]
    indicators: tuple[Annotated[Indicator, Field(discriminator="type")], ...] = Field(min_length=1, repr=False)

    @model_validator(mode="after")
    def _indicators_agree(self) -> Self:
        starts = np.cumsum([0, *(indicator.width for indicator in self.indicators)])
        for indicator, start in zip(self.indicators, starts, strict=False):
            if len(indicator.classes) != len(self.shares) or indicator.dimension != start:
                raise ValueError("The indicators do not match the classes")
        return self

    @property
    def shape(self) -> tuple[int, int]:
        """That of the centres: classes x prepared dimensions."""
        return len(self.shares), sum(indicator.width for indicator in self.indicators)

    def reordered(self, order: Sequence[int] | np.ndarray) -> Self:
        indicators = [one.changed(classes=[one.classes[old] for old in order]) for one in self.indicators]
        return self.changed(shares=[self.shares[old] for old in order], indicators=indicators)

    def log_likelihoods(self, X: np.ndarray, missing: np.ndarray | None) -> Iterator[np.ndarray]:
        """For each indicator, rows x classes. `missing` is rows x indicators."""
        for at, indicator in enumerate(self.indicators):
            term = indicator.log_likelihood(X)
            if missing is not None:
                term[missing[:, at]] = 0
            yield term

    def log_joint(self, X: np.ndarray, missing: np.ndarray | None) -> np.ndarray:
        return sum(self.log_likelihoods(X, missing), start=np.log(self.shares))
