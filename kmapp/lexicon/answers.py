"""Worded answers: yes and no, no answer at all, and the steps of the common rating scales."""

import re

YES = "yes y true t 1 on x checked ja si sí sim oui tak evet да 是 有 はい 예"
NO = "no n false f 0 off unchecked nein non não nao nee nie hayır нет 否 无 いいえ 아니오"
YES_NO = dict.fromkeys(NO.split(), 0.0) | dict.fromkeys(YES.split(), 1.0)

NO_ANSWER = re.compile(
    r"|\?|-|n/?a|unknown|refused|skipped|no (opinion|answer|response)|not (applicable|answered|asked).*|does not apply"
    r"|(i )?(don['’ ]?t|do not) know.*|(can['’]?t|cannot) say|(i )?prefer not to.*|dk(/.*)?|.*\(n/a\)"
    r"|i (don['’]?t|do not|did not|have not|haven['’]?t) (do|use|used|have|seen|heard|watch).*|never heard of.*"
    r"|(ich )?wei(ß|ss) (es )?nicht.*|keine angabe|k\. ?a\.|no (lo )?s[eé]|no sabe.*|no contesta|no aplica|ns/n[cr]"
    r"|(je )?ne sai[st] pas.*|sans (opinion|avis)|nsp|non (so|sa|risponde)|não (sei|sabe).*|weet (ik )?niet.*"
    r"|vet (ej|ikke)|nie wiem|trudno powiedzieć|не знаю|затрудняюсь.*|bilmiyorum|不知道|不清楚|不适用|わからない"
    r"|無回答|모름"
)
UNSURE = re.compile(r"not sure.*|unsure|.*(don['’]?t know|refused|no answer).*|missing|blank")  # at a scale's end only


def _any_of(words: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])|{unspaced}")


# What a wording suggests about an answer's place on a scale that is not listed below.
LOW = _any_of(
    r"no|not|non|none|never|nothing|hardly|rarely|seldom|little|low\w*|poor\w*|bad\w*|wors[et]|terrible|less|least"
    r"|dis\w{4,}|un(?!der)\w{4,}|oppose\w*|hate|nicht|nie|niemals|kein\w*|kaum|selten|wenig|schlecht|ablehn\w*|lehne"
    r"|nunca|nada|poco|pouco|mal[oa]?|des\w{4,}|in(satis|sodd)\w+|pas|jamais|peu|rarement|mauvais\w*|mai|niente|não"
    r"|ruim|niet|nooit|oneens|on[bt]e\w+|slecht|inte|ikke|ei|aldri\w?|nigdy|nie\w{4,}|rzadko|nem|не\w*|никогда|редко"
    r"|плохо|hiç|değil|asla|\w+m[ıiuü]yorum|tidak|kurang|không|δεν|διαφωνώ|لا|غير",
    "[不没無无差]|ない|ません|않|없|아니|불만|ไม่",
)
HIGH = _any_of(
    r"yes|agree|very|much|lot|great|good|high\w*|often|always|more|most|excellent|love|like|ja|sehr|viel|oft|immer|gut"
    r"|zu|sí|muy|mucho|siempre|acuerdo|oui|très|beaucoup|souvent|toujours|molto|sempre|muito|concordo|eens|altijd|vaak"
    r"|bardzo|tak|zawsze|często|очень|да|всегда|часто|соглас\w+|çok|evet|setuju",
    "同意|满意|満足|经常|总是|思う|그렇다|만족",
)
INTENSE = _any_of(
    r"very|strongly|extremely|completely|totally|definitely|at all|never|none|always|great|lot|excellent|terrible|sehr"
    r"|voll|völlig|gar|überhaupt|niemals|immer|muy|mucho|totalmente|completamente|nada|nunca|siempre|très|beaucoup|tout"
    r"|jamais|toujours|molto|muito|sempre|niente|mai|zeer|helemaal|nooit|altijd|helt|zdecydowanie|bardzo|nigdy|zawsze"
    r"|очень|полностью|совершенно|совсем|никогда|всегда|kesinlikle|çok|hiç|sangat|rất",
    "非常|完全|很|总是|从不|とても|全く|まったく|매우|전혀",
)
MILD = _any_of(
    r"somewhat|slightly|fairly|fair|rather|moderately|some|sometimes|not much|not so|not too|a little|eher|etwas"
    r"|manchmal|algo|bastante|plutôt|assez|parfois|abbastanza|parcialmente|enigszins|soms|raczej|скорее|иногда|biraz",
    "比较|有点|不太|有时|やや|あまり|다소|별로",
)
MIDDLE = _any_of(r"neither|neutr\w+|undecided|weder|teils|ni|né|noch|ani|ни|kararsızım", "一般|中立|どちら|普通|보통")

