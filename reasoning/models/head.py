"""The answer head that every model shares."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

UNKNOWN = 0
"""The slot of every answer that is not in the pool. Its probability is what keeps confidence honest."""
ABSENT = 1
"""The slot for a question about something that is not in the image."""
FIRST_ANSWER = 2
MASKED = -1e4


@dataclass
class Pool:
    """What a batch of questions can be answered with.

    Each question numbers its possible answers as slots: the vocabulary's first, then the caller's choices or, without
    choices, the other ends of its retrieved facts. Fields ending in `_id` are rows of `text`, and 0 pads them.
    """

    text: Tensor
    """(strings, text channels)."""
    sentence: Tensor
    """(questions, sentence channels): the question's embedding."""
    look: Tensor
    """(questions, look channels): the whole image."""
    word_seen: Tensor
    """(questions, vocabulary): how visible each answer of the vocabulary is."""
    fact_id: Tensor
    """(questions, facts, 3): subject, relation and target."""
    end_features: Tensor
    """(questions, facts, 2, end features): how each end matches the question and the image."""
    fact_features: Tensor
    """(questions, facts, fact features)."""
    end_slot: Tensor
    """(questions, facts, 2): the answer that each end stands for, or -1 if it may not answer."""
    choice_id: Tensor
    """(questions, choices)."""
    choice_word: Tensor
    """(questions, choices): each choice's place in the vocabulary, or `UNKNOWN`."""
    choice_features: Tensor
    """(questions, choices, 2): how visible each choice is, and how similar to the question."""


@dataclass
class Scores:
    """The head's result."""

    probability: Tensor
    """(questions, slots)."""
    fact_weight: Tensor
    """(questions, facts, 2): the attention on each end of each fact as the answer."""
    no_fact: Tensor
    """(questions,): the rest of the attention."""


class FactScorer(nn.Module):
    """Scores each end of each fact as the answer, from how the two ends match and what the question is after."""

    def __init__(self, context: int, text: int, end_features: int, fact_features: int, channels: int = 64) -> None:
        super().__init__()
        self.lin_match = nn.Linear(2 * (2 * end_features + fact_features) + 1, channels)
        self.lin_relation = nn.Linear(text, 2 * channels)
        self.lin_end = nn.Linear(text, channels, bias=False)
        self.lin_intent = nn.Linear(context, 3 * channels)
        self.dropout = nn.Dropout(0.2)
        self.mlp = nn.Sequential(nn.ReLU(), nn.Linear(channels, channels), nn.ReLU())
        self.lin_out = nn.Linear(channels, 1)
        self.lin_skip = nn.Linear(2 * end_features + fact_features, 1, bias=False)

    def forward(self, context: Tensor, pool: Pool, familiar: Tensor) -> Tensor:
        """(questions, facts, 2) logits. `familiar` has that shape too: how common an answer each end is."""
        ends = pool.end_features
        joint = pool.fact_features[:, :, None].expand(-1, -1, 2, -1)
        match = torch.cat([ends, ends.flip(2), joint], dim=-1)  # the answering end, then the described one
        # A weak match is the one to trust when no other is better, so each feature is also set against its best.
        real = (pool.fact_id[:, :, 1] > 0)[:, :, None, None]
        gap = (match - match.masked_fill(~real, MASKED).amax(dim=(1, 2), keepdim=True)) * real

        text = pool.text * pool.text.size(-1) ** 0.5
        relations, kind = pool.fact_id[:, :, 1].unique(return_inverse=True)
        relation = nn.functional.embedding(kind, self.lin_relation(text[relations])).unflatten(-1, (2, -1))
        end = nn.functional.embedding(pool.fact_id[:, :, ::2], self.dropout(self.lin_end(text)))
        shift, wanted_relation, wanted_end = self.lin_intent(context)[:, None, None].chunk(3, dim=-1)
        hidden = self.lin_match(torch.cat([match, gap, familiar[..., None]], dim=-1)) + shift
        hidden = hidden + 0.3 * (relation * (1 + wanted_relation) + end * (1 + wanted_end))
        return (self.lin_out(self.mlp(hidden)) + 3 * self.lin_skip(match)).squeeze(-1)


