"""A reasoner with the answer head on top, and its loss."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch

from reasoning.models.example import Reasoning
from reasoning.models.head import AnswerHead, Pool, Scores


@dataclass
class Targets:
    """The right answers of a batch."""

    slot: Tensor
    """(questions, answers), padded with 0."""
    share: Tensor
    """(questions, answers): the share of people who gave each, and 0 for padding."""
    end: Tensor
    """(questions,): the answering end of the supporting fact, as a position in (facts * 2), or -1 if unknown."""


@dataclass
class Inputs:
    """A batch of questions."""

    graph: Batch
    pool: Pool
    targets: Targets

    def to(self, device: torch.device) -> "Inputs":
        pool, targets = ({k: v.to(device) for k, v in vars(part).items()} for part in (self.pool, self.targets))
        return Inputs(self.graph.to(device), Pool(**pool), Targets(**targets))


class Network(nn.Module):
    def __init__(self, reasoner: nn.Module, head: AnswerHead) -> None:
        super().__init__()
        self.reasoner = reasoner
        self.head = head

    def forward(self, inputs: Inputs, trace: bool = False) -> tuple[Scores, Reasoning]:
        reasoning = self.reasoner(inputs.graph, trace=trace)
        return self.head(reasoning.summary, inputs.pool), reasoning


def loss(network: Network, inputs: Inputs) -> Tensor:
    """Cross-entropy of the answer, and of the supporting fact where the data set names one."""
    (scores, reasoning), targets = network(inputs), inputs.targets
    total = -(targets.share * (scores.probability.gather(1, targets.slot) + 1e-12).log()).sum(dim=1)
    if scores.fact_weight.numel():
        on_gold = scores.fact_weight.flatten(1).gather(1, targets.end.clamp(min=0)[:, None])[:, 0]
        total = total - (targets.end >= 0) * (on_gold + 1e-12).log()
    return total.mean() if reasoning.loss is None else total.mean() + reasoning.loss
