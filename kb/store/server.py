"""The Neo4j engine: a graph server that a team shares."""

from __future__ import annotations

import hashlib
import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

import neo4j
from neo4j import exceptions

from kb.answers import new_id
from kb.errors import KbvqaError
from kb.paths import cache_dir
from kb.store.engine import NOT_AN_AUDIT, QUERY_SECONDS, Engine, Row, T, Transaction, properties, read_meta, waiting_for
from kb.store.schema import FORMAT, NODES, key_of

if TYPE_CHECKING:
    import polars as pl

SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")
FETCH_ROWS = 10_000
WRITERS = 3
CONNECT_SECONDS = 10
RETRY_SECONDS = 60.0
"""How long to keep trying a server that answered before, which is time enough for it to restart."""


class ServerTransaction(Transaction):
    batch_rows = 10_000

    def __init__(self, new_session: Callable[[], neo4j.Session], confirm_lock: Callable[[], object] | None) -> None:
        self._new_session, self._session = new_session, new_session()
        self._confirm_lock = confirm_lock

    def begin(self) -> None:
        self._current = self._session.begin_transaction()

    def commit(self) -> None:
        if self._confirm_lock:
            self._confirm_lock()
        self._current.commit()

    def close(self) -> None:
        self._session.close()

    def rows(self, query: str, /, **parameters: Any) -> list[Row]:
        return self._current.run(query, parameters).data()

    def frame(self, query: str, schema: pl.Schema, each: pl.DataFrame | None = None) -> pl.DataFrame:
        import polars as pl

        results = [self._current.run(query)] if each is None else self._unwound(each, query)
        return pl.DataFrame([tuple(record) for result in results for record in result], schema, orient="row")

    def for_each(self, rows: pl.DataFrame, query: str) -> None:
        for result in self._unwound(rows, query):
            result.consume()

    def create_facts(self, facts: pl.DataFrame) -> None:
        """Many are written by several transactions at once, because the server gives each only one core."""
        query = (
            "MATCH (s:Concept {name: $subject}) MATCH (t:Concept {name: $target}) "
            f"CREATE (s)<-[:SUBJECT]-(:Fact {properties(facts.drop('subject', 'target').columns)})-[:TARGET]->(t)"
        )
        if len(facts) <= self.batch_rows:
            self.for_each(facts, query)
            return
        self.commit_and_continue()
        with ThreadPoolExecutor(WRITERS) as writers:
            list(writers.map(lambda batch: self._write_apart(batch, query), facts.iter_slices(self.batch_rows)))

    def _write_apart(self, rows: pl.DataFrame, query: str) -> None:
        while True:
            with closing(ServerTransaction(self._new_session, self._confirm_lock)) as transaction:
                try:
                    transaction.begin()
                    transaction.for_each(rows, query)
                    return transaction.commit()
                except exceptions.TransientError as error:
                    # Batches share concepts. Of two that wait for each other, the server undoes one.
                    if not (error.code or "").endswith(".DeadlockDetected"):
                        raise

    def _unwound(self, rows: pl.DataFrame, query: str) -> Iterator[neo4j.Result]:
        """Send columns, not a map a row, which would repeat every key. A column of one value is sent as that value."""
        for batch in rows.iter_slices(self.batch_rows):
            values: dict[str, Any] = {"size": len(batch)}
            text = query
            for column in batch:
                if column.n_unique() == 1:
                    values[column.name] = column.head(1).to_list()[0]
                else:
                    values[column.name] = column.to_list()
                    text = re.sub(rf"\${column.name}\b", r"\g<0>[i]", text)
            yield self._current.run(f"UNWIND range(0, $size - 1) AS i {text}", values)


