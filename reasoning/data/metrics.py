"""The arithmetic that the data sets' metrics share. Every figure runs from 0 to 100."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from reasoning.data.questions import Prediction, Question

CONFIDENCE_BINS = 10


class Scored(NamedTuple):
    """A question with known answers, what a model said, and the credit that earned, from 0 to 1."""

    question: Question
    prediction: Prediction
    answer: str
    credit: float


def percent(values: Iterable[float]) -> float | None:
    """The mean, or None if there is nothing to average. `Dataset.metrics` leaves such a figure out."""
    values = list(values)
    return 100 * fmean(values) if values else None


def accuracy_by(tag: str, scored: Iterable[Scored]) -> dict[str, Any] | None:
    """The accuracy for each value of a tag, among the questions that have it."""
    groups = defaultdict(list)
    for item in scored:
        if value := item.question.tags.get(tag):
            groups[value].append(item.credit)
    return {value: percent(groups[value]) for value in sorted(groups)} or None


def vqa_accuracy(matches: int, answers: int) -> float:
    """min(1, matches / 3), averaged over the ways to leave one person's answer out."""
    return (matches * min(3, matches - 1) + (answers - matches) * min(3, matches)) / (3 * answers)


def calibration_error(scored: Sequence[Scored]) -> float:
    """Expected calibration error: the gap between confidence and credit in bins of equal width, weighted by size."""
    gaps = [0.0] * CONFIDENCE_BINS
    for item in scored:
        confidence = item.prediction.confidence
        gaps[min(int(confidence * CONFIDENCE_BINS), CONFIDENCE_BINS - 1)] += confidence - item.credit
    return 100 * sum(map(abs, gaps)) / len(scored)
