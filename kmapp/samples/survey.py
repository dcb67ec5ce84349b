"""An invented survey of shoppers, coded and labelled as an SPSS file would be."""

import numpy as np
import pandas as pd

from kmapp.io.schema.codebook import Entry

# A question, and how far it draws each of four kinds of shopper towards the top of its scale.
_IMPORTANCE = {
    "low prices": (1, -1, 0, -1),
    "special offers": (1, -1, -1, -1),
    "own-label goods": (1, -1, -1, 0),
    "home delivery": (-1, 1, -1, -1),
    "a quick checkout": (0, 1, -1, -1),
    "late opening": (-1, 1, -1, 0),
    "local produce": (-1, -1, 1, 0),
    "organic food": (-1, 0, 1, -1),
    "less packaging": (-1, -1, 1, -1),
    "helpful staff": (-1, -1, 0, 1),
    "easy parking": (0, -1, -1, 1),
    "familiar brands": (-1, 0, -1, 1),
}
# An option, and the share of each kind that ticks it.
_SHOPS = {
    "Discounter": (0.85, 0.3, 0.2, 0.35),
    "Supermarket": (0.6, 0.65, 0.5, 0.9),
    "Online": (0.1, 0.8, 0.25, 0.08),
    "Market": (0.2, 0.08, 0.7, 0.25),
    "Corner shop": (0.25, 0.5, 0.3, 0.45),
}
_SHARES, _AGES = (0.3, 0.2, 0.2, 0.3), (2.3, 1.7, 2.4, 3.4)
_DONT_KNOW = 9
_SCALE = ("Very important", "Quite important", "Neither", "Not very important", "Not at all important")


def shoppers(rows: int = 1200, seed: int = 0) -> pd.DataFrame:
    """1 is the top of the scale. The young are under-sampled, and weigh more."""
    rng = np.random.default_rng(seed)
    kind = rng.choice(len(_SHARES), rows, p=_SHARES)
    age = rng.normal(np.array(_AGES)[kind], 0.9).round().clip(1, 4)
    weight = rng.lognormal(0, 0.2, rows) / np.sqrt(age)
    columns = {"ID": np.arange(1001, 1001 + rows), "S1": age, "S2": rng.integers(1, 3, rows)}
    for number, pulls in enumerate(_IMPORTANCE.values(), 1):
        answers = rng.normal(2.7 - 1.1 * np.array(pulls)[kind], 0.85).round().clip(1, len(_SCALE))
        columns[f"Q1_{number}"] = np.where(rng.random(rows) < 0.015, _DONT_KNOW, answers)
    for number, shares in enumerate(_SHOPS.values(), 1):
        columns[f"Q2_{number}"] = (rng.random(rows) < np.array(shares)[kind]).astype(int)
    return pd.DataFrame(columns | {"Weight": weight / weight.mean()})


def codebook() -> dict[str, Entry]:
    entries = {
        "S1": Entry("Age", dict(enumerate(("18 to 29", "30 to 44", "45 to 59", "60 or over"), 1))),
        "S2": Entry("Gender", {1: "Woman", 2: "Man"}),
        "Weight": Entry(is_weight=True),
    }
    scale = dict(enumerate(_SCALE, 1)) | {_DONT_KNOW: "Don't know"}
    for number, topic in enumerate(_IMPORTANCE, 1):
        entries[f"Q1_{number}"] = Entry(f"How important is this to you? - {topic}", scale)
    for number, shop in enumerate(_SHOPS, 1):
        entries[f"Q2_{number}"] = Entry(f"Used last month: {shop}", {0: "No", 1: "Yes"})
    return entries
