"""`io.schema.numbers` in SQL: from the text `cell` of the column `j` to its `amount`.

SQLite has no regular expressions, so a cell is taken apart by trimming sets of characters from its ends. A blank is
written ~ throughout, since some databases ignore blanks at the end of a text. Nothing is cast until it is known to be
a number.
"""

from collections.abc import Callable, Mapping

from kmapp.io.schema.fields import NumberField
from kmapp.lexicon.cells import CURRENCIES, FLAGS, GARBLED_SIGNS, MEASURES, MULTIPLES, SAME_UNIT, SPANS
from kmapp.model.sql.syntax import DIGITS, Node, Step, among, case, column, replaced, sql, steps_from

LONGEST = 60  # characters; with an exponent of at most 200, no number then overflows

SIGNS = {"~": "!", **dict.fromkeys(" \u00a0\u2007\u2009\u202f\u3000", "~"), "−": "-", "–": "-", "’": "'"}
FULL_WIDTH = {chr(ord(plain) + 0xFEE0): plain for plain in DIGITS + ".,-+%$():/"}
_UNIT_SIGNS = {"￥": "¥", "￡": "£", "℃": "°C", "kr.": "kr", "Rs.": "Rs", "руб.": "₽", "руб": "₽", **GARBLED_SIGNS}
_MONEY = [unit for unit in CURRENCIES if unit not in _UNIT_SIGNS]
_SPANS = [*SPANS, *(f"{span}s" for span in SPANS)]


def _grouped(shape: str) -> str:
    """Whether a whole number is written in threes, or in the Indian way. In `shape`, 9 is a digit and , a mark."""
    threes = f"REPLACE({shape}, ',999', '') IN ('9', '99', '999') AND {shape} NOT LIKE '%9999%'"
    twos = (
        f"REPLACE(REPLACE({shape} || '#', ',999#', ''), ',99', '') IN ('9', '99') AND {shape} NOT LIKE '%999,%'"
        " AND body NOT LIKE '%~%' AND body NOT LIKE '%''%'"
    )
    return f"(body NOT LIKE '0%' AND ({threes} OR {twos}))"


