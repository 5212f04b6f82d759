"""The embedded engine: a Ladybug database in a folder, with no server.

Ladybug refuses a second writer, and a reader opened beside a writer misses its writes. So every unit of work takes
a file lock, opens the database, does its work and closes it again.

Ladybug logs ordinary statements, but what COPY creates is safe only once the commit has ended: see `Transaction.bulk`.
"""

from __future__ import annotations

import ctypes
import json
import os
import platform
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb.answers import new_id
from kb.errors import KbvqaError
from kb.store.engine import NOT_AN_AUDIT, QUERY_SECONDS, Engine, Row, T, Transaction, read_meta, waiting_for
from kb.store.schema import EDGES, FORMAT, NODES, key_of

if TYPE_CHECKING:
    import polars as pl

FEW_ROWS = 24
"""Up to here, one indexed statement a row is quicker than a join."""
MAX_DATABASE_BYTES = 1 << 38
"""Ladybug reserves this much address space. Its default of 8 TB lets a process open only a few stores."""
SMALL_POOL_BYTES = 256 << 20
"""For a small write. The default pool is most of the machine's memory, and slow to set up."""
MAX_LOG_BYTES = 64 << 10
"""Small writes stay in the log, which is as safe, until it has this size. Every opening replays it."""
THREADS = min(8, os.cpu_count() or 1)

_QUOTED_OR_COMMENT = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|//[^\r\n]*|/\*(?:[^*]|\*[^/])*?\*/""", re.DOTALL
)
_READING_QUERY = re.compile(r"\s*(MATCH|OPTIONAL|UNWIND|WITH|RETURN)\b[^;]*;?\s*", re.IGNORECASE)
_OUTSIDE_THE_GRAPH = re.compile(r"LOAD[^!-~]+(FROM|CSV|WITH[^!-~]+HEADERS)|(?<![A-Z_])CALL(?![A-Z_])", re.IGNORECASE)


class EmbeddedTransaction(Transaction):
    batch_rows = 1_800_000

    def __init__(self, path: Path, read_only: bool, small: bool) -> None:
        self._path, self._read_only, self._small = path, read_only, small
        self._log = Path(f"{path}.wal")
        self._open = ExitStack()

    def begin(self) -> None:
        import ladybug

        # A log cut short by a crash ends in a transaction that never committed, which is safe to drop.
        opened = partial(
            ladybug.Database,
            self._path,
            buffer_pool_size=SMALL_POOL_BYTES if self._small else 0,
            max_num_threads=THREADS,
            max_db_size=MAX_DATABASE_BYTES,
            throw_on_wal_replay_failure=False,
        )
        if self._read_only and set(self._path.parent.glob(f"{self._path.name}.*")) - {self._log}:
            opened().close()  # Only a writer can finish a checkpoint that a crash cut short.
        database = self._open.enter_context(opened(read_only=self._read_only))
        self._connection: Any = self._open.enter_context(ladybug.Connection(database))
        self.rows("BEGIN TRANSACTION READ ONLY" if self._read_only else "BEGIN TRANSACTION")

    def commit(self) -> None:
        """Also closes the database, since nothing else frees the pages that a large load has written."""
        self.rows("COMMIT")
        if self._small and self._log.exists() and self._log.stat().st_size < MAX_LOG_BYTES:
            self.rows("CALL force_checkpoint_on_close=false")
        self.close()

    def commit_and_continue(self) -> None:
        super().commit_and_continue()
        if self.bulk and platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)  # or glibc keeps what each part has freed

    def close(self) -> None:
        self._open.close()

    def limit_time(self, seconds: float) -> None:
        self._connection.set_query_timeout(round(seconds * 1000))

    def rows(self, query: str, /, **parameters: Any) -> list[Row]:
        with self._connection.execute(query, parameters) as result:
            return result.rows_as_dict().get_all()

    def frame(self, query: str, schema: pl.Schema, each: pl.DataFrame | None = None) -> pl.DataFrame:
        import polars as pl

        if each is not None and len(each) <= FEW_ROWS:
            found = [list(row.values()) for values in each.to_dicts() for row in self.rows(query, **values)]
            return pl.DataFrame(found, schema, orient="row")
        with self._connection.execute(query) if each is None else self._joined(each, query) as result:
            return pl.DataFrame(result.get_as_arrow(chunk_size=1 << 16).rename_columns(schema.names())).cast(schema)

    def for_each(self, rows: pl.DataFrame, query: str) -> None:
        if len(rows) > FEW_ROWS:
            self._joined(rows, query).close()
        else:
            for values in rows.to_dicts():
                self.rows(query, **values)

    def create_nodes(self, label: str, rows: pl.DataFrame) -> None:
        if self.bulk and len(rows):
            # Two threads that build one key index can deadlock in Ladybug 0.22.
            self._connection.set_max_threads_for_exec(1)
            self.rows(f"COPY {label}({', '.join(rows.columns)}) FROM $rows", rows=rows.to_arrow())
            self._connection.set_max_threads_for_exec(THREADS)
        else:
            super().create_nodes(label, rows)

    def create_edges(self, kind: str, rows: pl.DataFrame) -> None:
        if self.bulk and len(rows):
            self.rows(f"COPY {kind} FROM $rows", rows=rows.to_arrow())
        else:
            super().create_edges(kind, rows)

    def _joined(self, rows: pl.DataFrame, query: str) -> Any:
        table = rows.rename(lambda name: f"row_{name}").to_arrow()
        return self._connection.execute("LOAD FROM $rows " + query.replace("$", "row_"), {"rows": table})


