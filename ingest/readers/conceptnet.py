"""ConceptNet: the dump of assertions, and the SQLite database that conceptnet-lite builds from it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import polars as pl

from ingest.batch import Batch
from ingest.lines import Lines, line_blocks
from kb.errors import KbvqaError
from kb.files import printable

DATABASE_BATCH_ROWS = 200_000
_EDGES_OF_A_LANGUAGE = """
    SELECT edge.id, relation.name, start_label.text, end_label.text, edge.etc
    FROM edge
    JOIN relation ON relation.id = edge.relation_id
    JOIN concept start_concept ON start_concept.id = edge.start_id
    JOIN concept end_concept ON end_concept.id = edge.end_id
    JOIN label start_label ON start_label.id = start_concept.label_id
    JOIN label end_label ON end_label.id = end_concept.label_id
    JOIN language ON language.id = start_label.language_id AND language.id = end_label.language_id
    WHERE language.name = :language
"""


def read_assertions(stream: IO[bytes], language: str) -> Iterator[Batch]:
    """Keep the edges with both ends in the language. An ExternalURL edge ends in no language."""
    prefix = f"/c/{language}/"
    for lines in line_blocks(stream):
        text = pl.col("text")
        lines.require(text.str.count_matches("\t", literal=True) == 4, "not the five columns of an assertion")
        lines.rows = lines.rows.filter(text.str.contains(f"\t{prefix}", literal=True))
        lines.split(["edge", "relation", "subject", "target", "details"])
        ends = pl.col("subject", "target")
        lines.rows = lines.rows.filter(pl.all_horizontal(ends.str.starts_with(prefix))).with_columns(
            ends.str.strip_prefix(prefix).str.split_exact("/", 0).struct.field("field_0").name.keep()
        )
        lines.require(pl.col("relation").str.starts_with("/r/"), "no relation in the second column")
        yield _with_details(lines)


def read_database(path: Path, language: str) -> Iterator[Batch]:
    """Read with plain SQL, read-only: conceptnet-lite's own `connect` may start a download of 9 GB."""
    import sqlalchemy as sql

    url = sql.URL.create("sqlite", database=path.absolute().as_uri(), query={"mode": "ro", "uri": "true"})
    schema = {"line": pl.Int64(), **dict.fromkeys(["relation", "subject", "target", "details"], pl.String())}
    try:
        with sql.create_engine(url, poolclass=sql.NullPool).connect() as connection:
            unread = connection.execute(sql.text("SELECT count(*) FROM edge")).scalar_one()
            edges = connection.execute(sql.text(_EDGES_OF_A_LANGUAGE), {"language": language})
            for rows in edges.partitions(DATABASE_BATCH_ROWS):
                unread -= len(rows)
                yield _with_details(Lines(pl.DataFrame(list(map(tuple, rows)), schema, orient="row"), len(rows)))
            yield Batch(unread)
    except sql.exc.DBAPIError as error:
        raise KbvqaError(f"{path} is not a sound conceptnet-lite database: {error.orig}.") from None


def _with_details(lines: Lines) -> Batch:
    """Pick the weight and the sentence out of the JSON, which is much quicker than parsing all of it."""

    def after(key: str) -> pl.Expr:
        return pl.col("details").str.split_exact(f'"{key}":', 1).struct.field("field_1")

    lines.rows = lines.rows.with_columns(
        weight=after("weight").str.extract(r"^ ?([-+.\deE]+)[,}]").cast(pl.Float64, strict=False),
        text=after("surfaceText").str.extract(r'^ ?"((?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)"'),
    )
    lines.require(pl.col("weight").is_finite(), "no weight in the JSON column")
    text = lines.rows["text"]
    escaped = text.filter(text.str.contains("\\", literal=True))
    unescaped = {raw: printable(json.loads(f'"{raw}"', strict=False)) for raw in escaped}
    sentence = pl.col("text").replace(unescaped).str.replace_many(["[[", "]]"], ["", ""])
    return lines.batch(lines.rows.select("subject", "relation", "target", "weight", sentence))
