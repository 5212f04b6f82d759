"""QGTSKB's gated reasoning module."""

import torch
from torch import Tensor, nn

from reasoning.layers.grid_conv import GridConv


class GatedReasoning(nn.Module):
    """A GRU step at every region, from the children's state and the node's attention: QGTSKB's eq. 6 to 9.

        u = sigmoid(w_u [E^h, att])                        (6)
        r = sigmoid(w_r [E^h, att])                        (7)
        c = tanh(w_c [r * E^h, att])                       (8)
        h = (1 - u) * E^h + u * c                          (9)

    Each w is split into its E^h part and its att part. At a leaf E^h is 0, so only the small att part runs.

    Departure: the node's word shifts the three gates, so that "and" and "or" can combine the same maps differently.

    Args:
        channels: The width of E^h and h.
        word_channels: The width of the word.
        context_channels: The width of what a region sees of the attention: `grid_neighbours` or `RelationConv`.
        grid: Whether the E^h parts are 3 x 3 convolutions, as in the paper, or act on each region alone.

    Shapes:
        context (nodes, regions, context channels), state (nodes, regions, channels) or None at the leaves,
        word (nodes, word channels) -> h (nodes, regions, channels).
    """

    def __init__(self, channels: int, word_channels: int, context_channels: int, grid: bool) -> None:
        super().__init__()
        mix = GridConv if grid else nn.Linear
        self.mix_gates = mix(channels, 2 * channels, bias=False)
        self.mix_cell = mix(channels, channels, bias=False)
        self.lin_context = nn.Linear(context_channels, 3 * channels, bias=False)
        self.lin_word = nn.Linear(word_channels, 3 * channels)

    def forward(self, context: Tensor, state: Tensor | None, word: Tensor) -> Tensor:
        weights, shifts = self.lin_context.weight.chunk(3), self.lin_word(word)[:, None].chunk(3, -1)

        def drive(gate: int) -> Tensor:
            return (context @ weights[gate].T).add_(shifts[gate])

        if state is None:
            return drive(0).sigmoid_() * drive(2).tanh_()
        update, reset = self.mix_gates(state).chunk(2, -1)
        update, reset = drive(0).add_(update).sigmoid_(), drive(1).add_(reset).sigmoid_()
        cell = drive(2).add_(self.mix_cell(reset * state)).tanh_()
        return torch.lerp(state.to(cell.dtype), cell, update)
