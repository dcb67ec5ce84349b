"""A blind review: a colleague sorts real rows into the named segments, and Cohen's kappa says how well they agree.

The sheet may come back after a refit has renumbered the segments, or after they were renamed. So each row carries a
key, from which the number and the name that its segment had at the time can be told, though not by eye.
A sheet with no keys, as version 0.2.0 wrote them, has only its guide's numbers and names to go by.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmapp.engine.contingency import best_pairs, cross_counts, overlaps
from kmapp.engine.silhouette import cluster_members
from kmapp.errors import InputError
from kmapp.io import read_table
from kmapp.io.write.excel import Block, table_block
from kmapp.io.write.wrapped import wrapped_workbook
from kmapp.phrases import count, listed, percent
from kmapp.segments.cards import Card

ROW, ANSWER, KEY = "review_row", "your_segment", "review_key"
ROWS_SHEET, GUIDE_SHEET = "Rows to sort", "Segments"
MOST_PER_SEGMENT = 100
AGREED = 0.6  # in kappa
_SAME_SEGMENTS = 0.8  # the share of the sheet's rows that must still be in their segment
_SAME_CELLS, _CELL_TOLERANCE = 0.9, 1e-3  # for a sheet to have come from this table
_NO_ANSWER = ("", "?", "-")
_KEY = r"k([0-9a-f]{4})([0-9a-f]{6})"  # the segment's number under a mask, and a digest of its name


@dataclass(frozen=True, eq=False)
class Review:
    kappa: float
    answered: int
    blank: int
    counts: np.ndarray  # the segment by the colleague's answer, both as they are numbered now
    renumbered: bool  # since the sheet was made
    assumed: bool = False  # that its numbers are today's: it has no keys, and not today's names

    @property
    def sentence(self) -> str:
        same = f"{int(np.trace(self.counts)):,} of {count(self.answered, 'answer')} match (kappa {self.kappa:.2f})"
        if self.kappa >= AGREED:
            return f"{same}: the segments match how the business sees these rows."
        if self.assumed:
            return f"{same}. The sheet has no '{KEY}', so check that the segments are still numbered as it has them."
        return f"{same}. Under {AGREED}, the segments do not match how the business sees these rows."


def review_sheet(
    frame: pd.DataFrame, segments: np.ndarray, names: Sequence[str], each: int = MOST_PER_SEGMENT
) -> pd.DataFrame:
    """Rows of every segment, shuffled, with nothing that gives their segment away."""
    rng = np.random.default_rng(0)
    drawn = [rng.permutation(rows)[: min(each, MOST_PER_SEGMENT)] for rows in cluster_members(segments)]
    rows = rng.permutation(np.concatenate(drawn))
    keys = [
        f"k{cluster ^ _mask(row):04x}{_name_digest(row, names[cluster])}"
        for row, cluster in zip(rows.tolist(), segments[rows].tolist(), strict=True)
    ]
    shown = frame.drop(columns=[ROW, ANSWER, KEY], errors="ignore").iloc[rows].reset_index(drop=True)
    return pd.concat([pd.DataFrame({ROW: rows + 1, ANSWER: ""}), shown, pd.DataFrame({KEY: keys})], axis=1)


def review_workbook(sheet: pd.DataFrame, cards: Sequence[Card]) -> bytes:
    """The rows to sort, and on a second sheet the segments to sort them into."""
    how = f"Under {ANSWER}, write the number or the name of the segment that fits each row best, or ? if none does."
    lines = [
        (card.cluster + 1, card.name, "\n".join(trait.sentence for trait in card.traits), card.note) for card in cards
    ]
    guide = pd.DataFrame(lines, columns=["Number", "Name", "Who they are", "Note"])
    wrapped = {name: {"wrap_text": True, "align_vertical": "top"} for name in guide.columns}
    return wrapped_workbook(
        table_block(ROWS_SHEET, sheet),
        table_block(GUIDE_SHEET, guide, column_widths={0: 12, 1: 40, 2: 80, 3: 50}, column_formats=wrapped),
        Block(pd.DataFrame([how]), GUIDE_SHEET, {"startrow": len(guide) + 2, "header": False}),
    )


def read_review(data: bytes, name: str) -> pd.DataFrame:
    """A blank answer must stay a row, a name among numbers an answer, and a short sheet must not lose to the guide."""
    table = read_table(data, name=name, footer_rows=0, text_columns=(ANSWER,))
    if ROWS_SHEET in table.decisions.sheets:
        table = read_table(data, name=name, sheet=ROWS_SHEET, footer_rows=0, text_columns=(ANSWER,))
    if KEY not in table.frame and GUIDE_SHEET in table.decisions.sheets:
        guide = read_table(data, name=name, sheet=GUIDE_SHEET, header_row=1, header_height=1, footer_rows=0).frame
        if {"Number", "Name"} <= set(guide):
            numbered = guide.assign(Number=pd.to_numeric(guide["Number"], errors="coerce")).dropna(subset="Number")
            table.frame.attrs["guide"] = numbered.sort_values("Number")["Name"].astype("str").fillna("").tolist()
    return table.frame


def score_review(sheet: pd.DataFrame, frame: pd.DataFrame, segments: np.ndarray, names: tuple[str, ...]) -> Review:
    """An answer is a segment's number or its name, as they were on the sheet. Blank ones are counted and left out."""
    from sklearn.metrics import cohen_kappa_score

    if absent := [column for column in (ROW, ANSWER) if column not in sheet]:
        raise InputError(
            f"This is not a review sheet: it has no '{absent[0]}' column. Return the one downloaded here.",
            code="missing-column",
            column=absent[0],
        )
    sheet = sheet[sheet[ROW].notna() | sheet[ANSWER].notna()]
    rows = _rows_of(sheet, frame)
    typed = sheet[ANSWER].astype("str").fillna("").str.strip().str.removesuffix(".0")
    answered = ~typed.isin(_NO_ANSWER).to_numpy()
    meanings = {_plain(name): cluster for cluster, name in enumerate(names)}
    guide = [_plain(name) for name in sheet.attrs.get("guide", ())]
    is_assumed = KEY not in sheet and set(guide) != meanings.keys()
    if KEY not in sheet:
        successors = _successors_by_name(guide, list(map(_plain, names)))
        meanings |= {name: successors[earlier] for earlier, name in enumerate(guide)}
    else:
        then, digests = _read_keys(sheet[KEY], rows)
        successors = _successors(then, segments[rows], len(names))
        examples = np.unique(then, return_index=True)[1].tolist()  # a row of each segment tells what it was called
        for answer in typed[answered].map(_plain).unique().tolist():
            for at in examples:
                if not answer.isdecimal() and _name_digest(rows[at], answer) == digests[at]:
                    meanings[answer] = successors[then[at]]
    meanings |= {str(earlier + 1): cluster for earlier, cluster in successors.items()}
    answers = typed[answered].map(_plain).map(meanings)
    if answers.isna().any():
        unknown = listed(typed[answered][answers.isna()].unique())
        raise InputError(
            f"'{ANSWER}' holds {unknown}. Each answer must be a segment's name or its number, 1 to {len(names)}.",
            column=ANSWER,
        )
    truth, given = segments[rows[answered]], answers.to_numpy(int)
    truth, given = truth[truth >= 0], given[truth >= 0]
    if len(set(truth)) < 2:
        raise InputError(f"Too few rows are answered. Fill in '{ANSWER}' for rows of at least two segments.")
    counts = np.zeros((len(names), len(names)), int)
    np.add.at(counts, (truth, given), 1)
    renumbered = any(earlier != cluster for earlier, cluster in successors.items())
    kappa = float(cohen_kappa_score(truth, given))
    return Review(kappa, len(truth), int((~answered).sum()), counts, renumbered, is_assumed)


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


