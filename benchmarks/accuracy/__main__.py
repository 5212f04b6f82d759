"""python -m benchmarks.accuracy DATA RUNS: the tables of docs/results.md, from the runs of scripts/rebuild.sh."""

import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks.accuracy import causality, inventions
from benchmarks.pages import fill, table
from kb.console import run_command, track
from kb.retrieval import Index
from kb.store import open_store
from reasoning.answering import Answerer
from reasoning.data import Prediction, open_dataset
from reasoning.evaluation import cached_blip, evaluate

DATA_SETS = {
    "FVQA": ("fvqa", "fvqa"),
    "VQA v2": ("vqa", "vqa-v2"),
    "VQA, one answer": ("table", "vqa-single"),
    "OK-VQA": ("okvqa", "okvqa"),
    "A-OKVQA": ("aokvqa", "aokvqa"),
    "GQA": ("gqa", "gqa"),
    "Visual7W": ("visual7w", "visual7w"),
    "CLEVR": ("clevr", "clevr"),
}
MODELS = {"QGTSKB": "qgtskb", "CTGR": "ctgr", "No graph layers": "flat", "Question only": "blind"}
AGAINST_BLIP = ("FVQA", "OK-VQA", "A-OKVQA", "GQA")
FVQA_FIGURES = {
    "Top-1": "accuracy",
    "Top-3": "top3",
    "Own fact among the 100 retrieved": "fact_recall_at_100",
    "Own fact first in the audit": "fact_first_in_audit",
}
RETRACTIONS = 200
Report = dict[str, Any]


@dataclass(frozen=True)
class Reports:
    """Each report is kept in its run's folder, and is made only if it is not there."""

    data: Path
    runs: Path

    def spec(self, name: str) -> str:
        kind, folder = DATA_SETS[name]
        return f"{kind}:{self.data / folder}"

    def of(self, model: str, name: str, prior: str = "none") -> Report:
        run = self.runs / (f"clevr-{model}" if name == "CLEVR" else model)
        make = partial(evaluate, self.spec(name), run, store=self.runs / "store", prior=prior)
        return _kept(run, f"{DATA_SETS[name][1]}-{prior}", make)

    def of_blip(self, name: str) -> Report:
        dataset, blip = open_dataset(self.spec(name)), cached_blip()
        questions = [question for question in dataset.questions(dataset.default_split) if question.image]
        questions.sort(key=lambda question: question.image_key)  # so that BLIP looks at each image once
        opinions = (blip(question) for question in track(questions, "Asking BLIP"))
        return dataset.metrics(questions, [Prediction(tuple(one), next(iter(one.values()))) for one in opinions])

    def of_edits(self, name: str, measure: Callable[..., Report], most: int | None = None) -> Report:
        def make() -> Report:
            questions = [question for question in open_dataset(self.spec("FVQA")).questions("test") if question.image]
            with (
                tempfile.TemporaryDirectory() as folder,
                open_store(shutil.copytree(self.runs / "store", Path(folder) / "store")) as store,
            ):
                return measure(Answerer(Index(store), self.runs / "qgtskb"), questions[:most])

        return _kept(self.runs / "qgtskb", name, make)


def _kept(run: Path, name: str, make: Callable[[], Report | None]) -> Report:
    path = run / f"report-{name}.json"
    if not path.exists():
        path.write_text(json.dumps(make(), indent=1))
    return json.loads(path.read_text())


def every_data_set(reports: Reports) -> str:
    rows = []
    for name in DATA_SETS:
        own = [reports.of(model, name) for model in MODELS.values()]
        sizes = (f"{own[0][size]:,}" for size in ("questions", "facts_in_store"))
        rows.append([name, *sizes, *(report["accuracy"] for report in own)])
    return table(["Data set", "Questions", "Facts in the store", *MODELS], rows)


def against_blip(reports: Reports) -> str:
    rows = []
    for name in AGAINST_BLIP:
        ours, theirs = reports.of("qgtskb", name, "blip"), reports.of_blip(name)
        errors = (f"{report['calibration_error'] / 100:.3f}" for report in (ours, theirs))
        rows.append([name, ours["accuracy"], theirs["accuracy"], *errors])
    return table(["Data set", "kbvqa", "BLIP-VQA", "Calibration error, kbvqa", "Calibration error, BLIP-VQA"], rows)


def fvqa(reports: Reports) -> str:
    own = [reports.of("qgtskb", "FVQA", "blip"), *(reports.of(model, "FVQA") for model in ("qgtskb", "ctgr", "flat"))]
    rows = [[title, *(report[name] for report in own)] for title, name in FVQA_FIGURES.items()]
    for source in own[0]["by_kb_source"]:
        rows.append([f"Top-1, facts from {source}", *(report["by_kb_source"][source] for report in own)])
    return table(["", "QGTSKB with the prior (default)", "QGTSKB", "CTGR", "No graph layers"], rows)


def edits(reports: Reports) -> str:
    cause = reports.of_edits("causality", causality.measure, RETRACTIONS)
    new = reports.of_edits("inventions", inventions.measure)
    rows = [
        ["Retracting the first listed fact lowers the answer's confidence", cause["with a fact"], cause["falls"]],
        ["The fall is within 0.05 of the listed `effect`", cause["with a fact"], cause["effect is true"]],
        [
            "Retracting a retrieved fact that is not listed changes the answer",
            cause["answers"],
            cause["unlisted changes"],
        ],
        ["A new fact is cited for the right answer, asked for its subject", new["facts"], new["subject"]],
        ["A new fact is cited for the right answer, asked for its target", new["facts"], new["target"]],
    ]
    return table(["", "Questions", "%"], rows)


def command(
    data: Annotated[Path, typer.Argument(help="The folder of data sets.")],
    runs: Annotated[Path, typer.Argument(help="The folder of the runs and their store.")],
) -> None:
    """Score every run on every data set, and write the tables of docs/results.md."""
    reports = Reports(data, runs)
    for make in (every_data_set, against_blip, fvqa, edits):
        fill("results.md", make.__name__, make(reports))


if __name__ == "__main__":
    run_command(command)
