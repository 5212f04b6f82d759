"""Visual question answering data sets, in their official layouts, each with its own metrics."""

from pathlib import Path

from kb.errors import KbvqaError
from reasoning.data.answers import answer_key, normalise_answer
from reasoning.data.clevr import Clevr
from reasoning.data.dataset import Dataset
from reasoning.data.fvqa import Fvqa
from reasoning.data.gqa import Gqa, GqaSub
from reasoning.data.questions import Prediction, Question
from reasoning.data.scenes import SceneGraph
from reasoning.data.table import Table
from reasoning.data.visual7w import Visual7w
from reasoning.data.vqa import AOkVqa, OkVqa, Vqa

__all__ = ["KINDS", "Dataset", "Prediction", "Question", "SceneGraph", "answer_key", "normalise_answer", "open_dataset"]

KINDS: dict[str, type[Dataset]] = {
    dataset.kind: dataset for dataset in (Fvqa, Vqa, OkVqa, AOkVqa, Gqa, GqaSub, Visual7w, Clevr, Table)
}


def open_dataset(spec: str, images: Path | None = None, fold: int = 0, annotated: bool = False) -> Dataset:
    """The data set that "KIND:DIR" names. No file is read until its questions are asked for.

    Args:
        images: The folder of its images, if they are not where its layout puts them.
        fold: Which of FVQA's five splits to use.
        annotated: Give each question its image's annotated scene graph.
    """
    kind, _, folder = spec.partition(":")
    if kind.lower() not in KINDS or not folder:
        raise KbvqaError(f"A data set is given as KIND:DIR, not {spec!r}. KIND is one of {', '.join(KINDS)}.")
    return KINDS[kind.lower()](Path(folder).expanduser(), images, fold, annotated)
