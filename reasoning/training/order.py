"""Which questions make up each batch. It follows from the seed and the epoch alone, so a resumed run repeats it."""

from collections.abc import Iterator

import numpy as np

from reasoning.settings import Settings

FIRST_SHARE, ALL_BY = 0.12, 2 / 3
"""A curriculum starts with this share of the questions, the shortest, and has all by that part of the run."""


def epoch_batches(lengths: np.ndarray, settings: Settings, epoch: int) -> Iterator[np.ndarray]:
    random, count, size = np.random.default_rng([settings.seed, epoch]), len(lengths), settings.batch_size
    rows = random.permutation(count)
    if settings.curriculum and epoch < ALL_BY * settings.epochs:
        progress = (epoch + np.arange(count) / count) / settings.epochs
        share = (FIRST_SHARE + (1 - FIRST_SHARE) * progress / ALL_BY).clip(max=1)
        rows = np.argsort(lengths, kind="stable")[(rows * share).astype(int)]
    for start in range(0, count, size):
        yield rows[start : start + size]
