import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.agreement import assert_agree, random_input
from benchmarks.plain.examples import forest, leading, random_forest
from benchmarks.plain.qgtskb import NodeByNode, PrintedByHeight
from reasoning.layers.schedule import HeightSchedule
from reasoning.layers.tree_reasoning import TreeReasoning

TREES = st.lists(st.tuples(st.integers(1, 7), st.integers(1, 4)), min_size=1, max_size=3)
"""Each tree's nodes and objects."""


def problem(seed, trees, kinds, heads=2, sweeps=1):
    torch.manual_seed(seed)
    sizes, objects = zip(*trees, strict=True)
    parents = random_forest(sizes)
    layer = TreeReasoning(4, 5, 6, 7, 8, heads, kinds, sweeps).double()
    mask = leading(objects if kinds else [objects[0] ** 2] * len(sizes))
    images, regions = mask.shape
    inputs = word, knowledge, v, edges = (
        random_input(len(parents), 5),
        random_input(len(parents), 6),
        random_input(images, regions, 4),
        random_input(images, regions, kinds or 1, regions),
    )
    batch = torch.repeat_interleave(torch.tensor(sizes))
    adjacency = edges * mask[:, None, None] if kinds else None
    return layer, parents, inputs, (word, knowledge, HeightSchedule(*forest(parents)), batch, v, mask, adjacency)


@pytest.mark.parametrize("kinds", [None, 3], ids=["grid", "scene graph"])
@given(st.integers(0, 99), TREES, st.integers(1, 2), st.integers(1, 2))
def test_it_agrees_with_the_equations_node_by_node(kinds, seed, trees, heads, sweeps):
    layer, parents, inputs, arguments = problem(seed, trees, kinds, heads, sweeps)
    hint = random_input(len(parents), heads, arguments[5].size(1))
    inputs, arguments = (*inputs, hint), (*arguments, hint)
    state, fused, maps = layer(*arguments)
    real = arguments[5][..., None]
    assert_agree([state * real, fused, maps], NodeByNode(layer, parents)(*arguments), layer, *inputs)


def test_it_agrees_with_the_equations_batched_by_height():
    layer, _, inputs, arguments = problem(0, [(6, 3), (1, 3), (4, 3)], None)
    assert_agree(layer(*arguments), PrintedByHeight(layer)(*arguments), layer, *inputs)


def test_a_leaf_attends_unevenly():
    layer, _, _, arguments = problem(0, [(1, 3)], None, heads=1)
    softmax, _ = layer(*arguments)[2][0].detach()
    assert softmax.sum().item() == pytest.approx(1)
    assert softmax.std() > 1e-3


@pytest.mark.parametrize("kinds", [None, 3], ids=["grid", "scene graph"])
def test_the_loop_over_heights_never_reads_a_value(kinds):
    """Tensors on the meta device have no values, so anything that would wait for a GPU raises here."""
    layer, _, _, (word, knowledge, schedule, *rest) = problem(0, [(6, 3), (4, 2)], kinds)
    schedule._order, schedule._rank, schedule._root_order = (
        x.to("meta") for x in (schedule._order, schedule._rank, schedule._root_order)
    )
    schedule.levels = [level._replace(parent=level.parent.to("meta")) for level in schedule.levels]
    rest = [x if x is None else x.to("meta") for x in rest]
    _, fused, _ = layer.to("meta")(word.to("meta"), knowledge.to("meta"), schedule, *rest)
    assert fused.shape == (2, 7)
