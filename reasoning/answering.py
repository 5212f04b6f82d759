"""Answering people's questions about their own photos."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from torch import Tensor

from kb.errors import KbvqaError
from kb.pretrained import device
from kb.retrieval import Index
from kb.retrieval.index import View
from reasoning.answers import Alternative, Answer, answer_record, supporting_facts
from reasoning.data import Question
from reasoning.inputs.cases import Case, CaseMaker, Picture
from reasoning.language.words import check_question
from reasoning.model import Model
from reasoning.predicting import Predictor
from reasoning.prior import Blip, Opinion
from reasoning.vision.features import FeatureExtractor
from reasoning.vision.images import ImageSource, Photo, open_photo

PRIORS = ("none", "blip")
REMEMBERED_PHOTOS = 32
MOST_CHOICES, LONGEST_CHOICE, MOST_LEFT_OUT = 100, 200, 100


@dataclass(frozen=True)
class Trace:
    """What the reasoner attended to. The docstrings of `QGTSKB` and `CTGR` list the `weights`."""

    kind: str
    case: Case
    weights: dict[str, Tensor]
    boxes: Tensor
    """(regions, 4)."""
    strings: list[str]
    """What the text ids in `weights` stand for."""


class Answerer:
    """One model on one store. It follows the store's changes, and can be shared between threads."""

    def __init__(self, index: Index, model: str | Path = "qgtskb") -> None:
        self.index = index
        self.model = Model.load(model)
        self.model.network.to(device())
        self._maker = CaseMaker(self.model.settings)
        self._extract = FeatureExtractor(self.model.settings.regions)
        self._pictures: OrderedDict[str, Picture] = OrderedDict()
        self._blip = Blip()
        self._lock = threading.Lock()  # One question at a time already keeps every core busy.

    def ask(
        self,
        asked: Sequence[tuple[ImageSource | Photo, str]],
        *,
        top: int = 3,
        choices: Sequence[str] = (),
        prior: str = "blip",
        without: Collection[str] = (),
        record: bool = True,
    ) -> list[Answer]:
        """Answer (image, question) pairs, as if the facts with the ids in `without` had been retracted."""
        if prior not in PRIORS:
            raise KbvqaError(f"There is no prior {prior!r}. Choose one of {', '.join(PRIORS)}.")
        if top < 1:
            raise KbvqaError(f"top is {top}, and must be at least 1.")
        photos = [open_photo(image) for image, _ in asked]
        opinions: dict[str, Opinion] = {}

        def consult(question: Question) -> Opinion:
            if question.id not in opinions:
                opinions[question.id] = self._blip(photos[int(question.id)], question.text)
            return opinions[question.id]

        with self._lock:
            cases, view = self._cases(photos, [question for _, question in asked], choices, without)
            outcomes = Predictor(self.model, view, consult if prior == "blip" else None).outcomes(cases, top)
        records = [
            answer_record(case.question.text, photo.name, photo.sha256, outcome, self.model, view)
            for case, photo, outcome in zip(cases, photos, outcomes, strict=True)
        ]
        if record:
            self.index.store.record(records)
        return [
            Answer(
                kept.id if record else None,
                kept.question,
                kept.text,
                kept.confidence,
                kept.unsure,
                tuple(Alternative(*other) for other in outcome.ranked[1:]),
                supporting_facts(outcome),
                outcome.basis,
                self.model.name,
            )
            for kept, outcome in zip(records, outcomes, strict=True)
        ]

    def trace(self, image: ImageSource | Photo, question: str, without: Collection[str] = ()) -> Trace:
        """The reasoner's attention for one question. Nothing is recorded."""
        with self._lock:
            (case,), view = self._cases([open_photo(image)], [question], (), without)
            return Trace(self.model.settings.reasoner.kind, case, *Predictor(self.model, view).trace(case))

    def picture(self, photo: Photo) -> Picture:
        """A photo's features. Those of the latest photos are remembered, in memory only."""
        picture = self._pictures.pop(photo.sha256, None) or Picture(photo.sha256, self._extract(photo))
        self._pictures[photo.sha256] = picture
        if len(self._pictures) > REMEMBERED_PHOTOS:
            self._pictures.popitem(last=False)
        return picture

    def _cases(
        self, photos: list[Photo], texts: list[str], choices: Sequence[str], without: Collection[str]
    ) -> tuple[list[Case], View | None]:
        if len(without) > MOST_LEFT_OUT:
            raise KbvqaError(f"At most {MOST_LEFT_OUT} facts can be left out.")
        plain = Question("", "", None, "", choices=_check_choices(choices))
        questions = [replace(plain, id=str(place), text=check_question(text)) for place, text in enumerate(texts)]
        pairs = [(question, self.picture(photo)) for question, photo in zip(questions, photos, strict=True)]
        view = self.index.current() if self.model.settings.facts else None
        return [case.without(without) for case in self._maker.cases(pairs, view, spare=1 + len(without))], view


def _check_choices(choices: Sequence[str]) -> tuple[str, ...]:
    if isinstance(choices, str):
        raise KbvqaError("choices is a list of answers, not one string.")
    distinct = tuple(dict.fromkeys(choice.strip() for choice in choices))
    if "" in distinct:
        raise KbvqaError("A choice is empty.")
    if len(distinct) > MOST_CHOICES or any(len(choice) > LONGEST_CHOICE for choice in distinct):
        raise KbvqaError(f"There can be at most {MOST_CHOICES} choices, of at most {LONGEST_CHOICE} characters each.")
    return distinct