class EmbeddedEngine(Engine):
    def __init__(self, folder: Path) -> None:
        self._folder = folder.expanduser().absolute()
        self._database = self._folder / "graph.lbug"
        self._meta_copy = self._folder / "meta.json"
        self.location = str(self._folder)
        self.index_dir = self._folder / "index"

    def exists(self) -> bool:
        return self._database.is_file()

    def create(self) -> None:
        if self._folder.is_file():
            raise KbvqaError(f"{self._folder} is a file, but a store is a folder.")
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._locked():
            if self.exists():
                return
            # Built under another name, so that a crash leaves no half-made store.
            for leftover in (*self._folder.glob("new.lbug*"), self._meta_copy):
                leftover.unlink(missing_ok=True)
            with self._transaction(self._folder / "new.lbug", read_only=False) as transaction:
                for statement in _table_definitions():
                    transaction.rows(statement)
                transaction.rows(
                    "CREATE (:Meta {format: $format, language: 'en', revision: $id})", format=FORMAT, id=new_id()
                )
            (self._folder / "new.lbug").rename(self._database)

    def meta(self) -> Row:
        """Read from a copy beside the database. A writer deletes it first, so it may be absent but never stale."""
        try:
            return json.loads(self._meta_copy.read_bytes())
        except (FileNotFoundError, ValueError):
            return self.read(lambda transaction: self._copy_meta(read_meta(transaction)))

    def read(self, work: Callable[[Transaction], T]) -> T:
        with self._locked(), self._transaction(self._database, read_only=True) as transaction:
            return work(transaction)

    def write(self, work: Callable[[Transaction], T], small: bool = False) -> T:
        with self._locked(), self._transaction(self._database, read_only=False, small=small) as transaction:
            return work(transaction)

    def change_facts(self, work: Callable[[Transaction], T]) -> T:
        with self._locked():
            self._meta_copy.unlink(missing_ok=True)
            with self._transaction(self._database, read_only=False) as transaction:
                result, meta = work(transaction), read_meta(transaction)
            self._copy_meta(meta)
            return result

    def query_untrusted(self, text: str, parameters: Mapping[str, Any]) -> list[Row]:
        # Read-only mode guards the graph, but still runs COPY ... TO, LOAD FROM and procedures that open files.
        code = _QUOTED_OR_COMMENT.sub(" ", text)
        if not _READING_QUERY.fullmatch(code) or _OUTSIDE_THE_GRAPH.search(code) or "/*" in code:
            raise KbvqaError(NOT_AN_AUDIT)
        with self._locked(), self._transaction(self._database, read_only=True) as transaction:
            transaction.limit_time(QUERY_SECONDS)
            try:
                rows = transaction.rows(text, **parameters)
            except RuntimeError as error:
                raise KbvqaError(f"The query failed: {error}") from None
        return [{column: _plain(value) for column, value in row.items()} for row in rows]

    def close(self) -> None:
        """Nothing stays open between units of work."""

    def _copy_meta(self, meta: Row) -> Row:
        self._meta_copy.write_text(json.dumps(meta))
        return meta

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with ExitStack() as stack:
            with waiting_for(self.location):
                stack.enter_context(FileLock(self._folder / "lock", poll_interval=0.01))
            yield

    @contextmanager
    def _transaction(self, path: Path, read_only: bool, small: bool = False) -> Iterator[EmbeddedTransaction]:
        try:
            with closing(EmbeddedTransaction(path, read_only, small)) as transaction:
                transaction.begin()
                yield transaction
                transaction.commit()
        except RuntimeError as error:
            raise KbvqaError(f"The store at {self.location} cannot be used: {error}") from None


def _table_definitions() -> Iterator[str]:
    for label, columns in NODES.items():
        fields = ", ".join(f"{name} {kind}" for name, kind in columns.items())
        yield f"CREATE NODE TABLE {label}({fields}, PRIMARY KEY ({key_of(label)}))"
    for edge, (start, end, columns) in EDGES.items():
        fields = "".join(f", {name} {kind}" for name, kind in columns.items())
        yield f"CREATE REL TABLE {edge}(FROM {start} TO {end}{fields})"


def _plain(value: Any) -> Any:
    """A node or an edge as its properties alone, as Neo4j gives it."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        if "_RELS" in value:
            return {"nodes": _plain(value["_NODES"]), "edges": _plain(value["_RELS"])}
        if "_LABEL" in value:
            return {key: item for key, item in value.items() if not key.startswith("_") and item is not None}
        return {key: _plain(item) for key, item in value.items()}
    return value
