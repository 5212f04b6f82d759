"""QGTSKB's knowledge-based fact module."""

from torch import Tensor, nn


class KnowledgeGate(nn.Module):
    """What a node hands to its parent, gated by its knowledge k: QGTSKB's eq. 12.

        e^z = norm(E^z + relu(w_8 z) * relu(w_9 k))        (12)
        e^h = h * 2 sigmoid(w_h k)

    Departures: products vanish over a deep tree, so e^z has a residual path and a layer normalisation. The paper
    never defines e^h; its gate starts near 1.

    Shapes:
        h (nodes, regions, channels), z and fused (nodes, fusion channels), knowledge (nodes, knowledge channels)
        -> e^h like h, and e^z like z.
    """

    def __init__(self, channels: int, fusion_channels: int, knowledge_channels: int) -> None:
        super().__init__()
        self.lin_z = nn.Linear(fusion_channels, fusion_channels)
        self.lin_knowledge = nn.Linear(knowledge_channels, fusion_channels)
        self.lin_gate = nn.Linear(knowledge_channels, channels)
        self.norm = nn.LayerNorm(fusion_channels)

    def forward(self, h: Tensor, z: Tensor, fused: Tensor, knowledge: Tensor) -> tuple[Tensor, Tensor]:
        gate = 2 * self.lin_gate(knowledge).sigmoid()
        return h * gate[:, None], self.norm(fused + self.lin_z(z).relu() * self.lin_knowledge(knowledge).relu())
