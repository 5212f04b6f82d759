"""Learned edges that make up for a parser's mistakes."""

import torch
from torch import Tensor, nn
from torch_geometric.utils import to_dense_batch

from reasoning.layers.schedule import State

REACH = 5
"""Nodes further apart than this in reading order count as this far apart."""


class SoftLinks(nn.Module):
    """Lets each node hear any other node of its tree. This is not in the paper.

        a_ij = sigmoid(q_i . k_j / sqrt(channels) + p_i[j - i] + p'_j[j - i])
        out_i = sum over j other than i of a_ij * state_j

    q, k, p and p' are linear in the nodes' words. It carries what the tree has no edge for: a phrase that the parser
    hung in the wrong place, or what "it" refers to.

    Shapes:
        word (nodes, word channels), each tree's in reading order, batch (nodes,) and sorted,
        state, tensors of (nodes, ...) -> tensors of the same shapes.
    """

    def __init__(self, word_channels: int, channels: int = 32) -> None:
        super().__init__()
        self.lin_match = nn.Linear(word_channels, 2 * channels)
        self.lin_offset = nn.Linear(word_channels, 2 * (2 * REACH + 1))
        nn.init.constant_(self.lin_offset.bias, -1)  # Links start faint, so the tree leads.

    def forward(self, word: Tensor, batch: Tensor, state: State) -> State:
        words, mask = to_dense_batch(word, batch)
        place = torch.arange(mask.size(1), device=word.device)
        offset = ((place - place[:, None]).clamp(-REACH, REACH) + REACH).expand(len(mask), -1, -1)
        query, key = self.lin_match(words).chunk(2, -1)
        listening, speaking = self.lin_offset(words).chunk(2, -1)
        score = query @ key.mT / query.size(-1) ** 0.5 + listening.gather(2, offset) + speaking.gather(2, offset.mT).mT
        weight = score.sigmoid() * (offset != REACH)
        slot = mask.flatten().nonzero()[:, 0]

        def hear(x: Tensor) -> Tensor:
            padded = x.new_zeros(mask.numel(), x[0].numel()).index_copy_(0, slot, x.flatten(1))
            return (weight @ padded.unflatten(0, mask.shape)).flatten(0, 1).index_select(0, slot).view_as(x)

        return [hear(x) for x in state]
