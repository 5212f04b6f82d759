"""What the two models must beat."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.nn import global_max_pool, global_mean_pool

from reasoning.models.encoders import (
    Question,
    QuestionEncoder,
    RegionEncoder,
    TextEmbedding,
    mlp,
    object_labels,
    summariser,
)
from reasoning.models.example import Reasoning
from reasoning.models.mentions import Mentions
from reasoning.models.settings import ReasonerSettings


class Blind(nn.Module):
    """Reads the question and nothing else."""

    def __init__(self, settings: ReasonerSettings, text_channels: int, other_channels: int = 0) -> None:
        super().__init__()
        self.out_channels = settings.out_channels
        self.embed = TextEmbedding(text_channels, settings.word_channels)
        self.question = QuestionEncoder(settings)
        self.summarise = summariser(self.question.out_channels + other_channels, settings)

    def forward(self, batch: Batch, trace: bool = False) -> Reasoning:
        question = self.question(self.embed(batch.text, batch.word_id), batch)
        return Reasoning(self.summarise(self.gather(question, batch)))

    def gather(self, encoded: Question, batch: Batch) -> Tensor:
        """Everything that the summary is made from."""
        return encoded.vector


class Flat(Blind):
    """Reads the two models' words, regions, labels, mentions and facts, pooled, with no tree, edges or attention."""

    def __init__(self, settings: ReasonerSettings, text_channels: int, region_channels: int, grid: bool) -> None:
        width = settings.fusion_channels
        super().__init__(settings, text_channels, (2 + settings.facts) * width)
        self.dropout = nn.Dropout(settings.dropout)
        self.regions = RegionEncoder(region_channels, width)
        self.lin_labels = None if grid else nn.Linear(settings.word_channels, width)
        self.mentions = Mentions(self.question.out_channels, width) if settings.shortcuts else None
        self.lin_image = nn.Linear(2 * width, width)
        self.lin_question = nn.Linear(self.question.out_channels, width)
        self.mlp_fact = mlp(3 * settings.word_channels, width, width, settings.dropout) if settings.facts else None

    def gather(self, encoded: Question, batch: Batch) -> Tensor:
        question, regions = encoded.vector, self.regions(batch)
        if self.mentions:
            regions = regions + self.mentions(encoded.context, batch)
        if self.lin_labels:
            regions = regions + self.lin_labels(self.embed(batch.text, object_labels(batch)).sum(1))
        pooled = [pool(regions.relu(), batch.box_batch, len(question)) for pool in (global_mean_pool, global_max_pool)]
        image = self.lin_image(self.dropout(torch.cat(pooled, 1)))
        parts = [question, image, image * self.lin_question(question)]
        if self.mlp_fact:
            facts = self.mlp_fact(self.embed(batch.text, batch.fact_text_id).flatten(1))
            parts.append(global_mean_pool(facts, batch.fact_word_batch, len(question)))
        return torch.cat(parts, 1)
