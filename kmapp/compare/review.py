"""A blind review: a colleague sorts real rows into the named segments, and Cohen's kappa says how well they agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.engine.contingency import cross_counts
from kmapp.engine.silhouette import cluster_members
from kmapp.errors import InputError
from kmapp.io import read_table
from kmapp.io.write.excel import Block, table_block, workbook
from kmapp.phrases import count, listed
from kmapp.segments.cards import Card

ROW, ANSWER = "review_row", "your_segment"
ROWS_SHEET = "Rows to sort"
MOST_PER_SEGMENT = 100
AGREED = 0.6


@dataclass(frozen=True, eq=False)
class Review:
    kappa: float
    answered: int
    blank: int
    counts: np.ndarray  # the segment by the colleague's answer

    @property
    def sentence(self) -> str:
        same = f"{int(np.trace(self.counts)):,} of {count(self.answered, 'answer')} match (kappa {self.kappa:.2f})"
        if self.kappa >= AGREED:
            return f"{same}: the segments match how the business sees these rows."
        return f"{same}. Under {AGREED}, the segments do not match how the business sees these rows."


def review_sheet(frame: pd.DataFrame, segments: np.ndarray, each: int = MOST_PER_SEGMENT) -> pd.DataFrame:
    """Rows of every segment, shuffled, with nothing that gives their segment away."""
    rng = np.random.default_rng(0)
    drawn = [rng.permutation(rows)[: min(each, MOST_PER_SEGMENT)] for rows in cluster_members(segments)]
    rows = rng.permutation(np.concatenate(drawn))
    shown = frame.drop(columns=[ROW, ANSWER], errors="ignore").iloc[rows].reset_index(drop=True)
    return pd.concat([pd.DataFrame({ROW: rows + 1, ANSWER: ""}), shown], axis=1)


def review_workbook(sheet: pd.DataFrame, cards: Sequence[Card]) -> bytes:
    """The rows to sort, and on a second sheet the segments to sort them into."""
    how = f"Under {ANSWER}, write the number of the segment that fits each row best, or ? if none does."
    lines = []
    for card in cards:  # a line per sentence, since a cell's text is not wrapped
        first, *rest = [trait.sentence for trait in card.traits] or [""]
        lines += [(card.cluster + 1, card.name, first, card.note), *((None, None, line, None) for line in rest)]
    guide = pd.DataFrame(lines, columns=["Number", "Name", "Who they are", "Note"])
    return workbook(
        table_block(ROWS_SHEET, sheet),
        table_block("Segments", guide, column_widths={1: 45, 2: 90, 3: 70}),
        Block(pd.DataFrame([how]), "Segments", {"startrow": len(guide) + 2, "header": False}),
    )


def read_review(data: bytes, name: str) -> pd.DataFrame:
    """A blank answer must stay a row, and a short sheet must not lose to the longer descriptions."""
    table = read_table(data, name=name, footer_rows=0)
    return (read_table(data, sheet=ROWS_SHEET, footer_rows=0) if ROWS_SHEET in table.decisions.sheets else table).frame


def score_review(sheet: pd.DataFrame, frame: pd.DataFrame, segments: np.ndarray, names: tuple[str, ...]) -> Review:
    """An answer is a segment's number or its name. Blank ones are counted and left out."""
    from sklearn.metrics import cohen_kappa_score

    if ROW not in sheet:
        raise InputError(f"This is not a review sheet: it has no '{ROW}' column. Return the one downloaded here.")
    typed = sheet.get(ANSWER, pd.Series(index=sheet.index)).astype("str").str.strip().str.removesuffix(".0")
    answered = typed.notna() & ~typed.isin(["", "?", "-"])
    meanings = {name.casefold(): cluster for cluster, name in enumerate(names)}
    answers = typed[answered].str.casefold().map(meanings | {str(at + 1): at for at in range(len(names))})
    if answers.isna().any():
        unknown = listed(typed[answered][answers.isna()].unique())
        raise InputError(
            f"'{ANSWER}' holds {unknown}. Each answer must be a segment's name or its number, 1 to {len(names)}."
        )
    rows = _rows_of(sheet[answered], frame)
    truth, given = segments[rows], answers.to_numpy(int)
    truth, given = truth[truth >= 0], given[truth >= 0]
    if len(set(truth)) < 2:
        raise InputError(f"Too few rows are answered. Fill in '{ANSWER}' for rows of at least two segments.")
    counts = np.zeros((len(names), len(names)), int)
    found = cross_counts(truth, given, len(names))[1:, 1:]
    counts[:, : found.shape[1]] = found
    return Review(float(cohen_kappa_score(truth, given)), len(truth), int((~answered).sum()), counts)


def _rows_of(sheet: pd.DataFrame, frame: pd.DataFrame) -> np.ndarray:
    """The table rows that the sheet names, once its numbers show that it came from this table."""
    numbers = pd.to_numeric(sheet[ROW], errors="coerce")
    if numbers.isin(range(1, len(frame) + 1)).all():
        rows = numbers.to_numpy(int) - 1
        shared = [name for name in sheet.select_dtypes("number") if name in frame and frame[name].dtype.kind in "if"]
        same = np.isclose(sheet[shared].to_numpy(float), frame[shared].iloc[rows].to_numpy(float), 1e-3, equal_nan=True)
        if set(frame) & set(sheet) and (not same.size or same.mean() > 0.9):
            return rows
    raise InputError("This sheet's rows are not those of the open table. Open the table that it was made from.")
