"""Encoded training questions, kept on disk so that a data set need not fit in memory."""

import mmap
import pickle
import tempfile
from array import array
from functools import cached_property

from kb.paths import cache_dir
from reasoning.inputs.cases import Picture
from reasoning.inputs.encoding import Item
from reasoning.vision.features import FeatureCache


class Spool:
    """Written once, then read in any order. Its file has no name, so it goes when the process does."""

    def __init__(self, features: FeatureCache) -> None:
        cache_dir().mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=cache_dir())  # noqa: SIM115
        self._features = features
        self._offsets = array("q", [0])
        self.lengths = array("H")
        """Each question's number of words."""

    def append(self, item: Item, picture: Picture | None) -> None:
        seen = picture and (picture.sha256, picture.shift)
        self._offsets.append(self._offsets[-1] + self._file.write(pickle.dumps((item, seen), pickle.HIGHEST_PROTOCOL)))
        self.lengths.append(len(item.graph["word_id"]))

    @cached_property
    def _content(self) -> mmap.mmap:
        self._file.flush()
        return mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> tuple[Item, Picture | None]:
        item, seen = pickle.loads(self._content[self._offsets[row] : self._offsets[row + 1]])
        return item, seen and Picture(seen[0], self._features[seen[0]], seen[1])
