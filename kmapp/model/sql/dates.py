"""`io.schema.dates` in SQL: from the text `cell` of the column `j` to an `amount` of days since 1970-01-01.

A cell of a date type arrives as its ISO text. It is taken apart as numbers are, and the calendar is arithmetic, so no
database's date functions are needed and none can raise an error.
"""

import string
from collections.abc import Mapping

from kmapp.io.schema.fields import DateField
from kmapp.lexicon.cells import MONTHS
from kmapp.model.sql.numbers import FULL_WIDTH, SIGNS
from kmapp.model.sql.syntax import Step, among, column, replaced, sql, steps_from


def _past_word(text: str) -> str:
    return f"CASE WHEN SUBSTRING({text}, 1, 1) IN (:digit) THEN LTRIM({text}, :digits) ELSE LTRIM({text}, :abc) END"


def _past_mark(text: str) -> str:
    return f"""CASE WHEN SUBSTRING({text}, 1, 2) IN ('.~', ',~') THEN SUBSTRING({text}, 3)
        WHEN SUBSTRING({text}, 1, 1) IN ('-', '/', '.', '~') THEN SUBSTRING({text}, 2) END"""


def _before(rest: str, text: str) -> str:
    return f"SUBSTRING({text}, 1, LENGTH({text}) - LENGTH({rest}))"


def _integer(text: str, most_digits: int) -> str:
    return f"""CAST(CASE WHEN LENGTH({text}) BETWEEN 1 AND {most_digits} AND LTRIM({text}, :digits) = ''
        THEN {text} END AS DOUBLE)"""


def _integer_or_month(text: str, most_digits: int) -> str:
    months = " ".join(f"WHEN '{name}' THEN {number}" for number, name in enumerate(MONTHS, 1))
    named = f"CASE WHEN LENGTH({text}) <= 9 THEN CASE SUBSTRING({text}, 1, 3) {months} END END"
    return f"COALESCE({_integer(text, most_digits)}, {named})"


def _leap_days(year: str) -> str:
    return f"(FLOOR({year} / 4) - FLOOR({year} / 100) + FLOOR({year} / 400))"


CALENDAR = {  # from y, m and d to the `day_number` since 1970-01-01, or NULL if there is no such day
    "years": {  # that start in March, so that a leap day is the last
        "y": "CASE WHEN m <= 2 THEN y - 1 ELSE y END",
        "since_march": "CASE WHEN m <= 2 THEN m + 9 ELSE m - 3 END",
        "month_length": f"""CASE WHEN y < 1000 OR m NOT BETWEEN 1 AND 12 THEN 0 WHEN m IN (4, 6, 9, 11) THEN 30
            WHEN m = 2 THEN 28 + {_leap_days("y")} - {_leap_days("(y - 1)")} ELSE 31 END""",
    },
    "days": {
        "day_number": f"""CASE WHEN d BETWEEN 1 AND month_length
            THEN 365 * y + {_leap_days("y")} + FLOOR((153 * since_march + 2) / 5) + d - 719469 END""",
    },
}

_STEPS = {
    "first_end": {"rest": _past_word("cell")},
    "first": {"one": _before("rest", "cell"), "onward": _past_mark("rest")},
    "second_end": {"rest": _past_word("onward")},
    "second": {"two": _before("rest", "onward"), "onward": _past_mark("rest")},
    "third_end": {"rest": "LTRIM(onward, :digits)"},
    "third": {
        "three": _before("rest", "onward"),
        "clock": """CASE WHEN rest = '' THEN '0:00' WHEN rest LIKE 't%' THEN SUBSTRING(rest, 2)
            WHEN rest LIKE '~%' OR rest LIKE ',~%' THEN LTRIM(rest, ',~') END""",
    },
    "parts": {
        "a": _integer_or_month("one", 4),
        "b": _integer_or_month("two", 2),
        "c": _integer("three", 4),
        "layout": """CASE WHEN LTRIM(one, :digits) <> '' THEN 'mdy' WHEN LENGTH(one) = 4 THEN 'ymd'
            WHEN LTRIM(two, :digits) <> '' THEN 'dmy' END""",
        "past_hour": "LTRIM(clock, :digits)",
        "past_time": "LTRIM(clock, '0123456789:.')",
    },
    # With no order to go by, a cell that reads both ways is no date; but nobody puts the month first with dots.
    "layouts": {
        "layout": """CASE WHEN layout IS NOT NULL THEN layout WHEN :day_first THEN 'dmy' WHEN :month_first THEN 'mdy'
            WHEN b > 12 THEN 'mdy' WHEN a > 12 OR a = b OR cell LIKE one || '.' || two || '.____%' THEN 'dmy' END""",
        "hours": _before("past_hour", "clock"),
        "within_hour": _before("past_time", "past_hour"),
        "half": "CASE WHEN past_time LIKE '%am%' THEN 0 WHEN past_time LIKE '%pm%' THEN 12 END",
        "offset_text": ":offset_text",
    },
    "calendar": {
        "y": """CASE WHEN layout = 'ymd' THEN a WHEN LENGTH(three) <> 2 THEN c WHEN c < 69 THEN 2000 + c
            ELSE 1900 + c END""",
        "m": "CASE WHEN layout = 'mdy' THEN a WHEN layout IS NOT NULL THEN b END",
        "d": "CASE layout WHEN 'ymd' THEN c WHEN 'mdy' THEN b ELSE a END",
        "hours": _integer("hours", 2),
        "minutes": f"CASE WHEN within_hour LIKE ':__%' THEN {_integer('SUBSTRING(within_hour, 2, 2)', 2)} END",
        "seconds": """CAST(CASE WHEN LENGTH(within_hour) = 3 THEN '0'
            WHEN within_hour LIKE ':__:__' AND LTRIM(SUBSTRING(within_hour, 5), :digits) = ''
            OR within_hour LIKE ':__:__._%' AND TRIM(SUBSTRING(within_hour, 5), :digits) = '.'
            THEN SUBSTRING(within_hour, 5) END AS DOUBLE)""",
        "ahead": f"""CASE WHEN offset_text IN ('', 'z') THEN 0 WHEN SUBSTRING(offset_text, 1, 1) IN ('+', '-')
            THEN {_integer("SUBSTRING(offset_text, 2)", 4)}
            * CASE WHEN LENGTH(offset_text) <= 3 THEN 100 ELSE 1 END END""",
    },
    "times": {
        "seconds": """CASE WHEN hours <= 24 AND minutes < 60 AND seconds < 61
            THEN 3600 * COALESCE(hours - 12 * FLOOR(hours / 12) + half, hours) + 60 * minutes + seconds
            + (ahead - 40 * FLOOR(ahead / 100)) * CASE WHEN offset_text LIKE '-%' THEN 60 ELSE -60 END END""",
    },
    **CALENDAR,
    "moments": {"amount": "(86400 * day_number + seconds) / 86400"},
}


def date_steps(fields: Mapping[int, DateField]) -> dict[str, Step]:
    j = column("j")
    values = {
        "abc": string.ascii_lowercase,
        "day_first": among(j, [at for at, field in fields.items() if field.order == "day-first"]),
        "month_first": among(j, [at for at, field in fields.items() if field.order == "month-first"]),
        "offset_text": replaced(column("past_time"), dict.fromkeys(("am", "pm", "utc", "gmt", "~", ":"), "")),
    }
    return {
        "signs": {"cell": replaced(sql("LOWER(cell)"), SIGNS | {"年": "-", "月": "-", "日": ""})},
        "widths": {"cell": replaced(column("cell"), FULL_WIDTH)},
        **steps_from(_STEPS, values),
    }
