"""Fitting a trained model's confidence, and its trust in the prior, on the questions that it did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from kb.console import track
from kb.retrieval.index import View
from reasoning.calibration import Calibration, confidence_features, fit
from reasoning.data import Dataset
from reasoning.evaluation import HELD_OUT, split_questions, without_choices
from reasoning.inputs.cases import Case, CaseMaker
from reasoning.model import Model
from reasoning.predicting import Belief, Predictor, Prior

MOST_QUESTIONS = 2000
"""From each data set."""
MOST_FOR_PRIOR = 200
TRUSTS = (0.5, 0.7, 0.3, 0.8, 0.9, 0.1, 0.95)
"""The first of equals is taken."""


@dataclass(frozen=True)
class Trial:
    dataset: Dataset
    case: Case
    belief: Belief
    weight: float

    @property
    def credit(self) -> float:
        return self.dataset.credit(self.case.question, self.belief.slots[self.belief.best])


def held_out_trials(model: Model, dataset: Dataset, view: View | None, most: int = MOST_QUESTIONS) -> list[Trial]:
    maker = CaseMaker(model.settings, model.settings.annotated, keep=True)
    questions = (without_choices(dataset, question) for question in split_questions(dataset, HELD_OUT, model))
    cases = maker.cases(list(islice(maker.pictures(questions), most)), view)
    beliefs = Predictor(model, view).beliefs(cases)
    weight = min(1, 200 / max(len(cases), 1))  # so that a large data set does not drown a small one
    return [Trial(dataset, case, belief, weight) for case, belief in zip(cases, beliefs, strict=True)]


def fit_confidence(trials: Sequence[Trial]) -> list[float]:
    beliefs = [trial.belief for trial in trials]
    features = np.stack([confidence_features(own.probability[own.best], own.no_fact) for own in beliefs])
    return fit(features, [trial.credit for trial in trials], [trial.weight for trial in trials])


def fit_prior(calibration: Calibration, trials: Sequence[Trial], prior: Prior) -> Calibration:
    """With the trust in the prior that earns the most credit, and the confidence that results."""
    wanting = [trial for trial in trials if trial.belief.wants_prior]
    opinions = [prior(trial.case.question) for trial in track(wanting, "Consulting the prior")]

    def mixed(trust: float) -> list[Trial]:
        pairs = zip(wanting, opinions, strict=True)
        return [replace(trial, belief=trial.belief.with_opinion(opinion, trust)) for trial, opinion in pairs]

    trust = max(TRUSTS, key=lambda trust: sum(trial.credit for trial in mixed(trust)))
    return replace(calibration, trust=trust, with_prior=fit_confidence(mixed(trust))) if wanting else calibration
