"""How much room text takes in Arial and in Arimo, so that it is fitted once for PowerPoint and the browser."""

import re
import unicodedata
from functools import lru_cache

LEADING = 1.2
_BOLD, _SLACK = 1.08, 0.97  # renderers differ a little in their fonts and in where they break
_ASCII = {
    letter: hundredths / 100
    for hundredths, letters in {
        23: "'ijl",
        28: " !,./:;I[\\]ft|",
        35: '()-`r{}"',
        50: "Jcksvxyz*^",
        56: "#$0123456789?L_abdeghnopqu",
        61: "FTZ+<=>~",
        67: "&ABEKPSVXY",
        72: "CDHNRUw",
        83: "GOQMm",
        95: "%W@",
    }.items()
    for letter in letters
}
_FULL_WIDTH, _OTHER_CAPITAL, _OTHER_LETTER = 1.05, 0.76, 0.6  # ems
_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_PIECES = re.compile("[\u2e80-\ud7ff\uff00-\uffef][，。、：；）”]? ?|[^ \u2e80-\ud7ff\uff00-\uffef]+ ?")


def clean(text: str) -> str:
    """On one line, and without the characters that an Office file cannot hold."""
    return " ".join(_NOT_IN_XML.sub("", " ".join(text.split())).split())


def paragraphs(text: str) -> list[str]:
    """The lines that its writer made, each clean, without the empty ones."""
    return list(filter(None, map(clean, text.splitlines())))


@lru_cache(maxsize=4096)
def _letter(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0.0
    if letter in _ASCII:
        return _ASCII[letter]
    if unicodedata.east_asian_width(letter) in "WF" or letter in "…—":
        return _FULL_WIDTH
    return _OTHER_CAPITAL if letter.isupper() else _OTHER_LETTER


def width(text: str, bold: bool = False) -> float:
    """In ems."""
    return sum(map(_letter, text)) * (_BOLD if bold else 1) / _SLACK


def lines(text: str, size: float, room: float, bold: bool = False) -> int:
    """How many lines clean text wraps to."""
    room, used, count = room / size, 0.0, 1
    for piece in _PIECES.findall(text):
        if used and used + width(piece.rstrip(), bold) > room:
            used, count = 0.0, count + 1
        if width(piece.rstrip(), bold) <= room:
            used += width(piece, bold)
            continue
        for letter in piece:  # a word longer than the line breaks anywhere
            if used + width(letter, bold) > room:
                used, count = 0.0, count + 1
            used += width(letter, bold)
    return count


def cut(text: str, size: float, room: float, most_lines: int, bold: bool = False) -> str:
    """As much of the text as fits."""
    text = clean(text)
    if lines(text, size, room, bold) <= most_lines:
        return text
    low, high = 0, len(text)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if lines(f"{text[:middle]}…", size, room, bold) <= most_lines else (low, middle)
    return f"{text[:low].rstrip(' ,;:(')}…"


def fit(texts: list[str], room: float, height: float, sizes: range, bold: bool = False) -> tuple[int, list[str]]:
    """The largest size at which each text fits such a box; at the smallest, the texts are cut to fit."""
    texts = [clean(text) for text in texts]

    def most(size: int) -> int:
        return max(1, int(height / (size * LEADING)))

    def fits(size: int) -> bool:
        words_fit = all(width(word, bold) * size <= room for text in texts for word in _PIECES.findall(text))
        return words_fit and all(lines(text, size, room, bold) <= most(size) for text in texts)

    size = next(filter(fits, reversed(sizes)), sizes[0])
    return size, [cut(text, size, room, most(size), bold) for text in texts]
