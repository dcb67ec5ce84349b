"""Words that nominate a row as something other than data. Each pattern suits both `re` and Arrow, in any case."""

_TOTALS = (
    r"(grand|sub)?-?tota(l[est]?|les|ux|al|is)|sums?|(zwischen)?summe|(ins)?gesamt(summe|ergebnis)?|zusammen|ergebnis|"
    r"somme|ensemble|som[am]|summ?a|i alt|razem|ogółem|celkem|spolu|skupaj|ukupno|összesen|yhteensä|kokku|toplam|"
    r"jumlah|tổng|итого?|всего|всього|разом|общо|σύνολο|المجموع|الإجمالي|סה.?כ|overall|all|"
    r"合计|总计|小计|合計|総計|總計|小計|総数|計|全国|합계|소계|총계|계|전국|รวม"
)
_STATISTICS = (
    r"average|avg|mean|median[ae]?|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde|średnia|ortalama|"
    r"среднее|平均值?|평균|min(imum)?|max(imum)?|count|std|s\.?d|st(d|andard)?[. ]*dev(iation)?|variance"
)
SUMMARY = rf"(?i)(^|[\s(_-])({_TOTALS}|{_STATISTICS})($|[\s:.)_*-])|(合计|总计|小计|合計|小計|汇总|集計|平均)$"
TOTAL = rf"(?i)^\s*({_TOTALS})[\s:.]*$"
SUMMARY_ALONE = rf"(?i)^\s*(grand )?({_TOTALS}|{_STATISTICS})[\s:.]*(\(.*\))?$"
ABBREVIATED_STATISTIC = r"(?i)^(n|s\.?e\.?m?|cv|rsd|range|q[13]|\d\d%)[ .:%()]*$"

# Groups of countries, as the World Bank, the UN and Our World in Data name them. No country may match.
_WORLD = r"world( total)?|global|welt|monde|mundo"
_COMPASS = r"(north|south|east|west)(ern)?|central|middle|latin|sub-saharan"
_CONTINENTS = r"africa|americas?|asia|europe|oceania|caribbean|pacific|middle east|baltics"
_PLACE = rf"(({_COMPASS})[ -])*({_CONTINENTS})"
_REGIONS = (
    rf"({_CONTINENTS})( ({_COMPASS}) and ({_COMPASS}))?|(({_COMPASS})[ -])+(americas?|asia|europe)|"
    rf"(north|(north|south|east|west)ern|east|west|central|middle|sub-saharan) africa|{_PLACE}(,| &| and) .+|"
    r".*\b(income|countries|small states|dividend|members|regions|economies)|arab world|euro (area|zone)|"
    r"european union|eu[ -]?\d\d|(non[ -])?(oecd|opec|(kp )?annex [bi]+)|(ida|ibrd) .+|fragile and conflict.*"
)
WORLD = rf"(?i)^\s*({_WORLD})\s*$"
WORLD_REGION = rf"(?i)^\s*({_WORLD}|{_REGIONS})( \(.*\)|: .*)?\s*$"

NOTE = (
    r"(?i)[*#†©¹²³※]|//|--|[`=_~]{3}|\(?\d+ (rows?|records?)\b|\(?\w\) |注|来源|数据来源|出典|资料来源|end of "
    r"|(data )?(sources?|notes?|notas?|quelle|hinweis|stand|fuente|fonte|źródło|источник)\s*:"
    r"|(generated|exported|printed|created|downloaded|last updated|copyright|confidential)\b"
)
UNIT = r"years?|days?|hours?|units?|count|pcs"
SOLE_ANSWER = ("Response", "Open-Ended Response")  # what SurveyMonkey puts under a question that has no items
IMPORT_ID = r"\{.ImportId"
