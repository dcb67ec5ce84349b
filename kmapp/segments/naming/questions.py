"""Columns that have labels, called by their questions: in the questions' words, without what a battery repeats."""

from collections import Counter
from dataclasses import replace

from kmapp.prepare.questionnaire.batteries import battery_members
from kmapp.prepare.questionnaire.questions import stem_and_items, without_number
from kmapp.prepare.roles.plan import Plan
from kmapp.segments.naming.wording import ColumnName, column_names

_SHORT_STEM, _LONGEST_SUBJECT = 45, 80  # characters


def named_columns(plan: Plan) -> dict[str, ColumnName]:
    """No two are said alike: they fall back on the whole question, and then add the column's name."""
    names = column_names(plan)
    whole = {name: without_number(column.label) for name, column in plan.items() if column.label}
    short, parts = dict(whole), {}
    for members in battery_members(plan).values():
        stem, items = stem_and_items([plan[name].label or name for name in members])
        for name, item in zip(members, items, strict=True):
            if stem:
                parts[name] = _cut(stem, _SHORT_STEM), item
            # A scale's words say what was asked, as does the fit. A tick or an amount needs its question.
            is_fitted_rating = plan[name].kind == "rating" and plan[name].role == "fit"
            if name in whole and stem and (plan[name].steps or is_fitted_rating):
                short[name] = item
            elif name in whole and len(stem) > _SHORT_STEM:
                short[name] = f"{item} – {_cut(stem, _SHORT_STEM)}"
    said = {name: short.get(name, names[name].spoken) for name in plan}
    for fuller in (whole, {name: f"{question} ({name})" for name, question in whole.items()}):
        times = Counter(text.casefold() for text in said.values())
        said |= {name: fuller[name] for name in whole if times[said[name].casefold()] > 1}
    names |= {name: _as_name(name, said[name], is_item=name in parts) for name in whole}
    uses = Counter(item for _, item in parts.values())
    for name, (stem, item) in parts.items():
        names[name] = replace(names[name], stem=stem, item=item)
        if name in whole and len(said[name]) > _SHORT_STEM and uses[item] == 1:  # too long for a segment's name
            subject = _cut(item, _LONGEST_SUBJECT) if len(item) > 1 else name
            names[name] = replace(names[name], subject=subject, low=f"{subject}: low", high=f"{subject}: high")
    return names


def _as_name(column: str, question: str, is_item: bool) -> ColumnName:
    """A label of a word or two, such as "Age", reads as a column of that name would."""
    if len(question.split()) <= 2 and not is_item and not question.endswith(")"):
        return replace(column_names([question])[question], column=column, spoken=question)
    subject = _cut(question, _LONGEST_SUBJECT)
    return ColumnName(column, question, subject, f"{subject}: low", f"{subject}: high", is_label=True)


def _cut(text: str, most: int) -> str:
    """The middle goes, since what tells a question from its neighbours is at one end or the other."""
    if len(text) <= most:
        return text
    return f"{text[: most // 2].rsplit(' ', 1)[0]} … {text[-most // 2 :].split(' ', 1)[-1]}"
