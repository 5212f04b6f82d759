"""Scoring a model on a data set."""

import functools
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kb.answers import AnswerRecord
from kb.catalogue import record_run
from kb.console import note, track
from kb.errors import KbvqaError
from kb.facts import Fact
from kb.pretrained import device
from kb.retrieval import Index
from kb.retrieval.index import View
from kb.store import open_store
from reasoning.answers import answer_record, supporting_facts
from reasoning.data import Dataset, Prediction, Question, open_dataset
from reasoning.inputs.cache import cached
from reasoning.inputs.cases import FACTS, CaseMaker, chunks
from reasoning.model import Model
from reasoning.predicting import Outcome, Predictor, Prior
from reasoning.prior import BLIP, Blip, Opinion
from reasoning.processes import Team
from reasoning.settings import DETECTORS
from reasoning.vision.images import open_photo

HELD_OUT = "held-out"
"""The name of the part of train that a run did not learn from."""


@dataclass(frozen=True)
class Answered:
    question: Question
    prediction: Prediction
    outcome: Outcome
    image_sha256: str | None


def image_share(question: Question) -> float:
    """A number from 0 to 1 that all the questions about one image share, in any data set."""
    return int.from_bytes(hashlib.sha256(question.image_key.encode()).digest()[:6]) / 2**48


def split_questions(dataset: Dataset, split: str, model: Model) -> Iterator[Question]:
    if split != HELD_OUT:
        return dataset.questions(split)
    share = model.training.get("held_out", model.settings.held_out)
    return (question for question in dataset.questions("train") if question.answers and image_share(question) < share)


def cached_blip() -> Prior:
    """BLIP as the prior of data set questions, whose opinions are kept on disk."""
    blip = Blip()
    photo = functools.lru_cache(maxsize=1)(open_photo)

    def ask(question: Question) -> Opinion:
        image, text = photo(question.image), question.text
        return cached("opinions", [text], lambda _: (BLIP, image.sha256, text), lambda _: [blip(image, text)])[0]

    return ask


def without_choices(dataset: Dataset, question: Question) -> Question:
    """The question as its headline metric asks it, and as a model learns from it."""
    return question if dataset.choices_only or not question.choices else replace(question, choices=())


def answer_all(
    model: Model,
    dataset: Dataset,
    questions: Iterable[Question],
    maker: CaseMaker,
    view: View | None,
    prior: Prior | None = None,
    batch_size: int = 64,
) -> Iterator[Answered]:
    """Answer the questions whose images are there. `maker` counts the rest."""
    for pairs in chunks(maker.pictures(questions)):
        cases, predictor = maker.cases(pairs, view), Predictor(model, view, prior, batch_size)
        asked = [replace(case, question=without_choices(dataset, case.question)) for case in cases]
        choosing = [case for case, plain in zip(cases, asked, strict=True) if case.question is not plain.question]
        chosen = {
            case.question.id: own.slots[own.best]
            for case, own in zip(choosing, predictor.beliefs(choosing), strict=True)
        }
        for case, outcome in zip(cases, predictor.outcomes(asked), strict=True):
            answers = tuple(answer for answer, _ in outcome.ranked)
            prediction = Prediction(
                answers,
                outcome.ranked[0][1],
                chosen.get(case.question.id, answers[0]) if case.question.choices else None,
                _triples(case.hits.facts[:FACTS]) if case.hits and case.question.fact else (),
                _triples(evidence.fact for evidence in outcome.support),
            )
            yield Answered(
                replace(case.question, scene=None), prediction, outcome, case.picture.sha256 if case.picture else None
            )


def _triples(facts: Iterable[Fact]) -> tuple[tuple[str, str, str], ...]:
    return tuple((fact.subject, fact.relation, fact.target) for fact in facts)


