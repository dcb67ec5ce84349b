"""An Analysis holds only a table, settings and the user's edits. All else is derived on first use, and remembered."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, Unpack

import numpy as np
import pandas as pd

from kmapp.analysis import outputs, surveys
from kmapp.analysis.alternatives import alternative_options
from kmapp.analysis.choice import Choice
from kmapp.analysis.description import Description
from kmapp.analysis.fit import Fit
from kmapp.analysis.given import Given
from kmapp.analysis.inside import settings_inside, table_inside
from kmapp.analysis.memory import Memory
from kmapp.analysis.prepared import Prepared
from kmapp.analysis.reporting import gather
from kmapp.analysis.saving import model_of
from kmapp.analysis.shaping import anchored, require_segment
from kmapp.errors import InputError, Notice
from kmapp.io import Table
from kmapp.io.write import write_atomically
from kmapp.model import Model
from kmapp.phrases import count
from kmapp.prepare import Features
from kmapp.reports import ReportOptions, build_report, read_template, render
from kmapp.reports.content.findings import Findings
from kmapp.reshape import open_table
from kmapp.segments.edits import Edits
from kmapp.segments.value import PLUS
from kmapp.settings import Options, Settings
from kmapp.settings.steps import Step
from kmapp.typing_tool.tool import TypingTool

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

LONGEST_NAME = 80


class Outer(NamedTuple):
    analysis: "Analysis"
    segment: int  # from 1


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """A table's segments, as `analyze` returns them. It never changes: each change gives a new Analysis.

    Everything is computed on first use, and a changed copy reuses every stage that the change does not touch.

    Attributes
    ----------
    table : Table
        The rows, as they were read.
    settings : Settings
        Every choice, with its default where none was made.
    edits : Edits
        The user's names and notes; see `with_edits`.
    given : Given or None
        Results that were reached elsewhere: by a saved model, or on Dask.
    outer : Outer or None
        After `within`: the `analysis` and the `segment` that this one looks inside.

    Examples
    --------
    >>> import kmapp
    >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
    >>> result
    <kmapp.Analysis of 'Iris flowers', 150 rows>
    >>> result.settings.fitting.k
    2
    """

    table: Table
    settings: Settings = field(default_factory=Settings)
    edits: Edits = field(default_factory=Edits)
    given: Given | None = None
    outer: Outer | None = None
    _memory: Memory = field(default_factory=Memory)

    def __repr__(self) -> str:
        return f"<kmapp.Analysis of {self.table.name!r}, {count(len(self.table.frame), 'row')}>"

    def _repr_html_(self) -> str:
        from kmapp.analysis.charts import notebook_html

        return notebook_html(self.description)

    def with_options(self, **options: Unpack[Options]) -> Self:
        """The same table under other settings. Names, notes, merges and splits follow their rows.

        A merge or a split whose segments are no longer there is set aside, with a notice, until they are.

        Parameters
        ----------
        **options
            Those of `analyze`. The file is not read again, so how it is read cannot change here.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.with_options(k=4).k, result.k
        (4, 2)
        """
        settings = self.settings.with_options(**options)
        if settings.reading != self.settings.reading:
            raise InputError("The table is already read. Give analyze() the file again, with the reading options.")
        if settings.shaping != self.settings.shaping:  # the rows are other rows now
            if self.outer:
                raise InputError("The kind of data cannot change inside a segment. Change it for the whole table.")
            return type(self)(open_table(self.table, settings), settings, self.description.detached())
        changed, steps = replace(self, settings=settings), self.settings.fitting.steps
        by_number = settings.fitting.steps == steps and any(not Step.read(step).anchors for step in steps)
        if by_number and self.fit.is_known and changed.fit.key != self.fit.key:  # the numbers are this fit's
            return replace(self, settings=settings.with_options(steps=[one.step.text for one in self.fit.steps]))
        return changed

    def with_edits(
        self,
        segment: int | None = None,
        name: str | None = None,
        note: str | None = None,
        value_column: str | Sequence[str] | None = None,
        deck: dict[str, Any] | None = None,
        action: str | None = None,
    ) -> Self:
        """Name or annotate a segment, choose the column that measures value, or set the deck's options.

        Parameters
        ----------
        segment : int, optional
            Its number, from 1.
        name, note, action : str, optional
            An empty text clears it. Actions are gathered on the deck's closing slide.
        value_column : str or list of str, optional
            Such as revenue: cards and slides show each segment's share of its total. Several are added up, and an empty
            text means none.
        deck : dict, optional
            Fields of `kmapp.reports.ReportOptions`, such as `title`. `report` starts from them, and a model keeps them.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.with_edits(2, name="Setosa").names[1]
        'Setosa'
        """
        edits = self.edits if segment is None else self.description.attached
        if value_column is not None:
            edits = replace(
                edits, value_column=value_column if isinstance(value_column, str) else PLUS.join(value_column)
            )
        if deck is not None:
            chosen = ReportOptions.of(**edits.deck | deck)
            edits = replace(edits, deck=chosen.model_dump(mode="json", exclude_defaults=True))
        if segment is not None:
            require_segment(segment, self.k)
            name = name and " ".join(name.split())[:LONGEST_NAME]
            if name and name in self.names[: segment - 1] + self.names[segment:]:
                raise InputError(f"Another segment is already called '{name}'. Give each its own name.")
            edits = edits.remarked(self.segments, segment - 1, name, note and note.strip(), action and action.strip())
        return replace(self, edits=edits)

    def merge(self, first: int, second: int, *more: int) -> Self:
        """Make these segments one. No other row moves, and the other segments keep their names and colours.

        Parameters
        ----------
        first, second, *more : int
            Their numbers. The merged segment takes the lowest, and later segments close the gaps.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=3, view="plain")
        >>> [one["size"] for one in result.merge(1, 3).summary()["segments"]]
        [100, 50]
        """
        return self._with_step(f"merge {' '.join(map(str, (first, second, *more)))}")

    def split(self, segment: int, into: int = 2) -> Self:
        """Divide one segment, in the same space. No other row moves, and the other segments stay as they are.

        Parameters
        ----------
        segment : int
            Its number. The largest part keeps it, and the other parts come last.
        into : int, default 2

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> finer = result.split(1, into=3)
        >>> finer.k, finer.names[1] == result.names[1]
        (4, True)
        """
        return self._with_step(f"split {segment} into {into}")

    def _with_step(self, words: str) -> Self:
        [text] = self.settings.fitting.changed(steps=[words]).steps
        step = anchored(self.prepared, self.fit.clustering.labels, self.k, Step.read(text))
        changed = self.with_options(steps=[*self.settings.fitting.steps, step.text])
        _ = changed.fit.clustering
        if obstacle := changed.fit.steps[-1].obstacle:
            raise InputError(obstacle, code="no-split", option="steps")
        return changed

    def within(self, segment: int, **options: Unpack[Options]) -> Self:
        """A fresh analysis of one segment's rows: they are scaled among themselves, and k is suggested anew.

        Parameters
        ----------
        segment : int
            Its number.
        **options
            Those of `analyze`. The choice of columns, their preparation and the method carry over.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> inside = result.within(1, k=2)
        >>> len(inside.labelled()), inside.outer.analysis is result
        (100, True)
        """
        require_segment(segment, self.k)
        table = table_inside(self.fit, segment - 1, self.names[segment - 1])
        edits, outer = Edits(value_column=self.edits.value_column), Outer(self, segment)
        inside = type(self)(table, settings_inside(self.settings), edits, outer=outer).with_options(**options)
        _ = inside.fit.clustering  # so that a refusal comes here
        return inside

    # The result

    @property
    def k(self) -> int:
        """How many segments there are.

        Examples
        --------
        >>> import kmapp
        >>> kmapp.analyze(kmapp.load_sample("iris"), k=3).k
        3
        """
        return self.fit.k

    @property
    def names(self) -> tuple[str, ...]:
        """The segments' names, in the order of their numbers: yours, or else made from their traits.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> len(set(result.names))
        2
        """
        return self.description.names

    @property
    def titles(self) -> tuple[str, ...]:
        """Each segment's number and name, as charts show them.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.with_edits(2, name="Setosa").titles[1]
        '2 · Setosa'
        """
        return self.description.titles

    @property
    def segments(self) -> np.ndarray:
        """For each row of the table, its segment's position in `names` (from 0); -1 for a row in none.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.segments[[0, 149]].tolist()
        [1, 0]
        """
        return self.fit.segments.copy()  # so that `segments += 1` changes no result

    @property
    def features(self) -> Features:
        """The table as it was clustered: the matrix `X`, each column's `plan`, and the `encoder`.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.features.X.shape, result.features.plan["Species"].role
        ((150, 4), 'describe')
        """
        return self.fit.features

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What was decided automatically, in reading, preparing and fitting. Each is a sentence with fields.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> [notice.code for notice in result.with_options(k=8, max_iter=1).notices if notice.warning]
        ['iteration-limit']
        """
        return outputs.notices(self.description)

    @cached_property
    def alternatives(self) -> tuple["Analysis", ...]:
        """Up to three other good segmentations of the table, best first. A given `k` holds for them too.

        Each is made in another view, or by latent classes, and differs from this result and from the others.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=3)
        >>> other = result.alternatives[0]
        >>> other.summary()["view"], other.k
        ('learned', 3)
        """
        chosen = alternative_options(self.fit, lambda options: self.with_options(**options).fit)
        return tuple(self.with_options(**options) for options in chosen)

    def summary(self) -> dict[str, Any]:
        """The result in plain values, ready for JSON.

        Returns
        -------
        dict
            With `rows`, `rows_clustered`, `features`, `k`, `inertia`, `silhouette`, `structure`, `view`, `notices` and
            `segments`. A segment's `size` counts rows; its `share` and `means` follow the row weights, if any.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> [(one["id"], one["size"]) for one in result.summary()["segments"]]
        [(1, 100), (2, 50)]
        """
        return outputs.summary(self.description)

    def labelled(self, distances: bool = False) -> pd.DataFrame:
        """Every row and column of the input, in order, then its segment (from 1) or why it has none.

        Parameters
        ----------
        distances : bool, default False
            Add each row's distance to every centre.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.labelled().loc[[0, 149], ["Species", "segment"]].values.tolist()
        [['setosa', 2], ['virginica', 1]]
        """
        return outputs.labelled(self.description, distances)

    def crosstab(self) -> pd.DataFrame:
        """Every column that is fitted or described, by segment: a row for each answer and segment.

        Returns
        -------
        DataFrame
            `column`, `level` and `segment` say what a row is about. `value` is a weighted share from 0 to 1, or a
            mean, and `index` is 100 × value / `overall`. `differs` is 1 or -1 where the segment is above or below the
            other rows by more than chance, else 0, and missing for a fitted column. There are also `label`,
            `statistic`, the uncorrected `p`, and the base: `n` and `effective_n`.

        Examples
        --------
        >>> import kmapp
        >>> table = kmapp.analyze(kmapp.load_sample("iris"), k=2).crosstab()
        >>> table.query("level == 'setosa'")[["segment", "value", "index", "differs"]].round().values.tolist()
        [[1, 0.0, 0.0, -1], [2, 1.0, 300.0, 1]]
        """
        return surveys.crosstab_of(self.fit).frame()

    def typing_tool(self, questions: int | None = None) -> TypingTool:
        """The few fitted columns that best predict the segment, as a classifier and as an Excel workbook.

        Parameters
        ----------
        questions : int, optional
            How many to ask, at most. By default, the fewest that come within three points of the best accuracy.

        Examples
        --------
        >>> import kmapp
        >>> kmapp.analyze(kmapp.load_sample("iris"), k=2).typing_tool(questions=1).columns
        ('Petal length (cm)',)
        """
        return surveys.typing_tool(self.description, questions)

    def chart(self, name: str, **options: Any) -> "Figure":
        """One of the app's charts, as a Plotly figure.

        Parameters
        ----------
        name : str
            Of the segments: "map", "two_columns", "loadings", "sizes", "value", "outcome", "where_to_act", "heatmap",
            "lines", "best_columns", "distribution", "drivers", "classes", "row", "chances" or "kind".
            Of the fit: "before_after", "carrying", "silhouette", "stability", "by_k", "flow", "convergence",
            "dendrogram", "k_distances", "bic", "race", "starts", "other_map" or "other_table".
            Of their use: "typing_accuracy", "typing_segments", "drift" or "movement".
        **options
            Such as `kind` for "map", `column` for "distribution", or `other`, an Analysis, for "other_map".

        Examples
        --------
        >>> import kmapp
        >>> len(kmapp.analyze(kmapp.load_sample("iris"), k=2).chart("map").data)
        2
        """
        from kmapp.analysis.charts import chart

        given = {key: one.description if isinstance(one, Analysis) else one for key, one in options.items()}
        return chart(self.description, name, **given)

    def report(self, path: str | Path, template: str | Path | None = None, **options: Any) -> None:
        """Write slides or a workbook.

        Parameters
        ----------
        path : str or Path
            Its ending chooses the format: .html, .pptx or .xlsx.
        template : str or Path, optional
            A .pptx or .potx file, whose master, fonts, colours and size a PowerPoint deck takes.
        **options
            The fields of `kmapp.reports.ReportOptions`, such as `title`, `leave_out` and `show_rows`.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.report(path := pathlib.Path(folder, "deck.html"), title="Two kinds of iris")
        ...     "Two kinds of iris" in path.read_text(encoding="utf-8")
        True
        """
        house = read_template(template, [path])
        report = build_report(self, ReportOptions.of(**self.edits.deck | options))
        write_atomically(path, render(report, Path(path).suffix[1:].lower(), house))

    @property
    def findings(self) -> Findings:
        """All that a report is told from. Adjust it with `dataclasses.replace` for `kmapp.reports.build_report`.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> [card.size for card in result.findings.cards]
        [100, 50]
        """
        return gather(self.description)

    @cached_property
    def model(self) -> Model:
        """What it takes to score new rows, or to restore this analysis later. It holds no rows.

        Raises
        ------
        InputError
            If the method has no centres to assign new rows by.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.model.score(result.table.frame.head(2)).labelled()["segment"].tolist()
        [2, 2]
        """
        return model_of(self.description)

    # The stages

    @cached_property
    def prepared(self) -> Prepared:
        """The first stage: the table as numbers, and its check-up.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.prepared.row_names([0])
        ['Row 1']
        """
        return Prepared(self.table, self.settings, self._memory, self.given)

    @cached_property
    def choice(self) -> Choice:
        """The second stage: the sweep over k, the suggested k and the verdict.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.choice.sweep["inertia"].is_monotonic_decreasing
        True
        """
        return Choice(self.prepared)

    @cached_property
    def fit(self) -> Fit:
        """The third stage: the clustering, with its profiles, silhouette, stability and maps.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.fit.clustering.centers.shape, round(result.fit.silhouette.mean, 2)
        ((2, 4), 0.58)
        """
        return Fit(self.prepared, self.choice)

    @cached_property
    def description(self) -> Description:
        """The last stage: the segments' names, notes and cards.

        Examples
        --------
        >>> import kmapp
        >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=2)
        >>> result.with_edits(1, note="Two species").description.cards[0].note
        'Two species'
        """
        return Description(self.fit, self.edits)
