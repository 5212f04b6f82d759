"""Opening users' files, plain or compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from kb.errors import KbvqaError

DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".bzip2": bz2.open,
    ".xz": lzma.open,
}


def printable(text: str) -> str:
    """Text that any database takes. A file's name or an argument may hold bytes that are not UTF-8."""
    return text.encode(errors="replace").decode()


def plain_name(path: Path) -> Path:
    """A file's name in lower case, less the suffix of its compression."""
    name = Path(path.name.lower())
    return Path(name.stem) if name.suffix in DECOMPRESSORS else name


@contextmanager
def decompressed(path: Path, raw: IO[bytes] | None = None) -> Iterator[IO[bytes]]:
    """The bytes of a file, or of `raw` if the caller has opened it already. A damaged archive is a KbvqaError."""
    if raw is None and not path.is_file():
        raise KbvqaError(f"There is no file {path}.")
    with raw or path.open("rb") as stream:
        decompress = DECOMPRESSORS.get(path.suffix.lower())
        if decompress is None:
            yield stream
            return
        try:
            if not path.stat().st_size:  # which gzip takes for a whole archive
                raise EOFError("the file is empty")
            with decompress(stream) as unpacked:
                yield unpacked
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            if getattr(error, "errno", None):  # the system's complaint, not the decompressor's
                raise
            raise KbvqaError(f"{path} is truncated or is not a {path.suffix} archive: {error}") from None
