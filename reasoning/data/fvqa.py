"""FVQA (Wang et al. 2018): each question was written from one fact."""

from collections.abc import Iterator, Sequence
from typing import Any

from kb.facts import make_fact
from kb.files import decompressed
from reasoning.data.answers import answer_key
from reasoning.data.dataset import Dataset
from reasoning.data.folders import image_name, read_json
from reasoning.data.metrics import Scored, accuracy_by, percent
from reasoning.data.questions import Question, Triple

RECALL_AT = (1, 10, 100)


class Fvqa(Dataset):
    """Its splits, train and test, are lists of images, one pair for each fold."""

    kind = "fvqa"
    default_split = "test"

    def credit(self, question: Question, answer: str) -> float:
        return float(answer_key(answer) in map(answer_key, question.answers))

    def _read(self, split: str) -> Iterator[Question]:
        with decompressed(self.folder.require(f"{split}_list_{self.fold}.txt")) as stream:
            listed = set(map(image_name, stream.read().decode("utf-8-sig", "replace").split()))
        with read_json(self.folder.require("all_qs_dict_release.json")) as document:
            facts = self._facts({fact_id for record in document.values() for fact_id in record["fact"]})
            for question_id, record in document.items():
                if (name := image_name(record["img_file"])) in listed:
                    yield Question(
                        question_id,
                        record["question"].strip(),
                        self._image(name),
                        name,
                        answers=(record["answer"].strip(),),
                        fact=next((facts[fact_id] for fact_id in record["fact"] if fact_id in facts), None),
                        scene=self._scene(name),
                        tags={"kb_source": record.get("kb_source")},
                    )

    def _facts(self, wanted: set[str]) -> dict[str, Triple]:
        path = self.folder.find("all_fact_triples_release.json")
        if path is None:
            return {}
        with read_json(path) as document:
            facts = {key: make_fact(r["e1"], r["r"], r["e2"]) for key, r in document.items() if key in wanted}
        return {key: (fact.subject, fact.relation, fact.target) for key, fact in facts.items()}

    def _own_metrics(self, scored: Sequence[Scored]) -> dict[str, Any]:
        known = [(item.question.fact, item.prediction) for item in scored if item.question.fact]
        return {
            "by_kb_source": accuracy_by("kb_source", scored),
            **{f"fact_recall_at_{k}": percent(fact in given.retrieved[:k] for fact, given in known) for k in RECALL_AT},
            "fact_first_in_audit": percent(fact in given.support[:1] for fact, given in known),
        }
