"""Visual7W's telling questions (Zhu et al. 2016): one of four choices."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from reasoning.data.dataset import Dataset
from reasoning.data.folders import read_json
from reasoning.data.metrics import Scored, accuracy_by
from reasoning.data.questions import Question


def _shuffled(choices: list[str], question_id: str) -> tuple[str, ...]:
    """An order that is the same in every run and says nothing of which choice is right."""
    return tuple(sorted(choices, key=lambda choice: sha256(f"{question_id}\t{choice}".encode()).digest()))


class Visual7w(Dataset):
    kind = "visual7w"
    choices_only = True
    image_siblings = ("visual-genome",)

    def credit(self, question: Question, answer: str) -> float:
        # Two choices may differ only by an article.
        return float(answer in question.answers) if answer in question.choices else super().credit(question, answer)

    def _read(self, split: str) -> Iterator[Question]:
        with read_json(self.folder.require("dataset_v7w_telling.json")) as document:
            for image in document["images"]:
                if image["split"] != split:
                    continue
                image_id = image["image_id"]
                path = self._image(f"v7w_{image_id}") or self._image(str(image_id))
                for record in image["qa_pairs"]:
                    question_id, answer = str(record["qa_id"]), record["answer"].strip()
                    yield Question(
                        question_id,
                        record["question"].strip(),
                        path,
                        f"vg:{image_id}",
                        answers=(answer,),
                        choices=_shuffled([answer, *map(str.strip, record["multiple_choices"])], question_id),
                        scene=self._scene(f"vg:{image_id}"),
                        tags={"type": record.get("type"), "choice": answer},
                    )

    def _own_metrics(self, scored: Sequence[Scored]) -> dict[str, Any]:
        return {"by_type": accuracy_by("type", scored)}
