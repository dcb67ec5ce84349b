import shlex
import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kmapp
from kmapp.cli import main
from kmapp.io import read_table
from kmapp.io.schema.codebook import Entry, with_entry
from kmapp.prepare import plan_columns
from kmapp.prepare.roles.plan import having
from kmapp.settings import Preparation
from kmapp.settings.spelling import command_line

AGREE = ["Strongly agree", "Agree a little", "Neither", "Disagree a little", "Strongly disagree"]
ITEMS = [f"Q1_{number}" for number in range(1, 13)]


def numbered(answers):
    return dict(enumerate(answers, 1))


def labelled(columns, entries):
    table = read_table(pd.DataFrame(columns))
    fields = [with_entry(field, entries.get(field.name, Entry())) for field in table.schema.fields]
    return replace(table, schema=table.schema.changed(fields=fields), digest=repr(entries))


def plan_of(answers, values=None, **options):
    cells = np.resize(list(values or answers), 200).astype(float)
    return plan_columns(labelled({"q": cells}, {"q": Entry("", answers)}), Preparation(**options))["q"]


@pytest.fixture(scope="module")
def shoppers():
    return kmapp.analyze(kmapp.load_sample("survey"), k=4, view="plain")


@pytest.mark.parametrize(
    ("answers", "values", "steps", "codes"),
    [
        (numbered(AGREE) | {9: "DON'T KNOW"}, None, [5, 4, 3, 2, 1], (9,)),
        (numbered([*AGREE[::-1], "Not sure"]), None, [1, 2, 3, 4, 5], (6,)),
        (numbered(["Often", "Sometimes", "Hardly ever", "Never"]) | {99: "Refused"}, None, [4, 3, 2, 1], (99,)),
        (numbered(["Excellent", "Good", "Fair", "Poor"]), [1, 2, 3, 4] * 20 + [22], [4, 3, 2, 1], (22,)),
        (numbered(["A great deal", "A fair amount", "Not too much", "Not at all"]), None, [4, 3, 2, 1], ()),
        (
            numbered(["Very left", "Left", "Centre", "Right", "Very right"]),
            None,
            [1, 2, 3, 4, 5],
            (),
        ),
        ({1: "Very likely", 5: "Not at all likely"}, [1, 2, 3, 4, 5], [5, 4, 3, 2, 1], ()),
        (numbered(["1 - Poor", "2", "3", "4 - Great"]), None, [1, 2, 3, 4], ()),
        (numbered(["Student", "Not working", "Retired", "Full time"]) | {9: "Don't know"}, None, [], ()),
        (numbered(["Yes", "No", "Don't know"]), None, [], (3,)),
        (numbered(["Don t Know", "Hate", "Dislike", "Like", "Love"]), None, [2, 3, 4, 5], (1,)),
        (numbered(["Not at all Important 1", "2", "3", "Very Important 4"]), None, [1, 2, 3, 4], ()),
        (numbered(["1", "2", "3 to 5", "More than 5"]), None, [], ()),
        (numbered(["0", "5", "10", "lots!"]), None, [], ()),
        (numbered(["Yes", "No", "Never on contract"]), None, [], ()),
        ({999: "Refused"}, [*range(18, 80), 999], [], (999,)),
    ],
)
def test_labels_give_a_scale_its_direction_and_say_what_is_no_answer(answers, values, steps, codes):
    plan = plan_of(answers, values)
    assert [value for value, _ in plan.steps] == steps and plan.codes == codes
    assert (plan.kind == "rating") == bool(steps)


def test_a_scale_can_be_given_by_labels_or_codes():
    answers = numbered(["Red", "Amber", "Green", "Grey"])
    plan = plan_of(answers, scales={"q": ("green", "2", "Red")})
    assert plan.steps == ((3, "Green"), (2, "Amber"), (1, "Red")) and plan.codes == (4,)
    assert plan_of(numbered(AGREE), scales={"q": ()}).kind == "category"
    with pytest.raises(kmapp.InputError, match="'Amber'"):
        plan_of(answers, scales={"q": ("Green", "Yellow", "Red")})


