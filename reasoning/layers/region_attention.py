"""QGTSKB's attention module."""

import torch
from torch import Tensor, nn

from reasoning.layers.masked import hide


class RegionAttention(nn.Module):
    """A tree node's attention over the regions of its image: QGTSKB's eq. 1 to 4.

        c_v = w_v (v * (1 + E^h) + E^h)                    (1)
        c_w = (w_1 w) * (1 + w_2 E^z)                      (2)
        att = [softmax, sigmoid](w_3 (c_v * c_w))          (3)
        v_i = sum over regions of att * v                  (4)

    Eq. 3 is linear in c_v, so w_3 and c_w are folded into w_v, and the (regions, hidden) product is never built.

    Departures: as printed, a leaf's E is 0 and its attention uniform, so E enters as 1 + E. E^h is also added, so
    that the children can point at a region whatever it shows. There is no ReLU before the softmax, where it would
    stop gradients. A softmax loses counts, so each head also gives a sigmoid map, pooled without normalising.

    Args:
        channels: The width of v and E^h.
        word_channels: The width of w.
        fusion_channels: The width of E^z.
        hidden_channels: The width of c_v and c_w.
        heads: How many rows w_3 has.

    Shapes:
        regions (nodes, regions, channels), mask (nodes, regions), word (nodes, word channels),
        state like regions or None at the leaves, fused (nodes, fusion channels),
        hint (nodes, heads, regions), added to eq. 3's scores
        -> maps (nodes, 2 heads, regions), softmax first, and attended (nodes, 2 heads, channels).
    """

    def __init__(
        self, channels: int, word_channels: int, fusion_channels: int, hidden_channels: int, heads: int = 1
    ) -> None:
        super().__init__()
        self.lin_region = nn.Linear(channels, hidden_channels)
        self.lin_word = nn.Linear(word_channels, hidden_channels)
        self.lin_fused = nn.Linear(fusion_channels, hidden_channels, bias=False)
        self.lin_score = nn.Linear(hidden_channels, heads)

    def forward(
        self, regions: Tensor, mask: Tensor, word: Tensor, state: Tensor | None, fused: Tensor, hint: Tensor
    ) -> tuple[Tensor, Tensor]:
        seen = regions if state is None else torch.addcmul(regions + state, regions, state)
        c_w = self.lin_word(word) * (1 + self.lin_fused(fused))
        folded = c_w[:, None] * self.lin_score.weight  # (nodes, heads, hidden)
        offset = folded @ self.lin_region.bias + self.lin_score.bias
        score = (seen @ (folded @ self.lin_region.weight).mT).mT + offset[..., None]
        score = hide(score + hint, mask[:, None])
        maps = torch.cat([score.softmax(-1), score.sigmoid()], 1)
        return maps, maps @ regions
