import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.prepare.tailoring.tailor import tailored
from kmapp.settings import Preparation

TABLE = kmapp.read_table(
    b'Spend,No. of orders,Income (k$),"a""b",Joined,Left,Region,Happy,2019\n'
    b"$12,4,50,1,2024-01-01,2024-01-31,North,Yes,1\n"
    b"$30,0,-999,2,2024-03-01,2024-03-02,South,No,2\n"
    b",5,70,3,2023-03-01,,North,Yes,4\n"
)


def derive(formula, **more):
    preparation = Preparation(derive={**more, "New": formula}, missing_codes={"Income (k$)": (-999,)})
    return tailored(TABLE, preparation)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("Spend / No. of orders", [3, np.nan, np.nan]),
        ("=1 + 2 * Spend - 6 / 2 - 1", [21, 57, np.nan]),
        ("-(Spend − 2) × .5e1", [-50, -140, np.nan]),
        ("Income (k$) * 1000", [50_000, np.nan, 70_000]),
        ('"a""b" + "2019"', [2, 4, 7]),
        ("1 / (1 / No. of orders)", [4, np.nan, 5]),
        ("share(Spend, Spend + No. of orders)", [75, 100, np.nan]),
        ("Left - Joined", [30, 1, np.nan]),
        ("days_since(Joined)", [60, 0, 366]),
        ("days_since(Joined, Left)", [30, 1, np.nan]),
        ("years_since(Joined, 2025-03-01)", [425 / 365.25, 365 / 365.25, 731 / 365.25]),
        ("Happy * 10", [10, 0, 10]),
    ],
)
def test_formulas_by_hand(formula, expected):
    np.testing.assert_allclose(derive(formula).frame["New"], expected)


@pytest.mark.parametrize(
    ("formula", "word"),
    [
        ("len(str(Spend))", "'len' is not a function"),
        ("__import__('os').system('ls')", "'__import__' is not a function"),
        ("Spend ** 2", "'*' is out of place"),
        ("Spent / 2", "Did you mean 'Spend'"),
        ("Region + 1", "'Region' holds text"),
        ("Joined * 2", "'Joined' is a date"),
        ("Joined", "days_since(Joined)"),
        ("days_since(Spend)", "needs dates"),
        ("days_since(Joined, 2024-02-30)", "'2024-02-30' is not a date"),
        ("share(Spend)", "a part and a whole"),
        ("(Spend + 1", "')' is missing"),
        ("Spend +", "ends too soon"),
        ('"Spend', "quote is not closed"),
        ("2019 - Spend", "also a column's name"),
        ("1 + 2", "names no column"),
        ("New + 1", "no column called 'New'"),
        ("(" * 50 + "Spend" + ")" * 50, "nested too deeply"),
        (" + ".join(["Spend"] * 300), "over 400 parts"),
    ],
)
def test_a_refusal_names_what_is_wrong(formula, word):
    with pytest.raises(kmapp.InputError) as refused:
        derive(formula)
    assert word in str(refused.value) and refused.value.option == "derive"


def test_one_formula_may_use_another_and_units_follow():
    cut = derive("share(Spend, Total)", Total="Spend + Spend", Each="Spend / No. of orders")
    assert cut.frame["New"].tolist()[:2] == [50, 50]
    assert [cut.table.units[name] for name in ("Total", "Each", "New")] == ["$", "$", "%"]
    assert "A division by zero leaves 'Each' missing in 1 row." in cut.notices


def test_a_derived_column_is_an_amount_whatever_it_looks_like():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": np.arange(200) + 0.5, "b": rng.normal(size=200)})
    plan = kmapp.analyze(frame, k=2, derive={"Customer id": "a + 0.5"}).features.plan
    assert (plan["Customer id"].role, plan["Customer id"].kind) == ("fit", "number")


def test_a_name_is_taken_unless_the_table_is_an_export_of_the_same_formula():
    frame, formulas = kmapp.load_sample("iris").frame, {"Double": "2 * Petal length (cm)"}
    frame = frame.set_axis(["a", "b", "Petal length (cm)", "d", "Species"], axis=1)
    first = kmapp.analyze(frame, k=3, derive=formulas)
    assert (kmapp.analyze(first.labelled(), k=3, derive=formulas).segments == first.segments).all()
    for formula in ("2 * b", "2 * a"):
        with pytest.raises(kmapp.InputError, match="already has a column called 'a'"):
            kmapp.analyze(frame, derive={"a": formula})
