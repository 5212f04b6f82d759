"""One hop of message passing, from children to their parents."""

import torch
from torch import Tensor
from torch_geometric.nn import MessagePassing

from reasoning.layers.schedule import Level


class ChildSum(MessagePassing):
    """Sums the children's states at each node of one level: QGTSKB's eq. 5 and 10, and the child-sum Tree-LSTM's.

    Shapes: state (children, ...) -> (nodes of the level, ...).
    """

    def __init__(self) -> None:
        super().__init__(aggr="sum", node_dim=0)

    def forward(self, state: Tensor, level: Level) -> Tensor:
        edge_index = torch.stack([torch.arange(len(state), device=state.device), level.parent])
        return self.propagate(edge_index, state=state, size=(len(state), level.size))

    def message(self, state: Tensor) -> Tensor:
        # A child has one parent, so its row already is its edge's and needs no gathering.
        return state

    def aggregate(self, inputs: Tensor, index: Tensor, dim_size: int) -> Tensor:
        # Whole rows at a time: the default scatters, and in the backward pass gathers, element by element.
        return inputs.new_zeros(dim_size, *inputs.shape[1:]).index_add_(0, index, inputs)
