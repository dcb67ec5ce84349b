"""Words that decide how a column is said aloud, and what slides call the rows. None changes a figure."""

SPELT_OUT = {
    "amt": "amount",
    "avg": "average",
    "bal": "balance",
    "chg": "change",
    "chng": "change",
    "cust": "customer",
    "expend": "expenditure",
    "freq": "frequency",
    "gdp": "GDP",
    "mnt": "spend on",
    "pct": "share",
    "perc": "share",
    "percap": "per capita",
    "prc": "share",
    "prods": "products",
    "qty": "quantity",
    "tot": "total",
    "trx": "transactions",
    "txn": "transactions",
    "txns": "transactions",
}
# Only in such company, since "trans fat" and "CT score" mean something else.
SPELT_OUT_IN_CONTEXT = ((r"(?<= )[Cc]t\b", "count"), (r"\btrans(?= (?:amount|count)\b)", "transactions"))
LINKS = {"to", "of", "in", "on", "at", "by", "or"}  # no acronyms, though they are as short
SAID_LAST = {"amount", "share"}  # "AmtWines" is said "wines amount"
UNITS = {"mm", "cm", "km", "g", "kg", "usd", "eur", "gbp"}
PERIODS = {"day", "week", "month", "year"}
SPANS = {"days", "weeks", "months", "years"}
COUNTING = {"num", "nb", "n", "number", "count", "cnt"}
COUNTED = {"visits", "orders", "transactions", "sessions", "calls", "tickets", "children", "items", "returns", "logins"}
NO_PLURAL = ("ss", "us", "is", "ics", "sales", "charges", "earnings", "savings")  # endings: nobody has "many" of these
AGES = {"age", "customer age"}
BIRTH, DATES = {"birth", "born", "dob"}, {"year", "date", "dob"}
ADJECTIVES = (  # nouns, and their words for low and high
    ({"length", "duration", "tenure", "time"}, ("short", "long")),
    ({"size", "area", "population"}, ("small", "large")),
)
GRADABLE = {"high", "low", "few", "long", "short"}  # these take "very"
IMPLIED = {"length", "size"}  # by their adjective: a "long bill", not a "long bill length"
# What to call those who take a stance, after the statement in quotation marks.
CAMPS = {
    "agree": "group", "disagree": "sceptics", "support": "supporters", "favor": "supporters", "favour": "supporters",
    "approve": "supporters", "oppose": "opponents", "disapprove": "critics", "like": "fans", "dislike": "critics",
}  # fmt: skip
# Openings that a statement can do without. A wish may name what it is about: "I would like my bank to ...".
OPENING = r"(?:I (?:think|feel|believe) that|(?:I )?(?:would like|want)(?: (?:my |the )?(?P<about>\w+))? to) "
AGREEING = r"agree|statement"  # in the question of a survey's grid

# German writes its nouns with a capital, so a table with such a header keeps its capitals.
GERMAN = (
    r"\w*[äöüß]\w*|\w{4,}(?:ung|ungen|heit|keit|schaft|preis|kosten|anteil|dauer|wert)|\w*zahl|\w*umsatz"
    r"|der|und|je|von|mit|im|nach|insgesamt|anteil|alter|ausgaben|betrag|einkommen|einwohner|geschlecht|gewicht"
    r"|jahr|jahre|kosten|kunde|kunden|menge|monat|preis|wert"
)

# What a business adds up, most telling first, and what shows that a column is no such total.
VALUES = ("revenue", "monetary", "sales", "spend", "spent", "profit", "charges", "purchases", "amount", "gdp")
NOT_A_TOTAL = (
    r"\b(score|rate|ratio|share|frequency|average|mean|per|number|count|index|change|growth"
    r"|transactions(?! amount))\b|%"
)

# What a business wants more or less of, and which of those are events that have a rate: "churned", "churn rate".
OUTCOMES = (
    r"\b(churn|attrit|cancel|exited|default|fraud|respon[ds]|conver[st]|renew|retained|surviv|outcome|target|satisf"
    r"|nps)"
)
BARE_OUTCOMES = {"y", "label", "class", "result", "subscribed", "signed", "bought", "purchased", "deposit", "left"}
MARKERS = r" (?:flag|status|indicator)$"  # "attrition flag" has an "attrition rate"
EVENTS = r"(churn|exit|default)ed$"

