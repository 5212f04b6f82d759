"""How a tree node reads its facts."""

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter, softmax


class FactAttention(nn.Module):
    """Each node attends over the facts linked to it and a "no fact" slot, whose score and value are 0.

        a_f = softmax over the node's facts and the slot of (w_q w) . f / sqrt(channels)
        k = sum of a_f * f

    QGTSKB's section 3.4 gives each node one fact and does not say what to do with several, or none.

    Shapes:
        word (nodes, word channels), fact (facts, channels), fact_node (facts,) -> k (nodes, channels), a (facts,).
    """

    def __init__(self, word_channels: int, channels: int) -> None:
        super().__init__()
        self.lin_query = nn.Linear(word_channels, channels)

    def forward(self, word: Tensor, fact: Tensor, fact_node: Tensor) -> tuple[Tensor, Tensor]:
        nodes = len(word)
        score = (self.lin_query(word[fact_node]) * fact).sum(-1) / fact.size(-1) ** 0.5
        owner = torch.cat([fact_node, torch.arange(nodes, device=word.device)])
        weight = softmax(torch.cat([score, score.new_zeros(nodes)]), owner, num_nodes=nodes)[: len(fact)]
        return scatter(weight[:, None] * fact, fact_node, dim_size=nodes), weight
