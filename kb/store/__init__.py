"""The graph of facts and answers, in an embedded Ladybug database or on a Neo4j server."""

import os
from pathlib import Path

from kb.errors import KbvqaError
from kb.paths import data_dir
from kb.store.engine import Engine
from kb.store.graph import Changes, Load, Snapshot, Store

__all__ = ["Changes", "Load", "Snapshot", "Store", "default_location", "open_store", "store_exists"]


def default_location() -> Path:
    return data_dir() / "store"


def open_store(location: str | Path | None = None, create: bool = False) -> Store:
    """Open a folder or a Neo4j address; by default, `KBVQA_STORE` or the default folder."""
    engine = _engine(location)
    try:
        if not engine.exists():
            if not create:
                raise KbvqaError(f"There is no store at {engine.location}. Make one with `kbvqa load`.")
            engine.create()
        return Store(engine)
    except BaseException:
        engine.close()
        raise


def store_exists(location: str | Path | None = None) -> bool:
    engine = _engine(location)
    try:
        return engine.exists()
    finally:
        engine.close()


def _engine(location: str | Path | None) -> Engine:
    location = str(location or os.environ.get("KBVQA_STORE") or default_location())
    if "://" in location:
        from kb.store.server import ServerEngine

        return ServerEngine(location)
    from kb.store.embedded import EmbeddedEngine

    return EmbeddedEngine(Path(location))
