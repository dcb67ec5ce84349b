"""Which column of a table of transactions says who, when and how much."""

import re
import unicodedata

import pandas as pd

from kmapp.errors import InputError
from kmapp.io.table import require_columns
from kmapp.settings import Shaping

PARTS = ("customer", "date", "amount", "quantity", "price", "order")

_WHO = "customer|cust|client|cliente|buyer|shopper|member|user|account|donor|guest|patient|kunden?|клиент|покупатель"
_WHO += "|客户|顾客|用户|会员|买家|顧客"
_ORDER = "invoice|order|receipt|transaction|trans|txn|basket|bill|bestell|rechnungs?|factura|pedido|commande"
_ORDER += "|заказ|订单|交易"
_KEY = "id|no|nr|num|number|nummer|code|key|ref|编号|号|番号"
_SUM = "amount|amt|total|revenue|sales?|spend|spent|value|paid|payment|betrag|umsatz|importe|montant"
_SUM += "|сумма|金额|金額|销售额"
_HOW_MANY = "quantity|qty|units|menge|anzahl|cantidad|quantite|количество|.*数量"
# For each part, patterns for a whole name in lower case with only its letters; the first to match a column wins.
_NAMES = {
    "customer": (f".*({_WHO})unique({_KEY})", f".*({_WHO})({_KEY})|({_KEY})({_WHO})", f"({_WHO})(name|email)?|email"),
    "date": (f".*({_ORDER}|purchase|sale).*", "date|datetime|timestamp|datum|fecha|дата|日期", "(?!.*(birth|dob)).*"),
    "amount": (
        f"(line|net|total|order|sales?|transaction|purchase|payment|invoice|订单|交易|消费)?({_SUM})|(total|line)price",
        f"(?!.*(tax|vat|discount|ship|unit|qty|quantity|items|id$|no$|number)).*({_SUM}).*",
    ),
    "quantity": (f"(order|total)?({_HOW_MANY})(sold|ordered)?",),
    "price": ("(unit|item|sales?|selling|einzel|stuck)?(price|preis|precio|prix|цена|单价|价格).{0,8}",),
    "order": (f"({_ORDER})({_KEY})?|({_KEY})({_ORDER})",),
}
_FIRST = {  # two people can share a name, and a shop's "transaction" may be one line of an order
    "customer": (*_NAMES["customer"][:2], f"({_WHO})(username|email)"),
    "quantity": (*_NAMES["quantity"], f"(line|item|lineitem|product)({_HOW_MANY})"),
    "price": (*_NAMES["price"], "(lineitem|product)price"),
    "order": (f"(order|invoice|receipt)({_KEY})?",),
}
_DATED = re.compile("date|datum|fecha|timestamp|дата|日期")


def find_parts(frame: pd.DataFrame, shaping: Shaping) -> dict[str, str]:
    """The column for each part that has one: as the user named it, or else by its name and type."""
    found = {part: name for part in PARTS if (name := getattr(shaping, f"{part}_column")) is not None}
    require_columns(frame, found.values())
    for part, name in found.items():
        if not _can_be(part, frame[name], chosen=True):
            holds = "dates" if part == "date" else "numbers"
            raise InputError(f"'{name}' does not hold {holds}, so it cannot be the {part}. Choose another column.")
    letters = {str(name): _letters(str(name)) for name in frame.columns}
    for part in PARTS:
        if part in found or (part == "amount" and "price" in found):
            continue
        patterns = (*_FIRST.get(part, ()), *_NAMES[part])
        matches = (name for pattern in patterns for name in letters if re.fullmatch(pattern, letters[name]))
        for name in matches:
            if name not in found.values() and _can_be(part, frame[name], chosen=False):
                found[part] = name
                break
    return {part: name for part, name in found.items() if part != "price" or "amount" not in found}


def _letters(name: str) -> str:
    return re.sub(r"\(.*?\)|[\W\d_]|(usd|eur|gbp)$", "", unicodedata.normalize("NFKD", name).casefold())


def lacking(parts: dict[str, str]) -> list[str]:
    return [
        part
        for part in ("customer", "date", "amount")
        if part not in parts and not (part == "amount" and "price" in parts)
    ]


def look_like_transactions(frame: pd.DataFrame) -> dict[str, str]:
    """The parts, if all are there and customers come back; else nothing."""
    parts = find_parts(frame, Shaping())
    if lacking(parts):
        return {}
    customers = frame[parts["customer"]]
    return parts if 3 <= customers.nunique() <= 0.9 * customers.count() else {}


def as_dates(cells: pd.Series) -> pd.Series | None:
    """Numbers are dates where they all lie in the range of one way to write them, and those ranges do not overlap."""
    if cells.dtype.kind not in "iuf":
        return cells.dt.tz_localize(None) if cells.dtype.kind == "M" else None
    low, high = cells.min(), cells.max()
    if 20_000 <= low <= high <= 80_000:  # a spreadsheet's count of days
        return pd.to_datetime(cells, unit="D", origin="1899-12-30")
    if 19_000_101 <= low <= high <= 21_001_231:
        return pd.to_datetime((cells // 1).astype("Int64").astype("str"), format="%Y%m%d", errors="coerce")
    for per_second in (1, 1000):  # Unix time
        if 3e8 <= low / per_second <= high / per_second <= 4e9:
            return pd.to_datetime(cells // per_second, unit="s")
    return None


def _can_be(part: str, cells: pd.Series, chosen: bool) -> bool:
    if part == "date":
        named = chosen or cells.dtype.kind == "M" or _DATED.search(str(cells.name).casefold())
        return bool(named) and as_dates(cells) is not None
    return (chosen or cells.dtype.kind in "iufO") if part in ("customer", "order") else cells.dtype.kind in "iuf"
