import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.ctgr import prim
from benchmarks.plain.examples import leading
from reasoning.layers.spanning_tree import box_affinity, maximum_spanning_tree


@given(st.integers(0, 99), st.lists(st.integers(1, 9), min_size=1, max_size=4), st.sampled_from([2, 1000]))
def test_it_builds_each_images_own_tree_even_among_ties(seed, sizes, distinct_scores):
    torch.manual_seed(seed)
    score = torch.randint(distinct_scores, (len(sizes), max(sizes), max(sizes))).float()
    score = score + score.mT
    edge_index, height = maximum_spanning_tree(score, leading(sizes))
    expected = [
        [start + child, start + parent]
        for own, size, start in zip(score, sizes, itertools.accumulate([0, *sizes]), strict=False)
        for child, parent in enumerate(prim(own[:size, :size].tolist()))
        if parent >= 0
    ]
    assert edge_index.T.tolist() == expected
    assert (height[edge_index[1]] == height[edge_index[0]] + 1).all()
    assert len(height) == sum(sizes)
    assert height.min() == 0


def test_it_takes_the_heaviest_edges_that_make_no_cycle():
    score = torch.tensor([[[0, 9, 8, 1], [9, 0, 7, 2], [8, 7, 0, 3], [1, 2, 3, 0.0]]])
    edge_index, height = maximum_spanning_tree(score, leading([4]))
    assert edge_index.T.tolist() == [[1, 0], [2, 0], [3, 2]]
    assert height.tolist() == [2, 1, 1, 0]


def test_affinity_is_the_generalised_intersection_over_union():
    affinity = box_affinity(torch.tensor([[[0, 0, 0.2, 0.2], [0.1, 0, 0.3, 0.2], [0.8, 0, 1, 0.2], [0, 0, 0, 0]]]))[0]
    assert affinity[0, :3].tolist() == pytest.approx([1, 1 / 3, -0.6], abs=1e-6)
    assert affinity.isfinite().all()
