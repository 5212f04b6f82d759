"""Finding a data set's files and images, however its archives were unpacked."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from kb.errors import KbvqaError
from kb.files import decompressed, plain_name

DEPTH = 3
"""How many folders deep a file may lie: VQA's own tools keep images in Images/mscoco/train2014."""

_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
_COCO_NAME = re.compile(r"(?:coco_[a-z]+\d{4}_)?(\d{12})")


def image_name(file: str) -> str:
    """What identifies an image among its data set's: a COCO image's id, whatever its split, or else its file's stem."""
    stem = file.lower().rpartition("/")[2].rsplit(".", 1)[0]
    return f"coco:{int(coco[1])}" if (coco := _COCO_NAME.fullmatch(stem)) else stem


class Folder:
    """A folder's files, listed once. Of two with one name, the shallower wins. An absent folder is empty."""

    def __init__(self, path: Path, depth: int = DEPTH) -> None:
        self.path = path
        self.depth = depth

    @cached_property
    def _listing(self) -> tuple[dict[str, Path], dict[str, str]]:
        files: dict[str, Path] = {}
        images: dict[str, str] = {}
        level = [str(self.path)] if self.path.is_dir() else []
        for _ in range(self.depth + 1):
            entries = [entry for folder in level for entry in os.scandir(folder) if not entry.name.startswith(".")]
            level = []
            for entry in sorted(entries, key=lambda entry: entry.path):
                if entry.is_dir():
                    level += [entry.path] if os.access(entry.path, os.R_OK) else []
                elif entry.name.lower().endswith(_IMAGE_SUFFIXES):
                    images.setdefault(image_name(entry.name), entry.path)
                else:
                    files.setdefault(plain_name(Path(entry.name)).name, Path(entry.path))
        return files, images

    def image(self, name: str) -> Path | None:
        """The file with this `image_name`."""
        path = self._listing[1].get(name)
        return Path(path) if path else None

    def matching(self, pattern: str) -> list[Path]:
        """The files whose names, in any case and with or without a compression's suffix, match a regular expression."""
        return [path for name, path in sorted(self._listing[0].items()) if re.fullmatch(pattern, name, re.IGNORECASE)]

    def find(self, name: str) -> Path | None:
        return self._listing[0].get(name.lower())

    def require(self, name: str) -> Path:
        if path := self.find(name):
            return path
        raise self.lacks(name)

    def lacks(self, wanted: str) -> KbvqaError:
        """The error for a missing file, which shows what is there instead."""
        names = [path.name for path in self._listing[0].values()]
        listed = ", ".join(names[:8]) + (", ..." if names[8:] else "")
        return KbvqaError(f"{self.path} has no {wanted}. It holds {listed or 'no data files'}.")


@contextmanager
def read_json(path: Path, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Iterator[Any]:
    """A JSON file's content. Whatever the block then misses in it is reported as the file's fault."""
    try:
        with decompressed(path) as stream:
            document = json.load(stream, object_hook=object_hook)
    except (ValueError, RecursionError) as error:
        raise KbvqaError(f"{path} is not valid JSON: {error}") from None
    try:
        yield document
    except KeyError as error:
        raise KbvqaError(f"{path} is not in its official layout: {error} is missing.") from error
    except (TypeError, AttributeError, IndexError, ValueError, ArithmeticError) as error:
        raise KbvqaError(f"{path} is not in its official layout: {error}.") from error
