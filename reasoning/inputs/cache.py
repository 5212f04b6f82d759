"""Results kept on disk by the content that they were computed from."""

import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from kb.paths import cache_dir

T = TypeVar("T")
R = TypeVar("R")

FORMAT = 1
KEPT = 8
"""How many caches of one kind stay on disk. Each revision of a store has its own."""


def cached(name: str, items: Sequence[T], key: Callable[[T], object], compute: Callable[[list[T]], list[R]]) -> list[R]:
    """`compute` of each item, run only on those whose key the named cache lacks. Processes can share a cache."""
    path = cache_dir() / f"results-v{FORMAT}" / f"{name}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        _make_room(path)
    keys = [hashlib.sha256(repr(key(item)).encode()).digest() for item in items]
    with closing(sqlite3.connect(path, timeout=600)) as db:
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("CREATE TABLE IF NOT EXISTS result (key BLOB PRIMARY KEY, value BLOB)")
        rows = {digest: db.execute("SELECT value FROM result WHERE key = ?", [digest]).fetchone() for digest in keys}
        results = {digest: pickle.loads(row[0]) for digest, row in rows.items() if row}
        if missing := {digest: item for digest, item in zip(keys, items, strict=True) if digest not in results}:
            results |= zip(missing, compute(list(missing.values())), strict=True)
            with db:
                new = ((digest, pickle.dumps(results[digest])) for digest in missing)
                db.executemany("INSERT OR REPLACE INTO result VALUES (?, ?)", new)
    return [results[digest] for digest in keys]


def _make_room(new: Path) -> None:
    """Delete the caches of the same kind, named `kind-...`, that were written longest ago."""
    with suppress(FileNotFoundError):  # Another process is doing the same.
        kin = new.parent.glob(f"{new.name.partition('-')[0]}-*.sqlite")
        for old in sorted(kin, key=lambda path: -path.stat().st_mtime)[KEPT - 1 :]:
            old.unlink()
