"""Questions in, pruned trees out."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from kb.errors import KbvqaError
from reasoning.language.trees import RULES_VERSION, Arc, Tree, prune
from reasoning.language.words import check_question, tokenize

PARSERS = ("compact", "stanford")
COMPACT_FOLDER = Path(__file__).parents[1] / "weights" / "parser"

Attach = Callable[[Sequence[Sequence[str]]], list[list[Arc]]]
"""Gives one arc for each token of each question."""


class Parser:
    """A dependency parser. It loads at the first question, so a caller whose trees are all cached never imports Stanza.

    Args:
        name: "compact" for the shipped model, or "stanford" for Stanford's published one, which is downloaded.
    """

    def __init__(self, name: str = "compact") -> None:
        if name not in PARSERS:
            raise KbvqaError(f"There is no parser named {name!r}. Choose {' or '.join(PARSERS)}.")
        self.name = name
        self._lock = threading.Lock()

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the trees could."""
        if self.name == "stanford":
            return f"stanford-{RULES_VERSION}-{version('stanza')}"  # Each release of Stanza pins its models.
        content = b"".join((COMPACT_FOLDER / file).read_bytes() for file in ("config.json", "model.safetensors"))
        return f"compact-{RULES_VERSION}-{sha256(content).hexdigest()[:16]}"

    @cached_property
    def attach(self) -> Attach:
        """The model itself."""
        if self.name == "stanford":
            from reasoning.language.stanford import StanfordModel

            return StanfordModel()
        from reasoning.language.compact import CompactModel

        return CompactModel.load(COMPACT_FOLDER)

    def parse(self, questions: Sequence[str]) -> list[Tree]:
        """One tree for each question, however many sentences it has. Raises as `check_question` does."""
        if not questions:
            return []
        tokens = {question: tokenize(check_question(question)) for question in dict.fromkeys(questions)}
        with self._lock:
            arcs = self.attach(list(tokens.values()))
        trees = dict(zip(tokens, map(prune, tokens.values(), arcs), strict=True))
        return [trees[question] for question in questions]
