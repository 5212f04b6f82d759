"""Which regions each word of a question names, as the frozen embeddings alone can tell. Neither paper has this.

With it, attention is roughly right from the first step. Without it, a model this small stays at the question-only
score for many epochs before it learns to match words with regions.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch_geometric.data import Batch
from torch_geometric.utils import to_dense_batch

from reasoning.models.encoders import object_labels

UNRELATED = 0.6
"""The cosine below which a word and a label have nothing to do with each other."""
CLEARLY_SEEN = 4


@torch.no_grad()
def word_matches(batch: Batch) -> tuple[Tensor, Tensor]:
    """(words, most regions) from 0 to about 1, by labels and looks, and the mask (questions, most regions)."""

    def dense(x: Tensor, owner: Tensor) -> tuple[Tensor, Tensor]:
        return to_dense_batch(x, owner, batch_size=batch.num_graphs)

    boxes, mask = dense(batch.box, batch.box_batch)
    match = boxes.new_zeros(len(batch.word_id), mask.size(1))
    if "name_id" in batch:
        words, word = batch.word_id.unique(return_inverse=True)
        labels, label = dense(object_labels(batch), batch.box_batch)[0].unique(return_inverse=True)
        cosine = normalize(batch.text[words]) @ normalize(batch.text[labels]).T
        closest = cosine[word[:, None, None], label[batch.word_id_batch]].amax(-1)
        match = ((closest - UNRELATED) / (1 - UNRELATED)).clamp(min=0)
    if "word_look" in batch:
        looks, word_mask = dense(batch.word_look, batch.word_id_batch)
        seen = (looks @ dense(batch.region, batch.box_batch)[0].mT)[word_mask]
        match = match + (seen / CLEARLY_SEEN).clamp(min=0)
    return match * batch.core[:, None], mask


class AttentionHints(nn.Module):
    """What each tree node's words add to its attention scores: (nodes, heads, regions)."""

    def __init__(self, context_channels: int, heads: int) -> None:
        super().__init__()
        self.lin = nn.Linear(context_channels, heads)
        nn.init.constant_(self.lin.bias, 6)

    def forward(self, context: Tensor, batch: Batch) -> Tensor:
        match, _ = word_matches(batch)
        # A region that lacks one of the node's words falls below 0, where a sigmoid shuts it out.
        hint = self.lin(context)[..., None] * (match - 0.7 * match.amax(1, keepdim=True))[:, None]
        return hint.new_zeros(len(batch.label), *hint.shape[1:]).index_add(0, batch.word_node, hint)


class Mentions(nn.Module):
    """For each region, the words that name it, in their context: (regions, channels)."""

    def __init__(self, context_channels: int, channels: int) -> None:
        super().__init__()
        self.lin = nn.Linear(context_channels, channels)

    def forward(self, context: Tensor, batch: Batch) -> Tensor:
        match, mask = word_matches(batch)
        match, words = (to_dense_batch(x, batch.word_id_batch)[0] for x in (match, self.lin(context)))
        return 3 * (match.mT.to(words.dtype) @ words)[mask]
