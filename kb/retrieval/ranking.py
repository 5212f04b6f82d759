"""How well a fact fits a question and an image, from a few features of each of its ends."""

import functools
import json
from pathlib import Path

import numpy as np

END_FEATURES = (
    "similarity",
    "phrase similarity",
    "share matched",
    "share of question",
    "words",
    "whole",
    "region",
    "known",
)
"""Of each end of a fact: its similarity to the question and to the closest phrase; the share of its keywords that the
question has, and of the question's that it has; its length; how visible it is, and whether that was scored directly."""
FACT_FEATURES = ("asked for", "relation matched", "share of question", "content")
"""Of a whole fact: whether its relation is asked for, and how much of the question that relation's words and the whole
fact account for. `content` is near 0 for a question that describes nothing, such as "What is this used for?"."""
SIMILARITY, PHRASE, MATCHED, SHARE, WORDS, WHOLE, REGION, KNOWN = range(len(END_FEATURES))
CONTENT = FACT_FEATURES.index("content")

WEIGHTS = Path(__file__).with_name("ranking.json")
_IN_TEXT_SEARCH = np.array([0.5, 0, 1.5], np.float32)


@functools.cache
def _weights() -> tuple[np.ndarray, ...]:
    weights = json.loads(WEIGHTS.read_text())
    return tuple(np.array(weights[part], np.float32) for part in ("seen end", "other end", "fact"))


def score(
    features: np.ndarray, ends: np.ndarray, fact_features: np.ndarray, content: float, seeing: bool
) -> np.ndarray:
    """(facts,), from the features of concepts and each fact's two positions among those.

    One end of a fact is seen, and the question describes the other. The score is linear, with weights that
    `scripts.fit_ranking` finds: one set for a question with no content, and one for a question with much.
    """
    if not seeing:
        described = (2.5 * features[:, SIMILARITY] + 0.5 * features[:, MATCHED] * (features[:, SHARE] > 0.1))[ends]
        return (described.sum(axis=1) + described.max(axis=1)) / 2 + fact_features[:, :CONTENT] @ _IN_TEXT_SEARCH
    of_seen, of_other, of_fact = ((1 - content) * without + content * with_much for without, with_much in _weights())
    seen, other, (subject, target) = features @ of_seen, features @ of_other, ends.T
    either_way = np.maximum(seen[subject] + other[target], seen[target] + other[subject])
    return either_way + fact_features[:, :CONTENT] @ of_fact
