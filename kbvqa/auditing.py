"""Asking the graph why each answer was given."""

from collections.abc import Mapping
from datetime import date

import kb.audit
from kb.store.engine import Row
from kbvqa.stores import Location, connect
from kbvqa.tables import Table


def audits() -> list[kb.audit.Query]:
    """The named audits, each with its description, its parameters and its Cypher."""
    return kb.audit.list_queries()


def audit(
    name: str, parameters: Mapping[str, str | int] | None = None, /, *, store: Location = None, **named: str | int
) -> Table[Row]:
    """Run a named audit: `audit("answer", id=answer.id)`, or `audit("path", {"from": "cat", "to": "milk"})`."""
    return Table(kb.audit.audit(connect(store), name, **{**(parameters or {}), **named}))


def cypher(text: str, parameters: Mapping[str, object] | None = None, *, store: Location = None) -> Table[Row]:
    """Run one query of your own. One that would change the graph or touch a file is refused."""
    return Table(connect(store).query(text, parameters))


def forget(*ids: str, before: str | date | None = None, store: Location = None) -> int:
    """Delete the recorded answers with these ids, and those made before a date (in UTC). Returns how many."""
    return connect(store).forget(ids, before)
