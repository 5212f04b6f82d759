"""CTGR: core-to-global reasoning over a scene graph."""

import torch
from torch import Tensor, nn
from torch.nn.functional import rms_norm
from torch_geometric.data import Batch
from torch_geometric.utils import to_dense_batch

from reasoning.layers.bilinear_attention import BilinearAttention
from reasoning.layers.core_alignment import CoreAlignment
from reasoning.layers.feature_filter import FeatureFilter
from reasoning.layers.masked import masked_mean
from reasoning.models.core_features import FactItems, Items, SceneItems, object_items, pad_items
from reasoning.models.encoders import QuestionEncoder, RegionEncoder, TextEmbedding, object_labels, summariser
from reasoning.models.example import Reasoning
from reasoning.models.mentions import Mentions
from reasoning.models.scene_branches import Branches, BranchLoss, SceneBranches
from reasoning.models.settings import ReasonerSettings


class Glimpses(nn.Module):
    """Bilinear attentions in a row, each adding its joint vector to the words that the next one starts from.

    Returns the sum of the joint vectors (batch, channels) and the mean attention (batch, words, items).
    """

    def __init__(self, settings: ReasonerSettings) -> None:
        super().__init__()
        width = settings.fusion_channels
        self.bilinear = settings.bilinear
        self.attentions = nn.ModuleList(BilinearAttention(width) for _ in range(settings.glimpses))
        self.lins = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(settings.glimpses))
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, x_mask: Tensor, y: Tensor, y_mask: Tensor) -> tuple[Tensor, Tensor]:
        share = x_mask / x_mask.sum(1, keepdim=True)
        if not self.bilinear:
            x, x_mask = masked_mean(x, x_mask)[:, None], x_mask.any(1, keepdim=True)
        found, maps = torch.zeros_like(x[:, 0]), []
        for attention, lin in zip(self.attentions, self.lins, strict=True):
            joint, weight = attention(self.norm(x + found[:, None]), x_mask, y, y_mask)
            found = found + lin(joint)
            maps.append(weight)
        mean = torch.stack(maps).mean(0)
        return found, mean if self.bilinear else mean * share[..., None]


