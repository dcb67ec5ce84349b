import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

import kmapp
from kmapp.errors import InputError
from kmapp.prepare import prepare
from kmapp.prepare.kinds.words import terms_in
from kmapp.segments.distributions import distribution
from kmapp.segments.rules import segment_rules

ENGLISH = [
    "goal match striker league referee stadium coach",
    "oven flour butter recipe dough sugar pastry",
    "shares bond market investor dividend profit bank",
]
CHINESE = [
    "电池 充电 续航 屏幕 手机 信号 耳机",
    "快递 物流 包装 配送 速度 仓库 签收",
    "味道 新鲜 好吃 口感 餐厅 米饭 分量",
]


def planted(topics, filler, joint, rows=240):
    rng = np.random.default_rng(0)
    truth = rng.integers(len(topics), size=rows)
    words = ([*rng.choice(topics[at].split(), 5), *rng.choice(filler.split(), 3)] for at in truth)
    return pd.DataFrame({"note": [joint.join(rng.permutation(own)) for own in words]}), truth


@pytest.fixture(scope="module")
def english():
    frame = planted(ENGLISH, "the and today people said new", " ")[0]
    frame.loc[0, "note"] += " from Zebulon Quist"
    frame.loc[:19, "note"] += " ann.lee@example.org card 4111111111111111 ref AB12 https://example.org/secret"
    frame.loc[238:, "note"] = [None, "qwerty"]
    return kmapp.analyze(frame, k=3)


@pytest.mark.parametrize(
    "topics, filler, joint", [(ENGLISH, "the and today people said new", " "), (CHINESE, "的 很 今天 觉得 ， 真的", "")]
)
def test_planted_topics_are_found_and_named_with_no_setting(topics, filler, joint):
    frame, truth = planted(topics, filler, joint)
    result = kmapp.analyze(frame)
    assert adjusted_rand_score(truth, result.segments) == 1
    for cluster, name in enumerate(result.names):
        own = topics[truth[result.segments == cluster][0]].split()
        assert len(words := name.lower().split(" and ")) == 2 and set(words) <= set(own)


def test_it_is_tf_idf_then_the_leading_singular_vectors(english):
    column, texts = english.features.encoder.columns[0], english.table.frame["note"].dropna()
    weigh = TfidfVectorizer(analyzer=terms_in, vocabulary=column.terms, sublinear_tf=True).fit(texts.unique())
    axes = np.linalg.svd(weigh.transform(texts.unique()).toarray())[2][: len(column.topics)]
    expected = weigh.transform(texts[english.features.rows]) @ axes.T
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(english.features.X @ english.features.X.T, expected @ expected.T, atol=0.001)


def test_terms_are_measures_traits_and_rules(english):
    measure, texts = english.fit.profiles.measures(True)[0], english.table.frame["note"]
    shares = texts.str.contains(rf"\b{measure.level}\b").groupby(english.segments).mean().loc[0:]
    assert (
        measure.mean[:-1] == pytest.approx(shares)
        and f"“{measure.level}”" in english.description.cards[0].traits[0].sentence
    )
    spread = distribution(english.features, english.fit.profiles, english.segments, "note")
    assert spread.labels[0] == measure.level and spread.shares[:-1, 0] == pytest.approx(shares)
    assert "mention" in segment_rules(english.features, english.fit.profiles, english.fit.clustering.labels)[0].text


def test_the_model_scores_new_texts_and_keeps_no_private_word(english):
    saved = english.model.to_json()
    assert not any(word in saved.lower() for word in ("zebulon", "quist", "example", "4111", "ab12", "secret"))
    model, new = kmapp.load_model(saved.encode()), pd.DataFrame({"note": ["Knead the DOUGH!", "xyzzy", None]})
    labels = model.score(new).placement.labels.tolist()
    assert set(model.names[labels[0]].lower().split(" and ")) <= set(ENGLISH[1].split()) and labels[1:] == [-1, -1]
    assert english.segments[238:].tolist() == [-1, -1]
    assert np.array_equal(model.score(english.table).placement.labels, english.segments)
    assert kmapp.restore(model, english.table).names == english.names
    with pytest.raises(InputError, match="text in 'note'"):
        model.sql()


def test_the_matrix_of_terms_is_never_dense(monkeypatch):
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefgh"), (3500, 7))]
    table = kmapp.read_table(pd.DataFrame({"note": [" ".join(row) for row in rng.choice(words, (6000, 10))]}))
    for kind in (sparse.csr_array, sparse.csc_array, sparse.coo_array, sparse.csr_matrix):
        monkeypatch.setattr(kind, "toarray", lambda *_, **__: pytest.fail("made dense"))
    tracemalloc.start()
    features = prepare(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert features.mentions.counts.shape == (6000, 3000) and peak < 6000 * 3000 * 8 / 5


def test_beside_measurements_text_is_only_offered():
    tickets = kmapp.load_sample("text")
    plain = kmapp.analyze(tickets, k=2)
    assert plain.features.fitted == ("Stars",) and any("--kind text" in notice for notice in plain.notices)
    assert kmapp.analyze(tickets, k=2, columns=["Message"]).features.kind == "text"
    with pytest.raises(InputError, match="one column of text"):
        kmapp.analyze(tickets, kind="text", columns=["Stars"])
    with pytest.raises(InputError, match="too few words"):
        kmapp.analyze(pd.DataFrame({"note": ["one thing", "another matter", "third"]}), kind="text")


def test_terms():
    assert terms_in("Don't ＰＡＹ the café's iPhone手机壳的电池") == [
        "don",
        "pay",
        "the",
        "café",
        "iphone",
        "手机",
        "机壳",
        "电池",
    ]
    assert terms_in("हिन्दी भाषा") == ["हिन्दी", "भाषा"]
