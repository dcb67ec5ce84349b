"""A sheet of exercises and its worked key, each as one HTML file to print."""

from collections.abc import Callable
from html import escape

from kmapp.teaching.exercises.problems import KINDS, exercises
from kmapp.teaching.exercises.sketch import sketch
from kmapp.teaching.exercises.worked import Step

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 46em; margin: 1.5em auto; padding: 0 1em; font: 10.5pt/1.4 "Helvetica Neue", Arial, sans-serif; }}
@page {{ margin: 14mm; }}
h1 {{ font-size: 1.5em; }}
h2 {{ margin: 0.7em 0 0; font-size: 1.15em; }}
svg {{ max-width: 100%; }}
.columns-2 svg {{ float: right; }}
section {{ display: flow-root; border-top: 1px solid #999; }}
section:has(.blank), ol > li {{ break-inside: avoid; }}
h2, p, svg {{ break-after: avoid; }}
p {{ margin: 0.4em 0; }}
ol > li {{ margin-bottom: 0.5em; }}
ul {{ margin: 0.2em 0; padding: 0; font-size: 0.82em; list-style: none; }}
.answer {{ display: inline-block; margin-left: 0.8em; }}
.points {{ font-weight: 600; }}
.blank {{ display: inline-block; margin: 0.6em 0.7em 0 0; }}
.blank::after {{ content: ""; display: inline-block; width: 2.8em; margin-left: 0.3em; border-bottom: 1px solid; }}
</style>
<h1>{title}</h1>
<p>{note}</p>
{sections}
</html>
"""


def sheet(count: int, seed: int) -> str:
    note = f"To check your work, open Playground in kmapp, then Exercises, and choose sheet {seed}."
    return _page(f"k-means exercises, sheet {seed}", note, count, seed, _to_fill)


def worked_key(count: int, seed: int) -> str:
    note = "Points are assigned by squared distance, which orders the centres as distance does."
    return _page(f"Key to k-means exercises, sheet {seed}", note, count, seed, _worked)


def _page(title: str, note: str, count: int, seed: int, show: Callable[[Step], str]) -> str:
    sections = []
    for number, exercise in enumerate(exercises(count, seed), 1):
        steps = "".join(f"<li><b>{escape(step.title)}.</b> {show(step)}</li>" for step in exercise.steps)
        sections.append(
            f'<section class="columns-{exercise.points.shape[1]}"><h2>{number}. {KINDS[exercise.kind].title}</h2>'
            f'<p class="points">{exercise.statement}</p>{sketch(exercise)}'
            f"<p>{escape(exercise.task)}</p><ol>{steps}</ol></section>"
        )
    return _PAGE.format(title=title, note=note, sections="\n".join(sections))


def _to_fill(step: Step) -> str:
    blanks = "".join(f'<span class="blank">{blank.label}</span>' for blank in step.blanks)
    return f"{escape(step.ask)}<br>{blanks}"


def _worked(step: Step) -> str:
    lines = "".join(f"<li>{escape(blank.working)}</li>" for blank in step.blanks)
    answers = "".join(f'<span class="answer">{blank.label}: <b>{blank.shown}</b></span>' for blank in step.blanks)
    return f"{answers}<ul>{lines}</ul>"
