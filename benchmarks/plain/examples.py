"""Seeded examples with random contents."""

import random
from collections.abc import Sequence

import torch
from torch_geometric.data import Batch

from reasoning.models.example import LABELS, Example, batch_examples

STRINGS = 60
"""The rows of the text table."""


def random_parents(nodes: int) -> list[int]:
    """A tree in any order, as each node's parent, with -1 for the root."""
    order = torch.randperm(nodes).tolist()
    draw = random.Random(int(torch.randint(2**31, ())))
    parent = {node: draw.choice(order[:joined]) if joined else -1 for joined, node in enumerate(order)}
    return [parent[node] for node in range(nodes)]


def forest(parents: Sequence[int]) -> tuple[torch.Tensor, torch.Tensor]:
    """The `edge_index` and `height` of trees given as parents."""

    def height(node: int) -> int:
        return max((height(child) + 1 for child in children(parents, node)), default=0)

    edges = torch.tensor([edge for edge in enumerate(parents) if edge[1] >= 0], dtype=torch.long)
    return edges.view(-1, 2).T, torch.tensor([height(node) for node in range(len(parents))])


def children(parents: Sequence[int], node: int) -> list[int]:
    """The nodes whose parent is `node`."""
    return [child for child, parent in enumerate(parents) if parent == node]


def random_example(
    parents: Sequence[int], regions: int, region_channels: int, facts: int, relations: int | None = None
) -> Example:
    """An example with this tree and as many pruned words again, on a scene graph if it has `relations`."""
    nodes = len(parents)
    edge_index, height = forest(parents)
    shuffle = torch.randperm(2 * nodes)
    corner = torch.rand(regions, 2) * 0.6
    example = Example(
        word_id=torch.randint(1, STRINGS, (2 * nodes,)),
        core=torch.rand(2 * nodes) < 0.5,
        word_node=torch.cat([torch.arange(nodes), torch.randint(nodes, (nodes,))])[shuffle],
        node_word=shuffle.argsort()[:nodes],
        label=torch.randint(LABELS, (nodes,)),
        height=height,
        edge_index=edge_index,
        region=torch.randn(regions, region_channels),
        box=torch.cat([corner, corner + 0.05 + torch.rand(regions, 2) * 0.35], 1),
        fact_text_id=torch.randint(1, STRINGS, (facts, 3)),
        fact_word=torch.randint(2 * nodes, (facts,)),
        num_nodes=nodes,
    )
    if relations is not None:
        example.name_id = torch.randint(1, 5, (regions,))
        example.attribute_id = torch.randint(8, (regions, 3))
        example.relation_index = torch.randint(regions, (2, relations))
        example.predicate_id = torch.randint(1, STRINGS, (relations,))
    return example


def with_text(examples: list[Example], text_channels: int) -> Batch:
    """Batch the examples with a text table that is the same at every call."""
    batch = batch_examples(examples)
    batch.text = torch.randn(STRINGS, text_channels, generator=torch.Generator().manual_seed(0))
    batch.text[0] = 0
    return batch


def batch_parents(batch: Batch) -> list[int]:
    """Each node's parent among all the batch's nodes."""
    parent = dict(batch.edge_index.T.tolist())
    return [parent.get(node, -1) for node in range(batch.num_nodes)]


def random_forest(sizes: Sequence[int]) -> list[int]:
    """Trees of these sizes one after another, as each node's parent."""
    parents: list[int] = []
    for size in sizes:
        parents += [parent + len(parents) if parent >= 0 else -1 for parent in random_parents(size)]
    return parents


def leading(sizes: Sequence[int]) -> torch.Tensor:
    """The mask of rows that have these many items before their padding."""
    return torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]
