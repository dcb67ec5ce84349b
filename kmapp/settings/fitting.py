"""How the prepared rows are clustered."""

from typing import Literal

from pydantic import Field

from kmapp.settings.base import Record

MAX_K = 1000

Method = Literal["kmeans", "minibatch"]
Init = Literal[
    "k-means++", "random", "farthest", "parallel", "density", "pca-grid", "hierarchical", "rules", "stream", "manual"
]
Comparison = Literal[">", ">=", "<", "<=", "=", "!="]
Replacement = Literal["recent", "reservoir", "farthest"]


class Condition(Record):
    column: str
    comparison: Comparison
    value: float | str


class Rule(Record):
    """Rows that meet every condition, in original units."""

    name: str = ""
    conditions: tuple[Condition, ...] = Field(min_length=1)


class Fitting(Record):
    k: int | None = Field(None, ge=1, le=MAX_K)  # None takes the suggested k
    method: Method = "kmeans"
    init: Init = "k-means++"
    refine: bool = True
    restarts: int | None = Field(None, ge=1, le=1000)  # None fits the work budget
    max_iter: int | None = Field(None, ge=1)  # None grows with the rows
    tol: float = Field(1e-4, ge=0)
    seed: int = Field(0, ge=0)
    batch_size: int = Field(1024, ge=1)
    density_alpha: float = Field(0.3, ge=0)
    window: int = Field(5000, ge=1)
    replacement: Replacement = "recent"
    rules: tuple[Rule, ...] = ()
    centers: tuple[dict[str, float | str], ...] = ()  # by hand, in original units


class Search(Record):
    """The range of k that is compared. None starts at 10 and widens while the best k is at the edge."""

    max_k: int | None = Field(None, ge=2, le=100)
