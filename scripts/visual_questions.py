"""Random questions about pictures, with their trees, from the grammar in visual_questions.txt."""

import random
import re
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path

from reasoning.language.trees import Arc
from scripts.treebank import Sentence

LONGEST = 48


@cache
def _rules() -> dict[str, list[list[str]]]:
    text = re.sub(r"#.*", "", Path(__file__).with_suffix(".txt").read_text(encoding="utf-8"))
    _, *parts = re.split(r"^(\w+) =", text, flags=re.MULTILINE)
    return {
        name: [choice.split() for choice in body.split("|")] for name, body in zip(parts[::2], parts[1::2], strict=True)
    }


def _expand(
    symbol: str, own: int, head: int, label: str, ids: Iterator[int], rng: random.Random
) -> Iterator[tuple[int, str, Arc]]:
    """Each word of a phrase, with its id and its arc to another id. The phrase's head word gets the id `own`."""
    if not symbol.isupper():
        yield own, symbol.removesuffix("+"), Arc(head, label, symbol.endswith("+"))
        return
    for part in rng.choice(_rules()[symbol]):
        name, _, relation = part.partition(":")
        yield from _expand(name, *((next(ids), own, relation) if relation else (own, head, label)), ids, rng)


def visual_question(rng: random.Random) -> Sentence:
    while len(words := list(_expand("START", 0, -1, "root", count(1), rng))) > LONGEST:
        pass
    positions = {own: position for position, (own, _, _) in enumerate(words)}
    tokens = [token for _, token, _ in words]
    return Sentence(" ".join(tokens), tokens, [arc._replace(head=positions.get(arc.head, -1)) for _, _, arc in words])
