"""The store as its callers see it. Polars is imported late, because an audit needs none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kb.answers import AnswerRecord, timestamp
from kb.errors import KbvqaError
from kb.facts import Fact, make_fact
from kb.files import printable
from kb.store.engine import Engine, Row
from kb.store.schema import FORMAT

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Snapshot:
    """The live facts (id, subject, relation, target, weight, sources) by id, and the aliases (name, alias)."""

    revision: str
    facts: pl.DataFrame
    aliases: pl.DataFrame


@dataclass(frozen=True)
class Changes:
    """The net effect of some edits. A fact whose weight or sources changed is both removed and added."""

    revision: str
    added: list[Fact]
    removed: list[str]


@dataclass(frozen=True)
class Load:
    """One file's contribution to a store, with the counts of its rows."""

    id: str
    source: str
    file: str = ""
    sha256: str = ""
    read: int = 0
    filtered: int = 0
    rejected: int = 0


class Store:
    """A graph of facts and answers. Threads may share one, and processes may open the same one at once."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        if (found := engine.meta()["format"]) != FORMAT:
            raise KbvqaError(f"The store at {engine.location} has format {found}, but this kbvqa reads {FORMAT}.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.close()

    @property
    def location(self) -> str:
        """The folder or the address, which never holds a password."""
        return self._engine.location

    @property
    def index_dir(self) -> Path:
        """Where this store's retrieval index belongs."""
        return self._engine.index_dir

    def language(self) -> str:
        return self._engine.meta()["language"]

    def revision(self) -> str:
        """A random id that every change to the facts replaces."""
        return self._engine.meta()["revision"]

    def count_facts(self) -> int:
        from kb.store import reading

        return self._engine.read(reading.count_facts)

    def loads(self) -> list[Load]:
        """The loads that are complete."""
        from kb.store import reading

        return self._engine.read(reading.complete_loads)

    def snapshot(self) -> Snapshot:
        from kb.store import reading

        return self._engine.read(reading.snapshot)

    def changes_since(self, revision: str) -> Changes | None:
        """What single edits did since a revision. None if it is unknown, or a load or an unload came after it."""
        from kb.store import reading

        return self._engine.read(lambda transaction: reading.changes_since(transaction, revision))

    def add_fact(self, subject: str, relation: str, target: str) -> Fact:
        """Add a fact under the source `user`, or revive one that was removed."""
        from kb.store import writing

        fact = make_fact(subject, relation, target)
        return self._engine.change_facts(lambda transaction: writing.add_fact(transaction, fact))

    def remove_fact(self, id: str) -> Fact:
        """Retract a fact. It supports no new answer, old audits still show it, and no load brings it back."""
        from kb.store import writing

        return self._engine.change_facts(lambda transaction: writing.remove_fact(transaction, printable(id).strip()))

    def add_loads(
        self, loads: Sequence[Load], facts: pl.LazyFrame, aliases: pl.LazyFrame, language: str
    ) -> Counter[str]:
        """Add what some files hold, all or nothing, and count by load the facts and aliases that are new.

        Args:
            facts: Canonical `id`, `subject`, `relation` and `target`, with `weight`, `text` (or null) and `load`.
            aliases: `name`, `alias` and `load`, the id of one of `loads`.
        """
        from kb.store import writing

        return self._engine.change_facts(
            lambda transaction: writing.add_loads(transaction, loads, facts, aliases, language)
        )

    def unload(self, source: str) -> int:
        """Take back all that a source gave, and count its facts. Those that another source also gave stay."""
        from kb.store import writing

        return self._engine.change_facts(lambda transaction: writing.unload(transaction, source))

    def record(self, answers: Sequence[AnswerRecord]) -> None:
        """Store answers with their support, all or none."""
        from kb.store import recording

        self._engine.write(lambda transaction: recording.record(transaction, answers), small=recording.are_few(answers))

    def forget(self, ids: Iterable[str] = (), before: str | date | None = None) -> int:
        """Delete the answers with these ids and those made before a date (in UTC), and count them."""
        from kb.store import recording

        wanted, cutoff = sorted(set(map(printable, ids))), None if before is None else timestamp(before)
        if not wanted and cutoff is None:
            raise KbvqaError("Name the answers to forget, by id or by date.")
        return self._engine.write(lambda transaction: recording.forget(transaction, wanted, cutoff))

    def query(self, text: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        """Run Cypher that only reads the graph."""
        return self._engine.query_untrusted(printable(text), parameters or {})


def require_language(held: str, wanted: str | None) -> None:
    """A store holds one language, so that German `gift` never merges with English `gift`."""
    if wanted not in (None, held):
        raise KbvqaError(f"This store holds the language {held!r}. Load {wanted!r} into another store.")
