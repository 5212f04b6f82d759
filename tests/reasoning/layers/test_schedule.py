import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.examples import children, forest, random_forest
from reasoning.layers.child_sum import ChildSum
from reasoning.layers.schedule import HeightSchedule

SIZES = st.lists(st.integers(1, 9), min_size=1, max_size=5)
child_sum = ChildSum()


def subtree_sums(schedule, values):
    def step(level, below, own):
        total = own + sum(child_sum(x, level) for x in below)
        return [total], [total]

    (totals,), (roots,) = schedule.up(step, values)
    return totals.tolist(), roots.tolist()


def test_a_small_forest_is_summed_in_one_step_for_each_height():
    schedule = HeightSchedule(*forest([2, 2, -1, 0, -1]))
    assert [level.size for level in schedule.levels] == [3, 1, 1]
    assert subtree_sums(schedule, torch.tensor([1, 10, 100, 1000, 5])) == ([1001, 10, 1111, 1000, 5], [1111, 5])


@given(st.integers(0, 99), SIZES, st.integers(1, 2))
def test_up_gives_each_node_its_subtree_even_with_empty_levels(seed, sizes, spacing):
    torch.manual_seed(seed)
    parents = random_forest(sizes)
    edge_index, height = forest(parents)

    def expected(node):
        return 2**node + sum(map(expected, children(parents, node)))

    totals, roots = subtree_sums(HeightSchedule(edge_index, height * spacing), 2 ** torch.arange(len(parents)))
    assert totals == [expected(node) for node in range(len(parents))]
    assert roots == [expected(root) for root in children(parents, -1)]


@given(st.integers(0, 99), SIZES)
def test_down_gives_each_node_its_ancestors(seed, sizes):
    torch.manual_seed(seed)
    parents = random_forest(sizes)

    def expected(node):
        return 1 if node < 0 else 2 ** (node + 1) + expected(parents[node])

    def step(above, own):
        return [above[0] + own], [above[0] + own]

    (totals,) = HeightSchedule(*forest(parents)).down(step, [torch.tensor([1])], 2 << torch.arange(len(parents)))
    assert totals.tolist() == [expected(node) for node in range(len(parents))]
