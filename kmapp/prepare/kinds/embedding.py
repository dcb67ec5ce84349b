"""A sentence model on this machine: finding its files, downloading them when asked to, and running it."""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from kmapp.engine.compiled.threads import each
from kmapp.errors import InputError
from kmapp.progress import report

DEFAULT, DEFAULT_MEGABYTES = "Xenova/all-MiniLM-L6-v2", 24
INSTALL = 'pip install "kmapp[text]"'
TOKENIZER = "tokenizer.json"
NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")  # the first will do
MOST_TOKENS = 256
_MOST_REMEMBERED = 50_000  # vectors
_TEXTS_PER_TASK = 50
_HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,95}/[A-Za-z0-9][\w.-]{0,95}", re.ASCII)


class ModelFiles(NamedTuple):
    tokenizer: Path
    network: Path

    @property
    def megabytes(self) -> int:
        return round(sum(path.stat().st_size for path in self) / 1e6)


def is_installed() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def full_name(text_model: str) -> str:
    return DEFAULT if text_model == "sentences" else text_model


def on_this_machine(name: str) -> ModelFiles | None:
    """From a folder, or else from the hub's cache. The network is not touched."""
    if not is_installed():
        raise _refusal(f"Grouping texts by meaning needs an extra. Install it with: {INSTALL}", "needs-extra")
    from huggingface_hub import try_to_load_from_cache

    if re.match(r"[\\/]{2}", name):  # on Windows, looking at such a path would contact the host that it names
        raise _refusal(f"'{name}' is on another machine. Copy the text model to a folder on this one.")
    folder = Path(name).expanduser()
    if not folder.is_dir() and _HUB_NAME.fullmatch(name):
        cached = try_to_load_from_cache(name, TOKENIZER)
        folder = Path(cached).parent if isinstance(cached, str) else folder
    network = next((folder / one for one in NETWORKS if (folder / one).is_file()), None)
    return ModelFiles(folder / TOKENIZER, network) if network and (folder / TOKENIZER).is_file() else None


def required(name: str) -> ModelFiles:
    """For a name that came in a saved model, which is no request to download anything."""
    if files := on_this_machine(name):
        return files
    how = "Put that folder back."
    if _HUB_NAME.fullmatch(name):
        size = f"{DEFAULT_MEGABYTES} MB" if name == DEFAULT else "if you trust it"
        how = f"Download it ({size}) with: hf download {name} {TOKENIZER} {NETWORKS[0]}"
        how += "" if name == DEFAULT else f" (or {NETWORKS[1]})"
    raise _refusal(f"These segments need the text model '{name}', which is not on this machine. {how}")


def fetched(name: str) -> ModelFiles:
    """For a name that the user gave."""
    if files := on_this_machine(name):
        return files
    if _HUB_NAME.fullmatch(name) and not Path(name).is_dir():
        _download(name)
    if files := on_this_machine(name):
        return files
    raise _refusal(
        f"'{name}' is no text model. Give words, sentences, or a hub's model or a folder that has {TOKENIZER} and "
        f"{NETWORKS[1]} (--text-model)."
    )


def _download(name: str) -> None:
    from huggingface_hub import errors, hf_hub_download

    try:
        for network in NETWORKS:
            try:
                size = hf_hub_download(name, network, dry_run=True).file_size or 0
            except errors.RemoteEntryNotFoundError:
                continue
            report(f"Downloading {name} ({size / 1e6:,.0f} MB)")
            hf_hub_download(name, network)
            hf_hub_download(name, TOKENIZER)
            return
    except (OSError, errors.HFValidationError) as error:
        raise _refusal(
            f"The text model '{name}' could not be downloaded from Hugging Face ({type(error).__name__}). "
            "Check the name and the connection, or give a folder that holds it (--text-model)."
        ) from None


class Embedder:
    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts are short, so threads take a text each
        try:
            self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
            self._session = onnxruntime.InferenceSession(files.network, options, ["CPUExecutionProvider"])
            self._truncation, self._inputs = Truncation(MOST_TOKENS), [one.name for one in self._session.get_inputs()]
            self.width = len(self._vector("a test"))
        except Exception as error:  # neither library has a narrower class for its errors
            raise _refusal(f"'{files.network}' cannot be run as a text model: {str(error)[:200]}") from None
        with files.network.open("rb") as file:
            self.digest = hashlib.file_digest(file, "sha256").hexdigest()
        self._remembered: dict[int, np.ndarray] = {}  # by a hash, so that no text outlives its table

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """texts x width, each of length 1."""
        out = np.empty((len(texts), self.width), np.float32)

        def fill(first: int) -> None:
            report("Reading the texts", first / len(texts))
            for at, text in enumerate(texts[first : first + _TEXTS_PER_TASK], first):
                key = xxhash.xxh3_128_intdigest(text.encode(errors="replace"))
                known = self._remembered.get(key)
                out[at] = known = self._vector(text) if known is None else known
                if len(self._remembered) < _MOST_REMEMBERED:
                    self._remembered[key] = known

        if len(self._remembered) >= _MOST_REMEMBERED > len(texts):
            self._remembered.clear()
        each(fill, range(0, len(texts), _TEXTS_PER_TASK))
        return out

    def _vector(self, text: str) -> np.ndarray:
        """One text at a time: a quantised network scales by its whole batch, which would make rows depend on others."""
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (output,) = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        vector = np.atleast_2d(output).mean(axis=0)
        return vector / (np.linalg.norm(vector) or 1)


@lru_cache(maxsize=1)
def embedder(files: ModelFiles) -> Embedder:
    return Embedder(files)


def _refusal(told: str, code: str = "text-model") -> InputError:
    return InputError(told, code=code, option="text_model")
