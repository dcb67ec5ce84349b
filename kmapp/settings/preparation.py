"""Which columns count, and how they become numbers to cluster."""

from typing import Literal

from pydantic import Field, PositiveFloat

from kmapp.settings.base import Record

Role = Literal["fit", "describe", "label", "weight", "ignore"]
Transform = Literal["auto", "none", "log1p", "yeo-johnson"]
Scale = Literal["standard", "minmax", "robust", "none"]
Missing = Literal["median", "knn", "drop"]
Outliers = Literal["clip", "keep", "sigma", "isolation-forest", "lof"]
Treatment = Literal["number", "category"]
Reduction = Literal["none", "pca", "svd"]

# The options that name a table's columns, and so mean nothing for another table.
PER_COLUMN = ("columns", "roles", "transforms", "column_weights", "treat_as", "missing_codes")


class Preparation(Record):
    columns: tuple[str, ...] | None = None  # fit exactly these
    roles: dict[str, Role] = Field(default_factory=dict)
    transforms: dict[str, Transform] = Field(default_factory=dict)
    column_weights: dict[str, PositiveFloat] = Field(default_factory=dict)
    treat_as: dict[str, Treatment] = Field(default_factory=dict)
    missing_codes: dict[str, tuple[float, ...]] = Field(default_factory=dict)  # in place of those found; () is none
    find_codes: bool = True
    drop_duplicates: bool = False
    transform: Transform = "auto"
    scale: Scale = "standard"
    missing: Missing = "median"
    outliers: Outliers = "clip"
    outlier_share: float = Field(default=0.001, gt=0, le=0.5)
    reduce: Reduction = "none"
    variance: float = Field(default=0.95, gt=0, le=1)  # the share that PCA keeps
    components: int = Field(default=30, ge=1)  # how many truncated SVD keeps