_STEPS = {
    "limits": {
        "unlimited": "LTRIM(cell, '<>≤≥=')",
        "side": "CASE WHEN cell LIKE '%R' THEN SUBSTRING('~' || cell, LENGTH(cell), 2) ELSE '' END",
    },
    "sides": {
        "bound": "SUBSTRING(cell, 1, LENGTH(cell) - LENGTH(unlimited))",
        "side": "CASE WHEN side IN ('CR', 'DR') THEN side ELSE '' END",
        "core": "CASE WHEN side IN ('CR', 'DR') THEN SUBSTRING(unlimited, 1, LENGTH(unlimited) - 2) ELSE unlimited END",
    },
    "heads": {"rest": "LTRIM(core, :head_letters)"},
    "tails": {
        "head": "SUBSTRING(core, 1, LENGTH(core) - LENGTH(rest))",
        "tail": "LTRIM(rest, :body_letters)",
    },
    "bodies": {
        "prefix": "TRIM(head, '-+(~')",
        "body": "RTRIM(SUBSTRING(rest, 1, LENGTH(rest) - LENGTH(tail)), '~')",
        "ending": """CASE WHEN SUBSTRING(tail, 1, 1) IN ('e', 'E') AND (SUBSTRING(tail, 2, 1) IN (:digit)
            OR SUBSTRING(tail, 2, 1) IN ('-', '+') AND SUBSTRING(tail, 3, 1) IN (:digit))
            THEN LTRIM(SUBSTRING(tail, 3), :digits) ELSE tail END""",
    },
    "exponents": {
        "exponent": """CAST(CASE WHEN ending <> tail THEN SUBSTRING(tail, 2, LENGTH(tail) - LENGTH(ending) - 1)
            END AS DOUBLE)""",
        "dashed": "CASE WHEN tail LIKE '-%' AND body <> RTRIM(body, '.,') AND LENGTH(body) > 1 THEN 1 ELSE 0 END",
    },
    "dashes": {  # as in 78,-
        "body": "CASE WHEN dashed = 1 THEN SUBSTRING(body, 1, LENGTH(body) - 1) ELSE body END",
        "ending": "CASE WHEN dashed = 1 THEN LTRIM(ending, '-') ELSE ending END",
    },
    "suffixes": {
        "suffix": "TRIM(ending, '~)-')",
        "front": "RTRIM(body, :digits)",
        "shape": ":shape",
    },
    "letters": {
        "letter": """CASE WHEN prefix <> '' AND suffix IN ('m', 'mm', 'MM') THEN suffix
            WHEN suffix IN (:units) THEN '' WHEN SUBSTRING(suffix, 1, 2) = 'bn' THEN 'bn'
            WHEN SUBSTRING(suffix, 1, 1) IN ('k', 'K', 'M', 'B') THEN SUBSTRING(suffix, 1, 1) ELSE '' END""",
        "signs": """REPLACE(REPLACE(head, prefix, '') || '#' || REPLACE(ending, suffix, '')
            || CASE WHEN suffix LIKE '%)%' THEN ')' ELSE '' END, '~', '')""",
        "mark": "SUBSTRING('#' || front, LENGTH(front) + 1)",
        "fraction": "SUBSTRING(body, LENGTH(front) + 1)",
        "whole": "SUBSTRING(shape, 1, ABS(LENGTH(front) - 1))",
    },
    "marks": {
        "suffix": "LTRIM(SUBSTRING(suffix, LENGTH(letter) + 1), '~)')",
        "as_whole": f"""CASE WHEN front = '' AND body <> '' THEN 1 WHEN body LIKE '%.%' AND body LIKE '%,%' THEN 0
            WHEN {_grouped("shape")} THEN 1 ELSE 0 END""",
        "as_fraction": f"""CASE WHEN mark NOT IN ('.', ',') OR body = mark THEN 0
            WHEN LENGTH(REPLACE(body, mark, '')) < LENGTH(body) - 1 THEN 0
            WHEN whole NOT LIKE '%,%' OR {_grouped("whole")} THEN 1 ELSE 0 END""",
    },
    "digits": {
        "figures": """CASE WHEN as_fraction = 1 AND (as_whole = 0 OR mark = :decimal OR exponent IS NOT NULL)
            THEN :bare_front || '.' || fraction
            WHEN as_whole = 1 THEN :bare_front || fraction
            WHEN body = '' AND ending = '' AND signs = '-#' AND prefix IN (:money) THEN '0' END""",
        "multiple": ":multiple",
        "unit": "prefix || suffix",
        "sound": """CASE WHEN signs IN ('#', '+#', '-#', '(#)', '#-') AND bound IN (:bounds)
            AND (prefix IN ('', :money) OR prefix = '%' AND ending = '')
            AND (suffix IN ('', :money) OR suffix IN (:units) AND letter IN ('', 'K', 'M', 'B')) THEN 1 ELSE 0 END""",
        "short": """CASE WHEN dashed = 1 OR body = '' OR letter <> '' OR side <> '' OR prefix = '%'
            OR suffix IN (:spans) THEN 1 ELSE 0 END""",
    },
    "sizes": {
        "magnitude": """CAST(CASE WHEN sound = 1 AND COALESCE(exponent, 0) <= 308 THEN figures END AS DOUBLE)
            * CASE WHEN signs IN ('#', '+#') THEN 1 ELSE -1 END * CASE WHEN side = :negative THEN -1 ELSE 1 END""",
        "tens": """POWER(10e0, CASE WHEN exponent > 200 THEN 200 WHEN exponent < -200 THEN -200
            ELSE COALESCE(exponent, 0) END)""",
    },
    "amounts": {
        "other_unit": "CASE WHEN magnitude IS NULL OR :in_units THEN 0 ELSE 1 END",
        "amount": """CASE WHEN LOWER(cell) IN (:flags) THEN :flag WHEN :durations AND cell LIKE '%:%' THEN minutes
            WHEN short = 1 AND NOT :shorthand OR bound <> '' AND NOT :limits OR NOT :in_units THEN NULL
            WHEN multiple IS NULL THEN magnitude * tens
            WHEN multiple = 1e3 OR as_fraction = 1 OR mark IN ('.', ',') OR unit <> '' OR :multiplies
            THEN FLOOR(ABS(magnitude) * tens * multiple * 1000 + 0.5e0) / 1000 * SIGN(magnitude) END""",
    },
}

