"""The model and its file: versioned JSON that holds parameters, and no row of the table."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, NonNegativeInt, ValidationError, model_validator

from kmapp.engine.geometry import Geometry
from kmapp.engine.silhouette import cluster_members
from kmapp.errors import InputError
from kmapp.io.write import write_atomically
from kmapp.prepare import Encoder
from kmapp.settings import Settings
from kmapp.settings.base import Record
from kmapp.settings.fitting import MAX_K
from kmapp.settings.reading import DateOrder

if TYPE_CHECKING:
    from kmapp.model.scoring import Scores

FORMAT = 2
MOST_BYTES = 200_000_000


class Segment(Record):
    name: str
    named_by_user: bool = False
    note: str = ""
    size: NonNegativeInt
    center: tuple[float, ...] = Field(repr=False)
    reach: NonNegativeFloat  # a row farther than this from the centre, before clipping, is unusual

    @property
    def remark(self) -> dict[str, str]:
        """What the user wrote."""
        return {key: text for key, text in (("name", self.name * self.named_by_user), ("note", self.note)) if text}


class Model(Record):
    kmapp_model: Literal[2]  # the format
    settings: Settings = Field(repr=False)
    encoder: Encoder = Field(repr=False)
    segments: tuple[Segment, ...] = Field(min_length=1, max_length=MAX_K)
    geometry: Geometry = Field(default_factory=Geometry, repr=False)
    fingerprint: str  # of the fitted columns' values, to know the table again
    label_column: str | None = None
    value_column: str | None = None
    date_order: DateOrder | None = None
    decimal_comma: bool = False
    units: dict[str, str] = Field(default_factory=dict)  # that the fitted columns' numbers carried

    @model_validator(mode="after")
    def _centers_fit_the_encoder(self) -> Self:
        if {len(segment.center) for segment in self.segments} != {len(self.encoder.names)}:
            raise ValueError("The centres do not match the columns")
        shapes = [(len(one.whitener), *{len(line) for line in one.whitener}) for one in self.geometry.gaussians]
        if shapes not in ([], [(len(self.encoder.names),) * 2] * len(self.segments)):
            raise ValueError("The mixture does not match the centres")
        if (latent := self.geometry.latent) and latent.shape != self.centers.shape:
            raise ValueError("The latent classes do not match the centres")
        return self

    @property
    def centers(self) -> np.ndarray:
        return np.array([segment.center for segment in self.segments])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(segment.name for segment in self.segments)

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that new rows must have."""
        return tuple(dict.fromkeys(self.encoder.sources))

    def reading_for(self, **overrides: Any) -> dict[str, Any]:
        """Keywords for reading new rows. Their file has a layout of its own, but cells must mean what they did."""
        return overrides | {"reading_rules": self.settings.reading.reading_rules}

    def score(self, source: Any, **reading: Any) -> "Scores":
        """Assign the rows of a file, a Table or a DataFrame. Keywords override how a file is read."""
        from kmapp.model.scoring import score

        return score(self, source, **reading)

    def sql(self, table: str = "my_table", schema: str | None = None) -> str:
        """A query that gives each row of a database table its segment."""
        from kmapp.model.sql import as_sql

        query = as_sql(self, table, schema)
        beyond_sql = {
            f"The {self.geometry.metric} distance": not self.geometry.is_euclidean,
            "A mixture's likelihood": self.geometry.is_mixture,
            "Scaling rows for the cosine distance": self.encoder.unit_rows and self.encoder.whole_row != "sphere",
        }
        for step in filter(beyond_sql.get, beyond_sql):
            raise InputError(f"{step} is not written as SQL. Use plain k-means, or score with kmapp.")
        return query

    def to_json(self) -> str:
        return self.model_dump_json(indent=1)

    def save(self, path: str | Path) -> None:
        write_atomically(path, self.to_json().encode())


def load_model(source: str | Path | bytes) -> Model:
    """From a path, or a file's bytes."""
    if not isinstance(source, bytes):
        try:
            with Path(source).open("rb") as file:
                source = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"'{source!s}' cannot be opened: {error.strerror}. Check the path.") from None
    remedy = "Use the .json file that kmapp saved, or save the model again."
    if len(source) > MOST_BYTES:
        raise InputError(f"The file is over {MOST_BYTES // 10**6} MB, so it is not a model. {remedy}")
    try:
        content = json.loads(source)
    except (ValueError, RecursionError):
        raise InputError(f"The model file is damaged, or is not a model: it is not valid JSON. {remedy}") from None
    version = content.get("kmapp_model") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"The file is not a kmapp model. {remedy}")
    if version > FORMAT:
        raise InputError(f"The model has format {version}, and this kmapp reads up to {FORMAT}. Upgrade kmapp.")
    try:
        return Model.model_validate(_from_format_1(content) if version == 1 else content)
    except ValidationError as error:
        first = error.errors()[0]
        where = f" at '{'.'.join(map(str, first['loc']))}'" if first["loc"] else ""
        raise InputError(f"The model file is damaged{where}: {first['msg']}. {remedy}") from None


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Its levels and centres come from the first rules for reading, so its tables must be read by those."""
    settings = content.get("settings")
    if isinstance(settings, dict) and isinstance(reading := settings.get("reading", {}), dict):
        settings = settings | {"reading": reading | {"reading_rules": 1}}
    return content | {"kmapp_model": 2, "settings": settings}


def fingerprint(encoder: Encoder, frame: pd.DataFrame) -> str:
    """The same for the same values, whatever kind of file they came in."""
    digest = hashlib.sha256()
    for values in encoder.read(frame):
        digest.update(np.where(np.isfinite(values), values + 0.0, np.inf).astype("<f8").data)
    return digest.hexdigest()


def reaches(distances: np.ndarray, labels: np.ndarray, k: int) -> list[float]:
    """A quarter beyond 99.5% of each segment's rows. A small segment has too few to tell, so it borrows from all."""
    everyone, members = np.quantile(distances, 0.995), cluster_members(labels, k)
    own = (np.quantile(distances[rows], 0.995) if len(rows) else 0 for rows in members)
    return [
        1.25 * float(far if len(rows) >= 50 else max(far, everyone)) for far, rows in zip(own, members, strict=True)
    ]