# A scale's words, for saying what its two top steps amount to.
DEGREE = re.compile(
    r"\b(strongly|very|extremely|completely|totally|definitely|somewhat|slightly|fairly|quite|rather|moderately|mostly"
    r"|tend to|a little|a lot|at all|too|so)\b"
)
STANCES = ("agree", "disagree", "support", "oppose", "favor", "favour", "approve", "disapprove", "like", "dislike")
OPINION = re.compile(
    rf"{'|'.join(STANCES)}|(not |dis)?(important|satisfied|likely|happy|interested|useful|familiar|concerned|confident"
    r"|worried|appealing|favou?rable|good|bad|poor|easy|difficult|true|safe|effective|helpful|comfortable)"
)
ATTITUDE = re.compile(r"(?i)agree|important|describes|like me|stimme|wichtig|acuerdo|accord|同意")  # in a scale's steps


def _two_sided(low: str, high: str) -> list[str]:
    """Seven steps from "strongly disagree" to "strongly agree", for any pair of opposites."""

    def side(word: str) -> list[str]:
        strong = "|".join(f"{adverb} {word}" for adverb in ("strongly", "very", "extremely", "completely", "totally"))
        mild = "|".join(f"{adverb} {word}" for adverb in ("somewhat", "slightly", "fairly", "tend to", "rather"))
        return [f"{strong}|{word} strongly", word, f"{mild}|{word} somewhat|{word} a little"]

    middle = f"neutral|undecided|neither|not sure|unsure|neither {high} nor {low}|neither {low} nor {high}"
    return [*side(low), f"{middle}|neither {high} or {low}", *reversed(side(high))]


def _one_sided(word: str) -> list[str]:
    low = f"not at all {word}|not {word} at all|not {word}|not at all"
    steps = [
        f"slightly {word}|not very {word}|not so {word}|slightly|a little",
        f"moderately {word}|somewhat {word}|moderately",
    ]
    return [low, *steps, word, f"very {word}|very", f"extremely {word}|extremely"]


# Each scale lists its steps from low to high; "|" separates wordings of one step.
_SCALES = [
    _two_sided("disagree", "agree"),
    _two_sided("dissatisfied", "satisfied"),
    _two_sided("unsatisfied", "satisfied"),
    _two_sided("unlikely", "likely"),
    _two_sided("unimportant", "important"),
    _two_sided("unhappy", "happy"),
    _two_sided("difficult", "easy"),
    _two_sided("oppose", "support"),
    *map(_one_sided, ("important", "satisfied", "likely", "interested", "useful", "familiar", "concerned")),
    ["never", "rarely|seldom|almost never", "occasionally", "sometimes", "often|frequently", "very often|usually",
     "always"],
    ["hate", "dislike", "neutral|neither like nor dislike", "like", "love"],
    ["no", "maybe|not sure|unsure|perhaps", "yes"],
    ["never", "yearly", "monthly", "weekly", "daily"],
    ["very poor|very bad|terrible", "poor|bad", "fair|average|ok|okay|neutral", "good", "very good", "excellent"],
    ["none", "very low", "low", "medium|moderate|average|normal", "high", "very high"],
    ["非常不同意|完全不同意|很不同意", "不同意|比较不同意|不太同意", "一般|中立|不确定", "同意|比较同意",
     "非常同意|完全同意|很同意"],
    ["非常不满意|很不满意", "不满意|不太满意", "一般", "满意|比较满意", "非常满意|很满意"],
    ["stimme überhaupt nicht zu|stimme gar nicht zu", "stimme nicht zu", "stimme eher nicht zu",
     "neutral|teils/teils|weder noch", "stimme eher zu", "stimme zu", "stimme voll zu|stimme voll und ganz zu"],
    ["totalmente en desacuerdo|muy en desacuerdo", "en desacuerdo", "neutral|ni de acuerdo ni en desacuerdo",
     "de acuerdo", "totalmente de acuerdo|muy de acuerdo"],
    ["pas du tout d'accord", "pas d'accord", "plutôt pas d'accord", "neutre", "plutôt d'accord", "d'accord",
     "tout à fait d'accord"],
]  # fmt: skip
SCALES = [{word: step for step, words in enumerate(scale) for word in words.split("|")} for scale in _SCALES]
