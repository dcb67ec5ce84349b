import pytest

from kmapp.io.formats import read_content
from kmapp.io.layout import find_layout
from kmapp.settings import Reading


def layout_of(text, known=()):
    grid, decisions = read_content(text.encode(), Reading())
    return find_layout(grid, Reading(), decisions, known, keep_empty=bool(known))


@pytest.mark.parametrize(
    ("text", "known", "lines"),
    [
        ("1990,2.5\n1990,3\n1991,4\n", ["1990", "2.5"], [2, 3]),
        ("Yes,No\nYes,No\nYes,Yes\n", ["yes", "NO"], [2, 3]),
        ("a,b,c,d\nx,y,z,n/a\n1,2,3,4\n2,5,7,1\n", list("abcd"), [2, 3, 4]),
        ("a,b\nkg,-\n1,2\n2,5\n", ["a", "b"], [3, 4]),
        ("1,2\n3,5\n", ["Column 1", "Column 2"], [1, 2]),
        ("a,b\n,\n1,2\n,\n\n3,5\n,\n", ["a", "b"], [2, 3, 4, 6]),
        ("a,b\n,\n1,2\n,\n\n3,5\n,\n", [], [3, 6]),
        ("a\n1\n\n3\n\n", ["a"], [2, 3, 4]),
    ],
)
def test_known_names_settle_the_header_and_keep_rows_of_missing_values(text, known, lines):
    assert layout_of(text, known).body.lines.tolist() == lines


def test_headers_are_as_the_file_has_them():
    layout = layout_of(',"Density\n(P/km2)", x ,x\nA,1,2,3\nB,4,5,7\n')
    assert layout.names == ["Column 1", "Density (P/km2)", "x", "x (2)"]
    assert layout.headers == ["", "Density\n(P/km2)", " x ", "x"]
