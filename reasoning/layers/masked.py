"""Reductions that ignore padding."""

import torch
from torch import Tensor


def hide(score: Tensor, mask: Tensor) -> Tensor:
    """Give padding a score that no softmax, sigmoid or maximum notices. It is finite, so gradients stay finite."""
    return score.masked_fill(~mask, torch.finfo(score.dtype).min)


def masked_mean(x: Tensor, mask: Tensor) -> Tensor:
    """The mean of x (batch, items, channels) over the items that mask (batch, items) keeps, or 0 if it keeps none."""
    return (x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)
