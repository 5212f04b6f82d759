"""Small logistic models, fitted on held-out questions: how far to trust the prior, and how sure an answer is."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

UNFITTED = {"alone": [1.0, 0.0, 0.0], "with prior": [1.0, 0.0, 0.0], "trust": [0.5, 0.0, -1.0, 2.0]}
"""`confidence` without and with the prior, and `trust`. These leave the model's own probabilities as they are."""


def logit(probability: np.ndarray | float) -> np.ndarray:
    clipped = np.clip(np.asarray(probability, np.float64), 1e-9, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


def logistic(features: np.ndarray, parameters: Sequence[float]) -> np.ndarray:
    return 1 / (1 + np.exp(-(features @ parameters)))


def confidence_features(probability: np.ndarray, no_fact: float) -> np.ndarray:
    """(answers, 3). Open answers are shared among many wordings, so the same probability is worth more there."""
    return np.stack(np.broadcast_arrays(logit(probability), no_fact, 1.0), axis=-1)


def trust_features(prior_probability: float, own_probability: float, no_fact: float) -> np.ndarray:
    """(4,): from the prior's and the model's probability of their own best answers."""
    return np.array([logit(prior_probability).clip(-5, 5), logit(own_probability).clip(-5, 5), 1.0, no_fact])


def fit(name: str, features: np.ndarray, likelihood: Callable[[Tensor], Tensor], weight: np.ndarray) -> list[float]:
    """The parameters whose logistic outputs have the best log `likelihood`. Few data leave them near `UNFITTED`."""
    start = torch.tensor(UNFITTED[name], dtype=torch.float64)
    parameters, inputs, weights = start.clone().requires_grad_(), torch.from_numpy(features), torch.from_numpy(weight)
    optimiser = torch.optim.LBFGS([parameters], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        outputs = (inputs @ parameters).sigmoid().clamp(1e-9, 1 - 1e-9)
        value = 2 * (parameters - start).square().sum() - (weights * likelihood(outputs)).sum()
        value.backward()
        return value

    optimiser.step(loss)
    fitted = [round(value, 4) for value in parameters.tolist()]
    if name != "trust":
        fitted[0] = max(fitted[0], 0.1)  # Confidence must rise with probability, whatever a few questions suggest.
    return fitted
