"""The JavaScript, CSS and HTML that the pages carry inline."""

from functools import cache
from importlib.resources import files


@cache
def asset(*names: str) -> str:
    return "\n".join(files(__name__).joinpath(name).read_text(encoding="utf-8") for name in names)