class AnswerHead(nn.Module):
    r"""Attends over the ends of the retrieved facts and a "no fact" slot, which falls back on a classifier.

    .. math:: p(a) = \sum_{k : \text{end}_k = a} \alpha_k + \alpha_\text{no fact} \, p_\text{classifier}(a)

    A fact's weight is thus exactly the probability that it gives its answer. The classifier is eq. 13 of QGTSKB and
    eq. 15 of CTGR. It also reads each answer's embedding and visibility, so it can rank choices that it never saw.
    """

    words: Tensor

    def __init__(
        self,
        summary_channels: int,
        sentence_channels: int,
        look_channels: int,
        words: Tensor,
        end_features: int,
        fact_features: int,
        dropout: float,
        channels: int = 256,
    ) -> None:
        """`words` is (vocabulary, text channels): the embedding of each answer, with zeros before `FIRST_ANSWER`."""
        super().__init__()
        self.register_buffer("words", words)
        self.sentence = nn.Sequential(nn.Dropout(dropout), nn.Linear(sentence_channels, channels))
        self.look = nn.Sequential(nn.Dropout(dropout), nn.Linear(look_channels, channels))
        self.lin_summary = nn.Linear(summary_channels, channels)
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels), nn.GELU(), nn.Dropout(dropout), nn.Linear(channels, channels), nn.GELU()
        )
        self.lin_word = nn.Linear(channels, len(words))
        self.lin_text = nn.Linear(channels, words.size(1))
        self.lin_gates = nn.Linear(channels, 2)
        self.intent = nn.Sequential(nn.Dropout(dropout), nn.Linear(channels + sentence_channels, 64), nn.GELU())
        self.facts = FactScorer(64, words.size(1), end_features, fact_features)
        self.lin_no_fact = nn.Linear(64, 1)

    def forward(self, summary: Tensor, pool: Pool) -> Scores:
        sentence = pool.sentence * pool.sentence.size(-1) ** 0.5
        question = self.lin_summary(summary) + self.sentence(sentence)
        context = self.mlp(question * (1 + self.look(pool.look).tanh()))
        fallback = self._classify(context, pool)
        if pool.fact_id.size(1) == 0:
            return Scores(fallback, pool.end_slot.float(), fallback.new_ones(len(summary)))

        intent = self.intent(torch.cat([context, sentence], dim=-1))
        # The vocabulary has the commonest answers first, and choices and other ends come after it.
        familiar = (math.log(len(self.words)) - pool.end_slot.clamp(min=1).log()).clamp(0, 3)
        logits = self.facts(intent, pool, familiar).float().masked_fill(pool.end_slot < 0, MASKED).flatten(1)
        weight = torch.cat([3 + 3 * self.lin_no_fact(intent).float(), logits], dim=1).softmax(dim=1)
        no_fact, fact_weight = weight[:, 0], weight[:, 1:]
        probability = pad(no_fact[:, None] * fallback, (0, logits.size(1)))
        probability = probability.scatter_add(1, pool.end_slot.flatten(1).clamp(min=0), fact_weight)
        return Scores(probability, fact_weight.view_as(pool.end_slot), no_fact)

    def _classify(self, context: Tensor, pool: Pool) -> Tensor:
        """(questions, vocabulary + choices): a distribution over a question's choices, or else over the vocabulary."""
        by_word, wanted, gates = self.lin_word(context), self.lin_text(context) / 2, self.lin_gates(context)
        words = by_word + wanted @ self.words.T + gates[:, :1] * pool.word_seen
        choices = (
            by_word.gather(1, pool.choice_word) * (pool.choice_word != UNKNOWN)
            + (pool.text[pool.choice_id] * wanted[:, None]).sum(dim=-1)
            + (pool.choice_features * gates[:, None]).sum(dim=-1)
        )
        offered = pool.choice_id > 0
        allowed = torch.cat([~offered.any(dim=1, keepdim=True).expand_as(words), offered], dim=1)
        return torch.cat([words, choices], dim=1).float().masked_fill(~allowed, MASKED).softmax(dim=1)
