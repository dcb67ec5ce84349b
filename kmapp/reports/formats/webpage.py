"""A report as HTML: the deck that the Present page shows, and one file that needs nothing but a browser."""

import base64
import hashlib
import math
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from kmapp.reports.layout import marks
from kmapp.reports.layout.slides import lay_out
from kmapp.reports.layout.typeset import clean
from kmapp.reports.report import Report


@cache
def asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


@cache
def font_faces() -> str:
    """CSS that carries the slides' font. It must be in the document itself: a shadow root ignores it."""
    rules = ["/* Arimo: Copyright 2010 Google Inc. SIL Open Font License 1.1 (openfontlicense.org). */"]
    for weight, style in ((400, "Regular"), (700, "Bold")):
        font = base64.b64encode(files(__package__).joinpath("assets", f"Arimo-{style}.woff2").read_bytes()).decode()
        source = f"url(data:font/woff2;base64,{font})"
        rules.append(f'@font-face {{ font-family: "Slide Sans"; font-weight: {weight}; src: {source}; }}')
    return "\n".join(rules)


def _length(points: float) -> str:
    """Relative to the slide, so that it looks the same at any size."""
    return f"{round(100 * points / marks.WIDTH, 3):g}cqw"


def _place(box: marks.Box) -> str:
    return ";".join(
        f"{side}:{_length(size)}" for side, size in zip(("left", "top", "width", "height"), box, strict=True)
    )


@cache
def _templates() -> Environment:
    loader = PackageLoader("kmapp.reports.formats", "assets")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters |= {"u": _length, "place": _place, "clean": clean, "ink": marks.ink_on}
    templates.filters["kind"] = lambda mark: type(mark).__name__
    templates.tests["finite"] = math.isfinite
    return templates


def slides(report: Report) -> str:
    laid_out = zip(report.slides, lay_out(report), strict=True)
    return _templates().get_template("slides.html").render(slides=laid_out, padding=marks.PADDING)


def render(report: Report) -> bytes:
    script = f"{asset('deck.js')}mount({{ parentElement: document }});"
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    css = f"{font_faces()}\n{asset('deck.css')}"
    parts = {"css": css, "controls": asset("controls.html"), "slides": slides(report), "script": script}
    return _templates().get_template("file.html").render(title=report.title, digest=digest, **parts).encode()
