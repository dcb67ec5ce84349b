"""Words in free text that say nothing about its topic."""

import re

PARTICLES = re.compile("[的了是很也都和我你这就还又吗呢吧啊太のはをがにで]|非常")
FILLERS = """don didn doesn isn wasn aren weren couldn wouldn won haven hasn just really did does got im ive dont
    der die das und ist nicht ein eine ich es zu den mit sehr war für auf von im aber auch sich dem
    le la les et est un une des du en je pas que qui pour dans très au ce il ne mais avec sur
    el los las una por con para muy se lo su al del pero como não com um uma os em di che è
    не на что это как по но из за то все очень"""
# scikit-learn's English list has these too, but in a review or a ticket they are the subject.
TOPICAL = "bill call fire interest system amount computer empty full thin thick top bottom front side move name mill"
# They may help to tell topics apart, but make a poor name for one.
_VAGUE = """day days week weeks month months year years time times today yesterday ago make makes made making
    use used uses using need needs needed want wants wanted know like help try tried trying getting going went
    come came said say says tell told think thing things way lot new able possible look looks looking happen
    happened let ok okay hi hello thanks thank sure long right people"""
VAGUE = frozenset(_VAGUE.split())
# Words that describe a thing and are none: they go before it in a name, as in "declined card".
QUALIFIER = re.compile(
    r"[a-z]{2,}[a-df-z]ed|wrong|incorrect|late|missing|pending|lost|stolen|broken|stuck|slow|fast|poor|bad|good|great"
    r"|cheap|expensive|extra|foreign|rude|friendly|dirty|clean"
)

# Saved models depend on the lists from here to CLAUSE_END.
_LIKE_NOT = """not never hardly cannot cant dont doesnt didnt isnt wasnt arent werent wont wouldnt couldnt
    hasnt havent"""
_IN_OTHER_LANGUAGES = "nicht kein keine nie pas jamais nunca não niet geen не нет"
# Each word that negates what follows, and how a negated term is spelt with it.
NEGATORS = {
    **dict.fromkeys(_LIKE_NOT.split(), "not"),
    **dict.fromkeys(["no", "without"], "no"),
    **{word: word for word in _IN_OTHER_LANGUAGES.split()},
}
_BETWEEN = """very so too really that as at all quite particularly especially overly exactly even yet ever always
    a an the my any your our it me be been being to able have had get got
    sehr so ganz très trop du tout muy tan es está muito tão é zo erg очень"""
PASSED_OVER = frozenset(_BETWEEN.split())  # what may stand between a negator and the word that it negates
NOT_NEGATED = frozenset({"only", "just", "nur", "seulement", "solo", "только"})  # as in "not only good but cheap"
CLAUSE_END = re.compile(r"[.,;:!?()\n…–—，。！？]| - |\b(?:but|aber|mais|pero)\b")
PARTICLES_OF_VERBS = frozenset({"up", "out", "off", "back", "down"})  # they may end a phrase, as in "top up"
RATING_NAMES = r"\b(rating|stars?|score|nps|csat|satisf\w*|recommend\w*)\b"
