import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kmapp
from kmapp.cli import main

OPTIONS = [
    {},
    {"transform": "yeo-johnson", "scale": "robust", "outliers": "keep"},
    {"transforms": {"spend": "log1p"}, "scale": "minmax", "column_weights": {"tier": 3}},
    {"reduce": "pca", "variance": 0.8},
    {"reduce": "svd", "components": 3, "scale": "none", "k": 12},
    {"k": 1},
]


@pytest.mark.parametrize("options", OPTIONS)
def test_scoring_repeats_the_training_labels(fit, frame, options):
    analysis = fit(**options).with_edits(1, name="'; DROP TABLE t; --")
    expected, model = analysis.labelled(), kmapp.load_model(analysis.model.to_json().encode())
    scored = model.score(frame[frame.columns[::-1]]).labelled()
    results = ["segment", "segment_name", "distance", "margin"]
    pd.testing.assert_frame_equal(scored[results], expected[results])


def test_by_hand(line):
    rows = pd.DataFrame({" X ": ["0.5", "7", "$300", "soon", None], "segment": 0}, index=list("vwxyz"))
    scores = line.model.score(rows)
    result = scores.labelled()
    assert result.index.tolist() == list("vwxyz") and result[" X "].tolist()[:4] == ["0.5", "7", "$300", "soon"]
    assert result["segment_2"].fillna(0).tolist() == [1, 2, 2, 0, 0]
    assert result["runner_up"].fillna(0).tolist() == [2, 1, 1, 0, 0]
    assert result["distance"].tolist()[:2] == pytest.approx([0.5, 4]) and result["margin"].tolist()[
        :2
    ] == pytest.approx([10, 2])
    assert result["unusual"].tolist() == [False, True, True, False, False]
    assert result["not_clustered"].notna().tolist() == [False, False, False, True, True]
    assert (scores.summary()["unreadable"], scores.summary()["missing"]) == ({"x": 1}, {"x": 1})


@pytest.mark.parametrize("options", [{}, {"reduce": "pca"}, {"view": "learned"}])
def test_clipping_does_not_hide_an_unusual_row(fit, frame, options):
    model = fit(transform="none", **options).model
    assert model.score(frame).unusual.mean() < 0.01
    assert model.score(frame.assign(age=1e4)).unusual.all()


def test_spellings_of_a_known_category_match_and_new_ones_are_counted(fit, frame, tmp_path):
    model = fit().model
    respelt = frame.assign(tier=frame["tier"].str.upper() + " ", store=frame["store"].map("{:03}".format))
    respelt["member"] = respelt["member"].map({True: "TRUE", False: "false"})
    respelt.loc[[1, 2], "tier"], respelt.loc[3, "member"] = "Platinum", None
    respelt.to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    scores = model.score(tmp_path / "new.csv")
    assert (scores.summary()["unseen"], scores.summary()["unreadable"]) == ({"tier": 2}, {})
    assert scores.labelled()["caveat"][:3].fillna("").tolist() == [
        "no value for 'spend'; no value for 'tier'",
        *["a new category in 'tier'"] * 2,
    ]
    assert scores.placement.distance[4:] == pytest.approx(model.score(frame).placement.distance[4:])


def test_doubtful_dates_are_read_in_the_order_that_the_model_learnt():
    fitted = kmapp.read_table(b"day,x\n25/01/2024,1.5\n26/01/2024,1.6\n25/12/2024,1.5\n26/12/2024,1.6\n")
    model = kmapp.analyze(fitted, k=2, columns=["day"]).model
    assert model.score(b"day\n01/12/2024\n12/01/2024\n").labelled()["segment"].tolist() == [2, 1]


def test_missing_columns_are_named(fit, frame):
    with pytest.raises(kmapp.InputError, match="lacks 'spend' and 'tier'"):
        fit().model.score(frame.drop(columns=["tier", "spend"]))


