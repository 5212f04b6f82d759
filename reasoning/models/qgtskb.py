"""QGTSKB: reasoning guided by the question's tree, with a knowledge base."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.utils import scatter, to_dense_batch

from reasoning.layers.fact_attention import FactAttention
from reasoning.layers.masked import hide
from reasoning.layers.schedule import HeightSchedule
from reasoning.layers.tree_reasoning import TreeReasoning
from reasoning.models.encoders import (
    Question,
    QuestionEncoder,
    RegionEncoder,
    TextEmbedding,
    mlp,
    object_labels,
    summariser,
)
from reasoning.models.example import LABELS, Reasoning
from reasoning.models.mentions import AttentionHints
from reasoning.models.settings import ReasonerSettings


class SceneEdges(nn.Module):
    """A scene graph as a dense adjacency (images, objects, kinds, objects), from the last axis to the second.

    A relation is an edge each way, with different weights. Two objects that share a name or an attribute are joined
    too, by that label, which is what "the same colour as" follows.
    """

    def __init__(self, text_channels: int, kinds: int) -> None:
        super().__init__()
        self.embed_predicate = TextEmbedding(text_channels, 2 * kinds)
        self.embed_shared = TextEmbedding(text_channels, kinds)

    def forward(self, batch: Batch) -> Tensor:
        labels, _ = to_dense_batch(object_labels(batch), batch.box_batch, batch_size=batch.num_graphs)
        images, objects, _ = labels.shape
        others = ~torch.eye(objects, dtype=torch.bool, device=labels.device)
        shared = (labels[:, :, None, :, None] == labels[:, None, :, None, :]).any(-1) & others[..., None]
        kinds = self.embed_shared(batch.text, labels)
        edges = (shared.to(kinds.dtype) @ kinds).flatten(0, 2)  # (images * objects * objects, kinds)

        image = batch.box_batch[batch.relation_index[0]]
        subject, target = batch.relation_index - batch.box_ptr[image]
        forwards, backwards = self.embed_predicate(batch.text, batch.predicate_id).chunk(2, 1)
        edges = edges.index_add(0, (image * objects + subject) * objects + target, forwards)
        edges = edges.index_add(0, (image * objects + target) * objects + subject, backwards)
        # An object hears from many others, so edges start weak.
        return edges.unflatten(0, (images, objects, objects)).mT.contiguous() / 8


class NodeReports(nn.Module):
    """The sum, over a tree's nodes, of what each attended to, gated by its word. This is not in the paper.

    It is a short path from the answer to every node's attention, by which the long one through the root gets started.
    """

    def __init__(self, settings: ReasonerSettings) -> None:
        super().__init__()
        width = 2 * settings.glimpses * settings.channels
        self.lin_gate = nn.Linear(settings.word_channels, width)
        self.lin_out = nn.Linear(width, settings.out_channels)

    def forward(self, word: Tensor, batch: Tensor, maps: Tensor, regions: Tensor, count_scale: float) -> Tensor:
        averaged, summed = (maps @ regions.index_select(0, batch)).flatten(1).chunk(2, 1)
        reports = torch.cat([averaged, summed * count_scale], 1) * 2 * self.lin_gate(word).sigmoid()
        return self.lin_out(scatter(reports, batch, dim_size=len(regions)))


class QGTSKB(nn.Module):
    """The whole model up to eq. 13's classifier, which is the answer head.

    The trace holds:
        region_attention (nodes, regions): each node's attention, the mean over its heads, and 0 at padding;
        fact_attention (facts,) and fact_node (facts,), with facts on: each fact's share of its node's attention.
    """

    def __init__(self, settings: ReasonerSettings, text_channels: int, region_channels: int, grid: bool) -> None:
        super().__init__()
        width, channels = settings.word_channels, settings.channels
        self.out_channels = settings.out_channels
        self.dropout = nn.Dropout(settings.dropout)
        self.embed = TextEmbedding(text_channels, width)
        self.question = QuestionEncoder(settings)
        context = self.question.out_channels

        self.embed_label = nn.Embedding(LABELS, width)
        nn.init.normal_(self.embed_label.weight, std=0.1)
        self.lin_node = nn.Linear(2 * context + width, width)
        self.mlp_node = mlp(width, width, width)
        self.norm_node = nn.LayerNorm(width)

        self.regions = RegionEncoder(region_channels, channels)
        self.lin_labels = None if grid else nn.Linear(width, channels)
        self.edges = None if grid else SceneEdges(text_channels, settings.relation_kinds)
        self.mlp_fact = mlp(3 * width, width, width, settings.dropout) if settings.facts else None
        self.fact_attention = FactAttention(width, width) if settings.facts else None

        self.tree = TreeReasoning(
            channels,
            width,
            width * (1 + settings.facts) + context,
            settings.fusion_channels,
            settings.attention_channels,
            settings.glimpses,
            kinds=None if grid else settings.relation_kinds,
            sweeps=settings.sweeps,
        )
        self.hints = AttentionHints(context, settings.glimpses) if settings.shortcuts else None
        self.reports = NodeReports(settings) if settings.shortcuts else None
        self.lin_root = nn.Linear(2 * channels, settings.fusion_channels)
        self.lin_root_question = nn.Linear(context, settings.fusion_channels, bias=False)
        self.summarise = summariser(3 * settings.fusion_channels + context, settings)

    def forward(self, batch: Batch, trace: bool = False) -> Reasoning:
        question = self.question(self.embed(batch.text, batch.word_id), batch)
        word = self._node_words(question, batch)

        seen = {}
        knowledge = [word, question.vector.index_select(0, batch.batch)]
        if self.mlp_fact and self.fact_attention:
            facts = self.mlp_fact(self.embed(batch.text, batch.fact_text_id).flatten(1))
            seen["fact_node"] = batch.word_node[batch.fact_word]
            known, seen["fact_attention"] = self.fact_attention(word, facts, seen["fact_node"])
            knowledge.append(known)

        regions = self.regions(batch)
        if self.lin_labels:
            regions = regions + 2 * self.lin_labels(self.embed(batch.text, object_labels(batch)).sum(1))
        regions, mask = to_dense_batch(self.dropout(regions), batch.box_batch, batch_size=batch.num_graphs)

        schedule = HeightSchedule(batch.edge_index, batch.height)
        adjacency = self.edges(batch) if self.edges else None
        hint = self.hints(question.context, batch) if self.hints else None
        known = torch.cat(knowledge, 1)
        state, fused, maps = self.tree(word, known, schedule, batch.batch, regions, mask, adjacency, hint)
        seen["region_attention"] = maps.chunk(2, 1)[0].mean(1)

        pooled = self._pool_root(state, regions, mask, question.vector)
        summary = self.summarise(torch.cat([pooled, fused, question.vector], 1))
        if self.reports:
            summary = summary + self.reports(word, batch.batch, maps, regions, self.tree.count_scale(mask.size(1)))
        return Reasoning(summary, seen if trace else {})

    def _node_words(self, question: Question, batch: Batch) -> Tensor:
        """Each node's word in context, with its dependency label and the words that were pruned from it."""
        embedded, context, _ = question
        folded = scatter(torch.cat([embedded, context], 1), batch.word_node, dim_size=len(batch.label))
        word = self.lin_node(torch.cat([context.index_select(0, batch.node_word), folded], 1))
        word = word + self.embed_label(batch.label)
        return self.norm_node(word + self.mlp_node(word))

    def _pool_root(self, state: Tensor, regions: Tensor, mask: Tensor, question: Tensor) -> Tensor:
        """Eq. 13's w_10: a 1 x 1 convolution of the root's state, then its sum and its maximum over regions."""
        x = self.lin_root(torch.cat([state, regions], -1)) + self.lin_root_question(question)[:, None]
        x = hide(x, mask[..., None]).relu()
        return torch.cat([x.sum(1) * self.tree.count_scale(x.size(1)), x.max(1).values], 1)
