"""The Excel formulas that take one answer from its cell to its points. Questions and answers stay out of them."""

from dataclasses import dataclass
from math import isnan

from xlsxwriter.utility import xl_col_to_name

from kmapp.prepare.encoding.encoder import NumberColumn
from kmapp.prepare.encoding.transforms import LOG1P_FLOOR, Curve
from kmapp.typing_tool.questions import Question

STEPS = ("as typed", "line in Answers", "stands for", "is missing", "counts as")
MISSING = "missing"
FIRST_POINTS_COLUMN = 2
_NEARLY_ZERO = 1e-6  # an exponent for which Yeo and Johnson's transform is the logarithm


@dataclass(frozen=True)
class Placed:
    """A question, and where it is in the workbook. Rows count from 1, as in a formula, and columns from 0."""

    question: Question
    answers_row: int
    points_row: int
    working_column: int

    def cell(self, step: str, row: int) -> str:
        return f"{xl_col_to_name(self.working_column + STEPS.index(step))}{row}"

    def answers(self, letter: str, lines: int | None = None) -> str:
        last = self.answers_row + (lines or len(self.question.answers)) - 1
        return f"Answers!${letter}${self.answers_row}:${letter}${last}"

    def steps(self, answer: str, row: int) -> list[str]:
        """A formula for each of the STEPS. `answer` refers to the cell that was filled in."""
        question, column = self.question, self.question.column
        typed, line, value, missing, _ = (self.cell(step, row) for step in STEPS)
        lines, texts, values, any_case = map(self.answers, "BCDE")
        # EXACT, since MATCH would take * and ? in an answer for wildcards.
        same = f"EXACT({texts},{typed})+{any_case}*EXACT(LOWER({texts}),LOWER({typed}))"
        number, word = _number(question, answer, typed), _constant(question.other_word)
        if isinstance(column, NumberColumn):
            unlisted = f"IFERROR({number},{word})"
            counted = _shaped(column, f"IF({missing}=1,{column.fill!r},{value})")
        else:
            unlisted = f"IF(ISNUMBER({number}),{_constant(question.other_number)},{word})"
            counted = f"IF({missing}=1,{len(question.points)},{value})"
        is_code = ",".join(f"{value}={code!r}" for code in column.codes if isinstance(column, NumberColumn))
        return [
            f'IFERROR(TRIM(SUBSTITUTE({answer}&"",_xlfn.UNICHAR(160)," ")),"#N/A")',
            f"SUMPRODUCT(MAX(({same}>0)*{lines}))",
            f"IF({line}>0,INDEX({values},{line}),{unlisted})",
            f"IF(ISNUMBER({value}),{f'IF(OR({is_code}),1,0)' if is_code else 0},1)",
            counted,
        ]

    def points(self, segment: int, row: int) -> str:
        letter, counted = xl_col_to_name(FIRST_POINTS_COLUMN + segment), self.cell("counts as", row)
        if isinstance(self.question.column, NumberColumn):
            return f"{counted}*Points!${letter}${self.points_row}"
        last = self.points_row + len(self.question.points) - 1
        return f"INDEX(Points!${letter}${self.points_row}:${letter}${last},{counted})"

    def not_understood(self, row: int) -> str:
        line, value = self.cell("line in Answers", row), self.cell("stands for", row)
        if isinstance(self.question.column, NumberColumn):
            return f"({line}=0)*ISTEXT({value})"
        return f"({line}=0)"


def _constant(value: float) -> str:
    return f'"{MISSING}"' if isnan(value) else repr(value)


def _number(question: Question, answer: str, typed: str) -> str:
    """An error where the cell holds no number. As in the table, 12% is 12."""
    field, text = question.field, f'SUBSTITUTE({typed},"%","")'
    marks = '",","."' if field.type == "number" and field.decimal == "," else '".",","'
    for unit in field.units if field.type == "number" else ():
        quoted = unit.replace('"', '""')
        text = f'SUBSTITUTE({text},"{quoted}","")'
    stored = answer
    if question.is_percent:  # a pasted 12% is stored as 0.12, and only its format tells
        stored += f'*IFERROR(IF(LEFT(CELL("format",{answer}))="P",100,1),1)'
    # NUMBERVALUE alone would read nothing as 0, and 1/2 or 1-2 as a date.
    is_date = f'ISNUMBER(FIND("/",{typed}))+ISNUMBER(FIND("-",{typed},2))'
    return f'IF(ISNUMBER({answer}),{stored},IF({is_date}+({text}="")>0,NA(),_xlfn.NUMBERVALUE({text},{marks})))'


def _shaped(column: NumberColumn, value: str) -> str:
    if column.curve:
        value = _curved(column.curve, value)
    if column.bounds:
        value = f"MAX({column.bounds[0]!r},MIN({column.bounds[1]!r},{value}))"
    return value


def _curved(curve: Curve, value: str) -> str:
    u = f"(({value}-({curve.shift!r}))/{curve.unit!r})"
    if curve.name == "log1p":
        return f"LN(1+MAX({u},{LOG1P_FLOOR!r}))"
    if curve.name == "signed-log":
        return f"SIGN({u})*LN(1+ABS({u}))"

    def size(power: float) -> str:
        return f"LN(1+ABS({u}))" if abs(power) < _NEARLY_ZERO else f"(POWER(1+ABS({u}),{power!r})-1)/({power!r})"

    return f"IF({u}>=0,{size(curve.power)},-{size(2 - curve.power)})"
