"""Parsing Turtle so that a bad statement costs only itself.

Left alone, the parser skips to the next full stop that it sees, which may be the end of the statement after the bad
one. So after a fault a new parser starts, with the same prefixes, below the first line that ends a statement.
"""

import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import IO

import pyoxigraph as ox

from kb.errors import KbvqaError

_ENDS_A_STATEMENT = re.compile(r"^(?!\s*#).*[.}](?:\s+#.*)?\s*$")


class _Feed(io.RawIOBase):
    """Hands a parser one line at a time, and can take back those that it read ahead."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._lines = enumerate(io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline=""), 1)
        self._taken_back: deque[tuple[int, str]] = deque()
        self.recent: deque[tuple[int, str]] = deque()
        self.unread = memoryview(b"")

    def read(self, size: int = -1) -> bytes:
        if not self.unread and (line := self._next()):
            self.recent.append(line)
            self.unread = memoryview(line[1].encode(errors="surrogateescape"))
        part, self.unread = self.unread[:size], self.unread[size:]
        return bytes(part)

    def skip_statement(self, bad_line: int) -> int | None:
        """Go to the end of the statement that a line is in, and give the number of its last line, if it has one."""
        self._taken_back.extendleft(reversed(self.recent))
        self.recent.clear()
        while line := self._next():
            if line[0] >= bad_line and _ENDS_A_STATEMENT.match(line[1]):
                return line[0]
        return None

    def _next(self) -> tuple[int, str] | None:
        return self._taken_back.popleft() if self._taken_back else next(self._lines, None)


def parse(stream: IO[bytes], base_iri: str, reject: Callable[[int, SyntaxError], None]) -> Iterator[ox.Quad]:
    """Also reads TriG, which is Turtle with optional graph names."""
    feed = _Feed(stream)
    lines_above: int | None = 0
    while lines_above is not None:
        parser = ox.parse(feed, ox.RdfFormat.TRIG, base_iri=base_iri)  # type: ignore[arg-type]
        try:
            for quad in parser:
                while len(feed.recent) > 1:
                    feed.recent.popleft()
                yield quad
            return
        except MemoryError:
            raise KbvqaError("A quote or a bracket is never closed, or a term is longer than 16 MiB.") from None
        except SyntaxError as error:
            bad_line = lines_above + (error.lineno or 1)
            reject(bad_line, error)
            lines_above, base_iri = feed.skip_statement(bad_line), parser.base_iri or base_iri
            # All on the next line, so that the parser's count of lines holds.
            prefixes = "".join(f"@prefix {name}: <{iri}> . " for name, iri in parser.prefixes.items())
            feed.unread = memoryview(prefixes.encode())
