"""QGTSKB's eq. 1 to 12 with the repairs and none of the savings, on a `TreeReasoning` layer's weights."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, linear

from benchmarks.plain.examples import children
from reasoning.layers.schedule import HeightSchedule, Level, State
from reasoning.layers.soft_links import REACH, SoftLinks
from reasoning.layers.tree_reasoning import TreeReasoning


class Printed(nn.Module):
    """The equations for some nodes, all with the same number of regions. Subclasses stand in for the layer."""

    def __init__(self, layer: TreeReasoning) -> None:
        super().__init__()
        self.layer = layer
        self.count_scale = layer.count_scale

    def gate_weights(self) -> list[Tensor]:
        """The paper's w_u, w_r and w_c, each over [E^h, att]."""
        gated = self.layer.gated
        on_state = torch.cat([gated.mix_gates.weight, gated.mix_cell.weight])
        on_attention = gated.lin_context.weight.view(len(on_state), -1, *on_state.shape[2:])
        return list(torch.cat([on_state, on_attention], 1).chunk(3))

    def equations(
        self,
        gates: list[Tensor],
        w: Tensor,
        k: Tensor,
        v: Tensor,
        e_h: Tensor,
        e_z: Tensor,
        edges: Tensor | None,
        hint: Tensor | float = 0,
    ) -> tuple[Tensor, Tensor, Tensor]:
        attention, fusion, knowledge = self.layer.attention, self.layer.fusion, self.layer.knowledge
        c_v = attention.lin_region(v * (1 + e_h) + e_h)  # (1)
        c_w = attention.lin_word(w) * (1 + attention.lin_fused(e_z))  # (2)
        score = attention.lin_score(c_v * c_w[:, None]) + hint
        att = torch.cat([score.softmax(1), score.sigmoid()], 2)  # (3)
        averaged, summed = (att[..., None] * v[:, :, None]).sum(1).flatten(1).chunk(2, 1)  # (4)
        v_i = torch.cat([averaged, summed * self.count_scale(v.size(1))], 1)

        heard = att
        if relate := self.layer.relate:
            sent = torch.cat([att, relate.lin_state(e_h)], 2)
            gate = relate.lin_gate(w).unflatten(1, (-1, sent.size(2)))
            heard = torch.cat([att, torch.einsum("nkc,nikj,njc->nic", gate, edges, sent)], 2)

        def mix(weight: Tensor, state: Tensor) -> Tensor:
            x = torch.cat([state, heard], 2)
            if relate:
                return linear(x, weight)
            side = math.isqrt(x.size(1))
            return conv2d(x.unflatten(1, (side, side)).movedim(3, 1), weight, padding=1).flatten(2).mT

        b_u, b_r, b_c = self.layer.gated.lin_word(w)[:, None].chunk(3, 2)
        u = (mix(gates[0], e_h) + b_u).sigmoid()  # (6)
        r = (mix(gates[1], e_h) + b_r).sigmoid()  # (7)
        c = (mix(gates[2], r * e_h) + b_c).tanh()  # (8)
        h = (1 - u) * e_h + u * c  # (9)

        (w4_v, w6_v), (w5_e, w7_e) = fusion.lin_attended(v_i).chunk(2, 1), fusion.lin_fused(e_z).chunk(2, 1)
        z = w4_v.relu() * w5_e.sigmoid() + w6_v.relu() * w7_e.sigmoid()  # (11)
        out_z = knowledge.norm(e_z + knowledge.lin_z(z).relu() * knowledge.lin_knowledge(k).relu())  # (12)
        return h * 2 * knowledge.lin_gate(k).sigmoid()[:, None], out_z, att.mT


def link(layer: SoftLinks, listener: Tensor, speaker: Tensor, offset: int) -> Tensor:
    """The weight of one soft link."""
    query, key = layer.lin_match(listener).chunk(2)[0], layer.lin_match(speaker).chunk(2)[1]
    by_offset = layer.lin_offset(listener).chunk(2)[0] + layer.lin_offset(speaker).chunk(2)[1]
    return (query @ key / len(key) ** 0.5 + by_offset[min(max(offset, -REACH), REACH) + REACH]).sigmoid()


class NodeByNode(Printed):
    """A recursion over each tree, given as `parents` over the whole batch. It never sees padding."""

    def __init__(self, layer: TreeReasoning, parents: Sequence[int]) -> None:
        super().__init__(layer)
        self.parents = parents

    def forward(
        self,
        word: Tensor,
        knowledge: Tensor,
        schedule: object,
        batch: Tensor,
        regions: Tensor,
        mask: Tensor,
        adjacency: Tensor | None = None,
        hint: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        gates, maps, found = self.gate_weights(), {}, {}
        # Split once: indexing for each node would cost the whole batch each time in the backward pass.
        words, facts, images = word.split(1), knowledge.split(1), regions.split(1)

        def visit(node: int, v: Tensor, edges: Tensor | None, before: dict[int, State]) -> State:
            e_h, e_z = torch.zeros_like(v), v.new_zeros(1, self.layer.fusion_channels)
            for child in children(self.parents, node):
                child_h, child_z = visit(child, v, edges, before)
                e_h, e_z = e_h + child_h, e_z + child_z  # (5), (10)
            for other, (other_h, other_z) in before.items():
                if self.layer.links and other != node:
                    weight = link(self.layer.links, word[node], word[other], other - node)
                    e_h, e_z = e_h + weight * other_h, e_z + weight * other_z
            own_hint = 0 if hint is None else hint[node, :, : v.size(1)].T
            out_h, out_z, att = self.equations(gates, words[node], facts[node], v, e_h, e_z, edges, own_hint)
            maps[node] = nn.functional.pad(att, (0, mask.size(1) - v.size(1)))
            found[node] = out_h, out_z
            return found[node]

        states, fused = [], []
        for tree, (root, size) in enumerate(zip(children(self.parents, -1), mask.sum(1).tolist(), strict=True)):
            edges = None if adjacency is None else adjacency[tree, None, :size, :, :size]
            found.clear()
            for _ in range(self.layer.sweeps):
                out_h, out_z = visit(root, images[tree][:, :size], edges, dict(found))
            states.append(nn.functional.pad(out_h, (0, 0, 0, mask.size(1) - size)))
            fused.append(out_z)
        return torch.cat(states), torch.cat(fused), torch.cat([maps[node] for node in range(len(word))])


class PrintedByHeight(Printed):
    """The same equations for all nodes of one height at once, in one sweep over a grid."""

    def forward(
        self, word: Tensor, knowledge: Tensor, schedule: HeightSchedule, batch: Tensor, regions: Tensor, *unused: object
    ) -> tuple[Tensor, Tensor, Tensor]:
        gates = self.gate_weights()

        def step(level: Level, below: State, w: Tensor, k: Tensor, tree: Tensor) -> tuple[State, State]:
            v = regions.index_select(0, tree)
            nothing = [torch.zeros_like(v), v.new_zeros(level.size, self.layer.fusion_channels)]
            e_h, e_z = [self.layer.child_sum(x, level) for x in below] or nothing
            out_h, out_z, att = self.equations(gates, w, k, v, e_h, e_z, None)
            return [att], [out_h, out_z]

        (maps,), (state, fused) = schedule.up(step, word, knowledge, batch)
        return state, fused, maps
