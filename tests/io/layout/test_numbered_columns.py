"""Column names that are numbers, beside rows of data that look like them."""

import numpy as np
import pandas as pd
import pytest


def unnamed(width, highest):
    random = np.random.default_rng(width)
    shape = (100, width)
    return pd.DataFrame(random.integers(0, highest, shape) if highest else random.normal(size=shape))


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("highest", [None, 1000])
@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_an_array_saved_by_pandas_comes_back(read, width, highest, index, header):
    frame = unnamed(width, highest)
    found = read(frame.to_csv(index=index, header=header)).frame.iloc[:, -width:]
    np.testing.assert_allclose(found, frame)
    assert (list(found) == [str(j) for j in range(width)]) == header


@pytest.mark.parametrize(("width", "index"), [(1, True), (2, True), (3, False), (4, False)])
def test_rows_of_small_numbers_may_equal_the_names(read, width, index):
    frame = unnamed(width, 5)
    frame.iloc[[10, 50]] = list(range(width))
    np.testing.assert_array_equal(read(frame.to_csv(index=index)).frame.iloc[:, -width:], frame)


def test_ratings_that_equal_the_names_are_data_and_the_header_again_is_not(read):
    header = "judge,1,2,3\n"
    rows = "Ann,2,2,5\nBo,1,5,3\nCy,4,1,1\n" + "".join(f"J{at},5,3,4\n" for at in range(9))
    table = read(header + rows + "Di,1,2,3\n" + header + "Ed,3,4,2\n")
    assert list(table.frame["judge"][-2:]) == ["Di", "Ed"]
    assert [(row.line, row.reason) for row in table.decisions.skipped] == [(15, "header")]


@pytest.mark.parametrize("header", ["0,1,2\n", "1990,1991,1992\n"])
def test_numbers_again_above_a_second_block_are_skipped(read, header):
    rows = "0.5,2.5,7\n3.5,1,4.5\n"
    assert read(2 * (header + rows)).frame.to_numpy().tolist() == 2 * [[0.5, 2.5, 7], [3.5, 1, 4.5]]


@pytest.mark.parametrize("text", ["0.0,1.0\n0.5,2.0\n3.0,4.5\n", "0,1\n0.1,0.99\n0.2,0.98\n", "0\n1\n2\n"])
def test_a_first_row_that_starts_at_zero_is_data(read, text):
    assert len(read(text).frame) == 3


def test_years_beside_an_empty_corner_are_names(read, values):
    assert values(read(",2019,2020\nA,1900,2010\nB,2050,1950\n")) == {
        "Column 1": ["A", "B"],
        "2019": [1900, 2050],
        "2020": [2010, 1950],
    }


def test_the_first_of_sorted_pairs_is_data(read):
    pairs = [(0, 1), *((a, a + step) for a in range(40) for step in (2, 3, 7))]
    assert read("".join(f"{a},{b}\n" for a, b in pairs)).frame.to_numpy().tolist() == list(map(list, pairs))


@pytest.mark.parametrize("width", [1, 2, 5])
def test_names_that_are_all_numbers_raise_a_question_that_either_answer_settles(read, width):
    text = unnamed(width, 1000).to_csv(index=False)
    [question] = read(text).notices
    assert question.code == "doubtful-header"
    answered = [read(text, **answer.options) for answer in question.answers]
    assert [len(table.frame) for table in answered] == [100, 101]
    assert all(notice.code != question.code for table in answered for notice in table.notices)
