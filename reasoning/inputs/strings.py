"""Frozen vectors for words and names."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from kb.errors import KbvqaError
from kb.files import decompressed

Embed = Callable[[Sequence[str]], Tensor]


class StringTable:
    """Numbers strings as they are met, and embeds them together when vectors are first wanted. Row 0 is nothing."""

    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._rows = {"": 0}
        self._strings = [""]
        self._vectors = torch.zeros(1, embed([]).size(1), dtype=torch.float16)

    def ids(self, strings: Iterable[str]) -> np.ndarray:
        rows = self._rows
        return np.array([rows.setdefault(string, len(rows)) for string in strings], np.int64)

    @property
    def strings(self) -> list[str]:
        if len(self._strings) < len(self._rows):
            self._strings = list(self._rows)
        return self._strings

    def vectors(self, rows: Tensor) -> Tensor:
        if len(self._vectors) < len(self._rows):
            self._vectors = torch.cat([self._vectors, self._embed(self.strings[len(self._vectors) :])])
        return self._vectors.index_select(0, rows).float()


class Glove:
    """GloVe vectors. A name of several words has their mean, and an unknown word is all zeros."""

    def __init__(self, words: list[str], vectors: Tensor) -> None:
        self.rows = {word: row for row, word in enumerate(words)}
        self.words, self.vectors = words, vectors

    @classmethod
    def read(cls, path: Path) -> "Glove":
        """From GloVe's text format, plain or compressed."""
        if not path.is_file():
            raise KbvqaError(f"There is no GloVe file at {path}. Give its place with --set words=PATH.")
        try:
            with decompressed(path) as stream:
                table = pl.read_csv(stream.read(), separator=" ", has_header=False, quote_char=None, infer_schema=False)
            vectors = torch.from_numpy(table[:, 1:].cast(pl.Float32).fill_null(0).to_numpy(order="c", writable=True))
        except pl.exceptions.PolarsError as error:
            raise KbvqaError(f"{path} is not a GloVe file: {str(error).splitlines()[0]}") from error
        return cls(table[:, 0].fill_null("").to_list(), vectors.half())

    @classmethod
    def load(cls, path: Path) -> "Glove":
        tensors = load_file(path)
        return cls(tensors["words"].numpy().tobytes().decode().split("\n"), tensors["vectors"])

    def save(self, path: Path) -> None:
        words = torch.frombuffer(bytearray("\n".join(self.words).encode()), dtype=torch.uint8)
        save_file({"words": words, "vectors": self.vectors}, path)

    def __call__(self, texts: Sequence[str]) -> Tensor:
        bags = [[self.rows[word] for word in re.findall(r"[\w'-]+", text) if word in self.rows] for text in texts]
        rows = torch.tensor([row for bag in bags for row in bag], dtype=torch.long)
        offsets = torch.tensor([0, *map(len, bags)]).cumsum(0)
        return normalize(embedding_bag(rows, self.vectors, offsets, include_last_offset=True).float(), dim=1).half()
