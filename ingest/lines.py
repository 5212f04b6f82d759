"""Reading a large text file in blocks of numbered lines, and setting aside the bad ones."""

import codecs
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import IO

import polars as pl

from ingest.batch import Batch
from kb.errors import KbvqaError

BLOCK_BYTES = 8 << 20
"""Also the limit on the length of a line."""


@dataclass
class Lines:
    """A block's rows, at first with the columns `line` (its number) and `text`. Empty lines are not rows."""

    rows: pl.DataFrame
    read: int
    rejected: list[tuple[int, str]] = field(default_factory=list)

    def ignore(self, which: pl.Expr) -> None:
        """Leave out lines that are not rows at all, such as comments and headers."""
        kept = self.rows.remove(which)
        self.read -= len(self.rows) - len(kept)
        self.rows = kept

    def require(self, good: pl.Expr, fault: str) -> None:
        """Reject the rows for which `good` is not true."""
        passed = self.rows.select(good.fill_null(False)).to_series()
        if not passed.all():
            self.rejected += [(line, fault) for line in self.rows["line"].filter(~passed)]
            self.rows = self.rows.filter(passed)

    def split(self, names: list[str]) -> None:
        """Replace `text` by its tab-separated columns, which are null where a row runs short."""
        fields = pl.col("text").str.split_exact("\t", len(names) - 1).struct.rename_fields(names)
        self.rows = self.rows.select("line", fields).unnest("text")

    def batch(self, triples: pl.DataFrame) -> Batch:
        return Batch(self.read, triples, rejected=self.rejected)


def line_blocks(stream: IO[bytes]) -> Iterator[Lines]:
    first = 1
    for block in _blocks(stream):
        rejected = []
        try:
            rows = _numbered(block, first)
        except pl.exceptions.ComputeError:
            raw = block.split(b"\n")
            bad = {index for index, line in enumerate(raw) if line.decode(errors="replace").encode() != line}
            rejected = [(first + index, "not valid UTF-8") for index in sorted(bad)]
            rows = _numbered(b"\n".join(b" " if index in bad else line for index, line in enumerate(raw)), first)
        first += len(rows)
        rows = rows.filter(pl.col("text").str.contains(r"^\s*\S"))
        yield Lines(rows, len(rows) + len(rejected), rejected)


def _numbered(block: bytes, first: int) -> pl.DataFrame:
    return pl.read_lines(block, name="text", row_index_name="line", row_index_offset=first)


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Whole lines. The next block is unpacked on another thread while the caller works on this one."""

    def read() -> bytes:
        block, rest = stream.read(BLOCK_BYTES), stream.readline(BLOCK_BYTES)
        if len(rest) == BLOCK_BYTES and not rest.endswith(b"\n"):
            raise KbvqaError(f"A line is longer than {BLOCK_BYTES >> 20} MiB, so this is not a dump of facts.")
        return block + rest

    with ThreadPoolExecutor(1) as reader:
        block = read().removeprefix(codecs.BOM_UTF8)
        while block:
            upcoming = reader.submit(read)
            yield block
            block = upcoming.result()
