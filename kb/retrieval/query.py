"""What a search starts from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from kb.retrieval.encoder import embed
from kb.retrieval.keywords import WORD, content_words, describing_words, stems

MAX_PHRASES = 4
LONGEST_ALIAS = 5
"""In words."""


@dataclass(frozen=True)
class Sight:
    """How visible each concept is in one image, in standard deviations above its usual score."""

    names: tuple[str, ...]
    """The concepts that are scored directly."""
    scores: np.ndarray
    """(names, 2): in the whole image, and in its best region."""
    direction: Tensor
    """(384,): its product with any other concept's embedding estimates that concept's score."""


@dataclass(frozen=True)
class Query:
    """A question, ready to search with."""

    text: str
    """In lower case, without punctuation."""
    stems: tuple[str, ...]
    vectors: Tensor
    """(1 + phrases, 384): of the question's content words together, then of each phrase."""
    sentence: np.ndarray
    """(384,): of the whole question."""

    @staticmethod
    def of(questions: Sequence[str], phrases: Sequence[Sequence[str]]) -> "list[Query]":
        """Queries for questions, each with its noun phrases, embedded in one go."""
        questions = list(map(with_one_question_mark, questions))
        texts = [
            [question, " ".join(content_words(question)) or question, *_distinct_phrases(nouns)]
            for question, nouns in zip(questions, phrases, strict=True)
        ]
        row_of = {text: row for row, text in enumerate(dict.fromkeys(text for group in texts for text in group))}
        vectors = embed(list(row_of)).float()
        return [
            Query(
                " ".join(re.findall(WORD, question.lower())),
                Query.stems_of(question),
                vectors[[row_of[text] for text in group[1:]]],
                vectors[row_of[question]].numpy().copy(),
            )
            for question, group in zip(questions, texts, strict=True)
        ]

    @staticmethod
    def stems_of(text: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(stems(describing_words(text))))

    def spans(self) -> list[str]:
        """Every run of a few words, any of which may be another name of a concept."""
        words = self.text.split()
        runs = (words[at : at + size] for size in range(1, LONGEST_ALIAS + 1) for at in range(len(words) - size + 1))
        return [text for run in runs if describing_words(text := " ".join(run))]


def with_one_question_mark(question: str) -> str:
    """How a question was closed must not change its embedding, and so its answer."""
    return question.rstrip(" .?!") + "?"


def _distinct_phrases(phrases: Sequence[str]) -> list[str]:
    described = (" ".join(content_words(phrase)) for phrase in phrases)
    return [phrase for phrase in dict.fromkeys(described) if phrase not in ("", "image", "picture", "photo", "place")][
        :MAX_PHRASES
    ]
