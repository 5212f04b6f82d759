"""CTGR's visual core features: objects, object-attribute pairs, relation triples and facts, in one matrix."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch

from reasoning.models.encoders import TextEmbedding, mlp
from reasoning.models.scene_branches import Branches


class Items(NamedTuple):
    """Core features, with what each one says."""

    x: Tensor
    """(items, channels)."""
    question: Tensor
    """(items,): whose they are."""
    text_id: Tensor
    """(items, 3): (name, 0, 0), (name, 0, attribute), or subject, relation and target."""
    region: Tensor
    """(items, 2): the subject's and the target's region among the batch's, or -1."""


def object_items(x: Tensor, batch: Batch) -> Items:
    """One item for each object."""
    region = torch.arange(len(x), device=x.device)
    text_id = functional.pad(batch.name_id[:, None], (0, 2))
    return Items(x, batch.box_batch, text_id, functional.pad(region[:, None], (0, 1), value=-1))


class SceneItems(nn.Module):
    """The three projections of section "Feature Embedding Module". Each item is its features plus its labels."""

    def __init__(self, text_channels: int, channels: int) -> None:
        super().__init__()
        self.embed_attribute = TextEmbedding(text_channels, channels)
        self.embed_predicate = TextEmbedding(text_channels, channels)
        self.lin_object = nn.Linear(channels, channels)
        self.lin_pair = nn.Linear(2 * channels, channels)
        self.lin_subject = nn.Linear(channels, channels)
        self.lin_target = nn.Linear(channels, channels, bias=False)

    def forward(self, branches: Branches, batch: Batch) -> list[Items]:
        objects = object_items(self.lin_object(branches.object), batch)

        owner, slot = batch.attribute_id.nonzero().T
        attribute = batch.attribute_id[owner, slot]
        x = self.lin_pair(torch.cat([branches.object, branches.attribute], 1)).index_select(0, owner)
        pairs = Items(
            x + self.embed_attribute(batch.text, attribute),
            batch.box_batch[owner],
            torch.stack([batch.name_id[owner], torch.zeros_like(owner), attribute], 1),
            objects.region[owner],
        )

        # Projecting each object once, before gathering, is far cheaper than projecting each relation.
        subject, target = batch.relation_index
        x = self.lin_subject(branches.relation).index_select(0, subject)
        x = x + self.lin_target(branches.relation).index_select(0, target)
        triples = Items(
            x + self.embed_predicate(batch.text, batch.predicate_id),
            batch.box_batch[subject],
            torch.stack([batch.name_id[subject], batch.predicate_id, batch.name_id[target]], 1),
            batch.relation_index.T,
        )
        return [objects, pairs, triples]


class FactItems(nn.Module):
    """Retrieved facts as further triples, which the paper does not have."""

    def __init__(self, word_channels: int, channels: int, dropout: float) -> None:
        super().__init__()
        self.mlp = mlp(3 * word_channels, channels, channels, dropout)

    def forward(self, embedded: Tensor, batch: Batch) -> Items:
        nowhere = batch.fact_text_id.new_full((len(embedded), 2), -1)
        return Items(self.mlp(embedded.flatten(1)), batch.fact_word_batch, batch.fact_text_id, nowhere)


def pad_items(groups: list[Items], questions: int) -> tuple[Items, Tensor]:
    """Give each question its items of all groups, as (questions, items, ...), with their mask."""
    items = Items(*map(torch.cat, zip(*groups, strict=True)))
    counts = items.question.bincount(minlength=questions)
    place = torch.arange(int(counts.max()), device=counts.device)
    mask = place < counts[:, None]
    # Padding repeats the question's first item, so one gather both sorts and pads.
    source = items.question.argsort(stable=True)[(counts.cumsum(0) - counts)[:, None] + place * mask]
    return Items(*(x.index_select(0, source.flatten()).unflatten(0, source.shape) for x in items)), mask
