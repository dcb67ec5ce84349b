import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import kmapp
from kmapp.cli import main
from kmapp.typing_tool import discriminant
from kmapp.typing_tool.discriminant import Discriminant, Rows, best_questions, spans_of
from kmapp.typing_tool.ranking import rank


def typed(tool, rows):
    return tool.score(rows).labelled()["segment"].fillna(0).to_numpy(int)


def test_weighted_rows_are_classified_as_scikit_learn_classifies_their_copies(monkeypatch):
    monkeypatch.setattr(discriminant, "RIDGE", 0)
    rng = np.random.default_rng(0)
    labels, copies = rng.choice(3, 200), rng.integers(1, 4, 200)
    X = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 3)) + np.eye(3)[labels]
    odds = np.exp(Discriminant.of(Rows(X, labels, copies), 3).scores(X, [0, 1, 2]))
    peer = LinearDiscriminantAnalysis(solver="lsqr").fit(X.repeat(copies, axis=0), labels.repeat(copies))
    assert pytest.approx(peer.predict_proba(X)) == (odds / odds.sum(axis=0)).T


def test_a_question_that_repeats_a_chosen_one_is_passed_over():
    rng = np.random.default_rng(0)
    group = rng.choice(3, 300)
    first, second = (6 * (group == at) + rng.normal(size=300) for at in (0, 1))
    frame = pd.DataFrame({"a": first, "a again": first + rng.normal(0, 0.3, 300), "b": second})
    tool = kmapp.analyze(frame, k=3, view="plain").typing_tool()
    assert len(tool.columns) == 2 and "b" in tool.columns and tool.accuracy > 0.97


def test_choosing_among_noise_does_not_pass_for_accuracy():
    rng = np.random.default_rng(0)
    result = kmapp.analyze(pd.DataFrame(rng.normal(size=(80, 100))).add_prefix("q"), k=2, view="plain", kind="table")
    ranking = rank(result.features, result.settings.preparation, rng.choice(2, 80), 2, 8)
    assert ranking.curve[8] < 0.65


def test_accuracy_is_weighted_and_near_that_of_scoring(mixed):
    frame, result = mixed
    tool = result.typing_tool(3)
    right = typed(tool, frame[list(tool.columns)]) == result.segments + 1
    assert tool.accuracy == pytest.approx(np.average(right, weights=frame["w"]), abs=0.04)
    assert tool.accuracy == pytest.approx(tool.by_segment["accuracy"] @ result.fit.profiles.shares)


def test_the_order_of_rows_changes_nothing(mixed):
    frame, result = mixed
    turned = kmapp.Analysis(kmapp.read_table(frame[::-1]), result.settings).typing_tool(3)
    assert turned.columns == result.typing_tool(3).columns
    assert turned.accuracy == pytest.approx(result.typing_tool(3).accuracy)


def test_a_derived_column_is_asked_through_its_parts_and_a_filter_turns_nobody_away(shoppers):
    options = {"derive": {"each": "spend / visits"}, "columns": ["each", "spend"], "where": "churned = No"}
    tool = kmapp.analyze(shoppers, k=3, **options).typing_tool(6)
    assert sorted(tool.columns) == ["spend", "visits"]
    assert typed(tool, shoppers[["spend", "visits"]]).all()


@pytest.mark.parametrize(("k", "questions", "told"), [(1, 2, "one segment"), (3, 0, "from 1"), (3, 2.5, "from 1")])
def test_refusals(shoppers, k, questions, told):
    with pytest.raises(kmapp.InputError, match=told):
        kmapp.analyze(shoppers, k=k).typing_tool(questions)


def test_on_the_command_line(shoppers, tmp_path):
    shoppers.to_csv(file := tmp_path / "in.csv", index=False)
    files = ["--typing-tool", str(tmp_path / "tool.xlsx"), "--crosstab", str(tmp_path / "tab.csv")]
    run = CliRunner().invoke(main, ["cluster", str(file), "-k", "3", *files, "--questions", "2", "--json"])
    assert json.loads(run.stdout)["typing_tool"]["accuracy"] == 1
    assert {"spend", "visits", "segment"} < set(pd.read_excel(tmp_path / "tool.xlsx", "Batch", engine="calamine"))
    assert pd.read_csv(tmp_path / "tab.csv").query("level == 'gold'")["differs"].tolist() == [-1, 1, -1]


def test_on_the_score_page(open_page, shoppers):
    app = open_page("score", shoppers, k=3)
    app.workspace.view["tabs:score"] = "Typing tool"
    app.run().number_input(key="view:typing_questions").set_value(1).run()
    assert any("Asking 1 of the 2 questions" in text.value for text in app.markdown)
    app.workspace.change(k=1)
    assert "Typing tool" not in [tab.label for tab in app.run().tabs]


def test_among_thousands_of_questions_a_segment_with_one_faint_marker_still_gets_it():
    rng, labels = np.random.default_rng(0), np.arange(300) % 3
    X = rng.normal(size=(300, 2000))
    X[labels == 0, :600] += 4  # many copies of one difference
    X[:, 1500] += np.array([0, 1.5, -1.5])[labels]
    chosen = best_questions(Rows(X / X.std(axis=0), labels, np.ones(300)), 3, spans_of([1] * 2000), 2)
    assert min(chosen) < 600 and max(chosen) == 1500
