"""Running a model on cases: its ranked answers, and the facts that the best one rests on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from kb.facts import Fact
from kb.retrieval.index import View
from reasoning.calibration import confidence_features, logistic
from reasoning.data import Question
from reasoning.inputs.cases import Case, chunks
from reasoning.inputs.encoding import linked_word
from reasoning.inputs.vocabulary import Slots, spellings
from reasoning.model import Model
from reasoning.models.head import ABSENT, FIRST_ANSWER, UNKNOWN
from reasoning.prior import Opinion

UNSURE_BELOW = 0.5
MOST_SUPPORT = 5
LEAST_WEIGHT, LEAST_SHARE = 0.02, 0.05
"""A fact is tested as support if it gives the answer this much probability, and this share of all that it has."""
CONSULT_FROM_NO_FACT, CONSULT_BELOW = 0.3, 0.95
"""The prior is consulted when this much attention is on no fact, and the best answer is less likely than that."""
UNLISTED = 0.05
"""What the prior is taken to give the choices that are not among its few answers."""

Prior = Callable[[Question], Opinion]


@dataclass(frozen=True)
class Belief:
    """One run of the model on one case."""

    slots: Slots
    probability: np.ndarray
    """(slots,)."""
    fact_weight: np.ndarray
    """(facts, 2): the probability that each end of each fact gives the answer in `end_slot`."""
    end_slot: np.ndarray
    no_fact: float
    """The attention on no fact, less the probability that what is asked about is absent."""
    from_prior: np.ndarray | None = None
    """(slots,): the part of `probability` that is the prior's, if that was consulted."""

    @property
    def best(self) -> int:
        return FIRST_ANSWER + int(self.probability[FIRST_ANSWER:].argmax())

    @property
    def wants_prior(self) -> bool:
        return self.no_fact >= CONSULT_FROM_NO_FACT and self.probability[self.best] < CONSULT_BELOW

    def with_opinion(self, opinion: Opinion, trust: float) -> "Belief":
        """The belief mixed with the prior's answers, less any that are empty or not among the choices."""
        offered = [(self.slots.offer(answer, exactly=True), p) for answer, p in opinion.items() if answer.strip()]
        theirs = np.zeros(len(self.slots))
        for slot, probability in offered:
            theirs[slot] += probability * (slot > 0)
        if not theirs.any():
            return self
        if self.slots.closed:
            theirs /= theirs.sum() + UNLISTED
        trust *= 1 - float(self.probability[ABSENT])  # The prior names a dog whether or not it sees one.
        ours = np.pad(self.probability, (0, len(theirs) - len(self.probability)))
        mixed, fact_weight = (1 - trust) * ours + trust * theirs, (1 - trust) * self.fact_weight
        return replace(self, probability=mixed, fact_weight=fact_weight, from_prior=trust * theirs)


@dataclass(frozen=True)
class Evidence:
    fact: Fact
    weight: float
    effect: float
    word: str | None


@dataclass(frozen=True)
class Outcome:
    """A model's answer to one case."""

    ranked: list[tuple[str, float]]
    """Distinct answers with their confidence, the best first."""
    support: list[Evidence]
    basis: Literal["facts", "image", "prior"]