def evaluate(
    data: str,
    model: str | Path = "qgtskb",
    *,
    store: str | Path | None = None,
    images: Path | None = None,
    split: str | None = None,
    fold: int = 0,
    scenes: str | None = None,
    prior: str = "none",
    batch_size: int = 64,
    predictions: Path | None = None,
    submission: Path | None = None,
    record: bool = False,
    devices: int = 1,
    nodes: int = 1,
) -> dict[str, Any] | None:
    """Score a model on one split of "KIND:DIR". Of several processes, only the first returns the report."""
    loaded = Model.load(model)
    annotated = (scenes or loaded.settings.scenes) == "annotated"
    if annotated and loaded.settings.regions not in DETECTORS:
        raise KbvqaError(f"{model} reasons over a grid. Train with --scenes annotated to use annotated scenes.")
    if annotated and prior != "none":
        raise KbvqaError("The prior looks at pixels, so it cannot be used with annotated scenes.")
    for path in filter(None, (predictions, submission)):
        if not path.parent.is_dir():
            raise KbvqaError(f"There is no folder {path.parent} to write {path.name} in.")
    dataset = open_dataset(data, images, fold, annotated)
    split = split or dataset.default_split
    team = Team(devices, nodes)
    loaded.network.to(device())

    with ExitStack() as stack:
        opened = stack.enter_context(open_store(store)) if loaded.settings.facts or record else None
        view = Index(opened).current() if opened and loaded.settings.facts else None
        maker = CaseMaker(loaded.settings, annotated, keep=True)
        numbered = team.share(split_questions(dataset, split, loaded))
        places: dict[str, int] = {}
        mine = (question for place, question in numbered if places.setdefault(question.id, place) >= 0)
        opinions = cached_blip() if prior == "blip" else None
        answered = track(answer_all(loaded, dataset, mine, maker, view, opinions, batch_size), "Answering")
        parts = team.gather(([(places[one.question.id], one) for one in answered], maker.skipped))
        if not team.leads:
            return None
        results = [one for _, one in sorted((pair for part, _ in parts for pair in part), key=lambda pair: pair[0])]
        skipped = sum((counts for _, counts in parts), Counter[str]())
        report_skipped(skipped, len(results), data)

        questions, given = [one.question for one in results], [one.prediction for one in results]
        report = {
            "questions": len(results),
            **dataset.metrics(questions, given),
            "skipped": skipped.total(),
            "facts_in_store": opened.count_facts() if opened else 0,
        }
        how = {"data": data, "split": split, "scenes": "annotated" if annotated else "predicted", "prior": prior}
        run = record_run("evaluate", str(model), str(model), how, report)
        if opened and record:
            opened.record([_record(one, dataset, loaded, run, view) for one in results])
    if predictions:
        _write_predictions(predictions, results, dataset)
        if not submission and not any(question.answers for question in questions):
            submission = predictions.with_suffix(".submission.json")
    if submission:
        submission.write_text(json.dumps(dataset.submission(questions, given)))
        note(f"Wrote {submission} for the evaluation server")
    return report | how | {"model": str(model), "run": run}


def report_skipped(skipped: Counter[str], kept: int, data: str) -> None:
    """Say why questions were left out. If all were, that is an error."""
    reasons = [f"{count:,} skipped: {reason}" for reason, count in skipped.most_common(5)]
    if not kept:
        hint = " Give the folder of its images with --images." if "image missing" in skipped else ""
        raise KbvqaError(f"No question of {data} can be used ({'; '.join(reasons) or 'there are none'}).{hint}")
    for reason in reasons:
        note(f"{data}: {reason}")


def _expected(question: Question) -> str | None:
    return Counter(question.answers).most_common(1)[0][0] if question.answers else None


def _record(one: Answered, dataset: Dataset, model: Model, run: str, view: View | None) -> AnswerRecord:
    question = one.question
    record = answer_record(
        question.text, str(question.image) if question.image else None, one.image_sha256, one.outcome, model, view
    )
    correct = dataset.credit(question, record.text) >= 0.5 if question.answers else None
    return replace(record, run=run, expected=_expected(question), correct=correct)


def _write_predictions(path: Path, results: Sequence[Answered], dataset: Dataset) -> None:
    with path.open("w", encoding="utf-8") as file:
        for one in results:
            answer = dataset.answer(one.prediction)
            row = {
                "id": one.question.id,
                "question": one.question.text,
                "answer": answer,
                "confidence": one.prediction.confidence,
                "expected": _expected(one.question),
                "score": dataset.credit(one.question, answer) if one.question.answers else None,
                "alternatives": one.prediction.answers[1:],
                "facts": [vars(fact) for fact in supporting_facts(one.outcome)],
            }
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
