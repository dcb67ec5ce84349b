"""What kmapp tells people: refusals, and notices of what it decided for them."""

from typing import Self


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy, and is shown as it is."""


class Notice(str):
    """One plain sentence about an automatic decision. A warning is one that the reader should check."""

    warning: bool

    def __new__(cls, text: str, warning: bool = False) -> Self:
        notice = super().__new__(cls, text)
        notice.warning = warning
        return notice
