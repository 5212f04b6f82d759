"""What every reasoner does first: turn strings, questions, regions and facts into vectors."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch

from reasoning.layers.packed_gru import PackedGRU
from reasoning.models.settings import ReasonerSettings


class TextEmbedding(nn.Linear):
    """Projects rows of the batch's frozen `text` table, each distinct row once. Row 0 stays 0."""

    def __init__(self, text_channels: int, channels: int) -> None:
        super().__init__(text_channels, channels, bias=False)
        # Large weights on small inputs keep Adam's steps from shaking every word's vector at once.
        nn.init.normal_(self.weight, std=0.23)

    def forward(self, text: Tensor, ids: Tensor) -> Tensor:  # type: ignore[override]
        rows, inverse = ids.flatten().unique(return_inverse=True)
        projected = super().forward(2.5 * functional.normalize(text[rows]))
        return projected.index_select(0, inverse).view(*ids.shape, self.out_features)


class Question(NamedTuple):
    """A batch of encoded questions."""

    embedded: Tensor
    """(words, word channels): each word by itself."""
    context: Tensor
    """(words, channels): each word in its context."""
    vector: Tensor
    """(questions, channels): the last state of each direction."""


class QuestionEncoder(nn.Module):
    """A GRU over the embedded words, in one direction or both."""

    def __init__(self, settings: ReasonerSettings) -> None:
        super().__init__()
        self.dropout = nn.Dropout(settings.dropout)
        self.gru = PackedGRU(settings.word_channels, settings.gru_channels, settings.bidirectional)
        self.out_channels = self.gru.out_channels

    def forward(self, embedded: Tensor, batch: Batch) -> Question:
        embedded = self.dropout(embedded)
        return Question(embedded, *self.gru(embedded, batch.word_id_batch))


class RegionEncoder(nn.Module):
    """A region's look and place: QGTSKB's 1 x 1 convolution over features and coordinates."""

    def __init__(self, region_channels: int, channels: int) -> None:
        super().__init__()
        self.lin_box = nn.Linear(4, channels)
        # Normalising makes the features' scale irrelevant, and is cheaper after the projection than before.
        self.look = (
            nn.Sequential(nn.Linear(region_channels, channels, bias=False), nn.LayerNorm(channels))
            if region_channels
            else None
        )

    def forward(self, batch: Batch) -> Tensor:
        place = self.lin_box(batch.box - 0.5)
        return place + self.look(batch.region) if self.look else place


def object_labels(batch: Batch) -> Tensor:
    """(objects, 1 + attributes): the text rows of each object's name and attributes."""
    return torch.cat([batch.name_id[:, None], batch.attribute_id], 1)


def mlp(in_channels: int, hidden_channels: int, out_channels: int, dropout: float = 0.0) -> nn.Sequential:
    """Two linear layers with a GELU between."""
    return nn.Sequential(
        nn.Linear(in_channels, hidden_channels),
        nn.GELU(),
        nn.Dropout(dropout),
        nn.Linear(hidden_channels, out_channels),
    )


def summariser(in_channels: int, settings: ReasonerSettings) -> nn.Sequential:
    """The last layers of every reasoner, so that all hand the answer head the same kind of vector."""
    width = settings.out_channels
    return nn.Sequential(
        nn.Dropout(settings.dropout), *mlp(in_channels, width, width, settings.dropout), nn.LayerNorm(width)
    )
