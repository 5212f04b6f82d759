"""GQA (Hudson and Manning 2019), and GQA-sub (Jing et al. 2022), which adds sub-questions to it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from reasoning.data.dataset import Dataset
from reasoning.data.folders import read_json
from reasoning.data.metrics import Scored, accuracy_by, percent
from reasoning.data.questions import Prediction, Question
from reasoning.data.scenes import SceneGraph, read_gqa_scenes

_UNUSED = ("annotations", "semantic", "semanticStr", "fullAnswer", "equivalent")
_ATTRIBUTE_KINDS = ("color", "material", "shape")


def _slim(record: dict[str, Any]) -> dict[str, Any]:
    """Drop a question's programs as soon as it is parsed. They are most of a file, and a file passes a gigabyte."""
    if "imageId" in record:
        for key in _UNUSED:
            record.pop(key, None)
    return record


def _plain(answer: str) -> str:
    return answer.strip().lower()


class Gqa(Dataset):
    """A split such as "val" is its balanced questions, or all of them if only those are there. "val_all" is all."""

    kind = "gqa"
    image_siblings = ("gqa", "visual-genome")

    def credit(self, question: Question, answer: str) -> float:
        return float(_plain(answer) in map(_plain, question.answers))

    def submission(self, questions: Sequence[Question], predictions: Sequence[Prediction]) -> Any:
        return [
            {"questionId": question.id, "prediction": self.answer(given)}
            for question, given in zip(questions, predictions, strict=True)
        ]

    def _files(self, split: str) -> list[Path]:
        names = (f"{split}_balanced", f"{split}_all", split)
        found = (self.folder.matching(rf"{re.escape(name)}_questions(_\d+)?\.json") for name in names)
        return next(filter(None, found), [])

    def has_scenes(self, split: str) -> bool:
        return self.folder.find(f"{split}_sceneGraphs.json") is not None

    def _read(self, split: str) -> Iterator[Question]:
        files = self._files(split)
        if not files:
            raise self.folder.lacks(f"{split}_balanced_questions.json")
        tier = split.partition("_")[0]
        scenes = read_gqa_scenes(self.folder.require(f"{tier}_sceneGraphs.json")) if self.annotated else {}
        for path in files:
            with read_json(path, _slim) as document:
                yield from (self._question(key, record, tier, scenes) for key, record in document.items())
                document.clear()  # Or it would live on while the next file is read.

    def _question(self, question_id: str, record: dict[str, Any], tier: str, scenes: dict[str, SceneGraph]) -> Question:
        key = f"vg:{record['imageId']}"
        return Question(
            question_id,
            record["question"].strip(),
            self._image(str(record["imageId"]).lower()),
            key,
            answers=(record["answer"].strip(),) if "answer" in record else (),
            scene=scenes.get(key),
            tags={
                **(record.get("types") or {}),
                "tier": tier,
                "balanced": record.get("isBalanced", True),
                "group": (record.get("groups") or {}).get("global"),
                "entailed": tuple(other for other in record.get("entailed", ()) if other != question_id),
            },
        )

    def _is_main(self, question: Question) -> bool:
        return question.tags.get("balanced", True)

    def _own_metrics(self, scored: Sequence[Scored]) -> dict[str, Any]:
        main = [item for item in scored if self._is_main(item.question)]
        typed = [(item.question.tags.get("structural"), item.credit) for item in main]
        return {
            "binary": percent(credit for kind, credit in typed if kind and kind != "query"),
            "open": percent(credit for kind, credit in typed if kind == "query"),
            "by_structural_type": accuracy_by("structural", main),
            "by_semantic_type": accuracy_by("semantic", main),
            "consistency": _consistency(main, {item.question.id: item.credit for item in scored}),
            "distribution": _distribution(main),
            **self._validity(main),
        }

    def _validity(self, scored: Sequence[Scored]) -> dict[str, Any]:
        """The share of answers that are of the right kind, and that occur with the question's subject somewhere."""
        path = scored and self.folder.find(f"{scored[0].question.tags.get('tier')}_choices.json")
        if not path:
            return {}

        def allowed(question: Question, listed: list[str]) -> Sequence[str]:
            return _ATTRIBUTE_KINDS if "Common" in question.tags.get("detailed", "") else listed

        with read_json(path) as choices:
            known = [(item.question, _plain(item.answer)) for item in scored if item.question.id in choices]
            return {
                name: percent(answer in allowed(question, choices[question.id][key]) for question, answer in known)
                for name, key in (("validity", "valid"), ("plausibility", "plausible"))
            }


def _consistency(scored: Sequence[Scored], credits: dict[str, float]) -> float | None:
    """The accuracy on the questions that a right answer entails, where those were asked too."""
    entailed = (
        [credits[other] for other in item.question.tags.get("entailed", ()) if other in credits]
        for item in scored
        if item.credit
    )
    return percent(fmean(group) for group in entailed if group)


def _distribution(scored: Sequence[Scored]) -> float | None:
    """Chi-square between true and given answers in each group of questions, on the official scale. Lower is better."""
    true: dict[str, Counter[str]] = defaultdict(Counter)
    given: dict[str, Counter[str]] = defaultdict(Counter)
    for item in scored:
        if group := item.question.tags.get("group"):
            true[group][_plain(item.question.answers[0])] += 1
            given[group][_plain(item.answer)] += 1
    if not true:
        return None
    chi_squares = [sum((given[group][a] - n) ** 2 / n for a, n in counts.items()) for group, counts in true.items()]
    return fmean(chi_squares, weights=[counts.total() for counts in true.values()]) / 100


class GqaSub(Gqa):
    """A split's main questions, then its sub-questions. A sub-question's id is its parent's, "_" and a counter."""

    kind = "gqa-sub"

    def _files(self, split: str) -> list[Path]:
        subs = self.folder.matching(rf"{re.escape(split)}_(sub|sub_balanced|balanced_sub)_questions\.json")
        if not subs:
            raise self.folder.lacks(f"{split}_sub_balanced_questions.json")
        return [*super()._files(split), subs[0]]

    def _is_main(self, question: Question) -> bool:
        return "_" not in question.id and super()._is_main(question)

    def _own_metrics(self, scored: Sequence[Scored]) -> dict[str, Any]:
        subs = defaultdict(list)
        for item in scored:
            if parent := item.question.id.rpartition("_")[0]:
                subs[parent].append(item.credit)
        of_right = [subs[item.question.id] for item in scored if item.credit and item.question.id in subs]
        return {
            **super()._own_metrics(scored),
            "accuracy_sub": percent(credit for group in subs.values() for credit in group),
            **{f"rc{k}": percent(all(group) for group in of_right if len(group) >= k) for k in (1, 2, 3)},
        }
