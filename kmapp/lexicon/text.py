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
