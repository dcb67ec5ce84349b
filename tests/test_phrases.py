import pytest

from kmapp.phrases import listed, number, percent


@pytest.mark.parametrize(
    ("value", "unit", "said"),
    [
        (1234.6, "", "1,235"),
        (0.012345, "", "0.0123"),
        (-88.74, "$", "-$88.74"),
        (88.0, "€", "€88"),
        (2_460_000, "$", "$2.46 million"),
        (12.5, "%", "12.5%"),
        (-20.4, "°", "-20.4°"),
        (3e-20, "", "3e-20"),
        (float("nan"), "$", "–"),
    ],
)
def test_numbers(value, unit, said):
    assert number(value, unit) == said


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [0, 1e-5, 0.004, 0.316, 0.996, 0.99999, 1]
    assert list(map(percent, shares)) == ["0%", "under 0.1%", "0.4%", "32%", "99.6%", "over 99.9%", "100%"]


def test_lists():
    assert [listed("a"), listed("abc"), listed("abcde", "", 3)] == ["'a'", "'a', 'b' and 'c'", "a, b and 3 more"]
