"""CTGR's filtering of image and question features."""

from torch import Tensor, nn

from reasoning.layers.masked import hide, masked_mean


class FeatureFilter(nn.Module):
    """Strengthens the features that agree with the core features: CTGR's eq. 7 and 8, and eq. 9 and 10.

        psi = softmax(mean over p of f' core_p^T / sqrt(channels))
        out = psi * f' + f'

    The features are already projected (tau in the paper).

    Departure: the paper's unscaled sum over p saturates the softmax, so this is a scaled mean.

    Shapes:
        x (batch, items, channels), core (batch, core items, channels), each with its mask
        -> out like x, and psi (batch, items).
    """

    def forward(self, x: Tensor, mask: Tensor, core: Tensor, core_mask: Tensor) -> tuple[Tensor, Tensor]:
        score = (x * masked_mean(core, core_mask)[:, None]).sum(-1) / x.size(-1) ** 0.5
        weight = hide(score, mask).softmax(-1)
        return x * (1 + weight[..., None]), weight
