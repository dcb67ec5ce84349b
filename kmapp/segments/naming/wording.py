"""Column names as they would be said aloud."""

import re
from collections.abc import Iterable
from functools import lru_cache

_SPELT_OUT = {"avg": "average", "freq": "frequency", "qty": "quantity", "prods": "products", "trx": "transactions"}
_SPELT_OUT |= {"txn": "transactions", "txns": "transactions", "amt": "amount", "mnt": "amount"}
_SPELT_OUT |= {"pct": "share", "prc": "share", "oneoff": "one-off"}
_COUNTING = {"num", "nb", "n", "number", "count", "cnt"}
_COUNTED = {
    "visits",
    "orders",
    "transactions",
    "sessions",
    "calls",
    "tickets",
    "children",
    "items",
    "returns",
    "logins",
}
_SPANS = {"days", "weeks", "months", "years"}
_UNITS = {"mm", "cm", "km", "g", "kg", "usd", "eur", "gbp"}
_TRAILING = {"amount", "share"}  # "AmtWines" is said "wines amount"
_ADJECTIVES = (
    ({"length", "duration", "tenure", "time"}, ("short", "long")),
    ({"size", "area", "population"}, ("small", "large")),
)


def item(column: str) -> str:
    """A survey's grid repeats the question in every header, with what tells them apart in square brackets.

    A statement to agree with stands alone. Anything else keeps its question, since another grid may ask about it too.
    """
    grid = re.fullmatch(r"([^\[]*[?:？：]|(?:\S+ ){4,}\S+) ?\[([^\[\]]{3,})\]", column)
    if not grid or grid[2].lower() in _UNITS:
        return column
    return grid[2] if re.search("agree|statement", grid[1], re.IGNORECASE) else f"{grid[2]} – {grid[1].rstrip(':：')}"


def _words(column: str) -> list[str]:
    if " " in column.strip() and "_" not in column:
        words = column.split()
    else:
        words = (
            re.sub(r"(?<=[a-z]{2})(?=[A-Z][A-Za-z])|(?<=[a-z])\.(?=[A-Za-z])", " ", column).replace("_", " ").split()
        )
    shouted = column.isupper() and any(len(word) > 4 and word.isalpha() and word.isascii() for word in words)
    words = [
        word.lower() if shouted or (word.istitle() and word.isalpha() and len(word) > 2) else word for word in words
    ]
    words = [_SPELT_OUT.get(word.lower(), word) for word in words]
    return [*words[1:], words[0]] if len(words) > 1 and words[0] in _TRAILING and words[1] != "of" else words


@lru_cache(maxsize=20_000)
def spoken(column: str) -> str:
    """ONEOFF_PURCHASES is said as one-off purchases, and NumWebVisits as number of web visits."""
    words = _words(item(column)) or [column]
    if len(words) > 1 and words[0].lower() in _COUNTING and words[1] != "of":
        words = ["number of", *words[1:]]
    if len(words) > 1 and words[-2] in _COUNTED and words[-1] in ("day", "week", "month", "year"):
        words.insert(-1, "per")
    if len(words) > 1 and words[-1] in _UNITS:
        words[-1] = f"({words[-1]})"
    return " ".join(words)


def headed(column: str) -> str:
    """The spoken name, to start a sentence or to label a line of a table or chart."""
    return capitalised(spoken(column))


def respoken(conditions: Iterable[str], columns: Iterable[str]) -> str:
    """A rule whose conditions each start with a column, with those columns as they are spoken."""
    columns, said = sorted(columns, key=len, reverse=True), []
    for condition in conditions:
        column = next((column for column in columns if condition.startswith(f"{column} ")), "")
        said.append(spoken(column) + condition.removeprefix(column))
    return capitalised(" and ".join(said))


def subject(column: str) -> str:
    """The spoken name without units, for a segment's name."""
    said = spoken(column)
    return re.sub(r"^number of | count$", "", re.sub(r"\s+[(\[][^()\[\]]*[)\]]$", "", said))


def poles(column: str) -> tuple[str, str]:
    """What to call a segment that is low, and one that is high, in this column."""
    topic, words = subject(column), set(spoken(column).lower().split())
    if topic in ("age", "customer age"):
        return "younger", "older"
    if words & {"birth", "born", "dob"} and words & {"year", "date", "dob"}:
        return "older", "younger"
    if since := re.fullmatch(r"(?:days|weeks|months|time) since (?:last )?(.+)", topic):
        return f"recent {since[1]}", f"no recent {since[1]}"
    if (
        words & _COUNTING
        or topic.split()[-1] in _COUNTED
        or topic.split()[0] in _SPANS
        or (topic.split()[0] in _COUNTED and "per" in words)
    ):
        return f"few {topic}", f"many {topic}"
    low, high = next((pair for nouns, pair in _ADJECTIVES if topic.split()[-1] in nouns), ("low", "high"))
    return f"{low} {topic}", f"{high} {topic}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