class Predictor:
    """Runs a model in float32, so that an answer does not depend on the size of its batch."""

    def __init__(self, model: Model, view: View | None, prior: Prior | None = None, batch_size: int = 64) -> None:
        self.model, self.prior, self.batch_size = model, prior, batch_size
        self.calibration = model.calibration
        self.encode, self.batch = model.inputs(view)
        self.device = model.network.head.words.device

    def outcomes(self, cases: Sequence[Case], top: int = 3) -> list[Outcome]:
        """Each case's answers. A fact is listed as support only if the answer is less likely in a run without it."""
        beliefs = self.beliefs(cases)
        suspects = [_suspects(case, belief) for case, belief in zip(cases, beliefs, strict=True)]
        reruns = iter(
            self.beliefs(
                [case.without([fact.id]) for case, own in zip(cases, suspects, strict=True) for fact, _ in own]
            )
        )
        outcomes = []
        for case, belief, own in zip(cases, beliefs, suspects, strict=True):
            ranked, support = self._ranked(belief, top), []
            answer, confidence = ranked[0]
            for fact, weight in own:
                rerun = next(reruns)
                slot = rerun.slots.find(answer)
                effect = confidence - (0.0 if slot == UNKNOWN else float(self.confidence(rerun)[slot]))
                if effect > 0:
                    word = linked_word(case.tree, fact)
                    support.append(Evidence(fact, weight, effect, None if word is None else case.tree.words[word]))
            best, from_prior = belief.best, belief.from_prior
            by_prior = from_prior is not None and from_prior[best] > belief.probability[best] / 2
            outcomes.append(Outcome(ranked, support, "facts" if support else "prior" if by_prior else "image"))
        return outcomes

    @torch.no_grad()
    def beliefs(self, cases: Sequence[Case]) -> list[Belief]:
        encoded = [(*self.encode(case), case) for case in cases]
        beliefs = []
        for chunk in chunks(encoded, self.batch_size):
            scores, _ = self.model.network(
                self.batch([(item, case.picture) for item, _, case in chunk]).to(self.device)
            )
            rows = zip(chunk, *(part.cpu().numpy() for part in vars(scores).values()), strict=True)
            for (item, slots, case), probability, fact_weight, no_fact in rows:
                end_slot = item.pool.get("end_slot", np.zeros((0, 2), int))
                probability, fact_weight = probability[: len(slots)], fact_weight[: len(end_slot)]
                belief = Belief(slots, probability, fact_weight, end_slot, float(no_fact - probability[ABSENT]))
                if self.prior and belief.wants_prior:
                    belief = belief.with_opinion(self.prior(case.question), self.calibration.trust)
                beliefs.append(belief)
        return beliefs

    def confidence(self, belief: Belief) -> np.ndarray:
        """(slots,): the chance that each answer would be marked right."""
        parameters = self.calibration.alone if belief.from_prior is None else self.calibration.with_prior
        return logistic(confidence_features(belief.probability, belief.no_fact), parameters)

    @torch.no_grad()
    def trace(self, case: Case) -> tuple[dict[str, Tensor], Tensor, list[str]]:
        """The reasoner's trace of one case, its regions' boxes, and the strings that the trace's ids stand for."""
        inputs = self.batch([(self.encode(case)[0], case.picture)])
        strings, rows, boxes = self.batch.table.strings, inputs.graph.text_row.tolist(), inputs.graph.box
        trace = self.model.network(inputs.to(self.device), trace=True)[1].trace
        return {name: value.cpu() for name, value in trace.items()}, boxes, [strings[row] for row in rows]

    def _ranked(self, belief: Belief, top: int) -> list[tuple[str, float]]:
        confidence = self.confidence(belief)
        first = len(self.model.vocabulary) if belief.slots.closed else FIRST_ANSWER
        distinct: dict[object, tuple[str, float]] = {}
        for slot in (first + np.argsort(-belief.probability[first:], kind="stable")).tolist():
            answer = belief.slots[slot]
            distinct.setdefault(
                answer if belief.slots.closed else spellings(answer)[1], (answer, float(confidence[slot]))
            )
            if len(distinct) == top:
                break
        return list(distinct.values())


def _suspects(case: Case, belief: Belief) -> list[tuple[Fact, float]]:
    """The facts that give the best answer a fair part of its probability, the weightiest first."""
    weight = (belief.fact_weight * (belief.end_slot == belief.best)).sum(axis=1)
    least = max(LEAST_WEIGHT, LEAST_SHARE * belief.probability[belief.best])
    rows = [row for row in np.argsort(-weight, kind="stable")[:MOST_SUPPORT] if weight[row] >= least]
    return [(case.hits.facts[row], float(weight[row])) for row in rows] if case.hits else []
