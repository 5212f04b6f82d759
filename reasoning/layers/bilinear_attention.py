"""CTGR's fusion of words with visual items."""

import torch
from torch import Tensor, nn

from reasoning.layers.masked import hide


class BilinearAttention(nn.Module):
    """One glimpse of bilinear attention: CTGR's eq. 11 and 12 at the core level, and eq. 13 and 14 at the global one.

        S = (x W'_x) (y W'_y)^T / sqrt(channels)
        A = softmax of S over all pairs                    (12, 14)
        c_m = (x W_x)_m^T A (y W_y)_m                      (11, 13)

    Departure: A sums to 1, which loses counts. So each item is also admitted on its own, by the sigmoid of its best
    score, and read by the words in proportion to their scores for it. The two joint vectors are concatenated.

    Shapes:
        x (batch, words, channels), y (batch, items, channels), each with its mask
        -> joint (batch, 2 channels) and A (batch, words, items).
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.lin_x = nn.Linear(channels, 2 * channels)
        self.lin_y = nn.Linear(channels, 2 * channels)

    def forward(self, x: Tensor, x_mask: Tensor, y: Tensor, y_mask: Tensor) -> tuple[Tensor, Tensor]:
        (x_key, x_value), (y_key, y_value) = self.lin_x(x).chunk(2, -1), self.lin_y(y).chunk(2, -1)
        score = hide(x_key @ y_key.mT / x.size(-1) ** 0.5, x_mask[..., None] & y_mask[:, None])
        # The softmax over pairs is one over words for each item, times one over items, so both sums share a product.
        by_word = score.softmax(1)
        by_item = score.logsumexp(1).softmax(1)
        weight = torch.stack([by_item, score.amax(1).sigmoid() / 4], 1)  # (batch, 2, items)
        joint = weight @ ((by_word.mT @ x_value) * y_value)
        return joint.flatten(1), by_word * by_item[:, None]
