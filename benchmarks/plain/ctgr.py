"""CTGR's spanning tree and BiTreeLSTMs (eq. 2 to 4), one image and one object at a time."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch

from benchmarks.plain.examples import children
from reasoning.layers.bi_tree_lstm import BiTreeLSTM
from reasoning.layers.spanning_tree import box_affinity
from reasoning.models.scene_branches import Branches, SceneBranches


def prim(score: list[list[float]]) -> list[int]:
    """Each object's parent in the maximum spanning tree grown from object 0."""
    parent = {0: -1}
    while len(parent) < len(score):
        edges = ((new, old) for new in range(len(score)) if new not in parent for old in parent)
        new, old = max(edges, key=lambda edge: score[edge[1]][edge[0]])
        parent[new] = old
    return [parent[node] for node in range(len(score))]


def bi_tree_lstm(layer: BiTreeLSTM, x: Tensor, parents: Sequence[int]) -> Tensor:
    """The layer's output for the trees in `parents`."""
    inputs = [row.chunk(8) for row in layer.lin_input(x)]
    zero = torch.zeros_like(inputs[0][0])
    upwards, downwards = {}, {}

    def up(node: int) -> tuple[Tensor, Tensor]:
        x_i, x_o, x_u, x_f = inputs[node][:4]
        below = [up(child) for child in children(parents, node)]
        h_i, h_o, h_u = layer.lin_children(sum((h for h, _ in below), zero)).chunk(3)
        c = (x_i + h_i).sigmoid() * (x_u + h_u).tanh()
        for h_k, c_k in below:
            c = c + (x_f + layer.lin_forget(h_k)).sigmoid() * c_k
        upwards[node] = (x_o + h_o).sigmoid() * c.tanh()
        return upwards[node], c

    def down(node: int, h: Tensor, c: Tensor) -> None:
        x_i, x_o, x_u, x_f = inputs[node][4:]
        h_i, h_o, h_u, h_f = layer.lin_parent(h).chunk(4)
        c = (x_i + h_i).sigmoid() * (x_u + h_u).tanh() + (x_f + h_f).sigmoid() * c
        downwards[node] = (x_o + h_o).sigmoid() * c.tanh()
        for child in children(parents, node):
            down(child, downwards[node], c)

    for root in children(parents, -1):
        up(root)
        down(root, zero, zero)
    return torch.stack([torch.cat([upwards[node], downwards[node]]) for node in range(len(x))])


class ImageByImage(nn.Module):
    """Stands in for `SceneBranches`, on its weights."""

    def __init__(self, branches: SceneBranches) -> None:
        super().__init__()
        self.branches = branches

    def forward(self, x: Tensor, batch: Batch) -> Branches:
        own, sizes, images = self.branches, batch.box_ptr.diff().tolist(), []
        for roi, box in zip(x.split(sizes), batch.box.split(sizes), strict=True):
            parents = prim(box_affinity(box[None])[0].tolist())
            f_obj = roi + own.lin_object(bi_tree_lstm(own.object_context, roi, parents))  # (2)
            f_rel = f_obj + own.lin_relation(bi_tree_lstm(own.relation_context, f_obj, parents))  # (3)
            images.append((f_obj, own.mlp_attribute(torch.cat([f_obj, box], 1)), f_rel))  # (4)
        return Branches(*map(torch.cat, zip(*images, strict=True)))