# What a row is, from the column that names it.
ROW_NOUNS = (
    r"(customer|client|user|member|patient|student|employee|respondent|household|account|country|state|city|store"
    r"|product|company|school|player|order|ticket|ship|document)(?: ?(?:id|name|number|num|no|code|key))?"
)
# Or from one that says how old each is, or when each joined.
_PEOPLE = r"(customer|client|employee|patient|member)"
OF_A_PERSON = rf"{_PEOPLE} (?:age|since|tenure)|(?:dt|date|\w+s as(?: a)?) {_PEOPLE}"

# What several columns may each hold a part of, and amounts of money that are no part of such a total.
SPENDING = {
    "mnt": "spend", "amt": "amount", "amount": "amount", "spend": "spend", "spent": "spend", "spending": "spend",
    "sales": "sales", "revenue": "revenue", "purchases": "purchases", "expenditure": "expenditure", "cost": "cost",
    "expenses": "expenses", "charge": "charge", "minutes": "minutes", "mins": "minutes", "calls": "calls",
}  # fmt: skip
NO_PART = {"total", "sum", "income", "salary", "price", "limit", "balance", "budget", "avg", "trx", "date"}
OCCASIONS = {"orders", "transactions", "purchases", "visits", "trx"}  # that a spend can be divided by

# Columns that share one of these words are no theme: a birth rate has nothing to do with a tax rate.
NO_THEME = {
    "rate", "ratio", "score", "index", "share", "frequency", "average", "mean", "total", "number", "count", "value",
    "level", "size", "year", "month", "week", "day", "time", "change", "per", "of", "error", "max", "min",
    "column", "col", "feature", "variable", "var", "attribute", "field", "item", "question",
}  # fmt: skip
DIMENSIONS = {"length", "width", "depth", "height", "diameter", "radius", "perimeter", "area", "mass", "weight"}
# Quantities that anyone in a meeting knows.
FAMILIAR = {
    *VALUES, *SPENDING.values(), *COUNTED, *DIMENSIONS, *SPANS, "income", "salary", "price", "limit", "balance",
    "budget", "debt", "savings", "payments", "age", "tenure", "population", "size", "speed", "temperature",
}  # fmt: skip
SPEND_LINE = r"spend on .+|.+ spend(?:ing)?|spend(?:ing)? \(.+\)"  # one of several that make up a customer's spend

# What a person calls customers who are low, and high, in a column: before another word, and standing alone.
_PERIOD = r"(?: (?:per|a) (?:year|month|week))?"
_ORDERS = r"(?:orders|purchases|transactions)"
PERSONAS = (
    (r"(?:(?:total|yearly|annual|monthly) )?spend(?:ing)?(?: score)?", ("", "light spenders"), ("", "big spenders")),
    (rf"(?:web|online) {_ORDERS}", None, ("", "web shoppers")),
    (rf"(?:in-)?store {_ORDERS}", None, ("", "store shoppers")),
    (rf"catalog(?:ue)? {_ORDERS}", None, ("", "catalog shoppers")),
    (rf"(?:deal|discount|promo|coupon)s? (?:{_ORDERS}|share|use)", None, ("deal-driven", "deal seekers")),
    (rf"orders{_PERIOD}", ("occasional", "occasional buyers"), ("frequent", "frequent buyers")),
    (r"(?:(?:annual|yearly|household) )?income", ("lower-income", "lower earners"), ("high-income", "high earners")),
    (r"(?:customer )?age", ("younger", ""), ("older", "")),
    (r"\w+s as (?:a )?customer", ("newer", "newer customers"), ("long-standing", "long-standing customers")),
    (r"recency|days since last (?:order|purchase)", ("recently active", ""), ("quieter", "")),
)  # fmt: skip
LAPSED = "lapsed customers"  # not merely "quieter"
FURTHEST = {"big spenders": "top spenders", "light spenders": "lightest spenders", "high earners": "top earners"}
