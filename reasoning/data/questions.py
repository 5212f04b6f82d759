"""What a data set asks, and what a model answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reasoning.data.scenes import SceneGraph

Triple = tuple[str, str, str]
"""A fact's subject, relation and target, in the store's canonical names."""


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    """Unique within a split."""
    text: str
    image: Path | None
    """None when the file is missing."""
    image_key: str
    """Names the picture, in the same way in every data set that uses it, such as "coco:136"."""
    answers: tuple[str, ...] = ()
    """One for each person who answered, as they wrote it. A test split has none."""
    choices: tuple[str, ...] = ()
    fact: Triple | None = None
    """The fact that the question was written from."""
    scene: SceneGraph | None = None
    """The image's annotated scene graph, if it was asked for and there is one."""
    tags: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """What the data set's own metrics need. `tags["choice"]` is the right one of `choices`."""


@dataclass(frozen=True, slots=True)
class Prediction:
    answers: tuple[str, ...]
    """The best first."""
    confidence: float
    """The probability that the first is right."""
    choice: str | None = None
    """The best of the question's choices."""
    retrieved: tuple[Triple, ...] = ()
    """The facts that retrieval found, the best first."""
    support: tuple[Triple, ...] = ()
    """The facts that the answer rested on, in the audit's order."""
