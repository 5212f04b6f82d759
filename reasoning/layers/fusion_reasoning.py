"""QGTSKB's fusion reasoning module."""

from torch import Tensor, nn


class FusionReasoning(nn.Module):
    """Fuses what a node attended to with what its children found: QGTSKB's eq. 11.

        z = relu(w_4 v_i) * sigmoid(w_5 E^z) + relu(w_6 v_i) * sigmoid(w_7 E^z)

    Shapes: attended (nodes, in channels), fused (nodes, channels) -> z (nodes, channels).
    """

    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.lin_attended = nn.Linear(in_channels, 2 * channels)
        self.lin_fused = nn.Linear(channels, 2 * channels)

    def forward(self, attended: Tensor, fused: Tensor) -> Tensor:
        first, second = (self.lin_attended(attended).relu() * self.lin_fused(fused).sigmoid()).chunk(2, -1)
        return first + second
