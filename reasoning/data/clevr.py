"""CLEVR (Johnson et al. 2017): long, generated questions about rendered solids."""

from collections.abc import Iterator, Sequence
from typing import Any

from reasoning.data.dataset import Dataset
from reasoning.data.folders import image_name, read_json
from reasoning.data.metrics import Scored, accuracy_by
from reasoning.data.questions import Question
from reasoning.data.scenes import read_clevr_scenes

_NUMBER_COMPARISONS = ("equal_integer", "less_than", "greater_than")


def _function_name(record: dict[str, Any]) -> Any:
    """Reduce a program's step to its name as it is parsed. Programs are most of the file."""
    return (record.get("function") or record["type"]) if "inputs" in record else record


def _question_kind(last_function: str) -> str:
    """Which of the paper's five kinds of question a program asks."""
    if last_function in _NUMBER_COMPARISONS:
        return "compare numbers"
    return {"query": "query attribute", "equal": "compare attribute"}.get(last_function.split("_")[0], last_function)


def _answer_text(answer: str | int) -> str:
    """The question generator writes numbers and booleans where the release has text."""
    return ("yes" if answer else "no") if isinstance(answer, bool) else str(answer)


class Clevr(Dataset):
    kind = "clevr"
    image_siblings = ()

    def has_scenes(self, split: str) -> bool:
        return self.folder.find(f"CLEVR_{split}_scenes.json") is not None

    def _read(self, split: str) -> Iterator[Question]:
        path = self.folder.require(f"CLEVR_{split}_questions.json")
        scenes = read_clevr_scenes(self.folder.require(f"CLEVR_{split}_scenes.json")) if self.annotated else {}
        with read_json(path, _function_name) as document:
            for position, record in enumerate(document["questions"]):
                name = image_name(record["image_filename"])
                yield Question(
                    str(record.get("question_index", position)),
                    record["question"].strip(),
                    self._image(name),
                    name,
                    answers=(_answer_text(record["answer"]),) if "answer" in record else (),
                    scene=scenes.get(name),
                    tags={"kind": _question_kind(record["program"][-1])} if record.get("program") else {},
                )

    def _own_metrics(self, scored: Sequence[Scored]) -> dict[str, Any]:
        return {"by_kind": accuracy_by("kind", scored)}
