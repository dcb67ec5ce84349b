"""What kmapp tells people: refusals, and notices of what it decided for them.

The sentence is for people. Code reads the fields, never the sentence.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy, and is shown as it is.

    Attributes
    ----------
    code : str
        What kind of refusal it is, such as ``"missing-column"``; empty if only the message tells.
    column : str or None
        The column at fault.
    line : int or None
        The line of the file, or the row of the table, counted from 1.
    option : str or None
        The setting that mends it, as a keyword of `analyze`.

    Examples
    --------
    >>> import kmapp
    >>> try:
    ...     kmapp.analyze(kmapp.load_sample("iris"), columns=["Petals"])
    ... except kmapp.InputError as error:
    ...     print(error.code, error.column)
    missing-column Petals
    """

    def __init__(
        self,
        message: str,
        *,
        code: str = "",
        column: str | None = None,
        line: int | None = None,
        option: str | None = None,
    ) -> None:
        super().__init__(message)
        self.code, self.column, self.line, self.option = code, column, line, option

    def reworded(self, message: str) -> Self:
        """The same fields with another message.

        Examples
        --------
        >>> InputError("No such column.", column="Age").reworded("In part 2: no such column.").column
        'Age'
        """
        return type(self)(message, **vars(self))


class Answer(NamedTuple):
    """One way to settle a notice's doubt: a few words for a button, and the settings that it changes."""

    label: str
    options: dict[str, Any]


class Notice(str):
    """One plain sentence about an automatic decision.

    Attributes
    ----------
    warning : bool
        Whether the reader should check it.
    code : str
        What kind of decision it is, such as ``"rows-left-out"``; empty if only the sentence tells.
    columns : tuple of str
        The columns that it concerns.
    line : int or None
        The line of the file, or the row of the table, counted from 1.
    option : str or None
        The setting that overrides the decision, as a keyword of `analyze`.
    answers : tuple of Answer
        Where the evidence was thin and the guess changes the result, the notice is a question. The first answer
        is the one that was assumed.
    advice : str
        The closing words that tell the analyst what to do about it. They are added to the text, and slides drop them.
    quotes : tuple of str
        The parts of the text that repeat a cell, exactly as they appear in it. Slides mask them.

    Examples
    --------
    >>> import kmapp
    >>> result = kmapp.analyze(kmapp.load_sample("iris"), k=8, max_iter=1)
    >>> [(notice.code, notice.option) for notice in result.notices if notice.warning]
    [('iteration-limit', 'max_iter')]
    """

    warning: bool
    code: str
    columns: tuple[str, ...]
    line: int | None
    option: str | None
    answers: tuple[Answer, ...]
    advice: str
    quotes: tuple[str, ...]

    def __new__(
        cls,
        text: str,
        warning: bool = False,
        *,
        code: str = "",
        columns: Iterable[str] = (),
        line: int | None = None,
        option: str | None = None,
        answers: Iterable[Answer] = (),
        advice: str = "",
        quotes: Iterable[str] = (),
    ) -> Self:
        notice = super().__new__(cls, text if text.endswith(advice) else f"{text} {advice}")
        notice.advice, notice.quotes = advice, tuple(quotes)
        notice.warning, notice.code, notice.columns = warning, code, tuple(columns)
        notice.line, notice.option, notice.answers = line, option, tuple(answers)
        return notice

    def reworded(self, text: str) -> Self:
        """The same fields with another sentence.

        Examples
        --------
        >>> Notice("3 rows were clipped.", code="rows-clipped").reworded("Some rows were clipped.").code
        'rows-clipped'
        """
        return type(self)(text, **vars(self))
