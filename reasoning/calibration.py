"""How sure an answer is: a small logistic model, fitted on held-out questions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

UNFITTED = (1.0, 0.0, 0.0)
"""These parameters leave the model's own probabilities as they are."""


@dataclass(frozen=True)
class Calibration:
    alone: Sequence[float] = UNFITTED
    with_prior: Sequence[float] = UNFITTED
    trust: float = 0.5
    """The prior's share of the probability, when it is consulted."""


def confidence_features(probability: np.ndarray, no_fact: float) -> np.ndarray:
    """(answers, 3). Open answers are shared among many wordings, so a probability means something else there."""
    clipped = np.clip(np.asarray(probability, np.float64), 1e-9, 1 - 1e-6)
    return np.stack(np.broadcast_arrays(np.log(clipped / (1 - clipped)), no_fact, 1.0), axis=-1)


def logistic(features: np.ndarray, parameters: Sequence[float]) -> np.ndarray:
    return 1 / (1 + np.exp(-(features @ parameters)))


def fit(features: np.ndarray, credit: Sequence[float], weight: Sequence[float]) -> list[float]:
    """The parameters that best predict each answer's credit. Few data leave them near `UNFITTED`."""
    start, inputs, targets, weights = (
        torch.tensor(x, dtype=torch.float64) for x in (UNFITTED, features, credit, weight)
    )
    parameters = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([parameters], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = binary_cross_entropy_with_logits(inputs @ parameters, targets, weights, reduction="sum")
        value = value + 2 * (parameters - start).square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    slope, *rest = (round(value, 4) for value in parameters.tolist())
    return [max(slope, 0.1), *rest]  # Confidence must rise with probability, whatever a few questions suggest.
