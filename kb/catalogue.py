"""The catalogue: a SQL record of every load and of every training or evaluation run.

It is a SQLite file in the data directory, or the database that `KBVQA_CATALOGUE` names by a SQLAlchemy URL.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sql
from sqlalchemy.schema import CreateTable

from kb.answers import new_id, timestamp
from kb.errors import KbvqaError
from kb.paths import data_dir

FORMAT = 1
COUNTS = ("read", "loaded", "duplicate", "filtered", "rejected")


def _table(name: str, *columns: sql.Column) -> sql.Table:
    return sql.Table(
        name,
        sql.MetaData(),
        sql.Column("id", sql.String(64), primary_key=True),
        sql.Column("format", sql.Integer),
        sql.Column("created", sql.String(32)),
        *columns,
    )


LOADS = _table(
    "kbvqa_loads",
    *(sql.Column(name, sql.Text) for name in ("store", "source", "file", "sha256")),
    *(sql.Column(name, sql.BigInteger) for name in COUNTS),
    sql.Column("seconds", sql.Float),
)
RUNS = _table(
    "kbvqa_runs",
    *(sql.Column(name, sql.Text) for name in ("kind", "model", "location")),
    *(sql.Column(name, sql.JSON) for name in ("settings", "metrics")),
)


def check() -> None:
    """Fail now, and not after the work that was to be recorded, if the catalogue cannot be used."""
    with _connected(LOADS):
        pass


def record_load(store: str, source: str, file: str, sha256: str, counts: Mapping[str, int], seconds: float) -> str:
    return _insert(LOADS, None, store=store, source=source, file=file, sha256=sha256, seconds=seconds, **counts)


def record_run(
    kind: str,
    model: str,
    location: str | os.PathLike[str],
    settings: Mapping[str, Any],
    metrics: Mapping[str, Any],
    id: str | None = None,
) -> str:
    """Record a run of `train` or `evaluate` and return its id. Give `id` if recorded answers already cite one."""
    return _insert(RUNS, id, kind=kind, model=model, location=str(location), settings=settings, metrics=metrics)


def list_loads() -> list[dict[str, Any]]:
    return _select(LOADS)


def list_runs() -> list[dict[str, Any]]:
    return _select(RUNS)


def _insert(table: sql.Table, id: str | None, **values: Any) -> str:
    id = id or new_id()
    with _connected(table) as connection:
        connection.execute(table.insert().values(id=id, format=FORMAT, created=timestamp(), **values))
    return id


def _select(table: sql.Table) -> list[dict[str, Any]]:
    with _connected(table) as connection:
        return [dict(row) for row in connection.execute(table.select().order_by(table.c.created)).mappings()]


@contextmanager
def _connected(table: sql.Table) -> Iterator[sql.Connection]:
    url: str | sql.URL | None = os.environ.get("KBVQA_CATALOGUE")
    if not url:
        data_dir().mkdir(parents=True, exist_ok=True)
        url = sql.URL.create("sqlite", database=str(data_dir() / "catalogue.sqlite"))
    try:
        url = sql.make_url(url)
    except (sql.exc.ArgumentError, ValueError):  # whose message may quote a password
        raise KbvqaError("KBVQA_CATALOGUE is not a URL like postgresql://user:password@host:5432/name.") from None
    try:
        engine = sql.create_engine(
            url, poolclass=sql.NullPool, json_serializer=lambda value: json.dumps(value, default=str)
        )
        with engine.begin() as connection:
            connection.execute(CreateTable(table, if_not_exists=True))
            yield connection
    except (sql.exc.SQLAlchemyError, ImportError) as error:
        cause = getattr(error, "orig", error)
        raise KbvqaError(f"The catalogue (KBVQA_CATALOGUE) cannot be used: {cause}") from None