def questionnaire():
    rng, columns, entries = np.random.default_rng(0), {}, {}
    batteries = {
        "Q1": (8, AGREE),
        "Q2": (10, ["Often", "Sometimes", "Never"]),
        "Q3": (30, ["Yes", "No"]),
        "Q4": (20, AGREE),
    }
    for question, (items, answers) in batteries.items():
        for item in range(1, items + 1):
            columns[f"{question}_{item}"] = rng.integers(1, len(answers) + 1, 300).astype(float)
            entries[f"{question}_{item}"] = Entry(f"About {question}: item {item}", numbered(answers))
    for name in ("Q1_8", *(f"Q4_{item}" for item in range(1, 21))):
        columns[name][:140] = np.nan  # a split ballot
    columns |= {
        "Q5": rng.normal(40, 9, 300),
        "Duration": rng.lognormal(6, 1, 300),
        "Progress": rng.integers(90, 101, 300),
    }
    return labelled(columns, entries)


def test_a_long_questionnaire_is_fitted_on_the_attitudes_that_all_were_asked():
    table = questionnaire()
    assert having(plan_columns(table, Preparation()), "fit") == tuple(f"Q1_{item}" for item in range(1, 8))
    chosen = having(plan_columns(table, Preparation(batteries=("Q2_4", "Q3_1"))), "fit")
    assert chosen == tuple(name for name in table.frame if name[:2] in ("Q2", "Q3"))
    with pytest.raises(kmapp.InputError, match="no battery"):
        plan_columns(table, Preparation(batteries="Q5"))


def test_figures_are_weighted_shares_of_the_top_two_steps(shoppers):
    frame = shoppers.table.frame
    assert list(shoppers.features.fitted) == ITEMS and "as the file declares" in str(shoppers.notices)
    for card in shoppers.description.cards:
        trait = card.traits[0]
        answered = frame[frame[trait.column] != 9]
        own = answered[shoppers.segments[answered.index] == card.cluster]
        shares = [np.average(rows[trait.column] <= 2, weights=rows["Weight"]) for rows in (own, answered)]
        assert "{:.0%} say important, against {:.0%} overall".format(*shares) in trait.sentence
        assert trait.higher == (shares[0] > shares[1])


def test_names_say_what_people_think_and_follow_a_reversed_scale(shoppers):
    kinds = ("prices|offers|own-label", "delivery|checkout|opening", "local|organic|packaging", "staff|parking|brands")
    names = pd.Series(shoppers.names).str.lower()
    assert all(names.str.contains(kind).sum() == 1 for kind in kinds) and names.str.endswith(" important").all()
    assert not names.str.contains("not |less important|how|q1").any()
    steps = [answer for _, answer in shoppers.features.plan["Q1_1"].steps]
    turned = shoppers.with_options(scales=dict.fromkeys(ITEMS, tuple(steps[::-1])), labels={"Q1_1": "Cheap"})
    assert (turned.segments == shoppers.segments).all() and turned.fit.profiles.names["Q1_1"].headed == "Cheap"
    assert all("say not important" in card.traits[0].sentence for card in turned.description.cards)


def test_a_filter_takes_an_answer_and_goes_by_its_meaning(shoppers):
    frame = shoppers.table.frame
    kept = shoppers.with_options(where="S2 = woman and Q1_1 >= Quite important").features.rows
    assert kept.tolist() == frame.index[(frame["S2"] == 1) & (frame["Q1_1"] <= 2)].tolist()


