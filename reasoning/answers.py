"""An answer as callers see it, and as the graph records it."""

from dataclasses import dataclass

from kb.answers import AnswerRecord, Support
from kb.retrieval.index import View
from reasoning.model import Model
from reasoning.predicting import UNSURE_BELOW, Outcome


@dataclass(frozen=True)
class Alternative:
    answer: str
    confidence: float


@dataclass(frozen=True)
class SupportingFact:
    id: str
    subject: str
    relation: str
    target: str
    sources: tuple[str, ...]
    weight: float
    """The share of its attention that the model gave the fact."""
    effect: float
    """How far the answer's confidence falls when the model runs again without the fact."""
    word: str | None
    """The word of the question that the fact matched."""


@dataclass(frozen=True)
class Answer:
    id: str | None
    """The id under which the answer is recorded, if it is."""
    question: str
    answer: str
    """The best candidate, even when `unsure`."""
    confidence: float
    unsure: bool
    alternatives: tuple[Alternative, ...]
    """The next best candidates."""
    facts: tuple[SupportingFact, ...]
    basis: str
    """"facts" or, when no fact supports the answer, "image" or "prior"."""
    model: str


def supporting_facts(outcome: Outcome) -> tuple[SupportingFact, ...]:
    return tuple(
        SupportingFact(
            fact.id, fact.subject, fact.relation, fact.target, fact.sources, own.weight, own.effect, own.word
        )
        for own in outcome.support
        for fact in [own.fact]
    )


def answer_record(
    question: str, image: str | None, image_sha256: str | None, outcome: Outcome, model: Model, view: View | None
) -> AnswerRecord:
    text, confidence = outcome.ranked[0]
    return AnswerRecord(
        question=question,
        text=text,
        confidence=confidence,
        unsure=confidence < UNSURE_BELOW,
        image=image,
        image_sha256=image_sha256,
        model=model.name,
        weights_sha256=model.weights_sha256,
        revision=view.revision if view else None,
        support=[
            Support(own.fact.id, rank, own.weight, own.effect, own.word) for rank, own in enumerate(outcome.support, 1)
        ],
    )
