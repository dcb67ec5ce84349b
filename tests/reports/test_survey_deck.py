import numpy as np

import kmapp
from kmapp.reports import ReportOptions, build_report
from kmapp.reports.report import Tabulation


def test_the_deck_gives_every_fitted_question_by_segment_with_its_base():
    result = kmapp.analyze(kmapp.load_sample("survey"), k=4, view="plain")
    frame, report = result.table.frame, build_report(result, ReportOptions())
    blocks = [block for slide in report.slides for column in slide.columns for block in column.blocks]
    tables = [block for block in blocks if isinstance(block, Tabulation) and block.header[0] == "Question"]
    shown = {
        line.text: [cell.text for cell in cells]
        for table in tables
        for line, cells in zip(table.lines, table.cells, strict=True)
    }
    groups = [*(frame[result.segments == cluster] for cluster in range(4)), frame]
    for column in result.features.fitted:
        answered = [rows[rows[column] != 9] for rows in groups]
        shares = [100 * np.average(rows[column] <= 2, weights=rows["Weight"]) for rows in answered]
        texts = shown[result.fit.profiles.names[column].headed]
        assert np.allclose([float(text.rstrip("%")) for text in texts], shares, atol=0.5)
    effective = [f"{rows['Weight'].sum() ** 2 / (rows['Weight'] ** 2).sum():,.0f}" for rows in groups]
    assert shown["Effective n"] == effective and shown["Base: n"] == [f"{len(rows):,}" for rows in groups]
    assert f"n = 1,200, effective n = {effective[-1]}" in report.footer and "respondents" in report.title