class CTGR(nn.Module):
    """The whole model up to eq. 15's classifier, which is the answer head.

    The trace holds:
        region_weight (regions,) and word_weight (words,): their shares of the global attention;
        triple_score (questions, K): each kept core feature's share of eq. 5's importance, best first and 0 at
            padding, or of the attention when `filter_image` is off and all are kept;
        triple_text_id (questions, K, 3): (name, 0, 0), (name, 0, attribute), or subject, relation and target;
        triple_region (questions, K, 2): the subject's and target's region among the batch's, or -1, as for a fact.
    """

    def __init__(self, settings: ReasonerSettings, text_channels: int, region_channels: int) -> None:
        super().__init__()
        width, refined = settings.fusion_channels, settings.core_features == "refined"
        self.settings = settings
        self.out_channels = settings.out_channels
        self.dropout = nn.Dropout(settings.dropout)
        self.embed = TextEmbedding(text_channels, settings.word_channels)
        self.question = QuestionEncoder(settings)
        context = self.question.out_channels
        self.lin_word = nn.Linear(settings.word_channels + context, width)
        self.lin_core_word = nn.Linear(settings.word_channels + context, width)

        self.regions = RegionEncoder(region_channels, width)
        self.lin_labels = nn.Linear(settings.word_channels, width)
        self.mentions = Mentions(context, width) if settings.shortcuts else None
        self.branches = SceneBranches(width, settings.channels) if refined else None
        supervised = refined and region_channels and settings.branch_loss
        self.branch_loss = BranchLoss(width, text_channels) if supervised else None
        self.scene_items = SceneItems(text_channels, width) if settings.core_features != "none" else None
        self.fact_items = FactItems(settings.word_channels, width, settings.dropout) if settings.facts else None

        self.align = CoreAlignment(settings.top_k)
        self.filter = FeatureFilter()
        self.core_level = Glimpses(settings) if settings.hierarchical else None
        self.global_level = Glimpses(settings)
        self.summarise = summariser((1 + settings.hierarchical) * width + context, settings)

    def forward(self, batch: Batch, trace: bool = False) -> Reasoning:
        def dense(x: Tensor, owner: Tensor) -> tuple[Tensor, Tensor]:
            return to_dense_batch(x, owner, batch_size=batch.num_graphs)

        question = self.question(self.embed(batch.text, batch.word_id), batch)
        in_context, word_mask = dense(torch.cat([question.embedded, question.context], 1), batch.word_id_batch)
        words = self.lin_word(in_context)
        core_words, core_mask = self._core_words(in_context, word_mask, dense(batch.core, batch.word_id_batch)[0])

        objects, groups, loss = self._embed_image(batch, question.context)
        regions, region_mask = dense(objects, batch.box_batch)
        items, item_mask = pad_items(groups, batch.num_graphs)

        core, score, position = items.x, None, None
        if self.settings.filter_image:
            # Unbounded, eq. 5's scores grow until a few items hold all the importance, whatever the question.
            asking, core = (rms_norm(x, x.shape[-1:]) for x in (core_words, core))
            core, item_mask, position, score = self.align(asking / 3, core_mask, core, item_mask)
            regions, _ = self.filter(regions, region_mask, core, item_mask)
        if self.settings.filter_text:
            words, _ = self.filter(words, word_mask, core_words, core_mask)

        # Words and regions come first on each side of the global attention, which is where the trace reads them.
        if self.core_level:
            content, core_attention = self.core_level(core_words, core_mask, core, item_mask)
            guide = torch.cat([words, content[:, None]], 1), torch.cat([word_mask, word_mask[:, :1]], 1)
            context, attention = self.global_level(*guide, regions, region_mask)
            joint = [content, context]
        else:
            text = torch.cat([words, core_words], 1), torch.cat([word_mask, core_mask], 1)
            image = torch.cat([regions, core], 1), torch.cat([region_mask, item_mask], 1)
            context, attention = self.global_level(*text, *image)
            joint, core_attention = [context], attention[..., regions.size(1) :]

        result = Reasoning(self.summarise(torch.cat([*joint, question.vector], 1)), loss=loss)
        if trace:
            score = core_attention.sum(1) if score is None else score
            result.trace = _trace(attention, word_mask, region_mask, items, position, score)
        return result

    def _core_words(self, words: Tensor, mask: Tensor, core: Tensor) -> tuple[Tensor, Tensor]:
        """The words that pass the stop-word filter, moved to the front, or all words if none does."""
        core = torch.where(core.any(1, keepdim=True), core, mask)
        counts = core.sum(1, keepdim=True)
        place = torch.arange(int(counts.max()), device=core.device)
        order = (~core).argsort(dim=1, stable=True)[:, : len(place)]
        return self.lin_core_word(words.take_along_dim(order[..., None], 1)), place < counts

    def _embed_image(self, batch: Batch, words: Tensor) -> tuple[Tensor, list[Items], Tensor | None]:
        """Eq. 1 to 4: the image features, the core features and the branches' loss."""
        seen = self.dropout(self.regions(batch))
        labels = self.dropout(self.lin_labels(self.embed(batch.text, object_labels(batch)).sum(1)))
        if self.mentions:
            labels = labels + self.mentions(words, batch)
        objects, loss = seen + labels, None
        if self.branches and self.branch_loss:
            # The labels join only after the branches have had to guess them.
            guessed = self.branches(seen, batch)
            loss = self.settings.branch_loss * self.branch_loss(guessed, batch)
            branches = Branches(*(x + labels for x in guessed))
        else:
            branches = self.branches(objects, batch) if self.branches else Branches(labels, labels, labels)
        groups = self.scene_items(branches, batch) if self.scene_items else [object_items(objects, batch)]
        if self.fact_items:
            groups.append(self.fact_items(self.embed(batch.text, batch.fact_text_id), batch))
        return objects, groups, loss


def _trace(
    attention: Tensor, word_mask: Tensor, region_mask: Tensor, items: Items, position: Tensor | None, score: Tensor
) -> dict[str, Tensor]:
    def shares(weight: Tensor, mask: Tensor) -> Tensor:
        weight = weight[:, : mask.size(1)]
        return (weight / weight.sum(1, keepdim=True).clamp(min=1e-30))[mask]

    if position is None:
        score, position = score.sort(dim=1, descending=True, stable=True)
    return {
        "word_weight": shares(attention.sum(2), word_mask),
        "region_weight": shares(attention.sum(1), region_mask),
        "triple_score": score,
        "triple_text_id": items.text_id.take_along_dim(position[..., None], 1),
        "triple_region": items.region.take_along_dim(position[..., None], 1),
    }
