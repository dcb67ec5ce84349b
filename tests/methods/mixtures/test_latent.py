import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

import kmapp
from kmapp.cli import main
from kmapp.methods import cluster
from kmapp.methods.mixtures import latent

AS_TYPED = {"transform": "none", "outliers": "keep", "scale": "none"}


def people(rows, seed=0, blank=0.08):
    """Three classes that differ a little in each of three categories, two ratings and two amounts."""
    rng = np.random.default_rng(seed)
    member = rng.choice(3, rows, p=[0.5, 0.3, 0.2])

    def answer(levels, favourites):
        return np.array(levels)[np.where(rng.random(rows) < 0.7, favourites[member], rng.integers(3, size=rows))]

    frame = pd.DataFrame(
        {
            "shop": answer(["web", "store", "phone"], np.array([0, 1, 2])),
            "paper": answer(["daily", "weekly", "monthly"], np.array([1, 2, 0])),
            "travel": answer(["bus", "car", "bike"], np.array([2, 0, 1])),
            "taste": answer([1.0, 3.0, 5.0], np.array([0, 2, 1])),
            "comfort": answer([1.0, 2.0, 4.0], np.array([2, 1, 0])),
            "spend": rng.normal(np.array([50, 60, 70])[member], np.array([4, 6, 8])[member]),
            "minutes": rng.normal(np.array([30, 24, 30])[member], 3),
        }
    )
    blanks = rng.random(frame.shape) < blank
    return frame.mask(blanks & (blanks.sum(axis=1, keepdims=True) <= 3)), member


def fit(frame, **options):
    return kmapp.analyze(frame, method="latent", **{"columns": list(frame), **AS_TYPED, **options})


def probabilities(labelled):
    return labelled.filter(like="membership_").to_numpy()


def textbook_em(frame, memberships, weights, steps):
    """Cell by cell, on the values as typed. Returns the memberships and the log-likelihood."""
    for _ in range(steps):
        masses = memberships * weights[:, None]
        joint = np.tile(masses.sum(axis=0) / weights.sum(), (len(frame), 1))
        for name, cells in frame.items():
            known = cells.notna().to_numpy()
            values = cells[known].to_numpy()
            for group in range(masses.shape[1]):
                mass = masses[known, group] / masses[known, group].sum()
                if name in ("spend", "minutes"):
                    variance = mass @ (values - mass @ values) ** 2
                    chance = np.exp(-((values - mass @ values) ** 2) / 2 / variance) / math.sqrt(2 * math.pi * variance)
                else:
                    shares = {level: mass[values == level].sum() for level in set(values)}
                    chance = [shares[value] for value in values]
                joint[known, group] *= chance
        memberships = joint / joint.sum(axis=1, keepdims=True)
    return memberships, float(weights @ np.log(joint.sum(axis=1)))


@pytest.mark.parametrize("weighted", [False, True])
def test_it_reaches_what_a_textbook_em_does_from_the_true_classes(weighted):
    frame, member = people(400)
    weights = np.random.default_rng(1).uniform(0.2, 3, 400) if weighted else np.ones(400)
    analysis = fit(frame.assign(w=weights), k=3, roles={"w": "weight"})
    expected, log_likelihood = textbook_em(frame, np.eye(3)[member], weights / weights.mean(), 60)
    order = [np.bincount(expected.argmax(axis=1)[analysis.segments == at]).argmax() for at in range(3)]
    assert analysis.fit.clustering.evidence["log_likelihood"] == pytest.approx(log_likelihood, abs=1e-3)
    np.testing.assert_allclose(probabilities(analysis.labelled()), expected[:, order], atol=2e-3)


def test_bic_finds_the_classes_and_counts_their_parameters():
    frame, member = people(600)
    analysis = fit(frame)
    assert analysis.k == 3 and adjusted_rand_score(member, analysis.segments) > 0.85
    _, alone = textbook_em(frame, np.ones((600, 1)), np.ones(600), 1)
    evidence, per_class = analysis.fit.clustering.evidence, 5 * 2 + 2 * 2
    assert evidence["bic"][1] == pytest.approx(per_class * math.log(600) - 2 * alone)
    assert evidence["bic"][3] == pytest.approx((3 * per_class + 2) * math.log(600) - 2 * evidence["log_likelihood"])
    assert np.array_equal(fit(frame, k=3).segments, analysis.segments) and analysis.fit.stability.min() > 0.85


def test_independent_answers_are_one_class():
    frame = people(500)[0].apply(lambda cells: np.random.default_rng(list(cells.name.encode())).permutation(cells))
    assert fit(frame[["shop", "paper", "travel", "taste", "comfort"]]).k == 1


def test_a_frequency_table_is_its_people_but_survey_weights_add_none():
    frame = people(800, blank=0)[0][["shop", "paper", "travel", "taste"]]
    counted = fit(frame.value_counts().rename("n").reset_index(), roles={"n": "weight"}).fit.clustering
    scaled = fit(frame.assign(n=1500), roles={"n": "weight"}).fit.clustering
    plain = fit(frame).fit.clustering
    for other in (counted, scaled):
        assert other.k == plain.k == 3
        assert other.evidence["bic"][3] == pytest.approx(plain.evidence["bic"][3], abs=0.01)


