"""A typing tool as programs use it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kmapp.errors import InputError
from kmapp.io import Table
from kmapp.io.write import write_atomically
from kmapp.model import Model, Scores, Segment
from kmapp.model.fingerprint import Fingerprint
from kmapp.model.saved import FORMAT, radii
from kmapp.model.schema import schema_of
from kmapp.phrases import count, percent
from kmapp.prepare import Encoder, Features
from kmapp.prepare.encoding.encoder import LinearMap
from kmapp.prepare.tailoring.saved import Tailoring
from kmapp.settings import Settings
from kmapp.typing_tool.discriminant import Discriminant
from kmapp.typing_tool.ranking import sample


@dataclass(frozen=True, eq=False)
class TypingTool:
    """A few questions, and a linear classifier that gives a segment from them. It comes from `Analysis.typing_tool`.

    Every accuracy is weighted, and measured on rows that had no part in choosing the questions or fitting them.

    Attributes
    ----------
    model : Model
        The classifier, which can also be saved as JSON or written as SQL.
    labels : tuple of str
        Each question's text, or else its column's name.
    accuracy : float
        The share of rows that are given their own segment.
    by_segment : DataFrame
        By segment number: its `name`, and the `accuracy` on its rows.
    curve : Series
        The accuracy by number of questions.
    base : str
        The rows that the accuracy was measured on, in words.

    Examples
    --------
    >>> import kmapp
    >>> tool = kmapp.analyze(kmapp.load_sample("wine"), k=3).typing_tool(questions=4)
    >>> tool.accuracy > 0.9, tool.by_segment.index.tolist(), bool(tool.curve[4] == tool.accuracy)
    (True, [1, 2, 3], True)
    """

    model: Model
    labels: tuple[str, ...]
    accuracy: float
    by_segment: pd.DataFrame
    curve: pd.Series
    base: str

    def __repr__(self) -> str:
        return f"<kmapp.TypingTool of {count(len(self.columns), 'question')}, {percent(self.accuracy)} right>"

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns to ask, the most useful first.

        Examples
        --------
        >>> import kmapp
        >>> len(kmapp.analyze(kmapp.load_sample("wine"), k=3).typing_tool(questions=4).columns)
        4
        """
        return self.model.columns

    def score(self, source: Any, **reading: Any) -> Scores:
        """Give rows a segment from the tool's columns alone. The parameters are those of `Model.score`.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> tool = result.typing_tool(questions=1)
        >>> tool.score(result.table.frame.loc[[0, 149], list(tool.columns)]).labelled()["segment"].tolist()
        [2, 1]
        """
        return self.model.score(source, **reading)

    def to_excel(self) -> bytes:
        """The content of the workbook that `save` writes.

        Examples
        --------
        >>> import kmapp
        >>> kmapp.analyze(kmapp.load_sample("iris"), k=2).typing_tool(questions=1).to_excel()[:2]
        b'PK'
        """
        from kmapp.typing_tool.workbook import workbook

        return workbook(self.model, self.labels, self.curve, self.by_segment["accuracy"], self.base)

    def save(self, path: str | Path) -> None:
        """Write an Excel workbook whose formulas type one respondent, or a pasted batch. It holds no rows.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import kmapp
        >>> tool = kmapp.analyze(kmapp.load_sample("iris"), k=2).typing_tool(questions=1)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     tool.save(path := pathlib.Path(folder, "tool.xlsx"))
        ...     path.exists()
        True
        """
        require_workbook(Path(path))
        write_atomically(path, self.to_excel())


def require_workbook(path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"A typing tool is a workbook, so '{path.name}' cannot be written. End the name in .xlsx.")


def classifier(
    encoder: Encoder, table: Table, features: Features, segments: np.ndarray, names: tuple[str, ...], settings: Settings
) -> Model:
    """Linear discriminant analysis is the nearest mean by Mahalanobis distance, with a price for being rare."""
    rows, _ = sample(features, segments, encoder, most=None)
    k, dimensions = len(names), list(range(rows.X.shape[1]))
    discriminant = Discriminant.of(rows, k)
    whitener = discriminant.whitener(dimensions)
    centers = discriminant.means @ whitener.T
    distances = np.linalg.norm(rows.X @ whitener.T - centers[rows.labels], axis=1)
    sizes, weights = np.bincount(rows.labels, minlength=k), np.bincount(rows.labels, rows.weights, k)
    weight_column = features.weight_column if features.weight_column in table.frame else None
    saved = [
        Segment(
            name=names[at],
            size=sizes[at],
            weight=weights[at] if weight_column else None,
            center=centers[at].tolist(),
            radius=radius,
        )
        for at, radius in enumerate(radii(distances, rows.labels, k))
    ]
    asked = [column.source for column in encoder.columns]
    return Model.of(
        kmapp_model=FORMAT,
        settings=Settings(reading=settings.reading).with_options(columns=asked, k=k, view="plain"),
        table_schema=schema_of(table, encoder, [weight_column], Tailoring()),
        encoder=encoder.changed(projection=LinearMap(mean=(0.0,) * len(dimensions), components=whitener.tolist())),
        geometry={"prices": np.abs(2 * discriminant.log_priors).tolist()},
        segments=tuple(saved),
        fingerprint=Fingerprint.taken(encoder, table.frame),
        weight_column=weight_column,
        weight_codes=features.plan[weight_column].codes if weight_column else (),
    )
