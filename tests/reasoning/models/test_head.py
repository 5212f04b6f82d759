import torch
from hypothesis import given
from hypothesis import strategies as st

from reasoning.models.head import AnswerHead, Pool

WORDS, TEXT, STRINGS, ENDS, JOINT = 7, 6, 9, 3, 2


def random_pool(counts, choices):
    questions, facts = len(counts), max(counts)
    real = torch.arange(facts) < torch.tensor(counts)[:, None]
    first, slots = (WORDS, choices) if choices else (2, WORDS - 2)
    return Pool(
        torch.randn(STRINGS, TEXT),
        torch.randn(questions, 4),
        torch.randn(questions, 5),
        torch.randn(questions, WORDS),
        torch.randint(1, STRINGS, (questions, facts, 3)) * real[..., None],
        torch.randn(questions, facts, 2, ENDS) * real[..., None, None],
        torch.randn(questions, facts, JOINT) * real[..., None],
        torch.where(real[..., None], first + torch.randint(slots, (questions, facts, 2)), -1),
        torch.randint(1, STRINGS, (questions, choices)),
        torch.randint(WORDS, (questions, choices)),
        torch.randn(questions, choices, 2),
    )


def alone(pool, row, facts):
    own = {name: value[row : row + 1] for name, value in vars(pool).items() if name != "text"}
    cut = {name: own[name][:, :facts] for name in ("fact_id", "end_features", "fact_features", "end_slot")}
    return Pool(pool.text, **own | cut)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=4), st.integers(0, 3), st.integers(0, 99))
def test_each_question_gets_its_own_distribution_to_which_facts_add_their_weight(counts, choices, seed):
    torch.manual_seed(seed)
    head = AnswerHead(8, 4, 5, torch.randn(WORDS, TEXT), ENDS, JOINT, dropout=0.5, channels=16).eval()
    summary, pool = torch.randn(len(counts), 8), random_pool(counts, choices)
    scores = head(summary, pool)

    torch.testing.assert_close(scores.probability.sum(1), torch.ones(len(counts)))
    torch.testing.assert_close(scores.fact_weight.sum((1, 2)) + scores.no_fact, torch.ones(len(counts)))
    if choices:
        assert scores.probability[:, :WORDS].max() == 0
    for row, facts in enumerate(counts):
        own = head(summary[row : row + 1], alone(pool, row, facts)).probability[0]
        torch.testing.assert_close(own, scores.probability[row, : len(own)], atol=1e-5, rtol=1e-4)
        for slot in pool.end_slot[row, :facts].unique():
            assert own[slot] >= scores.fact_weight[row][pool.end_slot[row] == slot].sum() - 1e-5
