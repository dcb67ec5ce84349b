"""Free text as a few dimensions of meaning: a sentence model's vectors, then their principal components."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from kmapp.errors import InputError
from kmapp.prepare.cells import as_levels, sample_of
from kmapp.prepare.kinds import embedding
from kmapp.prepare.kinds.text import MOST_TOPICS
from kmapp.prepare.kinds.words import without_negation
from kmapp.settings.base import Record

MOST_LEARNT_FROM = 10_000  # distinct texts
# A sentence model puts "not good" beside "good". So a negated text is moved on, away from its affirmed self, by this
# many times the step between the two.
NEGATION = 1.5
_TEXTS_AT_ONCE = 20_000


class SentenceColumn(Record):
    """(the text's vector - `mean`) @ `components`.T. The sentence model is named, and is no part of this record."""

    type: Literal["sentences"] = "sentences"
    source: str
    text_model: str  # its name on the hub, or its folder
    digest: str  # the SHA-256 of its network
    negation: float
    mean: tuple[float, ...] = Field(repr=False)
    components: tuple[tuple[float, ...], ...] = Field(min_length=1, repr=False)

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if set(map(len, self.components)) != {len(self.mean)}:
            raise ValueError("The components do not match the mean")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"Meaning {at + 1}" for at in range(len(self.components)))

    def embedder(self) -> embedding.Embedder:
        """It never downloads."""
        found = embedding.embedder(embedding.required(self.text_model))
        if (found.digest, found.width) != (self.digest, len(self.mean)):
            raise InputError(
                f"The text model '{self.text_model}' on this machine is not the one that these segments were made "
                "with. Get that version, or find the segments again.",
                code="text-model",
                option="text_model",
            )
        return found

    def read(self, cells: pd.Series) -> np.ndarray:
        """rows x dimensions; NaN for a text with no letter in it."""
        positions, texts = as_levels(cells)
        embedder, components = self.embedder(), np.array(self.components)
        places = np.full((len(texts) + 1, len(components)), np.nan)
        worded = [at for at, text in enumerate(texts) if _has_letters(text)]
        for first in range(0, len(worded), _TEXTS_AT_ONCE):
            some = worded[first : first + _TEXTS_AT_ONCE]
            vectors = _vectors(embedder, [texts[at] for at in some], self.negation)
            places[some] = (vectors - self.mean) @ components.T
        return places.round(9)[positions]  # a product's last digits follow the size of its batch

    def is_missing(self, read: np.ndarray) -> np.ndarray:
        return np.isnan(read[:, 0])

    def write(self, read: np.ndarray, out: np.ndarray, clip: bool) -> None:
        out[:] = np.nan_to_num(read.T)


def learn_sentences(name: str, cells: pd.Series, text_model: str, components: int) -> SentenceColumn:
    """From distinct texts, as for words."""
    texts = sorted(filter(_has_letters, as_levels(cells)[1]))
    if len(texts) < 2:
        told = f"'{name}' has fewer than two different texts to compare. Choose another column."
        raise InputError(told, code="too-few-words", column=name)
    text_model = embedding.full_name(text_model)
    embedder = embedding.embedder(embedding.fetched(text_model))
    vectors = _vectors(embedder, [texts[at] for at in sample_of(len(texts), MOST_LEARNT_FROM)], NEGATION)
    mean = vectors.mean(axis=0)
    wanted = min(components, MOST_TOPICS, max(2, len(vectors) // 3))
    axes = np.linalg.svd(vectors - mean, full_matrices=False)[2][:wanted]
    return SentenceColumn(
        source=name,
        text_model=text_model,
        digest=embedder.digest,
        negation=NEGATION,
        mean=mean.round(5).tolist(),
        components=axes.round(5).tolist(),
    )


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _vectors(embedder: embedding.Embedder, texts: Sequence[str], negation: float) -> np.ndarray:
    vectors = embedder.vectors(texts).astype(float)
    affirmed = {at: plain for at, text in enumerate(texts) if (plain := without_negation(text)) != text}
    negated = [at for at, plain in affirmed.items() if _has_letters(plain)]
    vectors[negated] += negation * (vectors[negated] - embedder.vectors([affirmed[at] for at in negated]))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