def test_drift_is_told_from_chance(fit, frame):
    analysis = fit()
    assert "no clear drift" in analysis.model.score(frame.sample(150, random_state=0)).headline
    drifted = analysis.model.score(frame[analysis.segments != 0])
    assert drifted.drift().loc[1, ["then", "now", "drifted"]].tolist() == [analysis.description.cards[0].share, 0, True]
    assert f"drifted: {analysis.names[0]} from" in drifted.headline


def test_cluster_then_score_on_the_command_line(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.to_excel("old.xlsx", index=False)
    frame.to_parquet("new.parquet")
    run = CliRunner().invoke
    assert run(main, ["cluster", "old.xlsx", "--model", "m.json", "--out", "old.csv"]).exit_code == 0
    summary = json.loads(run(main, ["score", "m.json", "new.parquet", "--out", "new.csv", "--json"]).stdout)
    assert pd.read_csv("new.csv")["segment"].equals(pd.read_csv("old.csv")["segment"])
    assert all(segment["share"] == segment["fitted_share"] for segment in summary["segments"])
    assert "no clear drift" in run(main, ["score", "m.json", "new.csv", "--out", "again.csv"]).stdout
    refused = run(main, ["score", "old.csv", "new.csv", "--out", "no.csv"])
    assert refused.exit_code == 2 and "not a model" in refused.stderr and not (tmp_path / "no.csv").exists()


@pytest.mark.parametrize(("factor", "said"), [(0.01, "100 times smaller"), (1000, "1,000 times larger")])
def test_a_column_in_other_units_is_named_before_any_drift(fit, frame, factor, said):
    model = fit().model
    scores = model.score(frame.assign(spend=frame["spend"] * factor))
    assert "'spend' may not be in the model's units" in scores.headline
    assert any(said in told and told.warning for told in scores.notices)
    assert not model.score(frame.nlargest(60, "spend")).overview.rescaled


def test_levels_that_a_file_gives_as_numbers_still_match(tmp_path):
    terms = pd.DataFrame({"term": ["12 months", "36 months", "60 months"] * 20})
    analysis = kmapp.analyze(terms, k=3)
    new = pd.DataFrame({"term": [f"{months} months" for months in range(12, 61)]})
    new.to_csv(tmp_path / "new.csv", index_label="id")
    scored = analysis.model.score(tmp_path / "new.csv").labelled()["segment"]
    assert scored[[0, 24, 48]].tolist() == analysis.labelled()["segment"][:3].tolist()


def test_a_swapped_model_and_file_are_named(tmp_path):
    result = CliRunner().invoke(main, ["score", "new.csv", "model.json", "--out", str(tmp_path / "out.csv")])
    assert result.exit_code == 2 and "Swap the two" in result.output


@pytest.mark.parametrize("tick", ["option", "x", 1])
def test_tick_boxes_give_the_segments_of_yes_and_no_everywhere(tick):
    rng = np.random.default_rng(0)
    ticked = rng.random((120, 6)) < np.array([[0.9, 0.9, 0.9, 0.1, 0.1, 0.1], [0.1, 0.1, 0.1, 0.9, 0.9, 0.9]] * 60)
    clean = pd.DataFrame(np.where(ticked, "Yes", "No"), columns=["Email", "Phone", "Chat", "SMS", "Post", "App"])
    boxes = pd.DataFrame({name: clean[name].map({"Yes": name if tick == "option" else tick}) for name in clean})
    analysis, expected = kmapp.analyze(boxes, k=2), kmapp.analyze(clean, k=2)
    assert analysis.summary()["segments"] == expected.summary()["segments"]
    segments = expected.labelled()["segment"].tolist()
    assert analysis.model.score(boxes).labelled()["segment"].tolist() == segments
    file = boxes.assign(who=[f"R{at}" for at in range(120)]).to_csv(index=False).encode()
    assert analysis.model.score(file).labelled()["segment"].tolist() == segments
    assert analysis.model.score(boxes[:1].astype(object)).labelled()["segment"].tolist() == segments[:1]


@pytest.mark.parametrize("row", [{"tenure": "5 years", "spend": "$40"}, {"tenure": "9 months", "spend": "¥40"}])
def test_a_value_in_another_unit_gets_no_segment_and_a_column_of_them_is_refused(row):
    rows = pd.DataFrame({"tenure": [f"{n} months" for n in range(2, 62)], "spend": [f"${n}" for n in range(2, 62)]})
    model = kmapp.analyze(rows, k=2).model
    same = pd.DataFrame([{"tenure": "1 month", "spend": "USD 3"}, {"tenure": 2, "spend": 4}])
    assert model.score(same).drift()["rows"].max() == 2
    with pytest.raises(kmapp.InputError, match=r"has values in another unit.* was fitted on"):
        model.score(pd.DataFrame([row]))
    scored = model.score(pd.concat([rows, pd.DataFrame([row])]).to_csv(index=False).encode()).labelled()
    assert scored["segment"].isna().tolist() == [False] * 60 + [True]
    assert "is in another unit" in scored["not_clustered"][60]


def test_a_number_that_reads_both_ways_means_what_it_did_when_fitted():
    file = "sales;rate\n" + "".join(f"{1 + 5 * (at % 2)}.{100 + at};{at % 7},5\n" for at in range(40))
    model = kmapp.analyze(file.encode(), k=2, columns=["sales"]).model
    typed, plain = (model.score(pd.DataFrame({"sales": [one]})).labelled()["distance"] for one in ("6.100", 6100))
    assert typed.tolist() == plain.tolist()


def test_a_row_with_no_values_keeps_its_place_and_a_column_with_none_is_refused(fit, frame):
    model, rows = fit().model, frame.iloc[:30].astype(object)
    rows.iloc[3] = None
    scored = model.score(rows.to_csv(index=False).encode()).labelled()
    assert scored["segment"].isna().tolist() == [at == 3 for at in range(30)]
    for cell, code in (("", "empty-column"), ("soon", "unreadable")):
        with pytest.raises(kmapp.InputError, match="'spend'") as refusal:
            model.score(frame.assign(spend=cell).to_csv(index=False).encode())
        assert refusal.value.code == code


def test_drift_is_of_weighted_shares():
    rows = pd.DataFrame({"x": np.repeat([1.5, 9.5], 200) + np.arange(400) / 1000, "w": np.repeat([3.0, 1.0], 200)})
    model = kmapp.analyze(rows, k=2, columns=["x"], roles={"w": "weight"}).model
    assert model.score(rows.assign(w=rows["w"][::-1].to_numpy())).drift()[["then", "now"]].to_numpy().tolist() == [
        [0.75, 0.25],
        [0.25, 0.75],
    ]
    unweighted = model.score(rows[["x"]])
    assert unweighted.drift()["then"].tolist() == [0.5, 0.5] and "no clear drift" in unweighted.headline


def test_new_lines_are_rolled_up_as_the_fitted_ones_were_and_absent_customers_are_told():
    rng, orders = np.random.default_rng(0), 400
    lines = pd.DataFrame({"customer": rng.integers(100, size=orders), "order_id": range(orders)})
    lines["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=orders), "D")
    lines = pd.concat([lines.assign(total=rng.lognormal(4, 1, orders).round(2))] * 2)  # each line has its order's total
    analysis = kmapp.analyze(lines, kind="transactions", k=3)
    fitted, few = analysis.labelled().set_index("customer"), lines[lines["customer"] == 7]
    scores = analysis.model.score(few.rename(columns=str.upper).assign(Amount=1))
    assert scores.labelled()["Spend"].tolist() == [fitted.loc[7, "Spend"]]
    assert f"Only 1 customer bought in these lines, against {len(fitted)}" in scores.headline
    assert analysis.model.score(fitted).labelled()["segment_2"].tolist() == fitted["segment"].tolist()
