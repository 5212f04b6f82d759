"""What the store needs from a graph database. Everything above this line is the same Cypher on both engines."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from kb.store.schema import EDGES, key_of

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")
Row = dict[str, Any]

PATIENCE_SECONDS = 2.0
QUERY_SECONDS = 120
"""The longest that a user's own Cypher may run."""
NOT_AN_AUDIT = "An audit is one read-only query, such as MATCH ... RETURN, with no LOAD and no procedure call."


class Transaction(ABC):
    """Values only ever reach Cypher as parameters. Labels and property names come from the schema."""

    batch_rows: int
    """How many rows of a large change to write between commits, which bounds its memory."""
    bulk = False
    """Whether nodes and edges are created in bulk. A crash during the commit may lose all of those and yet keep the
    transaction's other changes, so nothing that relies on them is written until they are committed."""
    _uncommitted = 0

    @abstractmethod
    def commit(self) -> None: ...

    @abstractmethod
    def begin(self) -> None: ...

    @abstractmethod
    def rows(self, query: str, /, **parameters: Any) -> list[Row]: ...

    @abstractmethod
    def frame(self, query: str, schema: pl.Schema, each: pl.DataFrame | None = None) -> pl.DataFrame:
        """A large result. With `each`, the query runs for every row of it, as in `for_each`."""

    @abstractmethod
    def for_each(self, rows: pl.DataFrame, query: str) -> None:
        """Run a query for every row, in which `$name` stands for the row's value in column `name`."""

    def batches(self, rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """The rows in parts, between which it may commit. A small change stays one transaction."""
        for batch in rows.iter_slices(self.batch_rows):
            if self._uncommitted + len(batch) > self.batch_rows:
                self.commit_and_continue()
            self._uncommitted += len(batch)
            yield batch

    def commit_and_continue(self) -> None:
        self.commit()
        self.begin()
        self._uncommitted = 0

    def create_nodes(self, label: str, rows: pl.DataFrame) -> None:
        self.for_each(rows, f"CREATE (:{label} {properties(rows.columns)})")

    def create_edges(self, kind: str, rows: pl.DataFrame) -> None:
        """The first two columns hold the keys of the ends, and the rest are properties."""
        start, end, _ = EDGES[kind]
        first, second, *rest = rows.columns
        self.for_each(
            rows,
            f"MATCH (a:{start} {{{key_of(start)}: ${first}}}), (b:{end} {{{key_of(end)}: ${second}}}) "
            f"CREATE (a)-[:{kind} {properties(rest)}]->(b)",
        )

    def create_facts(self, facts: pl.DataFrame) -> None:
        """Create facts between the concepts named by `subject` and `target`, which exist."""
        for batch in self.batches(facts):
            self.create_nodes("Fact", batch.drop("subject", "target"))
            self.create_edges("SUBJECT", batch.select("id", "subject"))
            self.create_edges("TARGET", batch.select("id", "target"))


class Engine(ABC):
    """Runs units of work, from any thread. A unit may be run again after a failure, so it has no other effects."""

    location: str
    index_dir: Path

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def create(self) -> None: ...

    @abstractmethod
    def meta(self) -> Row:
        """The properties of the `Meta` node, cheaply enough to ask at every question."""

    @abstractmethod
    def read(self, work: Callable[[Transaction], T]) -> T: ...

    @abstractmethod
    def write(self, work: Callable[[Transaction], T], small: bool = False) -> T:
        """Run work that leaves the facts alone, in one transaction. Work that is `small` writes only a few rows."""

    @abstractmethod
    def change_facts(self, work: Callable[[Transaction], T]) -> T:
        """Run work while no other client can change the facts."""

    @abstractmethod
    def query_untrusted(self, text: str, parameters: Mapping[str, Any]) -> list[Row]:
        """Run a user's Cypher, refusing any that would change the graph or touch a file."""

    @abstractmethod
    def close(self) -> None: ...


def properties(names: Iterable[str]) -> str:
    return "{" + ", ".join(f"{name}: ${name}" for name in names) + "}"


def read_meta(transaction: Transaction) -> Row:
    query = "MATCH (m:Meta) RETURN m.format AS format, m.language AS language, m.revision AS revision"
    return transaction.rows(query)[0]


@contextmanager
def waiting_for(location: str) -> Iterator[None]:
    """Say why nothing is happening, if a lock takes long to come."""

    def explain() -> None:
        from kb.console import note

        note(f"Waiting for another process that is using the store at {location}.")

    timer = threading.Timer(PATIENCE_SECONDS, explain)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
