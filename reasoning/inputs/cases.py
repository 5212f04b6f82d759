"""Gathering what a model needs to know about a question: its tree, its image and its facts."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from kb.errors import KbvqaError
from kb.retrieval import Hits, Query, Sight
from kb.retrieval.index import View
from kb.retrieval.query import with_one_question_mark
from kb.retrieval.search import VERSION as SEARCH_VERSION
from reasoning.data import Question
from reasoning.data.scenes import SceneGraph
from reasoning.inputs.cache import cached
from reasoning.language.parser import Parser
from reasoning.language.trees import Tree
from reasoning.language.words import check_question
from reasoning.settings import DETECTORS, Settings
from reasoning.vision.features import FeatureCache, Features
from reasoning.vision.images import open_photo
from reasoning.vision.lexicon import shipped_lexicon
from reasoning.vision.naming import name_scene, relabel

T = TypeVar("T")

FACTS = 100
"""How many retrieved facts a model reads. One more is retrieved, to take the place of a fact that is left out."""
CHUNK = 1024


@dataclass(frozen=True)
class Picture:
    """An image as the models see it."""

    sha256: str
    features: Features
    shift: np.ndarray | None = None
    """What was added to SigLIP's vectors of a real photo, to imagine something in it."""

    @functools.cached_property
    def look(self) -> Tensor:
        return self.siglip("look")

    @functools.cached_property
    def sight(self) -> Sight:
        return shipped_lexicon().sight(self.look)

    @functools.cached_property
    def scene(self) -> SceneGraph:
        return name_scene(self.features, shipped_lexicon()).graph

    def siglip(self, name: str) -> Tensor:
        vectors = self.features[name].float()
        return vectors if self.shift is None else vectors + torch.from_numpy(self.shift)


@dataclass(frozen=True)
class Case:
    """A question with all that was found for it. A model that does not read a part has None there."""

    question: Question
    tree: Tree
    picture: Picture | None
    scene: SceneGraph | None
    sentence: np.ndarray | None
    hits: Hits | None

    def without(self, fact_ids: Iterable[str]) -> "Case":
        """The case as it would be had these facts been retracted."""
        if self.hits is None:
            return self
        gone = set(fact_ids)
        return replace(
            self, hits=self.hits.take([row for row, fact in enumerate(self.hits.facts) if fact.id not in gone])
        )


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


class CaseMaker:
    """Makes cases for one model's settings. Unless told to keep them, it leaves no trace of a question on disk."""

    def __init__(self, settings: Settings, annotated: bool = False, keep: bool = False) -> None:
        self.settings, self.annotated, self.keep = settings, annotated, keep
        self.parser = Parser(settings.parser)
        self.features = FeatureCache(settings.regions)
        self.skipped = Counter[str]()
        """How many questions `pictures` has left out, by reason."""

    def pictures(self, questions: Iterable[Question]) -> Iterator[tuple[Question, Picture | None]]:
        """The questions that can be answered, each with its image's features from the cache."""

        @functools.lru_cache(maxsize=256)
        def picture(path: Path) -> Picture:
            photo = open_photo(path)
            self.features.add(photo)
            return Picture(photo.sha256, self.features[photo.sha256])

        for question in questions:
            if (question.scene if self.annotated else question.image) is None:
                self.skipped["no annotated scene" if self.annotated else "image missing"] += 1
                continue
            try:
                check_question(question.text)
                seen = None if self.annotated or self.settings.blind else picture(question.image)
            except KbvqaError as error:
                self.skipped[str(error)] += 1
            else:
                yield question, seen

    def cases(self, pairs: Sequence[tuple[Question, Picture | None]], view: View | None, spare: int = 1) -> list[Case]:
        """Parse questions and retrieve their facts."""
        texts = [question.text for question, _ in pairs]
        trees = self._cached(f"trees-{self.parser.fingerprint[:24]}", texts, str, self.parser.parse)
        cases = [
            Case(question, tree, picture, self._scene(question, picture), None, None)
            for (question, picture), tree in zip(pairs, trees, strict=True)
        ]
        if view is None and (self.settings.annotated or not self.settings.open_pool):
            return cases

        def key(case: Case) -> object:
            seen = case.picture and (
                case.picture.sha256,
                None if case.picture.shift is None else case.picture.shift.tobytes(),
            )
            text = with_one_question_mark(case.question.text)
            return text, case.tree.phrases, view and seen, shipped_lexicon().fingerprint, SEARCH_VERSION

        def retrieve(missing: list[Case]) -> list[tuple[np.ndarray, Hits | None]]:
            queries = Query.of([case.question.text for case in missing], [case.tree.phrases for case in missing])
            sights = (case.picture.sight if case.picture else None for case in missing)
            return [
                (query.sentence, view.search(query, next(sights), FACTS + spare) if view else None) for query in queries
            ]

        found = self._cached(f"facts-{view and view.revision}", cases, key, retrieve)
        return [
            replace(case, sentence=sentence, hits=hits) for case, (sentence, hits) in zip(cases, found, strict=True)
        ]

    def _scene(self, question: Question, picture: Picture | None) -> SceneGraph | None:
        if self.annotated:
            return question.scene
        if picture is None or self.settings.regions not in DETECTORS:
            return None
        return relabel(picture.scene, question.scene) if question.scene else picture.scene

    def _cached(
        self, name: str, items: list[T], key: Callable[[T], object], compute: Callable[[list[T]], list]
    ) -> list:
        return cached(name, items, key, compute) if self.keep else compute(items)
