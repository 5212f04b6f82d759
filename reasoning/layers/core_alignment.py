"""CTGR's alignment of visual core features with the question's."""

import torch
from torch import Tensor, nn

from reasoning.layers.masked import hide


class CoreAlignment(nn.Module):
    """Keeps the K visual items that matter most to the question's core words: CTGR's eq. 5 and 6.

        a = softmax(f'_qk f'_ik^T / sqrt(channels))        (5)
        importance = sum of a over words

    Both inputs are already projected (tau in the paper).

    Departures: the softmax runs over visual items, since over words every importance would be 1. Choosing passes no
    gradient, so each survivor is weighted by its importance over the best one's.

    Shapes:
        words (batch, words, channels), items (batch, items, channels), each with its mask
        -> the weighted survivors (batch, K, channels), best first, their mask, their positions among the items and
        their shares of the importance, each (batch, K). K is smaller when there are fewer items.
    """

    def __init__(self, k: int) -> None:
        super().__init__()
        self.k = k

    def forward(
        self, words: Tensor, word_mask: Tensor, items: Tensor, item_mask: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        score = hide((items @ words.mT).mT / words.size(-1) ** 0.5, item_mask[:, None])
        attention = score.softmax(-1, dtype=torch.promote_types(score.dtype, torch.float32))
        share = (attention * word_mask[..., None]).sum(1) / word_mask.sum(1, keepdim=True)
        # Unlike topk, a stable sort breaks ties the same way however much padding follows.
        share, position = (x[:, : self.k] for x in share.sort(dim=1, descending=True, stable=True))
        first = torch.arange(len(items), device=items.device)[:, None] * items.size(1)
        kept = items.flatten(0, 1).index_select(0, (first + position).flatten()).unflatten(0, position.shape)
        return kept * (share / share[:, :1])[..., None], item_mask.gather(1, position), position, share
