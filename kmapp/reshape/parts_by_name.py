"""How a model of format 1 or 2 finds the parts of its transactions.

Those formats saved no parts and went by names alone. Their centres are of the columns found this way, so these
patterns must never change.
"""

import re
import unicodedata

import pandas as pd

from kmapp.reshape.parts import PARTS, as_dates, chosen_parts
from kmapp.settings import Shaping

_WHO = (
    "customer|cust|client|cliente|buyer|shopper|member|user|account|donor|guest|patient|kunden?|клиент|покупатель"
    "|客户|顾客|用户|会员|买家|顧客"
)
_ORDER = (
    "invoice|order|receipt|transaction|trans|txn|basket|bill|bestell|rechnungs?|factura|pedido|commande|заказ|订单|交易"
)
_KEY = "id|no|nr|num|number|nummer|code|key|ref|编号|号|番号"
_SUM = (
    "amount|amt|total|revenue|sales?|spend|spent|value|paid|payment|betrag|umsatz|importe|montant"
    "|сумма|金额|金額|销售额"
)
_HOW_MANY = "quantity|qty|units|menge|anzahl|cantidad|quantite|количество|.*数量"
_DATED = "date|datum|fecha|timestamp|дата|日期"

_FORMAT_1 = {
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
_FORMAT_2 = _FORMAT_1 | {
    "customer": (*_FORMAT_1["customer"][:2], f"({_WHO})(username|email)", _FORMAT_1["customer"][2]),
    "quantity": (*_FORMAT_1["quantity"], f"(line|item|lineitem|product)({_HOW_MANY})"),
    "price": (*_FORMAT_1["price"], "(lineitem|product)price"),
    "order": (f"(order|invoice|receipt)({_KEY})?", *_FORMAT_1["order"]),
}


def parts_by_name(frame: pd.DataFrame, shaping: Shaping, model_format: int) -> dict[str, str]:
    """For each part that the user did not name, the first column that matches its likeliest pattern."""
    found = chosen_parts(frame, shaping)
    patterns = _FORMAT_1 if model_format == 1 else _FORMAT_2
    letters = {name: _letters(name) for name in frame.columns}
    for part in PARTS:
        if part in found or (part == "amount" and "price" in found):
            continue
        matches = (name for pattern in patterns[part] for name in letters if re.fullmatch(pattern, letters[name]))
        usable = (name for name in matches if name not in found.values() and _can_be(part, frame[name]))
        if (name := next(usable, None)) is not None:
            found[part] = name
    return {part: name for part, name in found.items() if part != "price" or "amount" not in found}


def _letters(name: str) -> str:
    return re.sub(r"\(.*?\)|[\W\d_]|(usd|eur|gbp)$", "", unicodedata.normalize("NFKD", name).casefold())


def _can_be(part: str, cells: pd.Series) -> bool:
    if part == "date":
        named = cells.dtype.kind == "M" or re.search(_DATED, str(cells.name).casefold())
        return bool(named) and as_dates(cells) is not None
    return cells.dtype.kind in ("iufO" if part in ("customer", "order") else "iuf")
