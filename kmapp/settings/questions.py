"""Notices that are questions: which are still open, and what an answer changes."""

from collections.abc import Hashable, Iterable
from typing import Any

from kmapp.errors import Answer, Notice
from kmapp.settings import Settings

_DEFAULTS = Settings()


def options_for(answer: Answer, settings: Settings) -> dict[str, Any]:
    """An answer about some columns keeps what is already set for the others."""
    present = settings.options()
    return {name: present[name] | value if isinstance(value, dict) else value for name, value in answer.options.items()}


def topic_of(question: Notice) -> Hashable:
    """What stays the same when a question is asked again in other words."""
    return (question.code, question.columns) if question.code else str(question)


def open_questions(notices: Iterable[Notice], settings: Settings) -> list[Notice]:
    """Those with answers, unless the settings already give one."""
    questions = {topic_of(notice): notice for notice in notices if notice.answers}
    return [one for one in questions.values() if not any(_is_given(answer, settings) for answer in one.answers)]


def _is_given(answer: Answer, settings: Settings) -> bool:
    """An answer that only repeats the defaults cannot be told from none."""
    return _holds(answer, settings) and not _holds(answer, _DEFAULTS)


def _holds(answer: Answer, settings: Settings) -> bool:
    return settings.with_options(**options_for(answer, settings)) == settings
