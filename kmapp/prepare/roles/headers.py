"""What a column's name says about it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


IDENTIFIER = _set(
    "id ids code key zip zipcode postcode plz uuid guid sku isbn ean upc ssn iban fips msisdn imei barcode "
    "identifier codigo codice kod код инн"
)
IDENTIFIER_FIRST = _set("id cod code codigo codice код номер")  # languages that put the noun first
NUMBERING = _set("no nr num nbr number numero nro # номер ref")  # an identifier, unless it counts something
ROW_COUNTER = _set("index idx row rowid rownames unnamed serial sno srno obs seq")
CONTACT = _set("phone telephone tel mobile fax telefon telefono телефон")
GLUED_IDENTIFIER = re.compile(
    r"(cust(omer)?|user|client|member|account|acct|order|invoice|product|item|store|shop|emp(loyee)?|student|patient"
    r"|person|subject|case|session|trans(action)?|record|row|device|station|site|movie|object|geo|postal|area|stock"
    r"|country|phone|serial|respondent|household|hh)(id|no|num|number|code|key)|[upc]id|.{4,}nr"
)
IDENTIFIER_ENDINGS = ("号", "號", "代码", "编码", "代碼", "編碼", "邮编", "电话", "コード", "번호", "코드")

GROUPING = _set(
    "class classe klasse clase type typ tipo category categoria kategorie cat group grp gruppe grupo cluster segment "
    "label target outcome region channel status gender sex sexo geschlecht race ethnicity species variety cultivar "
    "marital marriage education occupation country state province district zone department dept branch store season "
    "account center centre manager "
    "origin brand color colour mode method treatment condition класс тип группа регион пол категория"
)
GROUPING_ENDINGS = (
    "类别",
    "类型",
    "分类",
    "性别",
    "地区",
    "等级",
    "状态",
    "渠道",
    "標籤",
    "标签",
    "性別",
    "区分",
    "種類",
    "성별",
)

MEASURE = _set(
    "count cnt num number n nb total sum avg average mean median min max amount amt qty quantity per rate ratio pct "
    "percent score rating age income salary wage price cost spend spent revenue profit balance value size length "
    "width height weight depth area volume distance duration tenure frequency freq recency population gdp temp "
    "temperature speed pressure dose mass experience stock usage consumption kwh km kg cm "
    "children people x y z anzahl alter umsatz preis edad cantidad precio nombre "
    "количество число возраст сумма цена доход"
)
MEASURE_PARTS = (
    "数",
    "數",
    "量",
    "额",
    "額",
    "率",
    "价",
    "価",
    "龄",
    "齢",
    "收入",
    "得分",
    "评分",
    "成绩",
    "人口",
    "금액",
    "횟수",
)
NOT_PLURAL = ("ss", "us", "is", "species", "series")

NAME = _set("name names title nom nombre nome naam country city company player имя название фио страна")
NAME_PARTS = ("名", "地区", "城市", "国家", "省", "이름")

LATITUDE = _set("lat latitude latitud breitengrad широта 纬度 緯度")
LONGITUDE = _set("lon lng long longitude longitud langengrad долгота 经度 経度")

YEAR = _set("year yr jahr ano annee anno год 年 年份 年度 연도")
CALENDAR_TOPS = {  # the largest value that each part of a date takes
    **dict.fromkeys(_set("month mnth mo monat mes mois месяц 月 月份"), 12),
    **dict.fromkeys(_set("day tag dia jour день 日"), 366),
    **dict.fromkeys(_set("weekday dow dayofweek wochentag 星期"), 7),
    **dict.fromkeys(_set("week woche semana неделя"), 53),
    **dict.fromkeys(_set("quarter qtr quartal квартал 季度"), 4),
    **dict.fromkeys(_set("hour hr stunde hora час"), 24),
    "minute": 59,
}
EVENT = _set("date joined created updated registered signup hired born birthday dob started ended expires expiry")
MOMENT = _set("date datetime timestamp time ts epoch datum fecha дата время 日期 时间")

_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile(r"(?<=[a-zA-Z])[\u0300-\u036f]")
_WORD = re.compile(r"[a-z0-9]+|[^\W_a-z0-9]+|#")  # digits stay on their word: NO2 is not "No"
_ADDED = re.compile(
    r"(segment|segment_name|distance|margin|runner_up|unusual|caveat|not_clustered|membership_\d+|distance_to_\d+)(_\d+)?"
)


class Header:
    """A name as lower-case words, without accents or a unit in brackets."""

    def __init__(self, name: str) -> None:
        bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", name)))
        bare = _BRACKETED.sub(" ", bare)
        self.words: list[str] = _WORD.findall(_CAMEL_HUMP.sub(" ", bare).lower()) or [""]
        self.last = self.words[-1]

    def has(self, vocabulary: frozenset[str], parts: Sequence[str] = ()) -> bool:
        """`parts` are for scripts that put no space between words."""
        if not vocabulary.isdisjoint(self.words):
            return True
        return any(part in word for word in self.words if not word.isascii() for part in parts)

    @cached_property
    def measures(self) -> bool:
        """It names an amount or, by a plural, a count."""
        return self.has(MEASURE, MEASURE_PARTS) or _plural(self.last)

    @property
    def identifies(self) -> bool:
        first, before = self.words[0], self.words[:-1]
        if {"of", "per", "by"} & set(before):  # "lines of code"
            return False
        if self.last in NUMBERING:  # "invoice number", but not "visits number" or "total number"
            return bool(before) and not _plural(before[-1]) and MEASURE.isdisjoint(before)
        return (
            self.last in IDENTIFIER
            or (first in IDENTIFIER_FIRST and bool(before) and not self.measures)
            or (self.last.endswith(IDENTIFIER_ENDINGS) and not self.last.endswith("信号"))  # a signal
            or bool(GLUED_IDENTIFIER.fullmatch(self.last) or self.last.endswith("nummer"))
        )

    @property
    def may_identify(self) -> bool:
        """An identifier if values hardly repeat: "No" and "index" are also a gas and a statistic."""
        words = {word for word in self.words if not word.isdigit()}
        return bool(words) and words <= NUMBERING | ROW_COUNTER

    @property
    def groups(self) -> bool:
        """It names a set of classes, as "region" does and "class size" or "visits per store" do not."""
        named = self.last in GROUPING or self.last.endswith(GROUPING_ENDINGS)
        return named and not self.has(_set("per by of num number n count total"))

    @property
    def is_survey_weight(self) -> bool:
        kind = _set("sample sampling survey design")
        return self.last in ("fnlwgt", "pweight") or (self.last in ("weight", "wgt") and self.has(kind))


def _plural(word: str) -> bool:
    return len(word) > 3 and word.isascii() and word.endswith("s") and not word.endswith(NOT_PLURAL)


def added_by_export(names: Sequence[str]) -> set[str]:
    """The columns of an earlier result. They follow the user's own, which may well include a 'distance'."""
    stems = [match[1] if (match := _ADDED.fullmatch(name)) else None for name in names]
    for start in range(len(names) - 1):
        if stems[start : start + 2] == ["segment", "segment_name"]:
            return {name for name, stem in zip(names[start:], stems[start:], strict=True) if stem}
    return set()
