"""CTGR's feature embedding of an image: object, attribute and relation branches, and the core features they make."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch
from torch_geometric.utils import to_dense_batch

from reasoning.layers.bi_tree_lstm import BiTreeLSTM
from reasoning.layers.schedule import HeightSchedule
from reasoning.layers.spanning_tree import box_affinity, maximum_spanning_tree
from reasoning.models.encoders import mlp


class Branches(NamedTuple):
    """Each object's features, (objects, channels), for each of the three jobs."""

    object: Tensor
    attribute: Tensor
    relation: Tensor


class SceneBranches(nn.Module):
    """Eq. 2 to 4, over a maximum spanning tree of the boxes. Each BiTreeLSTM has a residual path around it."""

    def __init__(self, channels: int, hidden_channels: int) -> None:
        super().__init__()
        self.object_context = BiTreeLSTM(channels, hidden_channels)
        self.lin_object = nn.Linear(2 * hidden_channels, channels)
        self.relation_context = BiTreeLSTM(channels, hidden_channels)
        self.lin_relation = nn.Linear(2 * hidden_channels, channels)
        self.mlp_attribute = mlp(channels + 4, channels, channels)

    def forward(self, x: Tensor, batch: Batch) -> Branches:
        box, mask = to_dense_batch(batch.box, batch.box_batch, batch_size=batch.num_graphs)
        schedule = HeightSchedule(*maximum_spanning_tree(box_affinity(box), mask))
        objects = x + self.lin_object(self.object_context(x, schedule))
        relations = objects + self.lin_relation(self.relation_context(objects, schedule))
        return Branches(objects, self.mlp_attribute(torch.cat([objects, batch.box], 1)), relations)


class BranchLoss(nn.Module):
    """The cross-entropy of each branch's guess at the scene graph's labels.

    The classes are the labels in the batch, scored by their frozen text vectors, so no vocabulary is fixed.
    """

    def __init__(self, channels: int, text_channels: int) -> None:
        super().__init__()
        self.lin_name = nn.Linear(channels, text_channels)
        self.lin_attribute = nn.Linear(channels, text_channels)
        self.lin_ends = nn.Linear(channels, 2 * channels)
        self.lin_predicate = nn.Linear(channels, text_channels)

    def forward(self, branches: Branches, batch: Batch) -> Tensor:
        def loss(lin: nn.Linear, x: Tensor, label: Tensor) -> Tensor:
            known = label > 0
            rows, target = label[known].unique(return_inverse=True)
            classes = functional.normalize(batch.text[rows], dim=1)
            score = x[known] @ (classes @ lin.weight).T + classes @ lin.bias
            return functional.cross_entropy(score, target, reduction="sum") / max(len(target), 1)

        subject, target = batch.relation_index
        as_subject, as_target = self.lin_ends(branches.relation).chunk(2, 1)
        attributes = branches.attribute[:, None].expand(-1, batch.attribute_id.size(1), -1)
        return (
            loss(self.lin_name, branches.object, batch.name_id)
            + loss(self.lin_attribute, attributes, batch.attribute_id)
            + loss(self.lin_predicate, as_subject[subject] * as_target[target], batch.predicate_id)
        )
