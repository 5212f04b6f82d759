"""Progress in bytes, on standard error, shown only on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from kb.console import err


def byte_progress() -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn(), TimeRemainingColumn()
    return Progress(*columns, console=err, transient=True, disable=not err.is_terminal)


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    with byte_progress() as progress, progress.open(path, "rb", description=path.name) as stream:
        yield stream