class ServerEngine(Engine):
    def __init__(self, address: str) -> None:
        if "@" in address:
            raise KbvqaError("Keep credentials out of the store's address: set NEO4J_USERNAME and NEO4J_PASSWORD.")
        if address.partition("://")[0] not in SCHEMES:
            raise KbvqaError("A store is a folder, or an address that starts with neo4j://, neo4j+s:// or bolt://.")
        self.location = address.rstrip("/")
        self._database = os.environ.get("NEO4J_DATABASE") or "neo4j"
        key = hashlib.sha256(f"{self.location} {self._database}".encode()).hexdigest()[:16]
        self.index_dir = cache_dir() / "indexes" / key
        self._has_answered = False
        password = os.environ.get("NEO4J_PASSWORD")
        if not re.fullmatch(r"\S+://(\[[\w:.%]+\]|[\w.-]+)(:\d{1,5})?", self.location):
            # The address is not shown, because a password may have been typed in place of the port.
            raise KbvqaError(
                "A store's address is a host and perhaps a port, like neo4j://localhost:7687. "
                "Name a database with NEO4J_DATABASE."
            )
        try:
            self._driver = neo4j.GraphDatabase.driver(
                address,
                auth=(os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None,
                connection_timeout=CONNECT_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise KbvqaError(f"{self.location} is not a usable address: {error}") from None

    def exists(self) -> bool:
        return bool(self.read(lambda transaction: transaction.rows("MATCH (m:Meta) RETURN m.format")))

    def create(self) -> None:
        def constrain(transaction: Transaction) -> None:
            for label, key in {**{label: key_of(label) for label in NODES}, "Lock": "id"}.items():
                transaction.rows(f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE")

        self.write(constrain)
        self.write(
            lambda transaction: transaction.rows(
                "MERGE (:Lock {id: 'facts'}) "
                "MERGE (m:Meta {format: $format}) ON CREATE SET m.language = 'en', m.revision = $revision",
                format=FORMAT,
                revision=new_id(),
            )
        )

    def meta(self) -> Row:
        return self.read(read_meta)

    def read(self, work: Callable[[Transaction], T]) -> T:
        return self._retrying(lambda: self._run(work, neo4j.READ_ACCESS))

    def write(self, work: Callable[[Transaction], T], small: bool = False) -> T:
        return self._retrying(lambda: self._run(work, neo4j.WRITE_ACCESS))

    def change_facts(self, work: Callable[[Transaction], T]) -> T:
        """The lock is a write that is never committed, so the server frees it when its holder dies."""

        def after_the_last_holder(transaction: Transaction) -> T:
            # A dead client's commit of a new revision may outlive its lock. This waits for that to end.
            transaction.rows("MATCH (m:Meta) SET m.format = m.format")
            return work(transaction)

        def locked() -> T:
            with self._session(neo4j.WRITE_ACCESS) as session:
                holder, one_at_a_time = session.begin_transaction(), threading.Lock()

                def hold() -> None:
                    with one_at_a_time:
                        holder.run("MERGE (l:Lock {id: 'facts'}) SET l.held = true").consume()

                with waiting_for(self.location):
                    hold()
                return self._run(after_the_last_holder, neo4j.WRITE_ACCESS, hold)

        return self._retrying(locked)

    def query_untrusted(self, text: str, parameters: Mapping[str, Any]) -> list[Row]:
        def checked() -> list[Row]:
            with self._session(neo4j.READ_ACCESS) as session:
                explained = session.run(f"EXPLAIN {text}", dict(parameters)).consume()
                if explained.query_type != "r" or _leaves_the_graph(explained.plan or {}):
                    raise KbvqaError(NOT_AN_AUDIT)
                records = session.run(neo4j.Query(text, timeout=QUERY_SECONDS), dict(parameters))
                return [{column: _plain(value) for column, value in record.items()} for record in records]

        return self._retrying(checked)

    def close(self) -> None:
        self._driver.close()

    def _session(self, mode: str) -> neo4j.Session:
        # Shared bookmarks let a cluster's readers see this client's own writes.
        bookmarks = self._driver.execute_query_bookmark_manager
        return self._driver.session(
            database=self._database, default_access_mode=mode, fetch_size=FETCH_ROWS, bookmark_manager=bookmarks
        )

    def _run(self, work: Callable[[Transaction], T], mode: str, confirm_lock: Callable[[], object] | None = None) -> T:
        with closing(ServerTransaction(partial(self._session, mode), confirm_lock)) as transaction:
            transaction.begin()
            result = work(transaction)
            transaction.commit()
            return result

    def _retrying(self, attempt: Callable[[], T]) -> T:
        deadline = None
        while True:
            try:
                result = attempt()
            except (exceptions.Neo4jError, exceptions.DriverError) as error:
                passing = error.is_retryable() or isinstance(error, exceptions.IncompleteCommit)
                if not (passing and self._has_answered):
                    raise self._explained(error) from None
                if deadline is None:
                    from kb.console import note

                    note(f"Neo4j at {self.location} broke off. Trying again for up to {RETRY_SECONDS:.0f} seconds.")
                    deadline = time.monotonic() + RETRY_SECONDS
                if time.monotonic() > deadline:
                    raise self._explained(error) from None
                time.sleep(0.5)
            else:
                self._has_answered = True
                return result

    def _explained(self, error: Exception) -> KbvqaError:
        if isinstance(error, exceptions.Neo4jError):
            if ".Security." in (error.code or ""):
                return KbvqaError(
                    f"Neo4j at {self.location} refused the credentials. Check NEO4J_USERNAME and NEO4J_PASSWORD."
                )
            if (error.code or "").endswith(".DatabaseNotFound"):
                return KbvqaError(f"Neo4j at {self.location} has no database {self._database!r} (NEO4J_DATABASE).")
            return KbvqaError(f"The query failed: {error.message}")
        return KbvqaError(f"Neo4j at {self.location} cannot be reached ({error}). Is the server running?")


def _leaves_the_graph(plan: Mapping[str, Any]) -> bool:
    """LOAD CSV and procedures count as reading, though they may open files and addresses."""
    operator = plan.get("operatorType", "")
    return operator.startswith(("LoadCSV", "ProcedureCall", "Terminate", "Show")) or any(
        map(_leaves_the_graph, plan.get("children", ()))
    )


def _plain(value: Any) -> Any:
    """Nodes and edges as their properties alone."""
    if isinstance(value, neo4j.graph.Path):
        return {"nodes": _plain(list(value.nodes)), "edges": _plain(list(value.relationships))}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
