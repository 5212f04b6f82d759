"""Whether an audit is causal: facts are really retracted from a store, and the question is asked again."""

from collections.abc import Sequence
from random import Random
from statistics import fmean

from kb.console import track
from reasoning.answering import Answerer
from reasoning.answers import Alternative, Answer
from reasoning.data import Question, answer_key

DEEP = 200
"""Enough alternatives to find an answer again once it has fallen."""


def confidence_in(text: str, answer: Answer) -> float:
    ranked = (Alternative(answer.answer, answer.confidence), *answer.alternatives)
    return next((one.confidence for one in ranked if answer_key(one.answer) == answer_key(text)), 0.0)


def measure(answerer: Answerer, questions: Sequence[Question]) -> dict[str, float]:
    """Percentages, and counts of answers. The store is edited, so it should be a copy."""
    store, random = answerer.index.store, Random(0)

    def ask(question: Question) -> Answer:
        assert question.image
        return answerer.ask([(question.image, question.text)], top=DEEP, record=False)[0]

    def ask_without(question: Question, fact_id: str) -> Answer:
        fact = store.remove_fact(fact_id)
        answer = ask(question)
        store.add_fact(fact.subject, fact.relation, fact.target)
        return answer

    falls, errors, changes = [], [], []
    for question in track(questions, "Retracting"):
        assert question.image
        before = ask(question)
        if before.facts:
            fall = before.confidence - confidence_in(before.answer, ask_without(question, before.facts[0].id))
            falls.append(fall > 0)
            errors.append(abs(fall - before.facts[0].effect))
        hits, listed = answerer.trace(question.image, question.text).case.hits, {fact.id for fact in before.facts}
        assert hits
        unlisted = random.choice([fact.id for fact in hits.facts[:10] if fact.id not in listed])
        changes.append(ask_without(question, unlisted).answer != before.answer)
    return {
        "answers": len(changes),
        "with a fact": len(falls),
        "falls": 100 * fmean(falls),
        "effect is true": 100 * fmean(error <= 0.05 for error in errors),
        "unlisted changes": 100 * fmean(changes),
    }
