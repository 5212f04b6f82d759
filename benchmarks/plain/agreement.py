"""What it means for a batched layer to agree with its plain loop."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


def random_input(*shape: int) -> Tensor:
    """An input in double precision, where rounding is far smaller than any mistake."""
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


def assert_agree(batched: Sequence[Tensor], plain: Sequence[Tensor], layer: nn.Module, *inputs: Tensor) -> None:
    """The outputs are equal, and so are the gradients of a random mix of them, for the inputs and every weight."""
    torch.testing.assert_close(list(batched), list(plain))
    mix = [torch.randn_like(output) for output in plain]
    leaves = [*inputs, *layer.parameters()]
    torch.testing.assert_close(
        *(
            torch.autograd.grad(outputs, leaves, mix, retain_graph=True, materialize_grads=True)
            for outputs in (batched, plain)
        )
    )
