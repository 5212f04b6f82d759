import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.agreement import assert_agree, random_input
from benchmarks.plain.ctgr import bi_tree_lstm
from benchmarks.plain.examples import forest, random_forest
from reasoning.layers.bi_tree_lstm import BiTreeLSTM
from reasoning.layers.schedule import HeightSchedule


@given(st.integers(0, 99), st.lists(st.integers(1, 8), min_size=1, max_size=4))
def test_it_agrees_with_a_recursion_over_each_tree(seed, sizes):
    torch.manual_seed(seed)
    parents = random_forest(sizes)
    layer, x = BiTreeLSTM(5, 3).double(), random_input(len(parents), 5)
    assert_agree([layer(x, HeightSchedule(*forest(parents)))], [bi_tree_lstm(layer, x, parents)], layer, x)
