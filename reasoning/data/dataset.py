"""What every data set offers, and the defaults that most keep."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from kb.errors import KbvqaError
from reasoning.data.answers import normalise_answer
from reasoning.data.folders import Folder
from reasoning.data.metrics import Scored, calibration_error, percent
from reasoning.data.questions import Prediction, Question
from reasoning.data.scenes import SceneGraph, read_visual_genome


class Dataset(ABC):
    """One data set in one folder. `open_dataset` makes them, and describes the arguments."""

    kind: ClassVar[str]
    default_split: ClassVar[str] = "val"
    """The split that is reported."""
    choices_only: ClassVar[bool] = False
    """Whether an answer must be one of the question's choices."""
    image_siblings: ClassVar[tuple[str, ...]] = ("coco",)
    """Folders beside this one that may hold its images, which data sets often share."""

    def __init__(self, path: Path, images: Path | None = None, fold: int = 0, annotated: bool = False) -> None:
        for folder in (path, images):
            if folder and not folder.is_dir():
                raise KbvqaError(f"{folder} is not a folder.")
        self.folder = Folder(path)
        self.images = images
        self.fold = fold
        self.annotated = annotated
        self._image_folders = [Folder(images)] if images else [self.folder, *map(self._sibling, self.image_siblings)]

    def questions(self, split: str) -> Iterator[Question]:
        """A split's questions, in the files' order, holding one file in memory at a time."""
        question = None
        for question in self._read(split.lower()):
            yield question
        if question is None:
            raise KbvqaError(f"The {split} split of {self.folder.path} has no questions.")

    def has_scenes(self, split: str) -> bool:
        """Whether there are annotated scene graphs to read."""
        return self._visual_genome_folder() is not None

    def credit(self, question: Question, answer: str) -> float:
        """The data set's own accuracy for one answer, from 0 to 1."""
        return float(normalise_answer(answer) in map(normalise_answer, question.answers))

    def metrics(self, questions: Sequence[Question], predictions: Sequence[Prediction]) -> dict[str, Any]:
        """`accuracy`, `top3`, `calibration_error` and the data set's own figures, less any that lack their data.

        Questions with no known answer do not count, so a test split gives an empty result.
        """
        scored = [
            Scored(question, prediction, answer := self.answer(prediction), self.credit(question, answer))
            for question, prediction in zip(questions, predictions, strict=True)
            if question.answers
        ]
        if not scored:
            return {}
        main = [item for item in scored if self._is_main(item.question)] or scored
        figures = {
            "accuracy": percent(item.credit for item in main),
            "top3": percent(map(self._best_of_three, main)),
            "calibration_error": calibration_error(main),
            **self._own_metrics(scored),
        }
        return {name: figure for name, figure in figures.items() if figure is not None}

    def submission(self, questions: Sequence[Question], predictions: Sequence[Prediction]) -> Any:
        """The JSON document that the data set's evaluation server takes. One with no server follows VQA's."""
        return [
            {"question_id": int(question.id) if question.id.isdecimal() else question.id, "answer": self.answer(given)}
            for question, given in zip(questions, predictions, strict=True)
        ]

    def answer(self, prediction: Prediction) -> str:
        """The one answer of a prediction that is scored."""
        if self.choices_only and prediction.choice is not None:
            return prediction.choice
        return prediction.answers[0] if prediction.answers else ""

    @abstractmethod
    def _read(self, split: str) -> Iterator[Question]: ...

    def _is_main(self, question: Question) -> bool:
        """Whether the question counts towards the headline accuracy."""
        return True

    def _own_metrics(self, scored: Sequence[Scored]) -> dict[str, Any]:
        return {}

    def _best_of_three(self, item: Scored) -> float:
        others = [answer for answer in item.prediction.answers if answer != item.answer]
        if self.choices_only:
            others = [answer for answer in others if answer in item.question.choices]
        return max(self.credit(item.question, answer) for answer in (item.answer, *others[:2]))

    def _sibling(self, name: str) -> Folder:
        return Folder(self.folder.path.resolve().parent / name)

    def _image(self, name: str) -> Path | None:
        return next(filter(None, (folder.image(name) for folder in self._image_folders)), None)

    def _scene(self, image_key: str) -> SceneGraph | None:
        return self._visual_genome.get(image_key) if self.annotated else None

    def _visual_genome_folder(self) -> Folder | None:
        folders = self.folder, self._sibling("visual-genome")
        return next((folder for folder in folders if folder.find("relationships.json")), None)

    @cached_property
    def _visual_genome(self) -> dict[str, SceneGraph]:
        if folder := self._visual_genome_folder():
            return read_visual_genome(folder)
        raise KbvqaError(
            f"{self.kind} has no scene graphs of its own. Put Visual Genome's files in {self.folder.path}, or in a "
            "folder visual-genome beside it, or use predicted scenes."
        )
