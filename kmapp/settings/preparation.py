"""Which columns count, and how they become numbers to cluster."""

import re
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field, PositiveFloat, field_validator

from kmapp.settings.base import Record
from kmapp.settings.fitting import conditions_in

Role = Literal["fit", "describe", "outcome", "label", "weight", "ignore"]
Transform = Literal["auto", "none", "log1p", "yeo-johnson"]
Scale = Literal["standard", "minmax", "robust", "none"]
Missing = Literal["median", "knn", "drop"]
Outliers = Literal["clip", "keep", "sigma", "isolation-forest", "lof"]
Treatment = Literal["number", "category"]
Reduction = Literal["none", "pca", "svd"]
LassoAction = Literal["leave-out", "keep-only"]
ViewName = Literal["auto", "plain", "categories", "mix", "level", "columns", "balanced", "learned"]

# The options that name a table's columns, and so mean nothing for another table.
BY_COLUMN = ("roles", "transforms", "column_weights", "treat_as", "missing_codes", "scales", "labels")
PER_COLUMN = ("columns", "batteries", *BY_COLUMN)
TAILORING = ("derive", "where", "lassos")  # likewise, but they decide which columns and rows there are

_LASSO = re.compile(r"(leave-out|keep-only):([A-Za-z0-9_-]{8})+")


class Preparation(Record):
    derive: dict[str, str] = Field(
        default_factory=dict, description="A new column from a formula, as in 'Per order=Spend / Orders'."
    )
    where: str = Field(default="", description="Cluster only these rows, as in 'Age >= 55 and Region = North'.")
    lassos: tuple[str, ...] = Field(
        default=(), repr=False, description="Rows that were picked on the map, as the Reproduce tab writes them."
    )
    columns: tuple[str, ...] | None = Field(default=None, description="Fit exactly these columns.")
    batteries: tuple[str, ...] = Field(default=(), description="Fit these batteries, each named by one of its columns.")
    roles: dict[str, Role] = Field(default_factory=dict, description="fit, describe, outcome, label, weight or ignore.")
    transforms: dict[str, Transform] = Field(default_factory=dict, description="One column's transform.")
    column_weights: dict[str, PositiveFloat] = Field(default_factory=dict, description="How much a column counts.")
    treat_as: dict[str, Treatment] = Field(default_factory=dict, description="Fit a column as a number or a category.")
    missing_codes: dict[str, tuple[float, ...]] = Field(
        default_factory=dict, description="Values that mean missing, as in 'age=-1,999', in place of those found."
    )
    scales: dict[str, tuple[str, ...]] = Field(
        default_factory=dict, description="Answers from low to high, as in 'Q1=never,sometimes,often'."
    )
    labels: dict[str, str] = Field(default_factory=dict, description="What to call a column, as in 'Q1=Age'.")
    find_codes: bool = Field(default=True, description="Look for values such as -999 that mean missing.")
    drop_duplicates: bool = Field(default=False, description="Set aside rows that repeat an earlier one.")
    transform: Transform = Field(default="auto", description="For skewed columns.")
    scale: Scale = Field(default="standard", description="How columns are made comparable.")
    missing: Missing = Field(default="median", description="What to do about missing values.")
    outliers: Outliers = Field(default="clip", description="Pull far values in, keep them, or set their rows aside.")
    outlier_share: float = Field(default=0.001, gt=0, le=0.5, description="The share that a detector sets aside.")
    reduce: Reduction = Field(default="none", description="Reduce the columns before clustering.")
    variance: float = Field(default=0.95, gt=0, le=1, description="The share of the variance that pca keeps.")
    components: int = Field(default=30, ge=1, description="How many components svd keeps.")
    text_model: str = Field(
        default="words",
        min_length=1,
        description="Text: words; or sentences, which downloads a 24 MB model once; or a model's name or folder.",
    )
    view: ViewName = Field(
        default="auto", description="The space to cluster in; plain unless another is clearly better."
    )

    @field_validator("derive")
    @classmethod
    def _named_formulas(cls, formulas: dict[str, str]) -> dict[str, str]:
        if not all(name.strip() and formula.strip() for name, formula in formulas.items()):
            raise ValueError("Give each derived column a name and a formula")
        return {name.strip(): formula.strip().lstrip("= ") for name, formula in formulas.items()}

    @field_validator("where")
    @classmethod
    def _conditions(cls, text: str) -> str:
        if conditions_in(text.strip()) is None:
            raise ValueError("Write conditions joined by 'and', like: Age >= 55 and Region = North")
        return text.strip()

    @field_validator("lassos")
    @classmethod
    def _as_the_map_writes_them(cls, lassos: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(_LASSO.fullmatch, lassos)):
            raise ValueError("Draw it on the map, and copy it whole from the Reproduce tab")
        return lassos

    @field_validator("columns", "batteries", mode="before")
    @classmethod
    def _as_names(cls, columns: Any) -> Any:
        """One name alone will do, and so will a DataFrame's numeric labels, which the reader turns into text."""
        if isinstance(columns, str):
            return (columns,)
        return [str(name) for name in columns] if isinstance(columns, Iterable) else columns