def test_no_class_shrinks_onto_a_repeated_value():
    frame, member = people(600, blank=0)
    rng = np.random.default_rng(2)
    frame["refunds"] = np.where(rng.random(600) < 0.6, 0, rng.exponential(5, 600))
    assert adjusted_rand_score(member, fit(frame, k=3).segments) > 0.85


def test_categories_join_by_default_but_not_against_the_users_choice():
    frame = people(300)[0]
    analysis = kmapp.analyze(frame, method="latent", k=3)
    told = {notice.code: notice for notice in analysis.notices}
    assert set(analysis.features.fitted) == set(frame) and "shop" in told["categories-fitted"].columns
    assert "median" not in told["rows-filled"]
    assert "shop" not in kmapp.analyze(frame, method="latent", k=3, roles={"shop": "describe"}).features.fitted
    assert kmapp.analyze(frame, method="latent", k=3, columns=["spend"]).features.fitted == ("spend",)


def test_a_saved_model_scores_cell_for_cell_alone_or_in_a_batch_and_restores():
    frame = people(300)[0]
    analysis = kmapp.analyze(frame, method="latent", k=3)
    model, labelled = kmapp.load_model(analysis.model.to_json().encode()), analysis.labelled()
    pd.testing.assert_frame_equal(model.score(frame).labelled()[list(labelled)], labelled, check_exact=True)
    for row in np.flatnonzero(frame.isna().any(axis=1))[:5]:
        assert np.array_equal(probabilities(model.score(frame.iloc[[row]]).labelled()), probabilities(labelled)[[row]])
    assert kmapp.restore(model, frame[::-1]).segments.tolist() == analysis.segments[::-1].tolist()
    best_two = np.sort(probabilities(labelled), axis=1)[:, -2:]
    np.testing.assert_allclose(labelled["margin"], best_two[:, 1] - best_two[:, 0])


def test_an_unseen_level_is_left_out_and_a_rating_between_steps_takes_the_nearer():
    frame = people(300, blank=0)[0]
    model, row = fit(frame, k=3).model, frame.iloc[[0]]

    def scored(**cells):
        return probabilities(model.score(pd.concat([row.assign(**cells), frame[:3]])).labelled())[0].tolist()

    assert scored(shop="market") == scored(shop=None) != scored()
    assert scored(taste=4.4) == scored(taste=5.0) != scored(taste=3.0)


def test_the_terms_are_the_whole_model():
    analysis = fit(people(200, blank=0)[0], k=3, scale="standard")
    X, classes = analysis.features.X, analysis.model.geometry.latent
    scores = np.tile(np.log(classes.shares), (200, 1))
    for one in classes.indicators:
        x = X[:, one.dimension]
        scores += np.vander(x, 3, increasing=True) @ one.terms.T if one.type == "normal" else one.terms.T[one.levels(X)]
    odds = np.exp(scores)
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), probabilities(analysis.labelled()))


def test_a_search_on_a_sample_ends_at_the_optimum_of_every_row(monkeypatch):
    job = fit(people(1500)[0], k=3).fit.job
    whole = cluster(job).evidence["log_likelihood"]
    monkeypatch.setattr(latent, "_SEARCH_ROWS", 300)
    assert cluster(job).evidence["log_likelihood"] == pytest.approx(whole, abs=0.01)
    cut_short = cluster(replace(job, k=6, fitting=job.fitting.changed(max_iter=1)))
    assert "iteration-limit" in [notice.code for notice in cut_short.notices]


def test_a_damaged_model_is_refused():
    saved = json.loads(fit(people(100)[0], k=2).model.to_json())
    saved["geometry"]["latent"]["indicators"].pop()
    with pytest.raises(kmapp.InputError, match="do not match"):
        kmapp.load_model(json.dumps(saved).encode())


def test_the_command_line_writes_probabilities_and_a_report(tmp_path):
    people(200)[0].to_csv(tmp_path / "in.csv", index=False)
    files = ["--out", tmp_path / "out.csv", "--report", tmp_path / "deck.html"]
    result = CliRunner().invoke(main, list(map(str, ["cluster", tmp_path / "in.csv", "--method", "latent", *files])))
    assert result.exit_code == 0, result.output
    np.testing.assert_allclose(probabilities(pd.read_csv(tmp_path / "out.csv")).sum(axis=1), 1, atol=1e-5)
    assert "Latent classes" in (tmp_path / "deck.html").read_text()


def test_the_pages_show_bic_and_a_rows_probabilities(open_page):
    frame = people(200)[0]
    app = open_page("choose_k", frame, method="latent", k=2)
    assert any("penalty for every parameter" in caption.value for caption in app.caption)
    assert "no steps to replay" in app.switch_page("pages/steps.py").run().info[0].value
    app.workspace.view["tabs:profiles"] = "Rows"
    chance = probabilities(app.workspace.analysis.labelled())[0].max()
    told = " ".join(text.value for text in app.switch_page("pages/profiles.py").run().markdown)
    assert f"with a probability of {kmapp.phrases.percent(chance)}" in told
