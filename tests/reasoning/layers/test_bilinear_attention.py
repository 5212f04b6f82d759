import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.agreement import assert_agree, random_input
from benchmarks.plain.examples import leading
from reasoning.layers.bilinear_attention import BilinearAttention


@given(st.integers(0, 99), st.lists(st.tuples(st.integers(1, 5), st.integers(1, 7)), min_size=1, max_size=4))
def test_it_agrees_with_the_equations_channel_by_channel(seed, sizes):
    torch.manual_seed(seed)
    x_mask, y_mask = map(leading, zip(*sizes, strict=True))
    layer, x, y = BilinearAttention(4).double(), random_input(*x_mask.shape, 4), random_input(*y_mask.shape, 4)
    joint, attention = layer(x, x_mask, y, y_mask)
    for row, (words, items) in enumerate(sizes):
        x_key, x_value = layer.lin_x(x[row, :words]).chunk(2, 1)
        y_key, y_value = layer.lin_y(y[row, :items]).chunk(2, 1)
        score = x_key @ y_key.T / 2
        normalised = score.exp() / score.exp().sum()
        counting = score.softmax(0) * score.amax(0).sigmoid() / 4
        c = torch.stack([x_value[:, m] @ a @ y_value[:, m] for a in (normalised, counting) for m in range(4)])
        assert_agree([joint[row], attention[row, :words, :items]], [c, normalised], layer, x, y)
