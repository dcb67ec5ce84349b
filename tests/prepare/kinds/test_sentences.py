"""On a tiny sentence model that is built here: each word has a vector, and words of one topic have similar ones."""

import json
import shutil
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from tokenizers import Tokenizer, models, pre_tokenizers

import kmapp
from kmapp import progress
from kmapp.prepare.kinds import embedding

TOPICS = ["cheap costly price fee bargain", "late delay slow courier parcel", "rude kind staff waiter manager"]
WORDS = ["[UNK]", "not", *" ".join(TOPICS).split()]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def message(*fields):
    """Protocol buffers, from pairs of a field's number and its value."""
    parts = []
    for number, value in fields:
        value = value.encode() if isinstance(value, str) else value
        sized = isinstance(value, bytes)
        parts += [varint(8 * number + 2 * sized), varint(len(value)) + value if sized else varint(value)]
    return b"".join(parts)


def build(folder, seed=0):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(0, 0.15, (len(WORDS), 8))
    vectors[2:, :3] += np.eye(3).repeat(5, axis=0)
    vectors[1, 3] = 1.2  # too little for "not" to outweigh a topic by itself
    table = message((1, len(WORDS)), (1, 8), (2, 1), (8, "table"), (9, vectors.astype("<f4").tobytes()))
    gather = message((1, "table"), (1, "input_ids"), (2, "tokens"), (4, "Gather"))
    ids, tokens = (
        message((1, name), (2, message((1, message((1, kind)))))) for name, kind in [("input_ids", 7), ("tokens", 1)]
    )
    graph = message((1, gather), (2, "tiny"), (5, table), (11, ids), (12, tokens))
    (folder / "onnx").mkdir(parents=True)
    (folder / "onnx/model.onnx").write_bytes(message((1, 8), (8, message((2, 13))), (7, graph)))
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return build(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def answers():
    rng, truth = np.random.default_rng(0), np.arange(150) % 3
    texts = [" ".join(rng.choice(TOPICS[topic].split(), 4)) for topic in truth]
    return pd.DataFrame({"answer": [*texts, "123", None]}), truth


@pytest.fixture(scope="module")
def result(tiny, answers):
    return kmapp.analyze(answers[0], kind="text", text_model=tiny)


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path, tiny):
    """In place of Hugging Face. It lists what was downloaded."""
    downloaded, cache = [], tmp_path / "cache"

    def download(name, file, dry_run=False):
        if dry_run:
            return SimpleNamespace(file_size=23e6)
        downloaded.append(name)
        (cache / file).parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(f"{tiny}/{file.replace('_quantized', '')}", cache / file)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(
        huggingface_hub, "try_to_load_from_cache", lambda _, file: str(cache / file) if downloaded else None
    )
    return downloaded


def test_topics_and_their_number_are_found_by_meaning(result, answers):
    assert result.k == 3 and adjusted_rand_score(answers[1], result.segments[:150]) == 1
    assert result.segments[150:].tolist() == [-1, -1]


def test_a_negated_text_leaves_its_affirmed_self(tiny):
    pairs = [f"{first} {second}" for first in TOPICS[0].split() for second in TOPICS[0].split()]
    frame = pd.DataFrame({"answer": [*pairs, *(f"not {pair}" for pair in pairs)]})
    result = kmapp.analyze(frame, kind="text", text_model=tiny, k=2)
    assert adjusted_rand_score(np.arange(50) // 25, result.segments) == 1


def test_a_saved_model_scores_each_row_alone_and_restores(result, answers):
    model, frame = kmapp.load_model(result.model.to_json().encode()), answers[0]
    together = model.score(frame).placement
    assert together.labels.tolist() == result.segments.tolist()
    assert model.score(frame[7:8]).placement.distance[0] == pytest.approx(together.distance[7], rel=1e-12)
    assert kmapp.restore(model, frame).names == result.names
    with pytest.raises(kmapp.InputError, match="text in 'answer'"):
        model.sql()


def test_it_is_downloaded_once_when_asked_for_with_its_size_stated(answers, hub):
    assert kmapp.analyze(answers[0], kind="text", k=3) and hub == []
    told = []
    with progress.listening(lambda doing, done: told.append(doing)):
        for _ in range(2):
            result = kmapp.analyze(answers[0], kind="text", text_model="sentences", k=3)
    assert hub == [embedding.DEFAULT] * 2 and any("(23 MB)" in doing for doing in told)  # its two files
    assert result.model.encoder.columns[0].text_model == embedding.DEFAULT


def test_a_strangers_model_downloads_nothing(result, answers, hub):
    saved = json.loads(result.model.to_json())
    saved["settings"]["preparation"]["text_model"] = "stranger/one"
    assert kmapp.restore(kmapp.load_model(json.dumps(saved).encode()), answers[0]).with_options(k=2).k == 2
    saved["encoder"]["columns"][0]["text_model"] = "stranger/other"
    model = kmapp.load_model(json.dumps(saved).encode())
    for use in (model.score, lambda frame: kmapp.restore(model, frame)):
        with pytest.raises(kmapp.InputError, match="hf download stranger/other"):
            use(answers[0])
    assert hub == []


def test_another_network_under_the_same_name_is_refused(result, answers, tmp_path):
    column = result.model.encoder.columns[0].changed(text_model=build(tmp_path / "other", seed=1))
    with pytest.raises(kmapp.InputError, match="not the one"):
        column.read(answers[0]["answer"])


def test_a_folder_without_a_working_model_is_refused(answers, tmp_path):
    with pytest.raises(kmapp.InputError, match="is no text model"):
        kmapp.analyze(answers[0], kind="text", text_model=str(tmp_path))
    build(tmp_path)
    (tmp_path / "onnx/model.onnx").write_text("cut short")
    with pytest.raises(kmapp.InputError, match="cannot be run"):
        kmapp.analyze(answers[0], kind="text", text_model=str(tmp_path))


def test_without_the_extra_words_work_and_both_ways_in_say_what_to_install(answers, monkeypatch, open_page):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    app = open_page("data", answers[0], kind="text", k=3)
    assert app.workspace.analysis.k == 3 and any("kmapp[text]" in caption.value for caption in app.caption)
    with pytest.raises(kmapp.InputError, match=r"kmapp\[text\]"):
        kmapp.analyze(answers[0], kind="text", text_model="sentences")
