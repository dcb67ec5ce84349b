"""Users' text, made safe for the many Streamlit elements that render Markdown."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~$&]|^[-+=]|:(?=[A-Za-z])")
_LIST_NUMBER = re.compile(r"^(\d+)([.)](?: |$))")
# Links, emoji codes and arrows are found after backslashes are resolved, so an invisible joiner breaks them up.
_AFTER_ESCAPES = re.compile(
    r":(?=//|[\w+/-]+:)|www(?=\.)|@(?=\w)|(?<!\S)(?:[<>~](?==)|<(?=-)|-(?=[->]))", re.IGNORECASE
)


def plain(text: object) -> str:
    """Markdown that shows exactly `text`, on one line: no link, image, formula, emoji or emphasis."""
    line = " ".join(str(text).split())
    line = _MARKUP.sub(r"\\\g<0>", _AFTER_ESCAPES.sub("\\g<0>\u2060", line))
    return _LIST_NUMBER.sub(r"\1\\\2", line)


def told(message: object) -> str:
    """A notice or refusal for the page, without the command line's name for the option that it mentions."""
    return plain(re.sub(r" \(--[\w-]+[^()]*\)", "", str(message)))
