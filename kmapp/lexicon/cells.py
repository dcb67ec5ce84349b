"""Words and signs inside single cells. Those that are not patterns are in lower case, unless their case matters."""

import re

# How programs write an empty cell, and how people and spreadsheets say that there is no value.
NULLS = ("", "na", "nan", "null", "<na>", "nat", "\\n")
MISSING_WORDS = (
    *NULLS,
    *("n/a", "n.a.", "n.a", "n/d", "n.d.", "k.a.", "none", "nil", "missing", "unknown", "tbd"),
    *("-", "--", "---", "–", "—", ".", "..", "...", "…", "?"),
)
NO_VALUE = (
    *MISSING_WORDS,
    *("inf", "-inf", "+inf", "infinity", "-infinity"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#wert!"),
)
MISSING_TEXT = ("", "NULL", "null", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", "\\N")  # among words, None is a level
NOBODY = ("", "guest", "anonymous", "unknown", "none", "null", "n/a", "-")  # in place of a customer
FLAGS = {"true": 1, "false": 0}

# What £, € and ¥ decode to when a Western file is taken for another code page. No number may depend on that guess.
GARBLED_SIGNS = {"Ł": "£", "Ј": "£", "Ђ": "€", "Ą": "¥", "Ґ": "¥"}
CURRENCIES = (
    *("US$", "AU$", "CA$", "HK$", "NZ$", "A$", "C$", "R$", "S$", *"$€£¥₹₩₽₺₪₫฿₱₦元円", *GARBLED_SIGNS),
    *("USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "SEK", "PLN"),
    *("kr.", "kr", "zł", "Kč", "Rs.", "Rs", "руб.", "руб"),
)
MEASURES = (
    *("°C", "°F", "°", "km/h", "km", "cm", "mm", "kg", "mg", "ml", "mL", "lbs", "lb", "oz", "mph", "kWh", "kW"),
    *("min", "ms", "m", "g", "KB", "MB", "GB"),
)
SPANS = ("year", "month", "week", "day", "hour")
CURRENCY, MEASURE, SPAN = ("|".join(map(re.escape, units)) for units in (CURRENCIES, MEASURES, SPANS))
SAME_UNIT = {
    **dict.fromkeys(("USD", "US$", "CAD", "CA$", "C$", "AUD", "AU$", "A$", "NZ$", "HK$", "S$", "R$"), "$"),
    **dict.fromkeys(("JPY", "CNY", "元", "円"), "¥"),
    **dict.fromkeys(("INR", "Rs.", "Rs"), "₹"),
    **{"EUR": "€", "GBP": "£", "PLN": "zł", "SEK": "kr", "kr.": "kr", "lbs": "lb", "mL": "ml"},
}
MULTIPLES = {"K": 1e3, "M": 1e6, "B": 1e9}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

# Names of columns: under the first 1.10 and 12E3 are codes, and under the second 12:30 is no time of day.
CODE_NAME = r"(?i:(^|[\W_])(id|code|zip|postcode|sku|phone|mobile|isbn|version))$|[a-z](ID|Id|Code)$"
DURATION_NAME = r"(?i)duration|length|elapsed|pace|dauer|dur[ée]e|duraci[óo]n|时长"
