"""The presenter's own order, hidden slides and headlines."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kmapp.reports.layout.typeset import clean
from kmapp.reports.options import ReportOptions
from kmapp.reports.report import Slide


def keyed(slides: Iterable[Slide]) -> list[Slide]:
    """Each with the key that options call it by: "sizes", "segment-3", and for a second of its kind "comparison.2"."""
    seen, found = Counter[str](), []
    for slide in slides:
        stem = slide.section if slide.cluster is None else f"segment-{slide.cluster + 1}"
        seen[stem] += 1
        found.append(replace(slide, key=stem if seen[stem] == 1 else f"{stem}.{seen[stem]}"))
    return found


def in_order(slides: Sequence[Slide], order: Sequence[str]) -> list[Slide]:
    """Those that `order` names come first, and the rest follow as they were."""
    places = {key: at for at, key in enumerate(order)}
    return sorted(slides, key=lambda slide: places.get(slide.key, len(order)))


def headline_of(slide: Slide, options: ReportOptions) -> str:
    """One that is filed under the automatic headline lapses when that changes, so it cannot outlive its figures."""
    return clean(options.headlines.get(slide.title) or options.headlines.get(slide.key, "")) or slide.title


def arranged(slides: Sequence[Slide], options: ReportOptions) -> list[Slide]:
    kept = [slide for slide in in_order(slides, options.order) if slide.key not in options.hide]
    return [replace(slide, title=headline_of(slide, options)) for slide in kept]