def _mask(row: int) -> int:
    return int(hashlib.sha256(f"{row}".encode()).hexdigest()[:4], 16)


def _name_digest(row: int, name: str) -> str:
    return hashlib.sha256(f"{row} {_plain(name)}".encode()).hexdigest()[:6]


def _read_keys(keys: pd.Series, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each row's cluster when the sheet was made, and the digest of its name."""
    parts = keys.astype("str").str.strip().str.extract(f"^{_KEY}$")
    if parts[0].isna().any():
        raise InputError(f"'{KEY}' was changed. Copy the answers into a fresh sheet, and leave it as is.", column=KEY)
    clusters = [int(masked, 16) ^ _mask(row) for masked, row in zip(parts[0], rows.tolist(), strict=True)]
    return np.array(clusters), parts[1].tolist()


def _successors(then: np.ndarray, now: np.ndarray, k: int) -> dict[int, int]:
    """What each segment of the sheet is numbered now. They must still be much the same segments."""
    earlier, positions = np.unique(then, return_inverse=True)
    pairs = best_pairs(overlaps(positions, now)) if (now >= 0).any() else {}
    counts = cross_counts(positions, now)[1:, 1:]
    stayed = sum(counts[pair] for pair in pairs.items()) / len(then)
    if len(pairs) < len(earlier) or stayed < _SAME_SEGMENTS:
        raise InputError(
            f"The segments have changed since this sheet was made: it had {len(earlier):,}, there are now {k:,}, and "
            f"{percent(1 - stayed)} of its rows have moved. Go back to those settings, or download a new sheet.",
            code="segments-changed",
        )
    return {int(earlier[position]): cluster for position, cluster in pairs.items()}


def _successors_by_name(then: list[str], now: list[str]) -> dict[int, int]:
    """A segment whose name is still in use has that number now. The others are taken to have kept their order."""
    if then and len(then) != len(now):
        raise InputError(
            f"The segments have changed since this sheet was made: it had {len(then):,}, and there are now "
            f"{len(now):,}. Go back to those settings, or download a new sheet.",
            code="segments-changed",
        )
    named = {earlier: now.index(name) for earlier, name in enumerate(then) if name in now}
    unnamed = (earlier for earlier in range(len(now)) if earlier not in named)
    free = (cluster for cluster in range(len(now)) if cluster not in named.values())
    return named | dict(zip(unnamed, free, strict=False))


def _rows_of(sheet: pd.DataFrame, frame: pd.DataFrame) -> np.ndarray:
    """The table rows that the sheet names, once its numbers show that it came from this table."""
    numbers = pd.to_numeric(sheet[ROW], errors="coerce")
    if len(sheet) and numbers.isin(range(1, len(frame) + 1)).all():
        rows = numbers.to_numpy(int) - 1
        shared = [name for name in sheet.select_dtypes("number") if name in frame and frame[name].dtype.kind in "if"]
        theirs, ours = sheet[shared].to_numpy(float), frame[shared].iloc[rows].to_numpy(float)
        same = np.isclose(theirs, ours, _CELL_TOLERANCE, equal_nan=True)
        if set(frame) & set(sheet) and (not same.size or same.mean() > _SAME_CELLS):
            return rows
    raise InputError("This sheet's rows are not those of the open table. Open the table that it was made from.")
