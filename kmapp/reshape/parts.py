"""Which column of a table of transactions says who, when and how much. Names nominate, and the values choose."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from kmapp.errors import InputError
from kmapp.io.table import require_columns
from kmapp.lexicon import transactions as lexicon
from kmapp.settings import Shaping

PARTS = ("customer", "date", "amount", "quantity", "price", "order")

FEWEST_CUSTOMERS = 3
MOST_CUSTOMERS_A_LINE = 0.9  # with more, hardly anyone comes back
FEWEST_LINES = 20  # on fewer, the values can overrule no name
MOSTLY = 0.8  # of the lines
STEADY = 0.95  # of the returning customers have one value, so it is a fact about them and not about the line
MOST_CODES = 12
LARGEST_QUANTITY = 100  # for the median line
MOST_NUMBERS = 15  # columns that are tried as factors of each other
PRODUCT_WITHIN = 0.01  # relative; prices are rounded
FOLLOWS = 0.5  # correlation between the logarithms of a total and of price times quantity
SMALLEST_TOTAL = 0.5  # as a share of price times quantity; less is a charge or a discount

SPREADSHEET_DAYS = (20_000, 80_000)
WRITTEN_DAYS = (19_000_101, 21_001_231)  # 20240131
UNIX_SECONDS = (3e8, 4e9)


def find_parts(frame: pd.DataFrame, shaping: Shaping) -> dict[str, str]:
    """The column for each part that has one: as the user named it, or else as its name and values suggest."""
    found = chosen_parts(frame, shaping)
    lines = _Lines(frame, found)
    for part, find in (("customer", lines.customer), ("order", lines.order), ("date", lines.date)):
        if part not in found and (name := find()) is not None:
            found[part] = name
    found |= lines.money()
    return {part: found[part] for part in PARTS if part in found and (part != "price" or "amount" not in found)}


def lacking(parts: dict[str, str]) -> list[str]:
    have = {*parts, "amount"} if "price" in parts else set(parts)
    return [part for part in ("customer", "date", "amount") if part not in have]


def spend_formula(parts: dict[str, str]) -> str:
    factors = ["amount"] if "amount" in parts else ["quantity", "price"]
    return " × ".join(f"'{parts[part]}'" for part in factors if part in parts)


def look_like_transactions(frame: pd.DataFrame) -> dict[str, str]:
    """The parts, if all are there and customers come back; else nothing."""
    customer = _Lines(frame, {}).customer()
    if customer is None or not _comes_back(frame[customer]):
        return {}
    parts = find_parts(frame, Shaping())
    return {} if lacking(parts) else parts


def _comes_back(customers: pd.Series) -> bool:
    return bool(FEWEST_CUSTOMERS <= customers.nunique() <= MOST_CUSTOMERS_A_LINE * customers.count())


def as_dates(cells: pd.Series) -> pd.Series | None:
    """Numbers are dates where they all lie in the range of one way to write them, and those ranges do not overlap."""
    if not _is_numeric(cells):
        return cells.dt.tz_localize(None) if cells.dtype.kind == "M" else None
    low, high = cells.min(), cells.max()
    if SPREADSHEET_DAYS[0] <= low <= high <= SPREADSHEET_DAYS[1]:
        return pd.to_datetime(cells, unit="D", origin="1899-12-30")
    if WRITTEN_DAYS[0] <= low <= high <= WRITTEN_DAYS[1]:
        return pd.to_datetime((cells // 1).astype("Int64").astype("str"), format="%Y%m%d", errors="coerce")
    for per_second in (1, 1000):
        if UNIX_SECONDS[0] <= low / per_second <= high / per_second <= UNIX_SECONDS[1]:
            return pd.to_datetime(cells // per_second, unit="s")
    return None


def _is_numeric(cells: pd.Series) -> bool:
    return cells.dtype.kind in "iuf"


def chosen_parts(frame: pd.DataFrame, shaping: Shaping) -> dict[str, str]:
    chosen = {part: name for part in PARTS if (name := getattr(shaping, f"{part}_column")) is not None}
    require_columns(frame, chosen.values())
    for part, name in chosen.items():
        if part in ("customer", "order"):
            continue
        if as_dates(frame[name]) is None if part == "date" else not _is_numeric(frame[name]):
            holds = "dates" if part == "date" else "numbers"
            raise InputError(
                f"'{name}' does not hold {holds}, so it cannot be the {part}. Choose another column.",
                code="wrong-type",
                column=name,
                option=f"{part}_column",
            )
    return chosen


def letters_of(name: str) -> str:
    """In lower case, without accents, a closing currency or anything in brackets: the form that the lexicon has."""
    letters = re.sub(r"\(.*?\)|[\W\d_]|(usd|eur|gbp)$", "", unicodedata.normalize("NFKD", name).casefold())
    return unicodedata.normalize("NFC", letters)


class _Lines:
    """A table of lines, and the parts that are settled so far. Ties go by name, never by a column's position."""

    def __init__(self, frame: pd.DataFrame, found: dict[str, str]) -> None:
        self.frame, self.found = frame, found
        self.letters = {name: letters_of(name) for name in sorted(map(str, frame.columns))}

    def _free(self) -> list[str]:
        return [name for name in self.letters if name not in self.found.values()]

    def _rank(self, part: str, name: str) -> int | None:
        """Which of the part's patterns is the first to match the name."""
        matching = (at for at, pattern in enumerate(lexicon.NAMES[part]) if re.fullmatch(pattern, self.letters[name]))
        return next(matching, None)

    def _named(self, part: str, among: Iterable[str]) -> list[str]:
        """Those that are named like the part, the likeliest first."""
        ranks = {name: rank for name in among if (rank := self._rank(part, name)) is not None}
        return sorted(ranks, key=ranks.__getitem__)

    def _says(self, pattern: str, name: str) -> bool:
        return bool(re.search(pattern, self.letters[name]))

    def _keys(self, part: str) -> list[str]:
        return [name for name in self._named(part, self._free()) if self.frame[name].dtype.kind in "iufO"]

    def customer(self) -> str | None:
        """Of equally likely names, the one that tells most people apart."""
        names = self._keys("customer")
        return min(names, key=lambda name: (self._rank("customer", name), -self.frame[name].nunique()), default=None)

    def order(self) -> str | None:
        return next(iter(self._keys("order")), None)

    def _belongs_to_customer(self, name: str) -> bool:
        """As a signup date or a lifetime total does."""
        if "customer" not in self.found:
            return False
        by_customer = self.frame[name].groupby(self.frame[self.found["customer"]]).agg(["count", "min", "max"])
        returning = by_customer[by_customer["count"] > 1]
        return bool(len(returning) and (returning["min"] == returning["max"]).mean() >= STEADY)

    def date(self) -> str | None:
        """The order's date differs between a customer's lines, is always there, and comes before its shipping."""
        dated = [name for name in self._free() if self.frame[name].dtype.kind == "M" or self._says(lexicon.DATED, name)]
        dates = {name: days for name in dated if (days := as_dates(self.frame[name])) is not None and days.count()}
        if len(dates) < 2:
            return next(iter(dates), None)

        def preference(name: str) -> tuple[bool, bool, bool, bool, pd.Timestamp]:
            return (
                self._belongs_to_customer(name),
                dates[name].count() < MOSTLY * len(self.frame),
                self._says(lexicon.SIDE_DATE, name),
                self._rank("date", name) is None,
                dates[name].median(),
            )

        return min(dates, key=preference)

    def money(self) -> dict[str, str]:
        """The parts so far, with the amount, quantity and price."""
        numbers = [name for name in self._free() if _is_numeric(self.frame[name]) and self._is_mostly_positive(name)]
        found = dict(self.found)
        sums = [name for name in numbers if not self._says(lexicon.NOT_MONEY, name) or self._rank("amount", name) == 0]
        if "quantity" not in found and (quantities := self._mainly("quantity", numbers)):
            found["quantity"] = quantities[0]
        if "amount" in found or "price" in found:
            return found
        if product := self._product(numbers, found.get("quantity")):
            return product | found
        sums = [name for name in sums if name != found.get("quantity")]
        named = self._mainly("amount", sums)
        amounts = [name for name in named if self._could_be_money(name)]
        amounts = amounts or [name for name in named if self._rank("amount", name) == 0]  # as with a fixed subscription
        prices = [name for name in self._mainly("price", sums) if self._rank("amount", name) != 0]
        if prices:
            amounts = [name for name in amounts if name != prices[0]]
            amounts = [name for name in amounts if self._is_total(name, prices[0], found.get("quantity"))]
        if amounts:
            return found | {"amount": amounts[0]}
        return found | {"price": prices[0]} if prices else found

    def _is_mostly_positive(self, name: str) -> bool:
        """A refund is zero or blank on most lines. In a handful of lines, one return or blank is a large share."""
        positive = (self.frame[name] > 0).mean()
        return bool(positive > 0.5 or (positive > 0 and len(self.frame) < FEWEST_LINES))

    def _mainly(self, part: str, among: list[str]) -> list[str]:
        """Those named like the part: side amounts last, then by the name, then the largest first."""

        def preference(name: str) -> tuple[bool, int | None, float]:
            return self._says(lexicon.SIDE_AMOUNT, name), self._rank(part, name), -self.frame[name].abs().median()

        return sorted(self._named(part, among), key=preference)

    def _could_be_money(self, name: str) -> bool:
        """Not a few numbered codes, nor a fact about the customer."""
        cells = self.frame[name]
        if len(cells) < FEWEST_LINES:
            return True
        distinct = cells.dropna().unique()
        numbered = (distinct % 1 == 0).all() and np.ptp(distinct) < 2 * len(distinct) and len(distinct) <= MOST_CODES
        return not numbered and not self._belongs_to_customer(name)

    def _is_total(self, name: str, price: str, quantity: str | None) -> bool:
        """A total rises with price times quantity and is about as large, whatever discount or tax is in it."""
        if self._says(lexicon.SIDE_AMOUNT, name) and not self._says(lexicon.SIDE_AMOUNT, price):
            return False
        worth = self.frame[price].astype(float) * (self.frame[quantity] if quantity else 1)
        both = (worth > 0) & (self.frame[name] > 0)
        worth, totals = worth[both], self.frame[name][both]
        if len(worth) < FEWEST_LINES or worth.nunique() == 1 or totals.nunique() == 1:
            return self._rank("amount", name) == 0
        large_enough = (totals / worth).median() >= SMALLEST_TOTAL
        follows = np.corrcoef(np.log(worth), np.log(totals))[0, 1] >= FOLLOWS
        # With no quantity to go by, a plain "Total" may be many units of a cheap item.
        return bool(large_enough and (follows or (quantity is None and self._rank("amount", name) == 0)))

    def _product(self, numbers: list[str], quantity: str | None) -> dict[str, str]:
        """Under any names: an amount that is a whole quantity times a price. Of revenue and cost, the larger."""
        if len(self.frame) < FEWEST_LINES or not 3 <= len(numbers) <= MOST_NUMBERS or self._has_plain_total(numbers):
            return {}
        sizes = {name: np.abs(self.frame[name].to_numpy(float, na_value=0)) for name in numbers}
        sums = {name: values.sum() for name, values in sizes.items()}
        counts = [quantity] if quantity in sizes else [name for name in numbers if _could_count(sizes[name])]
        products = []
        for count, price in ((count, price) for count in counts for price in numbers if price != count):
            worth = sizes[count] * sizes[price]
            for total in (name for name in numbers if name not in (count, price)):
                if 0.5 < worth.sum() / sums[total] < 2 and not self._says(lexicon.SIDE_AMOUNT, total):
                    agrees = np.abs(worth - sizes[total]) <= PRODUCT_WITHIN * sizes[total]
                    if agrees.mean() >= MOSTLY and agrees[sizes[count] > 1].sum() > 0.5 * (sizes[count] > 1).sum():
                        products.append((sums[total], -sums[count], total, count))
        if not products:
            return {}
        *_, total, count = max(products)
        return {"amount": total, "quantity": count}

    def _has_plain_total(self, numbers: list[str]) -> bool:
        """A column called "Total" beside a price is checked against it, and wins over a subtotal before discount."""
        named = any(self._rank("price", name) is not None for name in numbers)
        return named and any(self._rank("amount", name) == 0 for name in numbers)


def _could_count(values: np.ndarray) -> bool:
    return bool((values % 1 == 0).all() and np.median(values) <= LARGEST_QUANTITY)
