"""Fitting a trained model's confidence, and its trust in the prior, on the questions that it did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch

from kb.console import track
from kb.retrieval.index import View
from reasoning.calibration import confidence_features, fit, trust_features
from reasoning.data import Dataset
from reasoning.evaluation import HELD_OUT, split_questions, without_choices
from reasoning.inputs.cases import Case, CaseMaker
from reasoning.model import Model
from reasoning.predicting import Belief, Predictor, Prior

MOST_QUESTIONS = 2000
"""From each data set."""
MOST_FOR_PRIOR = 200


@dataclass(frozen=True)
class Trial:
    dataset: Dataset
    case: Case
    belief: Belief
    weight: float

    def credit(self, answer: str) -> float:
        return self.dataset.credit(self.case.question, answer)


def held_out_trials(model: Model, dataset: Dataset, view: View | None, most: int = MOST_QUESTIONS) -> list[Trial]:
    maker = CaseMaker(model.settings, model.settings.annotated, keep=True)
    questions = (without_choices(dataset, question) for question in split_questions(dataset, HELD_OUT, model))
    cases = maker.cases(list(islice(maker.pictures(questions), most)), view)
    beliefs = Predictor(model, view).beliefs(cases)
    weight = min(1, 200 / max(len(cases), 1))  # so that a large data set does not drown a small one
    return [Trial(dataset, case, belief, weight) for case, belief in zip(cases, beliefs, strict=True)]


def fit_confidence(name: str, trials: Sequence[Trial]) -> list[float]:
    beliefs = [trial.belief for trial in trials]
    features = np.stack([confidence_features(own.probability[own.best], own.no_fact) for own in beliefs])
    credit = torch.tensor([trial.credit(own.slots[own.best]) for trial, own in zip(trials, beliefs, strict=True)])
    weight = np.array([trial.weight for trial in trials])
    return fit(name, features, lambda sure: credit * sure.log() + (1 - credit) * (1 - sure).log(), weight)


def fit_prior(trials: Sequence[Trial], prior: Prior) -> dict[str, list[float]]:
    """How far to trust the prior, judged where it and the model differ, and the confidence that results."""
    wanting = [trial for trial in trials if trial.belief.wants_prior]
    consulted = [(trial, prior(trial.case.question)) for trial in track(wanting, "Consulting the prior")]
    if not consulted:
        return {}
    features, margins = [], []
    for trial, opinion in consulted:
        own = trial.belief
        features.append(trust_features(opinion.probability, own.probability[own.best], own.no_fact))
        # The prior's answer wins once the odds of trust pass the lead that the model gives its own.
        slot = own.slots.find(opinion.answer)
        lead = own.probability[own.best] - (own.probability[slot] if slot else 0)
        margins.append((trial.credit(opinion.answer), trial.credit(own.slots[own.best]), max(lead, 1e-6)))
    theirs, ours, lead = torch.tensor(margins).T

    def likelihood(trust: torch.Tensor) -> torch.Tensor:
        wins = trust / (trust + (1 - trust) * lead)
        return (theirs - ours).clamp(min=0) * wins.log() + (ours - theirs).clamp(min=0) * (1 - wins + 1e-12).log()

    trust = fit("trust", np.stack(features), likelihood, np.array([trial.weight for trial, _ in consulted]))
    mixed = [Trial(t.dataset, t.case, t.belief.with_opinion(opinion, trust), t.weight) for t, opinion in consulted]
    return {"trust": trust, "with prior": fit_confidence("with prior", mixed)}
