"""What a model's file holds: parameters, and no row of the table."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, JsonValue, NonNegativeFloat, NonNegativeInt, model_validator

from kmapp.engine.geometry import Geometry
from kmapp.engine.silhouette import cluster_members
from kmapp.io.schema.fields import Schema
from kmapp.model.fingerprint import Fingerprint
from kmapp.prepare import Encoder
from kmapp.prepare.tailoring.saved import Tailoring
from kmapp.settings import Settings
from kmapp.settings.base import Record
from kmapp.settings.fitting import MAX_K
from kmapp.settings.shaping import Rollup

FORMAT = 3

_USUAL_SHARE, _ALLOWANCE = 0.995, 1.25  # a segment's radius is a quarter beyond nearly all of its rows
_FEWEST_ROWS = 50  # for a segment to have a radius of its own


class Segment(Record):
    name: str
    named_by_user: bool = False
    note: str = ""
    action: str = ""
    size: NonNegativeInt  # rows
    weight: NonNegativeFloat | None = None  # of those rows together, if they were weighted
    center: tuple[float, ...] = Field(repr=False)
    radius: NonNegativeFloat  # a row farther than this from the centre, before clipping, is unusual

    @property
    def remark(self) -> dict[str, str]:
        """What the user wrote."""
        written = {"name": self.name if self.named_by_user else "", "note": self.note, "action": self.action}
        return {key: text for key, text in written.items() if text}


class SavedModel(Record):
    kmapp_model: Literal[3]  # the format
    settings: Settings = Field(repr=False)
    table_schema: Schema = Field(repr=False)  # pydantic keeps the name `schema` for itself
    rollup: Rollup | None = Field(default=None, repr=False)
    tailoring: Tailoring = Field(default_factory=Tailoring, repr=False)
    encoder: Encoder = Field(repr=False)
    segments: tuple[Segment, ...] = Field(min_length=1, max_length=MAX_K)
    geometry: Geometry = Field(default_factory=Geometry, repr=False)
    fingerprint: Fingerprint = Field(repr=False)
    label_column: str | None = None
    value_column: str | None = None
    valued_by: tuple[str, ...] = ()  # the columns that add up to a row's value, whether chosen or found
    deck: dict[str, JsonValue] = Field(default_factory=dict, repr=False)  # the report's options that were chosen
    weight_column: str | None = None
    weight_codes: tuple[float, ...] = ()  # that stand for a missing weight
    caveats: tuple[str, ...] = ()  # where scoring the fitted rows differs from the fit

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        centers, dimensions = [segment.center for segment in self.segments], len(self.encoder.names)
        if shaped := self.geometry.shaped:
            if shaped.k != len(centers):
                raise ValueError("The merges and splits do not match the segments")
            _require_agreement(Geometry(), centers, dimensions)
            for split in shaped.splits:
                _require_agreement(split.geometry, split.centers, dimensions)
        _require_agreement(self.geometry, shaped.centers if shaped else centers, dimensions)
        if not self.table_schema.by_name.keys() >= set(self.columns):
            raise ValueError("The schema does not match the columns")
        return self

    @property
    def centers(self) -> np.ndarray:
        """A row for each segment, in the prepared space.

        Examples
        --------
        >>> import kmapp
        >>> model = kmapp.analyze(kmapp.load_sample("iris"), k=2, view="plain").model
        >>> model.centers.shape
        (2, 4)
        """
        return np.array([segment.center for segment in self.segments])

    @property
    def names(self) -> tuple[str, ...]:
        """The segments' names, in the order of their numbers.

        Examples
        --------
        >>> import kmapp
        >>> kmapp.analyze(kmapp.load_sample("iris"), k=2).with_edits(2, name="Setosa").model.names[1]
        'Setosa'
        """
        return tuple(segment.name for segment in self.segments)

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that new rows must have.

        Examples
        --------
        >>> import kmapp
        >>> model = kmapp.analyze(kmapp.load_sample("iris"), k=2, view="plain").model
        >>> model.columns[0]
        'Sepal length (cm)'
        """
        return self.tailoring.raw_columns(self.fitted)

    @property
    def fitted(self) -> tuple[str, ...]:
        """Those that the segments are built on, derived ones included.

        Examples
        --------
        >>> import kmapp
        >>> model = kmapp.analyze(kmapp.load_sample("iris"), k=2, view="plain").model
        >>> len(model.fitted)
        4
        """
        return tuple(column.source for column in self.encoder.columns)


def _require_agreement(geometry: Geometry, centers: Sequence[Sequence[float]], dimensions: int) -> None:
    if set(map(len, centers)) != {dimensions}:
        raise ValueError("The centres do not match the columns")
    shapes = [(len(one.whitener), *{len(line) for line in one.whitener}) for one in geometry.gaussians]
    if shapes not in ([], [(dimensions,) * 2] * len(centers)):
        raise ValueError("The mixture does not match the centres")
    if len(geometry.tie_order) not in (0, len(centers)):
        raise ValueError("The order for ties does not match the centres")
    if len(geometry.prices) not in (0, len(centers)):
        raise ValueError("The prices do not match the centres")
    if (latent := geometry.latent) and latent.shape != (len(centers), dimensions):
        raise ValueError("The latent classes do not match the centres")


def radii(distances: np.ndarray, labels: np.ndarray, k: int) -> list[float]:
    """A small segment has too few rows to tell, so it borrows from all."""
    everyone, found = np.quantile(distances, _USUAL_SHARE), []
    for rows in cluster_members(labels, k):
        own = np.quantile(distances[rows], _USUAL_SHARE) if len(rows) else 0
        found.append(_ALLOWANCE * float(own if len(rows) >= _FEWEST_ROWS else max(own, everyone)))
    return found
