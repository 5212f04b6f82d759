"""The order in which a batch of trees is visited: one step for all nodes of one height."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

State = Sequence[Tensor]
"""What one node hands to the next: tensors with a row for each node."""


class Level(NamedTuple):
    """The nodes of one height."""

    size: int
    parent: Tensor
    """(children,): for each child of these nodes, its parent's position among them."""


class HeightSchedule:
    """Runs a step over a forest, from the leaves up or from the roots down.

    Nodes are sorted by height and then by their parent's height, so what one level sends to another is a slice. No
    step reads or writes a tensor of all nodes, which would cost the whole forest once per level in the backward pass.
    The sizes come to the host here, so the sweeps never wait for the device.

    Args:
        edge_index: (2, edges), from child to parent.
        height: (nodes,), any levels from 0 that put each parent above its children.
    """

    def __init__(self, edge_index: Tensor, height: Tensor) -> None:
        child, parent = edge_index
        # A second level, even if empty, gives every weight a gradient, as DistributedDataParallel requires.
        top = max(int(height.max()) + 1, 2)
        destination = torch.full_like(height, top).index_copy(0, child, height[parent])
        route = height * (top + 1) + destination
        traffic = route.bincount(minlength=top * (top + 1)).view(top, top + 1)
        sizes = traffic.sum(1)

        self._order = route.argsort(stable=True)
        self._rank = self._order.argsort()
        position = self._rank - (sizes.cumsum(0) - sizes)[height]
        arrivals = self._order[destination[self._order].argsort(stable=True)]
        parent_position = torch.zeros_like(height).index_copy(0, child, position[parent])

        counts = traffic.tolist()
        arriving = [sum(column) for column in zip(*counts, strict=True)]
        parents = parent_position[arrivals].split(arriving)
        self.levels = [Level(sum(row), parents[level]) for level, row in enumerate(counts)]
        self._root_order = arrivals.split(arriving)[top].argsort()
        # How many nodes of each level have their parent at each higher one. Roots go to `top`.
        self._sent = [
            {above: count for above, count in enumerate(row) if count or above == level + 1}
            for level, row in enumerate(counts)
        ]

    def up(self, step: Callable[..., tuple[State, State]], *inputs: Tensor) -> tuple[State, State]:
        """Call `step(level, children, *inputs of the level)` from the leaves up.

        `children` holds the states of the level's children, in the order of `level.parent`, and is empty at height 0.
        The step returns the level's outputs and state.

        Returns:
            Every node's outputs and the roots' states, both in the order of the nodes.
        """
        inboxes: list[list[State]] = [[] for _ in range(len(self.levels) + 1)]
        outputs = []
        for level, inbox, sent, own in zip(self.levels, inboxes, self._sent, self._by_level(inputs), strict=False):
            output, state = step(level, _join(inbox), *own)
            outputs.append(output)
            for above, part in zip(sent, _split(state, list(sent.values())), strict=True):
                inboxes[above].append(part)
        return self._by_node(outputs), [x.index_select(0, self._root_order) for x in _join(inboxes[-1])]

    def down(self, step: Callable[..., tuple[State, State]], initial: State, *inputs: Tensor) -> State:
        """Call `step(parent's state, *inputs of the level)` from the roots down, and return every node's outputs.

        `initial` is the one row of state that each root takes in place of a parent's.
        """
        top = len(self.levels)
        inboxes: list[list[State]] = [[] for _ in range(top)]

        def deliver(above: int, state: State, parent: Tensor) -> None:
            received = {below: sent[above] for below, sent in enumerate(self._sent) if above in sent}
            parts = _split([x.index_select(0, parent) for x in state], list(received.values()))
            for below, part in zip(received, parts, strict=True):
                inboxes[below].insert(0, part)

        deliver(top, initial, torch.zeros_like(self._root_order))
        outputs = []
        for height, own in reversed(list(enumerate(self._by_level(inputs)))):
            output, state = step(_join(inboxes[height]), *own)
            outputs.append(output)
            if height:
                deliver(height, state, self.levels[height].parent)
        return self._by_node(outputs[::-1])

    def _by_level(self, inputs: State) -> list[State]:
        return _split([x.index_select(0, self._order) for x in inputs], [level.size for level in self.levels])

    def _by_node(self, outputs: list[State]) -> State:
        return [x.index_select(0, self._rank) for x in _join(outputs)]


def _split(state: State, sizes: list[int]) -> list[State]:
    return list(zip(*(x.split(sizes) if len(sizes) > 1 else [x] for x in state), strict=True))


def _join(parts: list[State]) -> State:
    return [torch.cat(xs) if len(xs) > 1 else xs[0] for xs in zip(*parts, strict=True)]
