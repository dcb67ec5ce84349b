import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

import kmapp

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


@pytest.fixture(scope="module")
def frame(shoppers):
    rng, group = np.random.default_rng(1), np.repeat([0, 1, 2], [150, 100, 50])
    return shoppers.assign(
        w=rng.uniform(0.3, 3, 300),
        income=np.where(rng.random(300) < 0.1, np.nan, 1e9 + rng.normal(2 * (group == 1), 3)),
        hand=rng.choice(["<b>Left</b>", "Right"], 300),
        rare=np.where(np.isin(np.arange(300), [0, 298, 299]), "odd", "usual"),
        likes=np.array(AGREEMENT)[rng.integers(5, size=300)],
    )


@pytest.fixture(scope="module")
def result(frame):
    return kmapp.analyze(frame, k=3, columns=["spend", "visits"], roles={"w": "weight", "income": "describe"})


def cell(result, column, level, segment):
    return result.crosstab().set_index(["column", "level", "segment"]).loc[column, level, segment]


def sides(result, frame, values, segment):
    """The weighted mean, standard deviation and effective n of a segment, then of the rest."""
    for rows in (result.segments == segment - 1, result.segments != segment - 1):
        x, w = values[rows & values.notna()], frame["w"][rows & values.notna()]
        mean, n = np.average(x, weights=w), w.sum() ** 2 / (w**2).sum()
        yield mean, np.sqrt(np.average((x - mean) ** 2, weights=w) * n / (n - 1)), n


@pytest.mark.parametrize("segment", [1, 2, 3])
def test_a_share_is_tested_as_by_chi_squared_on_the_effective_counts(result, frame, segment):
    found, churned = cell(result, "churned", "Yes", segment), (frame["churned"] == "Yes").astype(float)
    own, rest = sides(result, frame, churned, segment)
    counts = [[share * n, (1 - share) * n] for share, _, n in (own, rest)]
    assert found["p"] == pytest.approx(stats.chi2_contingency(counts, correction=False).pvalue, rel=1e-9, abs=0)
    assert [found["value"], found["effective_n"]] == pytest.approx([own[0], own[2]])
    assert found["index"] == pytest.approx(100 * own[0] / np.average(churned, weights=frame["w"]))


def test_a_mean_is_tested_as_by_welch_on_the_rows_that_answered(result, frame):
    own, rest = sides(result, frame, frame["income"] - 1e9, 2)
    found = cell(result, "income", "Mean", 2)
    assert found["p"] == pytest.approx(stats.ttest_ind_from_stats(*own, *rest, equal_var=False).pvalue, rel=1e-4)
    assert found["n"] == frame["income"][result.segments == 1].count()


def test_a_rare_answer_gets_the_exact_test(frame):
    result = kmapp.analyze(frame, k=3, columns=["spend", "visits"], roles={"w": "ignore"})
    exact = stats.fisher_exact([[2, 48], [1, 249]], alternative="greater").pvalue
    assert cell(result, "rare", "odd", 3)["p"] == pytest.approx(2 * exact)


def test_marks_follow_benjamini_and_hochberg_and_spare_fitted_columns(result):
    table = result.crosstab()
    tested = table.dropna(subset="p")
    significant = stats.false_discovery_control(tested["p"]) <= 0.05
    assert tested["differs"].tolist() == (np.sign(tested["value"] - tested["overall"]) * significant).tolist()
    assert 0 < significant.sum() < len(tested)
    assert set(table["column"][table["differs"].isna()]) == {"spend", "visits"}


def test_a_scale_has_its_steps_from_the_top_and_their_top_two(result):
    likes = result.crosstab().query("column == 'likes' and segment == 1")
    assert likes["level"].tolist() == [*AGREEMENT[::-1], "Top two", "Mean (1 = Strongly disagree, 5 = Strongly agree)"]
    shares = likes["value"].tolist()
    assert [sum(shares[:5]), shares[5]] == pytest.approx([1, shares[0] + shares[1]])


def test_the_workbook_has_numbers_with_marks_and_bases(result, tmp_path):
    result.report(tmp_path / "book.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "book.xlsx")["Crosstab"]
    rows = list(sheet.iter_rows())
    assert (sheet["A4"].value, sheet.freeze_panes) == ("Question", "A5")
    lines = {(row[1].value, row[2].value): row[4:7] for row in rows}
    expected = result.crosstab().query("column == 'churned' and level == 'Yes'")
    assert [one.value for one in lines["churned", "Yes"]] == pytest.approx(expected["value"].tolist())
    assert ["▲" in one.number_format for one in lines["churned", "Yes"]] == [False, False, True]
    assert [one.value for one in lines["churned", "Base: effective n"]] == pytest.approx(list(expected["effective_n"]))


def test_the_page_searches_and_keeps_text_as_text(open_page, frame):
    app = open_page("profiles", frame, k=3, columns=["spend", "visits"])
    app.workspace.view["tabs:profiles"] = "Crosstab"
    app.run().text_input(key="view:crosstab_search").set_value("LEFT").run()
    (table,) = (one.proto.body for one in app.get("html") if "<table>" in one.proto.body)
    assert "&lt;b&gt;Left" in table and "churned" not in table


def test_one_segment_has_no_marks():
    frame = pd.DataFrame({"x": np.arange(30.0) ** 2, "side": ["left", "right"] * 15})
    assert kmapp.analyze(frame, k=1, columns=["x"]).crosstab()["differs"].abs().sum() == 0
