"""How the prepared rows are clustered."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from kmapp.settings.base import Record
from kmapp.settings.steps import Step

MAX_K = 1000
NO_LIMITS: dict[str, Any] = {"min_size": None, "max_size": None, "equal_sizes": False, "size_by": None}

Method = Literal[
    "kmeans",
    "minibatch",
    "kmedians",
    "kmedoids",
    "fuzzy",
    "gmm",
    "latent",
    "agglomerative",
    "birch",
    "spectral",
    "dbscan",
    "hdbscan",
]
Metric = Literal["auto", "euclidean", "cosine", "mahalanobis", "manhattan", "minkowski", "chebyshev", "gower", "dtw"]
Linkage = Literal["ward", "average", "complete", "single"]
Init = Literal[
    "k-means++", "random", "farthest", "parallel", "density", "pca-grid", "hierarchical", "rules", "stream", "manual"
]
Comparison = Literal[">", ">=", "<", "<=", "=", "!="]
Replacement = Literal["recent", "reservoir", "farthest"]

# Quotes are needed only around a column or value that itself holds a comparison sign or " and ".
_CONDITION = re.compile(
    r'\s*(?:"([^"]+)"|([^<>=]+?))\s*(>=|<=|!=|==?|>|<)\s*(?:"([^"]*)"|([^<>=]+?))(?:\s+and\s+|\s*$)'
)
_NEEDS_QUOTES = re.compile(r"[<>=!]|\sand\b")
_NAME = re.compile(r'([^:<>="]+):\s')


class Condition(Record):
    column: str
    comparison: Comparison
    value: float | str

    @property
    def text(self) -> str:
        """As it would be typed."""
        column, value = (f'"{part}"' if _NEEDS_QUOTES.search(part) else part for part in (self.column, str(self.value)))
        return f"{column} {self.comparison} {value}"


def conditions_in(text: str) -> list[Condition] | None:
    """Those of 'spend > 500 and region = North', or None if it is not written so. Nothing in it is ever run."""
    at, conditions = 0, []
    while at < len(text):
        if not (part := _CONDITION.match(text, at)):
            return None
        column, comparison, value = part[1] or part[2], part[3].replace("==", "="), part[5] or part[4]
        conditions.append(Condition.of(column=column, comparison=comparison, value=value))
        at = part.end()
    return conditions


class Rule(Record):
    """Rows that meet every condition, in original units."""

    name: str = ""
    conditions: tuple[Condition, ...] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        """Split 'Big: spend > 500 and region = North' into its parts."""
        if not isinstance(given, str):
            return given
        if given.startswith("{"):
            return json.loads(given)
        name = _NAME.match(given)
        if (conditions := conditions_in(given[name.end() :] if name else given)) is None:
            raise ValueError("Write a rule like: Big spenders: spend > 500 and region = North")
        return {"name": name[1].strip() if name else "", "conditions": conditions}


class Fitting(Record):
    k: int | None = Field(default=None, ge=1, le=MAX_K, description="How many segments; suggested by default.")
    steps: tuple[str, ...] = Field(
        default=(), repr=False, description="After the fit, in order, as in 'merge 2 4' or 'split 1 into 3'."
    )
    min_size: float | None = Field(default=None, gt=0, description="The least size of a segment; under 1, a share.")
    max_size: float | None = Field(default=None, gt=0, description="The greatest size of a segment; under 1, a share.")
    equal_sizes: bool = Field(default=False, description="Make the segments equal in size.")
    size_by: str | None = Field(default=None, description="Measure sizes by this column's total, and not in rows.")
    method: Method = Field(default="kmeans", description="The clustering method.")
    metric: Metric = Field(default="auto", description="The distance; it must suit the method.")
    init: Init = Field(default="k-means++", description="How the first centres are chosen.")
    refine: bool = Field(default=True, description="Refine by centre swaps and single-row moves.")
    restarts: int | None = Field(default=None, ge=1, le=1000, description="Starts to try; 1 to 10 by table size.")
    max_iter: int | None = Field(default=None, ge=1, description="Iterations per start; 1000 x log10(rows) by default.")
    tol: float = Field(default=1e-4, ge=0, description="Stop at this squared shift, as a share of the variance.")
    seed: int = Field(default=0, ge=0, description="The same seed gives the same result.")
    batch_size: int = Field(default=1024, ge=1, description="Rows per batch, for minibatch.")
    density_alpha: float = Field(
        default=0.3, ge=0, le=1e6, description="How far the density start favours dense areas."
    )
    window: int = Field(default=5000, ge=1, le=10**6, description="Rows that the stream start keeps.")
    replacement: Replacement = Field(default="recent", description="Which row leaves the stream's full window.")
    rules: tuple[Rule, ...] = Field(default=(), description="Seed rows, as in 'Big: spend > 500 and region = North'.")
    centers: tuple[dict[str, float | str], ...] = Field(
        default=(), description="A starting centre in original units, as in 'age=30, spend=500'."
    )
    p: float = Field(default=3.0, ge=1, le=20, description="The power of the minkowski distance.")
    fuzziness: float | None = Field(default=None, ge=1.01, le=10, description="m for fuzzy; 1.1 to 2 by the columns.")
    linkage: Linkage | None = Field(default=None, description="For agglomerative; ward, or average if not Euclidean.")
    threshold: float | None = Field(default=None, gt=0, description="The radius of a birch subcluster.")
    neighbors: int = Field(default=10, ge=2, le=200, description="Neighbours per row, for spectral.")
    eps: float | None = Field(default=None, gt=0, description="The radius for dbscan; from the k-distance curve.")
    min_samples: int | None = Field(default=None, ge=2, le=1000, description="Rows that make a place dense.")
    min_cluster_size: int | None = Field(default=None, ge=2, description="The smallest group for hdbscan.")

    @property
    def limits_sizes(self) -> bool:
        return bool(self.min_size or self.max_size or self.equal_sizes)

    @property
    def typed_starts(self) -> dict[str, int]:
        """How many centres or rules the user has given, by the start that uses them."""
        return {"manual": len(self.centers), "rules": len(self.rules)}

    def without_limits(self) -> Self:
        return self.changed(**NO_LIMITS)

    @field_validator("min_size", "max_size", mode="before")
    @classmethod
    def _zero_is_no_limit(cls, size: Any) -> Any:
        return size or None

    @field_validator("steps")
    @classmethod
    def _steps_spelt_alike(cls, steps: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(Step.read(step).text for step in steps)

    @field_validator("centers", mode="before")
    @classmethod
    def _centers_from_text(cls, given: Any) -> Any:
        def parsed(text: str) -> dict[str, str]:
            if text.startswith("{"):
                return dict(json.loads(text))
            pairs = [part.rpartition("=") for part in re.split(r",(?=[^,=]*=)", text)]
            if not all(column.strip() and value.strip() for column, _, value in pairs):
                raise ValueError("Write a centre like: age=30, income=50000")
            return {column.strip(): value.strip() for column, _, value in pairs}

        if not isinstance(given, list | tuple) or not all(isinstance(one, str | Mapping) for one in given):
            raise ValueError("Give a list, with each centre by its columns' names: {'age': 30, 'income': 50000}")
        return [parsed(one) if isinstance(one, str) else one for one in given]


class Search(Record):
    max_k: int | None = Field(
        default=None, ge=2, le=100, description="The largest k to compare; 10, or more while the best is at the edge."
    )
