"""Worded answers: yes and no, no answer at all, and the steps of the common rating scales."""

YES = "yes y true t 1 on x checked ja si sí sim oui tak evet да 是 有 はい 예"
NO = "no n false f 0 off unchecked nein non não nao nee nie hayır нет 否 无 いいえ 아니오"
YES_NO = dict.fromkeys(NO.split(), 0.0) | dict.fromkeys(YES.split(), 1.0)

NO_ANSWER = {
    "", "?", "-", "n/a", "na", "don't know", "dont know", "do not know", "not applicable", "no opinion", "no answer",
    "prefer not to say", "prefer not to answer", "refused", "unknown", "不知道", "不适用",
}  # fmt: skip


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
