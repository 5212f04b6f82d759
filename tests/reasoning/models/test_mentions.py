import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.examples import random_example, random_parents, with_text
from reasoning.models.mentions import CLEARLY_SEEN, UNRELATED, word_matches


@given(st.integers(0, 99), st.lists(st.tuples(st.integers(1, 4), st.integers(1, 5)), min_size=1, max_size=3))
def test_a_core_word_matches_a_region_by_its_closest_label_and_its_look(seed, sizes):
    torch.manual_seed(seed)
    batch = with_text([random_example(random_parents(nodes), objects, 4, 0, 0) for nodes, objects in sizes], 3)
    batch.word_look = torch.randn(len(batch.word_id), 4)
    match, mask = word_matches(batch)
    for word, question in enumerate(batch.word_id_batch):
        expected = torch.zeros(mask.size(1))
        for place, region in enumerate((batch.box_batch == question).nonzero()[:, 0]):
            labels = batch.text[[int(batch.name_id[region]), *batch.attribute_id[region].tolist()]]
            cosine = torch.cosine_similarity(labels, batch.text[batch.word_id[word]][None]).max()
            seen = batch.word_look[word] @ batch.region[region] / CLEARLY_SEEN
            expected[place] = ((cosine - UNRELATED) / (1 - UNRELATED)).relu() + seen.relu()
        torch.testing.assert_close(match[word], expected * batch.core[word], atol=1e-4, rtol=0)
