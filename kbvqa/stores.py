"""The store that a call means, kept open between calls."""

from __future__ import annotations

import atexit
import functools
import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from ingest import load
from kb.console import note
from kb.store import Store, default_location, open_store, store_exists
from kbvqa.recent import Recent

if TYPE_CHECKING:
    from kb.retrieval import Index

Location = str | Path | None
"""A folder or a Neo4j address. None is `KBVQA_STORE` or, without that, the default store."""

_indexes: Recent[Index] = Recent(4)
_starting = threading.Lock()


def connect(location: Location, create: bool = False) -> Store:
    """The store as it is. The caller does not close it."""
    named = _named(location)
    return _connect_server(named, create) if "://" in named else open_store(named, create)


def connect_with_facts(location: Location, create: bool = False) -> Store:
    """Like `connect`, but the default store gets the starter facts if it is missing or empty."""
    if not _named(location):
        with _starting:
            if not store_exists() or _default_is_empty(open_store().revision()):
                note(f"Loading the starter facts into {default_location()}")
                load("starter", index=False)
    return connect(location, create)


def index_of(store: Store) -> Index:
    from kb.retrieval import Index

    return _indexes.get(store.location, lambda: Index(store))


def _named(location: Location) -> str:
    return str(location or os.environ.get("KBVQA_STORE", ""))


@functools.cache
def _connect_server(address: str, create: bool) -> Store:
    store = open_store(address, create)
    atexit.register(store.close)
    return store


@functools.lru_cache(maxsize=1)
def _default_is_empty(revision: str) -> bool:
    """Asked once for each revision, because reading the loads would slow every question."""
    return not open_store().loads()
