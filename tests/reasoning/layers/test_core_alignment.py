import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.agreement import assert_agree, random_input
from benchmarks.plain.examples import leading
from reasoning.layers.core_alignment import CoreAlignment


@given(
    st.integers(0, 99),
    st.lists(st.tuples(st.integers(1, 5), st.integers(1, 7)), min_size=1, max_size=4),
    st.integers(1, 8),
)
def test_it_keeps_each_questions_most_important_items(seed, sizes, k):
    torch.manual_seed(seed)
    word_mask, item_mask = map(leading, zip(*sizes, strict=True))
    layer, words, items = CoreAlignment(k), random_input(*word_mask.shape, 4), random_input(*item_mask.shape, 4)
    kept, mask, position, share = layer(words, word_mask, items, item_mask)
    assert (share[~mask] == 0).all()
    for row, (n_words, n_items) in enumerate(sizes):
        importance = sum((items[row, :n_items] @ word / 2).softmax(0) for word in words[row, :n_words])
        best = sorted(range(n_items), key=importance.tolist().__getitem__, reverse=True)[:k]
        assert position[row, mask[row]].tolist() == best
        expected = items[row, best] * importance[best, None] / importance.max(), importance[best] / n_words
        assert_agree([kept[row, mask[row]], share[row, mask[row]]], expected, layer, words, items)
