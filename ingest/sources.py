"""From what a user names (a file, a folder, a zip archive, a known source or a graph) to the dumps behind it."""

import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ingest.downloads import OFFICIAL, fetch_source
from ingest.formats import FORMATS, Dump, UnknownFormatError, identify, identify_graph
from kb.console import note
from kb.errors import KbvqaError

STARTER = Path(__file__).parent / "starter"
MAX_UNZIPPED_BYTES = 32 << 30


def find_dumps(source: Any, format: str | None, language: str, scratch: Path) -> Iterator[Dump]:
    """A known name wins over a file of that name, which is written `./starter`. Archives are unpacked in `scratch`."""
    if format is not None and format not in FORMATS:
        raise KbvqaError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")
    if not isinstance(source, str | os.PathLike):
        yield identify_graph(source)
    elif source == "starter":
        yield from (replace(identify(path), language="en") for path in sorted(STARTER.glob("*.tsv")))
    elif isinstance(source, str) and source in OFFICIAL:
        for path in fetch_source(source, language):
            yield from _in_file(path, None, scratch)
    elif (path := Path(source).expanduser().absolute()).is_dir():
        yield from _in_folder(path, format, scratch)
    elif path.is_file():
        yield from _in_file(path, format, scratch)
    else:
        raise KbvqaError(f"{source} is no file or folder, nor one of: starter, {', '.join(OFFICIAL)}.")


def _in_folder(folder: Path, format: str | None, scratch: Path | None) -> Iterator[Dump]:
    found = False
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            try:
                yield from _in_file(path, format, scratch)
                found = True
            except UnknownFormatError:
                note(f"Skipped {path}, which is of no known format.")
    if not found:
        raise UnknownFormatError(f"{folder} holds no file of a known format ({', '.join(FORMATS)}).")


def _in_file(path: Path, format: str | None, scratch: Path | None) -> Iterator[Dump]:
    """With no `scratch`, as inside an archive, an archive is not opened."""
    if path.suffix.lower() != ".zip" or scratch is None:
        yield identify(path, format)
        return
    folder = Path(tempfile.mkdtemp(dir=scratch)) / path.name
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED_BYTES:
                raise KbvqaError(f"{path} holds more than {MAX_UNZIPPED_BYTES >> 30} GiB. Unpack it yourself.")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise KbvqaError(f"{path} is truncated or is not a zip archive that can be opened: {error}") from None
    for dump in _in_folder(folder, format, None):
        yield replace(dump, file=str(path / Path(dump.file).relative_to(folder)))
