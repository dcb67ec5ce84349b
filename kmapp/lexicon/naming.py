"""Words that decide how a column is said aloud, and what slides call the rows. None changes a figure."""

SPELT_OUT = {
    "amt": "amount",
    "avg": "average",
    "cust": "customer",
    "freq": "frequency",
    "mnt": "spend on",
    "pct": "share",
    "pop": "population",
    "prc": "share",
    "prods": "products",
    "qty": "quantity",
    "trx": "transactions",
    "txn": "transactions",
    "txns": "transactions",
}
SAID_LAST = {"amount", "share"}  # "AmtWines" is said "wines amount"
UNITS = {"mm", "cm", "km", "g", "kg", "usd", "eur", "gbp"}
PERIODS = {"day", "week", "month", "year"}
SPANS = {"days", "weeks", "months", "years"}
COUNTING = {"num", "nb", "n", "number", "count", "cnt"}
COUNTED = {"visits", "orders", "transactions", "sessions", "calls", "tickets", "children", "items", "returns", "logins"}
AGES = {"age", "customer age"}
BIRTH, DATES = {"birth", "born", "dob"}, {"year", "date", "dob"}
ADJECTIVES = (  # nouns, and their words for low and high
    ({"length", "duration", "tenure", "time"}, ("short", "long")),
    ({"size", "area", "population"}, ("small", "large")),
)
GRADABLE = {"high", "low", "few", "long", "short"}  # these take "very"
AGREEING = r"agree|statement"  # in the question of a survey's grid

# German writes its nouns with a capital, so a table with such a header keeps its capitals.
GERMAN = (
    r"\w*[äöüß]\w*|\w{4,}(?:ung|ungen|heit|keit|schaft|preis|kosten|anteil|dauer|wert)|\w*zahl|\w*umsatz"
    r"|der|und|je|von|mit|im|nach|insgesamt|anteil|alter|ausgaben|betrag|einkommen|einwohner|geschlecht|gewicht"
    r"|jahr|jahre|kosten|kunde|kunden|menge|monat|preis|wert"
)

# What a business adds up, most telling first, and what shows that a column is no such total.
VALUES = ("revenue", "monetary", "sales", "spend", "spent", "profit", "charges", "purchases", "amount", "gdp")
NOT_A_TOTAL = r"\b(score|rate|ratio|share|frequency|average|mean|per|number|index|transactions)\b|%"

# What a business wants more or less of, and which of those are events that have a rate: "churned", "churn rate".
OUTCOMES = (
    r"\b(churn|attrit|cancel|exited|default|fraud|respon[ds]|conver[st]|renew|retained|surviv|outcome|target|satisf"
    r"|nps)"
)
BARE_OUTCOMES = {"y", "label", "class", "result", "subscribed", "signed", "bought", "purchased", "deposit", "left"}
EVENTS = r"(churn|exit|default)ed$"

# What a row is, from the column that names it.
ROW_NOUNS = (
    r"(customer|client|user|member|patient|student|employee|respondent|household|account|country|state|city|store"
    r"|product|company|school|player|order|ticket|ship|document)(?: ?(?:id|name|number|no|code|key))?"
)

# What several columns may each hold a part of, and amounts of money that are no part of such a total.
SPENDING = {
    "mnt": "spend", "amt": "amount", "amount": "amount", "spend": "spend", "spent": "spend", "spending": "spend",
    "sales": "sales", "revenue": "revenue", "purchases": "purchases", "expenditure": "expenditure", "cost": "cost",
    "expenses": "expenses", "charge": "charge", "minutes": "minutes", "mins": "minutes", "calls": "calls",
}  # fmt: skip
NO_PART = {"total", "sum", "income", "salary", "price", "limit", "balance", "budget", "avg", "trx", "date"}
OCCASIONS = {"orders", "transactions", "purchases", "visits", "trx"}  # that a spend can be divided by
