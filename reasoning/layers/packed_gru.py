"""A GRU over sequences of different lengths that spends nothing on padding."""

from typing import Any

import torch
from torch import Tensor, nn


class PackedGRU(nn.Module):
    """Gives what one layer of `torch.nn.GRU` gives, for sequences laid end to end as in a PyG batch.

    On a CPU that layer either works through the padding or, given a packed sequence, builds a gradient as large as
    the batch at each step. Here a step covers only the sequences still running, and the recurrent
    weights' gradient is one product after the loop.

    Shapes:
        x (items, in channels), batch (items,) and sorted, with no sequence empty
        -> each item's states (items, directions * channels), each sequence's last (sequences, directions * channels).
    """

    def __init__(self, in_channels: int, channels: int, bidirectional: bool = True) -> None:
        super().__init__()
        # These hold the weights, with their usual names and initial values.
        self.cells = nn.ModuleList(nn.GRUCell(in_channels, channels) for _ in range(1 + bidirectional))
        self.out_channels = len(self.cells) * channels

    def forward(self, x: Tensor, batch: Tensor) -> tuple[Tensor, Tensor]:
        lengths = batch.bincount()
        last = lengths.cumsum(0) - 1
        first, item = last + 1 - lengths, torch.arange(len(x), device=x.device)
        steps = item - first[batch], last[batch] - item
        running = steps[0].bincount()
        # Step by step, longest sequence first, so that those still running are always the leading rows.
        rank = lengths.argsort(descending=True, stable=True).argsort()[batch]
        slots = [(running.cumsum(0) - running)[step] + rank for step in steps[: len(self.cells)]]

        cells: list[Any] = list(self.cells)
        gates = [
            nn.functional.linear(x.index_select(0, slot.argsort()), cell.weight_ih, cell.bias_ih)
            for cell, slot in zip(cells, slots, strict=True)
        ]
        states = [
            _Recurrence.apply(own, cell.weight_hh.to(own.dtype), cell.bias_hh, running.tolist()).index_select(0, slot)
            for own, cell, slot in zip(gates, cells, slots, strict=True)
        ]
        final = [state.index_select(0, end) for state, end in zip(states, (last, first), strict=False)]
        return torch.cat(states, 1), torch.cat(final, 1)


class _Recurrence(torch.autograd.Function):
    """With x and g = W h + b each in three parts:

        r = sigmoid(x_r + g_r);  z = sigmoid(x_z + g_z);  n = tanh(x_n + r * g_n);  h' = n + z * (h - n)

    Products run in the weight's precision, and the state keeps the bias's.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, running: list[int]) -> Tensor:
        width = weight.size(1)
        active = x.to(bias.dtype, copy=True)  # Becomes r, z and n.
        hidden, after = torch.empty_like(active), active.new_empty(len(x), width)
        h, before = after.new_zeros(running[0], width), []
        for own, g, out in zip(active.split(running), hidden.split(running), after.split(running), strict=True):
            before.append(h[: len(own)])
            torch.add(before[-1].to(weight.dtype) @ weight.T, bias, out=g)
            r, z = own[:, :-width].add_(g[:, :-width]).sigmoid_().chunk(2, 1)
            n = torch.addcmul(own[:, -width:], r, g[:, -width:]).tanh_()
            own[:, -width:] = n
            h = torch.lerp(n, before[-1], z, out=out)
        ctx.save_for_backward(active, hidden, torch.cat(before), weight)
        ctx.running = running
        return after

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        active, hidden, before, weight = ctx.saved_tensors
        r, z, n = active.chunk(3, 1)
        # The slopes of h' with respect to x_n and to g, for all steps at once.
        by_n = (1 - z) * (1 - n * n)
        by_g_n = by_n * r
        grad_g = torch.stack([by_g_n * (1 - r) * hidden.chunk(3, 1)[2], (before - n) * z * (1 - z), by_g_n], 1)

        grad = grad.clone(memory_format=torch.contiguous_format)
        carried = grad[:0]
        for own, g, kept in reversed(list(zip(*(x.split(ctx.running) for x in (grad, grad_g, z)), strict=True))):
            own[: len(carried)] += carried
            carried = (own * kept).add_(g.mul_(own[:, None]).flatten(1).to(weight.dtype) @ weight)

        grad_x = torch.cat([grad_g[:, :2].flatten(1), grad * by_n], 1)
        grad_g = grad_g.flatten(1)
        return grad_x, grad_g.to(weight.dtype).T @ before.to(weight.dtype), grad_g.sum(0), None
