"""A user's own questions: one table for each split, with image, question and answer columns."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from unicodedata import normalize

from kb.errors import KbvqaError
from reasoning.data.dataset import Dataset
from reasoning.data.folders import Folder, image_name
from reasoning.data.questions import Question
from reasoning.language.words import check_question

COLUMNS = {
    "image": ("image path", "image file", "image name", "img", "photo", "picture", "file name", "file", "path"),
    "question": ("question text", "q"),
    "answer": ("answer text", "label", "a"),
}


class Table(Dataset):
    """A question's id is its place in the table, from 1. Only a test split may leave answers out."""

    kind = "table"

    def _file(self, split: str) -> Path:
        folder = Folder(self.folder.path, depth=0)
        files = folder.matching(rf"{re.escape(split)}\.(csv|tsv|txt|jsonl|ndjson)")
        if not files:
            raise folder.lacks(f"{split}.csv or {split}.jsonl")
        if files[1:]:
            raise KbvqaError(f"{folder.path} has both {files[0].name} and {files[1].name}. Keep only one there.")
        return files[0]

    def _read(self, split: str) -> Iterator[Question]:
        from kb.tables import read_table  # It imports polars, which no other data set needs.

        path = self._file(split)
        optional = ["answer"] if split.startswith("test") else []
        locate = cache(self._locate)
        for number, row in enumerate(read_table(path, COLUMNS, optional).iter_rows(named=True), 1):
            try:
                if empty := [column for column in COLUMNS if not row[column] and column not in optional]:
                    raise KbvqaError(f"The {empty[0]} is empty.")
                text = check_question(row["question"])
            except KbvqaError as error:
                raise KbvqaError(f"{path}, line {row['line']}: {error}") from None
            image, key = locate(row["image"])
            scene = self._scene(key) or self._scene(f"vg:{image_name(key)}")
            yield Question(str(number), text, image, key, (row["answer"],) if row["answer"] else (), scene=scene)

    def _locate(self, cell: str) -> tuple[Path | None, str]:
        """An image's file and key. A path may have been typed on Windows."""
        relative = posixpath.normpath(cell.replace("\\", "/"))
        name = image_name(relative)
        is_coco = name.startswith("coco:") and "coco" in relative.lower()
        key = name if is_coco else f"{self.folder.path.resolve().name}/{relative}"
        # macOS writes an accent as a separate character, which looks the same.
        for spelling in (relative, normalize("NFC", relative), normalize("NFD", relative)):
            # Unlike Path.is_file, this takes a name that is too long for a missing file.
            if os.path.isfile(path := (self.images or self.folder.path) / spelling):  # noqa: PTH113
                return path, key
        return (self._image(name) if is_coco else None), key
