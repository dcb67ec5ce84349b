"""A model's file, opened: checked, and migrated if an earlier release saved it."""

import json
from pathlib import Path

from pydantic import ValidationError

from kmapp.errors import InputError
from kmapp.model.face import Model
from kmapp.model.migrations import to_format_3
from kmapp.model.saved import FORMAT

MOST_BYTES = 200_000_000


def load_model(source: str | Path | bytes) -> Model:
    """Open a model that this or any earlier release saved.

    Parameters
    ----------
    source : path or bytes
        The .json file, or its content. It is only parsed, never run.

    Returns
    -------
    Model

    Examples
    --------
    >>> import kmapp
    >>> saved = kmapp.analyze(kmapp.load_sample("iris"), k=3).model.to_json()
    >>> len(kmapp.load_model(saved.encode()).names)
    3
    """
    if not isinstance(source, bytes):
        try:
            with Path(source).open("rb") as file:
                source = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"'{source!s}' cannot be opened: {error.strerror}. Check the path.") from None
    if len(source) > MOST_BYTES:
        raise _refusal(f"The file is over {MOST_BYTES // 10**6} MB, so it is not a model")
    try:
        content = json.loads(source)
    except (ValueError, RecursionError):
        raise _refusal("The model file is damaged, or is not a model: it is not valid JSON") from None
    version = content.get("kmapp_model") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise _refusal("The file is not a kmapp model")
    if version > FORMAT:
        raise InputError(f"The model has format {version}, and this kmapp reads up to {FORMAT}. Upgrade kmapp.")
    try:
        return Model.model_validate(to_format_3(content) if version in (1, 2) else content)
    except ValidationError as error:
        first = error.errors()[0]
        where = f" at '{'.'.join(map(str, first['loc']))}'" if first["loc"] else ""
        raise _refusal(f"The model file is damaged{where}: {first['msg']}") from None
    except (LookupError, TypeError, ValueError, AttributeError):
        raise _refusal(f"The model file is damaged: it lacks a part of format {version}") from None


def _refusal(cause: str) -> InputError:
    return InputError(f"{cause}. Use the .json file that kmapp saved, or save the model again.", code="not-a-model")
