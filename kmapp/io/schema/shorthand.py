"""Numbers as people abbreviate them: $1.2K, 9 months, %12, and the accountant's dash for zero."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmapp.io.cells import CURRENCY, SPANS, Cells, matches

LETTERS = {"K": 1e3, "M": 1e6, "B": 1e9}
_MONEY = f"(?:{CURRENCY})"
_SPELLINGS = (
    (rf"^({_MONEY}) *-$|^- *({_MONEY})$", r"\1\2 0"),
    (r"руб\.?$", "₽"),
    (r"^%([-\d.,]+)$", r"\1%"),
    (rf"(\d ?(?:{'|'.join(SPANS)}))s$", r"\1"),
    (rf"({_MONEY} ?[\d.,]+) ?(?:m|mm|MM)$", r"\1M"),  # without a currency, it is metres
    (rf"(\d) ?k( ?{_MONEY}?\)?)$", r"\1K\2"),
    (rf"(\d) ?bn( ?{_MONEY}?\)?)$", r"\1B\2"),
)
_LETTERED = rf"(\d) ?%s( ?{_MONEY}?\)?)$"
_SURELY_A_SIZE = rf"\d[.,]\d+ ?[KMB]\)?$|{_MONEY}[- \d.,]+[KMB]\)?$|\d ?[KMB] ?{_MONEY}$"  # 12B alone may be a flat


def expanded(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The cells without their shorthand, and what each is to be multiplied by."""
    factors = np.ones(len(text))
    if not matches(text, "[-a-zA-Zр]|^%").any():
        return text, factors
    for old, new in _SPELLINGS:
        text = pc.replace_substring_regex(text, old, new, max_replacements=1)
    sure = "KMB" if matches(text, _SURELY_A_SIZE).any() else "KM" if matches(text, r"^\d+K$").any() else ""
    for letter in sure:
        factors[matches(text, _LETTERED % letter)] = LETTERS[letter]
        text = pc.replace_substring_regex(text, _LETTERED % letter, r"\1\2", max_replacements=1)
    return text, factors


def counts_spans(sample: list[str], cells: Cells, most_classes: int) -> bool:
    """Whether a column says '9 months' and the like, in too many ways for those to be classes."""
    spans = matches(pa.array(list(set(sample)), pa.string()), rf"^\s*[\d.,]+ ?({'|'.join(SPANS)})s?\s*$")
    return bool(spans.sum() > 2) and len(pc.unique(cells)) > most_classes
