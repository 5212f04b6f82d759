import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.agreement import assert_agree, random_input
from reasoning.layers.fact_attention import FactAttention


@given(st.integers(0, 99), st.lists(st.integers(0, 3), max_size=8))
def test_each_node_shares_its_attention_between_its_facts_and_no_fact(seed, owners):
    torch.manual_seed(seed)
    layer, word, fact = FactAttention(5, 4).double(), random_input(4, 5), random_input(len(owners), 4)
    fact_node = torch.tensor(owners, dtype=torch.long)
    known, weights = [], fact.new_zeros(len(owners))
    for node in range(4):
        own = fact[fact_node == node]
        odds = (own @ layer.lin_query(word[node]) / 2).exp()
        weight = odds / (1 + odds.sum())
        known.append(weight @ own)
        weights = weights.masked_scatter(fact_node == node, weight)
    assert_agree(layer(word, fact, fact_node), [torch.stack(known), weights], layer, word, fact)