@pytest.mark.parametrize("alphabetical", [False, True])
def test_a_model_scores_codes_and_labels_alike_by_every_route(alphabetical, tmp_path):
    rng = np.random.default_rng(1)
    answers = numbered(sorted([*AGREE, "Don't know"]) if alphabetical else [*AGREE, "Don't know"])
    places = np.rint(rng.normal(rng.choice([1, 3], (120, 1)), 1, (120, 5))).clip(0, 4).astype(int)
    words = pd.DataFrame(np.array(AGREE)[places], columns=ITEMS[:5]).mask(rng.random((120, 5)) < 0.03, "Don't know")
    words["area"] = rng.choice(["5 years", "None", "1"], 120)
    areas = {1: "1", 2: "5 years", 3: "None"}
    codes = words.map({text: code for code, text in [*answers.items(), *areas.items()]}.get)
    entries = dict.fromkeys(ITEMS[:5], Entry("", answers)) | {"area": Entry("", areas)}
    result = kmapp.analyze(labelled(codes, entries), k=3, roles={"area": "fit"}, view="plain")
    known = (words[ITEMS[0]] != "Don't know").to_numpy()
    assert abs(np.corrcoef(result.features.X[known, 0], places[known, 0])[0, 1]) == pytest.approx(1)
    result.model.save(tmp_path / "model.json")
    model, expected = kmapp.load_model(tmp_path / "model.json"), (result.segments + 1).tolist()
    for rows in (codes, words):
        for source in (rows, rows.to_csv(index=False).encode()):
            assert model.score(source).labelled()["segment"].tolist() == expected
        database = sqlite3.connect(":memory:")
        rows.to_sql("people", database, index=False)
        assert pd.read_sql(model.sql("people"), database)["segment"].tolist() == expected
        database.close()


def test_a_surveymonkey_export_is_told_by_its_items_and_described_by_age():
    rng, items = np.random.default_rng(0), ["I cook", "I bake", "I jog", "I swim", "I read", "I sing"]
    keen = rng.integers(0, 2, (120, 1)) == np.arange(6) // 3
    body = pd.DataFrame(np.array(AGREE)[np.where(keen, 0, 2) + rng.integers(0, 3, keen.shape)])
    body = body.assign(age=rng.integers(18, 70, 120)).to_csv(header=False)
    head = f"Respondent ID,How far do you agree?,,,,,,What is your age?\n,{','.join(items)},Open-Ended Response\n"
    result = kmapp.analyze((head + body).encode(), k=2, view="plain")
    assert [result.fit.profiles.names[column].headed for column in result.features.fitted] == items
    assert set(result.names) <= {f"“{item}” group" for item in items}


def test_the_command_line_repeats_batteries_labels_and_scales(shoppers, tmp_path):
    kmapp.write_table(shoppers.labelled().iloc[:200, :21], file := tmp_path / "wave.sav")
    options = {"labels": {"Q1_1": 'Price (1=top), "low"'}, "scales": {"Q1_2": ("3", "Very important")}}
    settings = kmapp.Settings().with_options(batteries=["Q1_3", "Q2_1"], k=2, view="plain", **options)
    words = shlex.split(command_line(settings, str(file)))[1:-1]
    ran = CliRunner().invoke(main, [*words, f"--model={tmp_path}/model.json", f"--out={tmp_path}/out.sav"])
    assert ran.exit_code == 0 and kmapp.load_model(tmp_path / "model.json").settings == settings
    assert read_table(tmp_path / "out.sav").schema.by_name["Q1_1"].label == options["labels"]["Q1_1"]


def test_bands_of_age_are_told_as_a_run():
    rng, bands = np.random.default_rng(0), ["Under 20", "20-29", "30-39", "40-49", "50-59", "60 or over"]
    young = np.arange(300) < 100
    ages = np.where(young, rng.integers(1, 4, 300), rng.integers(3, 7, 300))
    columns = {"x": rng.normal(9 * young), "y": rng.normal(9 * young), "S1": ages}
    cards = kmapp.analyze(labelled(columns, {"S1": Entry("Age", numbered(bands))}), k=2, view="plain").description.cards
    own, overall = np.mean(ages[~young] >= 4), np.mean(ages >= 4)
    assert cards[0].outcomes[0].sentence == f"Age is “40-49” or above for {own:.0%}, against {overall:.0%} overall."
    assert "or below" in cards[1].outcomes[0].sentence
