import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.agreement import assert_agree, random_input
from benchmarks.plain.examples import leading
from reasoning.layers.feature_filter import FeatureFilter


@given(st.integers(0, 99), st.lists(st.tuples(st.integers(1, 5), st.integers(1, 7)), min_size=1, max_size=4))
def test_it_agrees_with_the_equations_for_each_question(seed, sizes):
    torch.manual_seed(seed)
    mask, core_mask = map(leading, zip(*sizes, strict=True))
    layer, x, core = FeatureFilter(), random_input(*mask.shape, 4), random_input(*core_mask.shape, 4)
    out, weight = layer(x, mask, core, core_mask)
    for row, (n, n_core) in enumerate(sizes):
        f = x[row, :n]
        psi = (sum(f @ p for p in core[row, :n_core]) / n_core / 2).softmax(0)
        assert_agree([out[row, :n], weight[row, :n]], [psi[:, None] * f + f, psi], layer, x, core)
