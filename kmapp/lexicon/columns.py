"""Words in a column's name. All are in lower case and without accents; `*_PARTS` and `*_ENDINGS` are for scripts that
put no space between words."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Identifiers

IDENTIFIER = _words(
    "id ids code key zip zipcode postcode postal plz cep pincode uuid guid sku isbn ean upc ssn iban fips msisdn imei "
    "barcode identifier identifiant identificador codigo codice kod kode kodu koodi schlussel kennziffer код инн"
)
IDENTIFIER_FIRST = _words("id cod cd code codigo codice kod kode numer код номер")  # languages that put the noun first
IDENTIFIER_ENDINGS = tuple(_words("号 號 代码 编码 代碼 編碼 邮编 电话 コード 번호 코드 nummer schlussel leitzahl"))
NOT_IDENTIFIER_ENDINGS = ("信号",)  # a signal
NUMBERING = _words("no nr num nbr number numero nro # номер ref")  # an identifier, unless it counts something
ROW_COUNTER = _words("index idx row rowid rownames unnamed serial sno srno obs seq lp")
CONTACT = _words("phone telephone tel mobile fax telefon telefono телефон")
# What a row is about. On its own, such a word often heads the numbers that tell those apart.
ENTITY = _words(
    "customer cust client user member account acct order invoice product item store shop employee emp student patient "
    "person subject participant respondent resp case session transaction trans record device station site household hh "
    "family firm school hospital sample specimen animal plot ticket policy contract manager rep kunde mitglied "
    "teilnehmer cliente usuario paciente klient klant клиент 客户 用户 会员"
)
GLUED_IDENTIFIER = re.compile(
    rf"({'|'.join(sorted(ENTITY))}|row|object|geo|postal|area|stock|country|phone|serial)(id|no|num|number|code|key)"
    r"|[upc]id|.{4,}nr"
)

# Classes

GROUPING = _words(
    "class classe klasse clase type typ tipo category categoria categorie kategorie cat group grp gruppe grupo groupe "
    "cluster segment region regione regiao channel status gender sex sexo sexe geschlecht race ethnicity religion "
    "species variety marital marriage education occupation industry sector country state province provincia county "
    "district municipality municipio commune comune gemeinde kreis bundesland ward zone department departement dept "
    "branch store season wave account center centre origin brand color colour mode method treatment condition beruf "
    "profession ocupacion класс тип группа регион пол категория"
)
GROUPING_ENDINGS = tuple(_words("类别 类型 分类 性别 地区 等级 状态 渠道 性別 区分 種類 성별"))
# What is to be predicted or explained. Segments that were built on it could not be checked against it.
OUTCOME = _words(
    "target label outcome class classe klasse clase response responded churn churned attrition exited default "
    "defaulted survived died death deceased fraud diagnosis converted conversion subscribed approved result truth "
    "cluster segment species variety cultivar y ziel abwanderung abandono resultado отток исход класс"
)
OUTCOME_PARTS = ("標籤", "标签", "流失", "违约", "解約", "이탈")
# With one of these, "visits per store" and "lines of code" count something.
COUNTING = _words("per by of num number n count total")
PREPOSITIONS = _words("of per by")

# Amounts

MEASURE = _words(
    "count cnt num number n nb total sum avg average mean median min max amount amt qty quantity per rate ratio pct "
    "percent percentage share score rating age income salary wage price cost spend spent revenue profit balance value "
    "size length width height weight depth area volume distance duration tenure frequency freq recency population pop "
    "gdp temp temperature speed pressure dose mass experience stock usage consumption budget limit debt loan rent fee "
    "tax years mileage altitude elevation capacity power kwh km kg cm mm usd eur children people x y z "
    "anzahl alter umsatz preis betrag einkommen gehalt einwohner kinder flache edad cantidad precio importe ingreso "
    "salario poblacion nombre prix montant revenu salaire idade renda valor quantidade eta reddito prezzo popolazione "
    "aantal leeftijd inkomen liczba wiek dochod cena количество число возраст сумма цена доход население"
)
MEASURE_PARTS = tuple(_words("数 數 量 额 額 率 价 価 龄 齢 收入 得分 评分 成绩 人口 금액 횟수"))
NOT_PLURAL = ("ss", "us", "is", "species", "series")

# Names and places

NAME = _words("name names title nom nombre nome naam country city company player имя название фио страна")
NAME_PARTS = ("名", "地区", "城市", "国家", "省", "이름")
NOT_PROSE = (NAME - {"title"}) | _words("address street url email path location")
LATITUDE = _words("lat latitude latitud latitudine breitengrad широта 纬度 緯度")
LONGITUDE = _words("lon lng long longitude longitud longitudine langengrad долгота 经度 経度")
ORIGIN = _words("start pickup origin from departure")

# Time

YEAR = _words("year yr jahr ano annee anno jaar rok год 年 年份 年度 연도")
CALENDAR_TOPS = {  # the largest value that each part of a date takes
    **dict.fromkeys(_words("month mnth mo monat mes mois месяц 月 月份"), 12),
    **dict.fromkeys(_words("day tag dia jour день 日"), 366),
    **dict.fromkeys(_words("weekday dow dayofweek wochentag 星期"), 7),
    **dict.fromkeys(_words("week woche semana неделя"), 53),
    **dict.fromkeys(_words("quarter qtr quartal квартал 季度"), 4),
    **dict.fromkeys(_words("hour hr stunde hora час"), 24),
    "minute": 59,
}
EVENT = _words("date joined created updated registered signup hired born birthday dob started ended expires expiry")
MOMENT = _words("date datetime timestamp time ts epoch datum fecha дата время 日期 时间")
MONTH_OR_WEEKDAY = re.compile(
    r"(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|nov(ember)?|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?)(?![a-z])"
)
IN_CALENDAR_ORDER = "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun"
TIME_STEP = re.compile(r"(?<![a-z])(t|h|hr|hour|day|wk|week|month|year|yr|fy|time|period)(?![a-z])|[年月日周时]")

# Surveys. The patterns are for a name's words run together.

WEIGHT = re.compile(r"weight|wei?ght|wgt|^wt|wt\d*$|gewicht|^peso|^poids|^pond|^wag[ai]|^вес|权重|权数|ウェイト|가중치")
SAMPLING_WEIGHT = re.compile(
    r"(sampl(e|ing)|samp|survey|svy|design|final|fnl|post(strat)?|rak(e|ed|ing)|rim|case|person|household|hh|pop|^[pd])"
    r"(weight|wght|wgt|wt)|^ponder|gewichtung|hochrechnung|expansionfactor|factor(de)?expansion|pesoamostral"
)
BOOKKEEPING = re.compile(
    r"((q?total|survey|interview|response|completion|elapsed)(duration|time)|duration|time(taken|spent|tocomplete))"
    r"(in)?(s|secs?|seconds|ms|mins?|minutes)?|loi|lengthofinterview|elapsed|progress|finished"
    r"|(start|end|recorded|submit|submission)(date|time)|(date|time)(started|submitted|stamp)|lastpage|ipaddress"
    r"|location(latitude|longitude|accuracy)|(respondent|response|collector)id|distributionchannel|userlanguage"
    r"|.*(recaptchascore|firstclick|lastclick|pagesubmit|clickcount)|(bearbeitungs|interview)?dauer|bearbeitungszeit"
    r"|fortschritt|duracion|duracao|duree|durata|progreso|progression|所用时间|答题时长|回答時間"
)
SURVEY_TOOL = re.compile(  # those of them that hardly any other table has
    r"loi|lastpage|locationlatitude|respondentid|responseid|collectorid|distributionchannel|recordeddate|submitdate"
    r"|userlanguage|.*(recaptchascore|firstclick|pagesubmit)"
)
DEMOGRAPHIC = _words(
    "age agegroup gender sex income education educ edu marital children kids household hhsize occupation employment "
    "race ethnicity region height weight siblings alter geschlecht einkommen bildung edad sexo ingresos educacion "
    "sexe revenu idade renda escolaridade eta leeftijd wiek возраст пол доход образование"
)
YOUR = _words("your respondent ihr dein su tu votre seu sua ваш")
DEMOGRAPHIC_PARTS = ("年龄", "年齢", "性别", "性別", "收入", "学历", "나이", "연령", "성별")
