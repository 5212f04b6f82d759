"""Message passing over a square grid of regions."""

import math

from torch import Tensor, nn
from torch.nn import functional


class GridConv(nn.Conv2d):
    """A 3 x 3 convolution over regions in row order.

    Shapes: x (nodes, side * side, in channels) -> (nodes, side * side, out channels).
    """

    def __init__(self, in_channels: int, out_channels: int, bias: bool = False) -> None:
        super().__init__(in_channels, out_channels, 3, padding=1, bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        side = math.isqrt(x.size(1))
        image = x.unflatten(1, (side, side)).permute(0, 3, 1, 2)  # Channels last, so neither side is copied.
        return super().forward(image).permute(0, 2, 3, 1).flatten(1, 2)


def grid_neighbours(maps: Tensor) -> Tensor:
    """Each cell's 3 x 3 neighbourhood, on which a linear layer is a convolution.

    Shapes: maps (nodes, maps, side * side) -> (nodes, side * side, 9 maps).
    """
    side = math.isqrt(maps.size(2))
    windows = functional.pad(maps.unflatten(2, (side, side)), (1, 1, 1, 1)).unfold(2, 3, 1).unfold(3, 3, 1)
    return windows.permute(0, 2, 3, 1, 4, 5).flatten(3).flatten(1, 2)
