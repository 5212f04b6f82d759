"""Message passing over a scene graph, steered by a word."""

import torch
from torch import Tensor, nn


class RelationConv(nn.Module):
    """What stands for QGTSKB's 3 x 3 convolution when the regions are the objects of a scene graph.

        x = [att, w_s E^h]
        m[i, c] = sum over kinds k and objects j of gate(w)[k, c] * A[i, k, j] * x[j, c]

    The node's word chooses which kinds of edge carry each of its attention maps, and each of a few channels of its
    children's state. The adjacency is dense, which beats edge lists for a few dozen objects.

    Args:
        channels: The width of E^h.
        word_channels: The width of w.
        maps: How many attention maps there are. As many channels of E^h travel with them.
        kinds: The width of an edge.

    Shapes:
        maps (nodes, maps, objects), state (nodes, objects, channels) or None at the leaves,
        word (nodes, word channels), adjacency (nodes, objects, kinds, objects) and 0 at padding
        -> [att, m] (nodes, objects, 3 maps).
    """

    def __init__(self, channels: int, word_channels: int, maps: int, kinds: int) -> None:
        super().__init__()
        self.out_channels = 3 * maps
        self.lin_state = nn.Linear(channels, maps, bias=False)
        self.lin_gate = nn.Linear(word_channels, kinds * 2 * maps)

    def forward(self, maps: Tensor, state: Tensor | None, word: Tensor, adjacency: Tensor) -> Tensor:
        maps = maps.mT
        x = torch.cat([maps, torch.zeros_like(maps) if state is None else self.lin_state(state)], -1)
        by_kind = (adjacency.flatten(1, 2) @ x).unflatten(1, adjacency.shape[1:3])  # (nodes, objects, kinds, 2 maps)
        gate = self.lin_gate(word).unflatten(1, by_kind.shape[2:])
        return torch.cat([maps, (by_kind * gate[:, None]).sum(2)], -1)
