import io
import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

from kmapp.prepare.encoding.encoder import NumberColumn
from kmapp.typing_tool.questions import tabulated

ODD = {
    "=1+1": [None, 99, "99.0", " 4 ", "four", "n/a", "1/2"],
    "Likes it": [None, " AGREE ", "strongly disagree", "Don't know", 4, "*", "Agree\u00a0"],
    "Spend": [None, 1e9, -5, 0, "120.5", "lots", "1,200"],
    "Balance": [None, -400, 400, "-3"],
    "Margin": [None, "55%", 55, "%"],
    "Plan": [None, "A*", "ab", "*", "N/A", 7],
}


@pytest.fixture(scope="module")
def tool(mixed):
    return mixed[1].typing_tool(6)


@pytest.fixture(scope="module")
def book(tool):
    return openpyxl.load_workbook(io.BytesIO(tool.to_excel()))


def test_the_tables_of_points_give_the_tools_segments(mixed, tool):
    frame, (questions, start) = mixed[0], tabulated(tool.model, tool.labels)
    points = np.tile(start, (len(frame), 1))
    for question in questions:
        column = question.column
        if isinstance(column, NumberColumn):
            shaped = column.shaped(column.read(mixed[1].table.frame[column.source]))
            points += np.outer(shaped.clip(*column.bounds or (None, None)), question.points[0])
        else:
            lines = {answer.text: answer.value for answer in question.answers}
            points += question.points[frame[column.source].map(lines).astype(int) - 1]
    assert (points.argmax(axis=1) + 1).tolist() == tool.score(frame).labelled()["segment"].tolist()


def test_batch_has_the_questions_and_a_thousand_live_rows(tool, book):
    head = [cell.value for cell in book["Batch"][1]]
    assert head == ["id", *tool.columns, "segment", "segment_name", "probability", "note"]
    assert book["Batch"].cell(1001, head.index("segment") + 1).data_type == "f"


def test_the_users_text_stays_text(book):
    cells = [cell for sheet in book for row in sheet.iter_rows(max_row=120) for cell in row]
    for text in ("=1+1", "SUM(A1)", "HYPERLINK", "<r>R & D</r>"):
        assert {cell.data_type for cell in cells if text in str(cell.value)} == {"s"}


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice calculates the workbook")
def test_a_spreadsheet_types_odd_answers_as_the_tool_does(mixed, tool, book, tmp_path):
    rng, rows = np.random.default_rng(0), mixed[0][list(tool.columns)].astype(object)
    for column, odd in ODD.items():
        for row in np.flatnonzero(rng.random(len(rows)) < 0.3):
            rows.loc[row, column] = odd[rng.integers(len(odd))]
    rows.iloc[-1, 2:] = None
    for row, answers in enumerate(rows.itertuples(index=False), 2):
        for at, answer in enumerate(answers):
            cells = [book["Batch"].cell(row, at + 2), *([book["Respondent"].cell(5 + at, 2)] if row == 2 else [])]
            for cell in cells:
                cell.value = answer
                cell.data_type = "s" if isinstance(answer, str) else "n"
                if tool.columns[at] == "Margin" and row % 2 and str(answer)[:1].isdigit():  # as a pasted 55% is stored
                    cell.value, cell.number_format = float(str(answer).rstrip("%")) / 100, "0%"
    book.save(tmp_path / "filled.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "filled.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    sheets = pd.read_excel(tmp_path / "out" / "filled.xlsx", ["Batch", "Respondent"], engine="calamine")
    expected = tool.score(rows).labelled()["segment"].fillna(0).tolist()
    assert expected[-1] == 0
    assert sheets["Batch"]["segment"][:1000].fillna(0).tolist() == expected + [0] * (1000 - len(rows))
    assert (
        sheets["Respondent"].set_axis(["title", "value", "hint"], axis=1).set_index("title")["value"]["Segment"]
        == expected[0]
    )
