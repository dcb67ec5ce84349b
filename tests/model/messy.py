"""Random tables in which each cell has a known value, and is written in one of the ways that people write it."""

import random
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
LEVELS = (["NA", "EMEA", "APAC", "LATAM"], ["Zürich", "New York", "O'Fallon", "São Paulo"], ["Gold", "Basic", "None"])
NO_NUMBER = ["", "n/a", "NA", "-", "#DIV/0!", "null"]
DATE_FORMS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y-%m-%d", "%d %b %Y")
_OTHER_MARKS = str.maketrans(".,", ",.")


@dataclass(frozen=True)
class Cell:
    value: object  # None if it is missing
    text: str  # with a decimal point

    def written(self, decimal):
        is_number = isinstance(self.value, float)
        return self.text.translate(_OTHER_MARKS) if is_number and decimal == "," else self.text


class Messy:
    """The seed settles what a table's columns are like. `rows` draws from it, and `neighbours` are at odds with it."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.decimal, self.levels, self.date_form = ".,"[seed % 2], LEVELS[seed % 3], DATE_FORMS[seed % 5]
        self.money = rng.choice(["${}", "{} €", "£{}", "{} USD"])
        self.measure = rng.choice(["{}%", "{} kg", "{} months"])
        self.flags = rng.choice([("False", "True"), ("No", "Yes")])

    def rows(self, count, slips=0.15):
        return [self._row(self.rng.randrange(3), slips) for _ in range(count)]

    def _row(self, group, slips):
        rng = self.rng
        money, visits = round(rng.gauss(1500 * group, 900), 2), float(rng.randrange(300, 1500) * (group + 1))
        rate, size = round(rng.uniform(0.5, 2) + group, 3), round(rng.uniform(5, 40) + 15 * group, 1)
        day = datetime(2023, 1, 1) + timedelta(rng.randrange(200) + 100 * group)
        amount = self.money.format(f"{abs(money):,.2f}")
        flag = rng.random() < 0.2 + 0.3 * group
        row = {
            "Spend": Cell(money, rng.choice([f"({amount})", f"-{amount}"]) if money < 0 else amount),
            "Visits": Cell(visits, rng.choice([f"{visits:,.0f}", f"{visits:.0f}", f" {visits:.0f} "])),
            "Rate": Cell(rate, f"{rate:.3f}"),
            "Size": Cell(size, self.measure.format(size)),
            "Joined": Cell(day, day.strftime(self.date_form)),
            "Market": self._word(self.levels[min(len(self.levels) - 1, group + rng.randrange(2))], slips),
            "Member": self._word(self.flags[flag], slips),
            "Happy": self._word(SCALE[group + rng.randrange(3)], slips),
        }
        for name, cell in row.items():
            if rng.random() < slips / 2:
                row[name] = Cell(None, "" if isinstance(cell.value, str) else rng.choice(NO_NUMBER))
        return row

    def _word(self, word, slips):
        forms = [f" {word}\u00a0", word.replace(" ", "\u00a0"), unicodedata.normalize("NFD", word)]
        forms += [word.upper(), word.lower()] if len(word) > 2 else []
        return Cell(word, self.rng.choice(forms) if self.rng.random() < slips else word)

    def neighbours(self):
        """Rows that would lead a reader who guesses afresh to read the others differently."""
        wrong = {
            "Spend": ["7561,5", "¥40", "soon", "1.2K"],
            "Visits": ["7561,5", "12.5", "007", "1e300"],
            "Rate": ["1,5", "1.5", "1 234 567", "TRUE"],
            "Size": ["5 years", "0,125", "12B", "3:12"],
            "Joined": ["25/01/2023", "01/25/2023", "45000", "never"],
            "Market": [level.lower() for level in self.levels] + ["Mars", "12", "N/A"],
            "Member": ["1", "maybe", "0.0"],
            "Happy": ["3", "Don't know", "AGREE"],
        }
        odd = [{name: Cell(None, self.rng.choice(texts)) for name, texts in wrong.items()} for _ in range(4)]
        return [dict.fromkeys(wrong, Cell(None, "")), *odd]


def as_text(rows, decimal):
    return pd.DataFrame([{name: cell.written(decimal) for name, cell in row.items()} for row in rows], dtype="str")


def as_values(rows):
    """The clean table, with a type for each column."""
    frame = pd.DataFrame([{name: cell.value for name, cell in row.items()} for row in rows])
    types = (
        dict.fromkeys(frame, float) | {"Joined": "datetime64[us]"} | dict.fromkeys(["Market", "Member", "Happy"], "str")
    )
    return frame.astype(types)


def as_csv(rows, decimal):
    return as_text(rows, decimal).to_csv(index=False, sep=";" if decimal == "," else ",").encode()
