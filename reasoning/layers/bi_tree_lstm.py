"""CTGR's context layer."""

import torch
from torch import Tensor, nn

from reasoning.layers.child_sum import ChildSum
from reasoning.layers.schedule import HeightSchedule, Level, State


class BiTreeLSTM(nn.Module):
    """A child-sum Tree-LSTM from the leaves up beside an LSTM from the root down: CTGR's eq. 2 and 3.

    Upwards, with children k:
        i, o, u = W x + U sum h_k
        c = sigmoid(i) * tanh(u) + sum sigmoid(W_f x + U_f h_k) * c_k
        h = sigmoid(o) * tanh(c)
    Downwards the same, with the parent as the only k.

    Departure: the paper takes this layer from VCTree, which first makes the tree binary. Summing over children needs
    no order among them, and keeps the tree shallow.

    Shapes: x (nodes, in channels) -> [h upwards, h downwards] (nodes, 2 channels).
    """

    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.channels = channels
        self.child_sum = ChildSum()
        self.lin_input = nn.Linear(in_channels, 8 * channels)
        self.lin_children = nn.Linear(channels, 3 * channels, bias=False)
        self.lin_forget = nn.Linear(channels, channels, bias=False)
        self.lin_parent = nn.Linear(channels, 4 * channels, bias=False)

    def forward(self, x: Tensor, schedule: HeightSchedule) -> Tensor:
        gates, forget, downwards = self.lin_input(x).split([3 * self.channels, self.channels, 4 * self.channels], 1)
        up, _ = schedule.up(self._step_up, gates, forget)
        down = schedule.down(self._step_down, [gates.new_zeros(1, self.channels)] * 2, downwards)
        return torch.cat([*up, *down], 1)

    def _step_up(self, level: Level, children: State, gates: Tensor, forget: Tensor) -> tuple[State, State]:
        if not children:
            return _cell(gates, 0)
        h, c = children
        kept = (forget.index_select(0, level.parent) + self.lin_forget(h)).sigmoid() * c
        return _cell(gates + self.lin_children(self.child_sum(h, level)), self.child_sum(kept, level))

    def _step_down(self, parent: State, gates: Tensor) -> tuple[State, State]:
        h, c = parent
        gates, forget = (gates + self.lin_parent(h)).split([3 * self.channels, self.channels], 1)
        return _cell(gates, forget.sigmoid() * c)


def _cell(gates: Tensor, kept: Tensor | int) -> tuple[State, State]:
    admit, emit, update = gates.chunk(3, 1)
    c = admit.sigmoid() * update.tanh() + kept
    h = emit.sigmoid() * c.tanh()
    return [h], [h, c]
