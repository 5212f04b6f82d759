import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.agreement import assert_agree, random_input
from reasoning.layers.packed_gru import PackedGRU


def read(cell, sequence):
    states = [None]
    for item in sequence:
        states.append(cell(item, states[-1]))
    return torch.stack(states[1:])


@given(st.integers(0, 99), st.lists(st.integers(1, 6), min_size=1, max_size=5), st.booleans())
def test_it_agrees_with_torchs_cell_run_along_each_sequence(seed, lengths, bidirectional):
    torch.manual_seed(seed)
    layer, x = PackedGRU(4, 3, bidirectional).double(), random_input(sum(lengths), 4)
    states, last = [], []
    for sequence in x.split(lengths):
        forwards = read(layer.cells[0], sequence)
        backwards = read(layer.cells[1], sequence.flip(0)) if bidirectional else forwards[:, :0]
        states.append(torch.cat([forwards, backwards.flip(0)], 1))
        last.append(torch.cat([forwards[-1], backwards[-1]]))
    batch = torch.repeat_interleave(torch.tensor(lengths))
    assert_agree(layer(x, batch), [torch.cat(states), torch.stack(last)], layer, x)
