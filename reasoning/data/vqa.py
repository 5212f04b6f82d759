"""The data sets with ten answers to each question about a COCO image: VQA v2, OK-VQA and A-OKVQA."""

from collections.abc import Iterator, Sequence
from typing import Any

from reasoning.data.answers import answer_key, normalise_answer
from reasoning.data.dataset import Dataset
from reasoning.data.folders import read_json
from reasoning.data.metrics import Scored, accuracy_by, percent, vqa_accuracy
from reasoning.data.questions import Prediction, Question


class _TenAnswers(Dataset):
    def _form(self, answer: str) -> str:
        return normalise_answer(answer)

    def _matches(self, question: Question, answer: str) -> int:
        return list(map(self._form, question.answers)).count(self._form(answer))

    def _question(self, record: dict[str, Any], **known: Any) -> Question:
        key = f"coco:{int(record['image_id'])}"
        text = record["question"].strip()
        return Question(str(record["question_id"]), text, self._image(key), key, scene=self._scene(key), **known)


class Vqa(_TenAnswers):
    """VQA v2 (Goyal et al. 2017)."""

    kind = "vqa"
    prefix = "v2_"

    def credit(self, question: Question, answer: str) -> float:
        return vqa_accuracy(self._matches(question, answer), len(question.answers)) if question.answers else 0.0

    def _read(self, split: str) -> Iterator[Question]:
        is_test = split.startswith("test")
        subset = f"mscoco_{split}{2015 if is_test else 2014}"
        path = self.folder.require(f"{self.prefix}OpenEnded_{subset}_questions.json")
        annotations = {} if is_test else self._annotations(subset)
        with read_json(path) as document:
            for record in document["questions"]:
                yield self._question(record, **annotations.get(record["question_id"], {}))

    def _annotations(self, subset: str) -> dict[int, dict[str, Any]]:
        with read_json(self.folder.require(f"{self.prefix}{subset}_annotations.json")) as document:
            return {
                record["question_id"]: {
                    # OK-VQA's "answer" is stemmed, which no model should learn to say.
                    "answers": tuple(given.get("raw_answer", given["answer"]).strip() for given in record["answers"]),
                    "tags": {tag: record.get(tag) for tag in ("answer_type", "question_type")},
                }
                for record in document["annotations"]
            }

    def _own_metrics(self, scored: Sequence[Scored]) -> dict[str, Any]:
        return {"by_answer_type": accuracy_by("answer_type", scored)}


class OkVqa(Vqa):
    """OK-VQA (Marino et al. 2019): VQA's layout and accuracy, on stemmed answers."""

    kind = "okvqa"
    prefix = ""

    def _form(self, answer: str) -> str:
        return answer_key(normalise_answer(answer))

    def _own_metrics(self, scored: Sequence[Scored]) -> dict[str, Any]:
        return {"by_question_type": accuracy_by("question_type", scored)}


class AOkVqa(_TenAnswers):
    """A-OKVQA (Schwenk et al. 2022): a direct answer, and one of four choices."""

    kind = "aokvqa"

    def credit(self, question: Question, answer: str) -> float:
        return min(1.0, self._matches(question, answer) / 3)  # Its scorer leaves no answer out.

    def submission(self, questions: Sequence[Question], predictions: Sequence[Prediction]) -> Any:
        return {
            question.id: {"multiple_choice": given.choice, "direct_answer": self.answer(given)}
            for question, given in zip(questions, predictions, strict=True)
        }

    def _read(self, split: str) -> Iterator[Question]:
        with read_json(self.folder.require(f"aokvqa_v1p0_{split}.json")) as records:
            for record in records:
                choices = tuple(choice.strip() for choice in record["choices"])
                tags = {"difficult": record.get("difficult_direct_answer", False)}
                if (right := record.get("correct_choice_idx")) is not None:
                    tags["choice"] = choices[right]
                answers = tuple(answer.strip() for answer in record.get("direct_answers") or ())
                yield self._question(record, answers=answers, choices=choices, tags=tags)

    def _is_main(self, question: Question) -> bool:
        return not question.tags.get("difficult")

    def _own_metrics(self, scored: Sequence[Scored]) -> dict[str, Any]:
        known = [item for item in scored if "choice" in item.question.tags]
        return {"multiple_choice": percent(item.prediction.choice == item.question.tags["choice"] for item in known)}
