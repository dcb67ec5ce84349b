import kmapp
from kmapp.analysis.text import readable_summary
from kmapp.errors import Answer, Notice

ANSWERS = [Answer("A measure", {"roles": {}}), Answer("A code", {"roles": {"spend": "describe"}, "decimal": ","})]
QUESTION = Notice("Is 'spend' a measure?", code="doubt", answers=ANSWERS, advice="Set its role.")


def ending(analysis):
    return readable_summary(analysis, analysis.summary(), [QUESTION]).splitlines()[-3:]


def test_a_question_lists_the_options_for_each_answer_until_one_is_given(shoppers):
    assert ending(kmapp.analyze(shoppers, k=2)) == [
        "? Is 'spend' a measure?",
        "    A measure (assumed): no option",
        "    A code: --role=spend=describe --decimal=,",
    ]
    assert ending(kmapp.analyze(shoppers, k=2, **ANSWERS[1].options))[-1] == f"- {QUESTION}"
