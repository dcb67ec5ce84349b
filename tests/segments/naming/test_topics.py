import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.prepare.kinds.words import clauses_in
from kmapp.segments.naming.names import suggested_names
from kmapp.segments.profiles import profile

OPENINGS = ["Honestly", "Frankly", "Today", "Again", "Sadly", "Well", "Lately", "Mostly"]
ENDINGS = ["this week", "for us", "in town", "as usual", "last time"]


@pytest.fixture(scope="module")
def reviews():
    said = {"the food was good": 5, "the food wasn't very good": 2, "the exchange rate is wrong": 3}
    rows = [
        (f"{start}, {middle} {end}", stars) for (middle, stars), start, end in product(said.items(), OPENINGS, ENDINGS)
    ]
    frame = pd.DataFrame(rows, columns=["Review", "Stars"])
    return kmapp.analyze(frame, kind="text", k=3)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Not at all helpful", ["not helpful"]),
        ("I can’t log in", ["can", "not log", "in"]),
        ("No, good", ["good"]),
        ("not only good", ["only", "good"]),
        ("Das war nicht sehr gut", ["das", "war", "nicht gut"]),
    ],
)
def test_negation_reaches_the_next_word_that_means_something(text, terms):
    assert [term for clause in clauses_in(text) for term in clause] == terms


def test_complaints_leave_praise_and_topics_are_named_by_shared_phrases(reviews):
    praise, complaint, rate = (set(some) for some in reviews.segments.reshape(3, -1).tolist())
    assert len(praise) == len(complaint) == len(rate) == 1 and len(praise | complaint | rate) == 3
    assert "not good" in reviews.names[complaint.pop()].lower() and "not" not in reviews.names[praise.pop()].lower()
    assert "exchange rate" in reviews.names[rate.pop()].lower()


def test_topics_are_named_as_headings_without_vague_words():
    said = ["my SIM", "a SIM", "roaming, all day", "all day, roaming", "my order, it was refused", "refused, my order"]
    texts = [f"{start}, {middle} {end}" for middle, start, end in product(said, OPENINGS, ENDINGS)]
    features = kmapp.analyze(pd.DataFrame({"Ticket": texts}), kind="text", k=1).features
    profiles = profile(features, np.repeat(range(3), len(texts) // 3), 3, {})
    assert suggested_names(profiles) == ("SIM", "Roaming", "Refused order")


def test_a_model_from_before_negation_reads_words_as_it_did(reviews):
    saved = json.loads(reviews.model.to_json())
    del saved["encoder"]["columns"][0]["negation"]
    texts = pd.DataFrame({"Review": ["food not good", "food good"]})
    old, new = (model.encoder.apply(texts) for model in (kmapp.load_model(json.dumps(saved).encode()), reviews.model))
    without_not = reviews.model.encoder.columns[0].changed(negation=False).read(pd.Series(["food good not"]))
    assert old[0] == pytest.approx(without_not[0] / np.linalg.norm(without_not))
    assert old[1] == pytest.approx(new[1]) and old[0] != pytest.approx(new[0], abs=0.01)


def test_every_topic_has_its_rating(reviews):
    card = reviews.description.cards[reviews.segments[-1]]
    assert card.outcomes[0].sentence == "Stars: 3 on average, against 3.33 overall."


def test_slides_quote_real_texts_only_where_rows_are_shown(reviews, tmp_path):
    texts = reviews.table.frame["Review"]
    for cluster, quoted in enumerate(reviews.findings.quotations):
        assert len(quoted) == 3 and {text.strip("“”") for text in quoted} <= set(texts[reviews.segments == cluster])
    for show_rows in (False, True):
        reviews.report(tmp_path / "deck.html", show_rows=show_rows)
        deck = (tmp_path / "deck.html").read_text(encoding="utf-8")
        assert any(f"{opening}, the" in deck for opening in OPENINGS) == show_rows


def test_stock_phrases_within_a_topic_are_not_topics():
    assert kmapp.analyze(kmapp.load_sample("text"), kind="text").k == 5