_DURATIONS = {  # 3:12 is 3.2 minutes, and 1:03:12 is 63.2
    "clocks": {
        "clock": """CASE WHEN cell LIKE '%:%:%' THEN cell WHEN cell LIKE '%:%' THEN '0:' || cell END""",
    },
    "hours": {"past_hours": "LTRIM(clock, :digits)"},
    "minutes": {"past_minutes": "LTRIM(SUBSTRING(past_hours, 2), :digits)"},
    "clock_parts": {
        "hours": """CASE WHEN past_hours LIKE ':%' AND LENGTH(clock) - LENGTH(past_hours) BETWEEN 1 AND 4
            THEN SUBSTRING(clock, 1, LENGTH(clock) - LENGTH(past_hours)) END""",
        "minutes": """CASE WHEN LENGTH(past_hours) - LENGTH(past_minutes) BETWEEN 2 AND 5
            THEN SUBSTRING(past_hours, 2, LENGTH(past_hours) - LENGTH(past_minutes) - 1) END""",
        "seconds": """CASE WHEN SUBSTRING(past_minutes, 1, 2) IN (':0', ':1', ':2', ':3', ':4', ':5')
            AND SUBSTRING(past_minutes, 3, 1) IN (:digit) AND (LENGTH(past_minutes) = 3
            OR past_minutes LIKE ':__._%' AND LTRIM(SUBSTRING(past_minutes, 5), :digits) = '')
            THEN SUBSTRING(past_minutes, 2) END""",
    },
    "durations": {"minutes": "60 * CAST(hours AS DOUBLE) + CAST(minutes AS DOUBLE) + CAST(seconds AS DOUBLE) / 60"},
}


def number_steps(fields: Mapping[int, NumberField]) -> dict[str, Step]:
    """`fields` is by `j`. The steps also give `other_unit`: 1 where the cell is in a unit that its field is not."""
    cell, j = column("cell"), column("j")

    def where(holds: Callable[[NumberField], bool]) -> Node:
        chosen = [at for at, field in fields.items() if holds(field)]
        return sql("1 = 1") if len(chosen) == len(fields) else among(j, chosen)

    factors = {"k": MULTIPLES["K"], "bn": MULTIPLES["B"], **dict.fromkeys(("m", "mm", "MM"), MULTIPLES["M"])}
    own_units = [(at, case([(among(column("unit"), _units(one)), 1)], 0)) for at, one in fields.items() if one.units]
    own_letters = [(at, MULTIPLES[letter]) for at, field in fields.items() for letter in field.multiples]
    timed = any(field.durations for field in fields.values())
    values = {
        "head_letters": "".join(dict.fromkeys("-+(~%" + "".join(_MONEY))),
        "body_letters": DIGITS + ".,'~",
        "shape": replaced(column("body"), {**dict.fromkeys(DIGITS[:-1], "9"), **dict.fromkeys(".'~", ",")}),
        "bare_front": replaced(column("front"), dict.fromkeys(".,'~", "")),
        "money": _MONEY,
        "spans": _SPANS,
        "units": [*_MONEY, *MEASURES, *_SPANS, "%"],
        "bounds": ["", *"<>≤≥", *(f"{sign}=" for sign in "<>≤≥")],
        "flags": list(FLAGS),
        "flag": case(FLAGS.items(), of=sql("LOWER(cell)")),
        "multiple": case((MULTIPLES | factors).items(), of=column("letter")),
        "decimal": case([(where(lambda field: field.decimal == ","), ",")], "."),
        "negative": case([(where(lambda field: field.negative == "CR"), "CR")], "DR"),
        "shorthand": where(lambda field: field.shorthand),
        "limits": where(lambda field: field.limits),
        "durations": where(lambda field: field.durations),
        "in_units": sql(":fits = 1", fits=case(own_units, 1, of=j)),
        "multiplies": sql(
            ":fits = 1",
            fits=case([(sql("j = :at AND multiple = :by", at=at, by=by), 1) for at, by in own_letters], 0),
        ),
    }
    return {
        "signs": {"cell": replaced(cell, SIGNS | _UNIT_SIGNS)},
        "widths": {"cell": replaced(cell, FULL_WIDTH), **({} if timed else {"minutes": sql("CAST(NULL AS DOUBLE)")})},
        **steps_from((_DURATIONS if timed else {}) | _STEPS, values),
    }


def _units(field: NumberField) -> list[str]:
    """Every spelling of the field's units, and none."""
    own = {SAME_UNIT.get(unit, unit) for unit in field.units}
    same = [unit for unit, usual in SAME_UNIT.items() if usual in own]
    return ["", *sorted(own), *same, *(f"{unit}s" for unit in SPANS if unit in own)]
