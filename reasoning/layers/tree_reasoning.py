"""QGTSKB's four modules, run over a batch of question trees."""

import torch
from torch import Tensor, nn

from reasoning.layers.child_sum import ChildSum
from reasoning.layers.fusion_reasoning import FusionReasoning
from reasoning.layers.gated_reasoning import GatedReasoning
from reasoning.layers.grid_conv import grid_neighbours
from reasoning.layers.knowledge_gate import KnowledgeGate
from reasoning.layers.region_attention import RegionAttention
from reasoning.layers.relation_conv import RelationConv
from reasoning.layers.schedule import HeightSchedule, Level, State
from reasoning.layers.soft_links import SoftLinks


class TreeReasoning(nn.Module):
    """Reasons over an image from a tree's leaves to its root: QGTSKB's eq. 1 to 12, one step for each height.

    Args:
        channels: The width of a region and of its state h.
        word_channels: The width of a node's word.
        knowledge_channels: The width of a node's knowledge k.
        fusion_channels: The width of z.
        attention_channels: The width of c_v and c_w.
        heads: How many attentions each node has.
        kinds: The width of a scene graph's edges, or None when the regions are a square grid.
        sweeps: How many times the tree is run. In each after the first, `SoftLinks` adds to the children's sum what
            other nodes found in the one before.

    Shapes:
        word (nodes, word channels), knowledge (nodes, knowledge channels), batch (nodes,) and sorted,
        regions (trees, regions, channels), mask (trees, regions),
        adjacency (trees, regions, kinds, regions) for a scene graph, hint (nodes, heads, regions) if any
        -> the roots' e^h (trees, regions, channels) and e^z (trees, fusion channels),
        and every node's maps (nodes, 2 heads, regions).
    """

    def __init__(
        self,
        channels: int,
        word_channels: int,
        knowledge_channels: int,
        fusion_channels: int,
        attention_channels: int,
        heads: int = 1,
        kinds: int | None = None,
        sweeps: int = 1,
    ) -> None:
        super().__init__()
        maps = 2 * heads
        self.fusion_channels = fusion_channels
        self.sweeps = sweeps
        self.links = SoftLinks(word_channels) if sweeps > 1 else None
        self.child_sum = ChildSum()
        self.attention = RegionAttention(channels, word_channels, fusion_channels, attention_channels, heads)
        self.relate = RelationConv(channels, word_channels, maps, kinds) if kinds else None
        context_channels = self.relate.out_channels if self.relate else 9 * maps
        self.gated = GatedReasoning(channels, word_channels, context_channels, grid=not kinds)
        self.fusion = FusionReasoning(maps * channels, fusion_channels)
        self.knowledge = KnowledgeGate(channels, fusion_channels, knowledge_channels)

    def count_scale(self, regions: int) -> float:
        """What keeps a sum over regions near 1. It is constant for objects, whose number is not the batch's to set."""
        return 1 / 4 if self.relate else 2 / regions

    def forward(
        self,
        word: Tensor,
        knowledge: Tensor,
        schedule: HeightSchedule,
        batch: Tensor,
        regions: Tensor,
        mask: Tensor,
        adjacency: Tensor | None = None,
        hint: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        def step(
            level: Level, children: State, word: Tensor, knowledge: Tensor, tree: Tensor, hint: Tensor, *heard: Tensor
        ) -> tuple[State, State]:
            below = [self.child_sum(x, level) for x in children]  # (5), (10)
            if below and heard:
                below = [x + y for x, y in zip(below, heard, strict=True)]
            state, fused = below or heard or (None, word.new_zeros(level.size, self.fusion_channels))
            maps, attended = self.attention(regions.index_select(0, tree), mask[tree], word, state, fused, hint)
            if self.relate and adjacency is not None:
                context = self.relate(maps, state, word, adjacency.index_select(0, tree))
            else:
                context = grid_neighbours(maps)
            h = self.gated(context, state, word)
            averaged, summed = attended.flatten(1).chunk(2, 1)
            z = self.fusion(torch.cat([averaged, summed * self.count_scale(regions.size(1))], 1), fused)
            found = self.knowledge(h, z, fused, knowledge)
            return [maps] if sweeps_left == 0 else found, found

        hint = word.new_zeros(len(word), 1, 1) if hint is None else hint
        heard: State = []
        for sweeps_left in reversed(range(self.sweeps)):
            outputs, (state, fused) = schedule.up(step, word, knowledge, batch, hint, *heard)
            if self.links and sweeps_left:
                heard = self.links(word, batch, outputs)
        return state, fused, outputs[0]
