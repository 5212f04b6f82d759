"""What a run learns from: its data sets' questions, split by image and encoded."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import polars as pl

from kb.console import track
from kb.errors import KbvqaError
from kb.retrieval.index import View
from reasoning.data import Dataset, Question
from reasoning.evaluation import image_share, report_skipped, without_choices
from reasoning.inputs.cases import CaseMaker, Picture, chunks
from reasoning.inputs.encoding import Encoder
from reasoning.inputs.vocabulary import spellings
from reasoning.language.words import STOP_WORDS
from reasoning.processes import share
from reasoning.settings import Settings
from reasoning.training.inventions import inventions
from reasoning.training.practice import drills, imagine
from reasoning.training.spool import Spool
from reasoning.training.wordings import usual_wordings


class Material:
    """Reads the data sets once to count, when it is made, and once more to encode."""

    def __init__(self, datasets: dict[str, Dataset], settings: Settings) -> None:
        self.datasets, self.settings = datasets, settings
        self.maker = CaseMaker(settings, settings.annotated, keep=True)
        self.answers = Counter[str]()
        self.skipped = 0
        with_facts = []
        shares, core_words, count = set(), 0, 0
        for dataset in datasets.values():
            for question in self._questions(dataset):
                if not question.choices:
                    self.answers.update({spellings(answer)[0] for answer in question.answers})
                if question.scene if settings.annotated else question.image:
                    shares.add(image_share(question))
                if question.fact:
                    with_facts.append(replace(question, scene=None))
                core_words += sum(word not in STOP_WORDS for word in question.text.lower().split())
                count += 1
        if not count:
            raise KbvqaError("The training questions have no answers to learn from.")
        self.answers = self.answers or Counter(["yes", "no"])  # Multiple choice alone gives no vocabulary.
        self.mean_core_words = max(core_words / count, 1)
        # However small the data, hold out one image and keep one to learn from.
        first, *others = sorted(shares) or [0.0]
        self.held_out = min(max(settings.held_out, first + 1e-12), others[-1]) if others and settings.held_out else 0.0
        self.with_facts = [question for question in with_facts if image_share(question) >= self.held_out]
        self.wordings = usual_wordings(self.with_facts)

    def warm(self, view: View | None, rank: int, size: int) -> None:
        """Put one process's share of the image features, trees and facts in the caches."""
        for dataset in self.datasets.values():
            mine = (question for _, question in share(self._questions(dataset), rank, size))
            for pairs in chunks(self.maker.pictures(mine)):
                self.maker.cases(pairs, view)

    def encode(self, encoder: Encoder, view: View | None, facts: pl.DataFrame | None) -> tuple[Spool, Spool]:
        """The questions to learn from, and the held-out ones. `facts` are the store's, to write practice from."""
        learning, held_out = Spool(self.maker.features), Spool(self.maker.features)
        photos: dict[str, None] = {}

        def add(pairs: Iterable[tuple[Question, Picture | None]], description: str, view: View | None = view) -> int:
            added = 0
            for chunk in chunks(track(pairs, description)):
                for case in self.maker.cases(chunk, view):
                    held = bool(case.question.image_key) and image_share(case.question) < self.held_out
                    (held_out if held else learning).append(encoder(case, teach=True)[0], case.picture)
                    if case.picture and not held:
                        photos[case.picture.sha256] = None
                added += len(chunk)
            return added

        for name, dataset in self.datasets.items():
            self.maker.skipped.clear()
            added = add(self.maker.pictures(self._questions(dataset)), name)
            report_skipped(self.maker.skipped, added, name)
            self.skipped += self.maker.skipped.total()
        if view and photos and self.settings.open_pool:
            random = np.random.default_rng(self.settings.seed)
            written: Sequence[Question] = [] if facts is None else list(drills(facts, self.settings.drills, random))
            for questions in [self.with_facts] * self.settings.imagined + [written]:
                add(imagine(questions, list(photos), self.maker.features, random), "Imagining")
            if facts is not None and (new := dict(inventions(facts, self.settings.inventions, self.settings.seed))):
                # Old questions are asked beside the new facts too, or any new fact would pass for the right one.
                asked = [*chain(*new.values()), *written[: len(new) // 2]]
                pairs = imagine(asked, list(photos), self.maker.features, random, absent=0.8)
                add(pairs, "Inventing", view.with_facts(list(new)))
        if not len(learning):
            raise KbvqaError("No training question is left once some images are held out. Try --set held_out=0.")
        return learning, held_out

    def _questions(self, dataset: Dataset) -> Iterator[Question]:
        for question in islice(dataset.questions("train"), self.settings.limit or None):
            if any(answer.strip() for answer in question.answers):
                yield without_choices(dataset, question)
