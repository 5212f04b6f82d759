"""A set of facts laid out for search, as arrays that are memory-mapped from disk."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np
import polars as pl
import torch
from torch import Tensor


@dataclass(eq=False)
class Segment:
    """Concepts, stems and relations are rows of sorted tables. `x_ptr[i]:x_ptr[i + 1]` is row i's slice of `x`."""

    facts: pl.DataFrame
    """id, weight and sources, sorted by id."""
    concepts: pl.DataFrame
    stems: pl.DataFrame
    relations: pl.DataFrame
    aliases: pl.DataFrame
    """name and concept: the other names of concepts."""
    ends: np.ndarray
    """(facts, 2): subject and target."""
    relation: np.ndarray
    vectors: np.ndarray
    """(concepts, 384), float16."""
    concept_stems: np.ndarray
    """(concepts, most stems), padded with the number of stems."""
    rarity: np.ndarray
    """(stems + 1,): inverse document frequency, and 0 for the padding."""
    mass: np.ndarray
    """(concepts,): the sum of the rarities of a concept's stems."""
    stem_concepts: np.ndarray
    stem_concepts_ptr: np.ndarray
    concept_facts: np.ndarray
    concept_facts_ptr: np.ndarray
    centroids: np.ndarray
    cluster_concepts: np.ndarray
    cluster_concepts_ptr: np.ndarray
    _positions: dict[int, tuple[Sequence[str], np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    def save(self, folder: Path) -> None:
        for name in _STORED:
            value = getattr(self, name)
            if isinstance(value, pl.DataFrame):
                value.rechunk().write_ipc(folder / f"{name}.arrow", record_batch_size=max(value.height, 1))
            else:
                np.save(folder / f"{name}.npy", value)

    @classmethod
    def open(cls, folder: Path) -> "Segment":
        import pyarrow as pa

        def read(name: str) -> pl.DataFrame | np.ndarray:
            if (table := folder / f"{name}.arrow").exists():
                return pl.DataFrame(pa.ipc.open_file(pa.memory_map(str(table))).read_all())
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c"))

        return cls(**{name: read(name) for name in _STORED})  # type: ignore[arg-type]

    def embeddings(self, concepts: np.ndarray) -> Tensor:
        """(concepts, 384), float16."""
        return torch.from_numpy(self.vectors).index_select(0, torch.from_numpy(concepts))

    def positions(self, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For a fixed list of names: each name's concept, and each concept's place in the list, or -1. Remembered."""
        if id(names) not in self._positions:
            concept = find(self.concepts["name"], names)
            place = np.full(self.concepts.height, -1, np.int32)
            place[concept[concept >= 0]] = np.flatnonzero(concept >= 0)
            self._positions[id(names)] = names, concept, place
        return self._positions[id(names)][1:]


_STORED = [part.name for part in fields(Segment) if part.init]


def find(column: pl.Series, values: Sequence[str] | pl.Series) -> np.ndarray:
    """The row of each value in a sorted column, or -1."""
    wanted = pl.Series(values, dtype=pl.String)
    if column.is_empty() or wanted.is_empty():
        return np.full(len(wanted), -1)
    rows = column.search_sorted(wanted, side="left").to_numpy().astype(np.int64).clip(max=len(column) - 1)
    return np.where((column.gather(rows) == wanted).to_numpy(), rows, -1)


def gather(values: np.ndarray, ptr: np.ndarray, rows: np.ndarray, most: int) -> np.ndarray:
    """The first `most` values of each row, end to end."""
    start = ptr[rows]
    count = np.minimum(ptr[rows + 1] - start, most)
    return values[np.repeat(start - (count.cumsum() - count), count) + np.arange(count.sum())]
