"""A user's own facts in a table: CSV, TSV or JSON Lines."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from ingest.batch import Batch
from ingest.lines import Lines
from kb.facts import MAX_NAME_LENGTH
from kb.relations import canonical_relation, is_listed
from kb.tables import read_table

COLUMNS = {
    "subject": ("head", "start", "from", "entity1", "e1", "subj", "s", "source"),
    "relation": ("predicate", "relationship", "rel", "property", "pred", "r", "p"),
    "target": ("object", "tail", "end", "to", "entity2", "e2", "obj", "value", "o", "t"),
    "weight": ("score", "confidence"),
    "text": ("sentence",),
}


def read(path: Path, language: str) -> Iterator[Batch]:
    """The facts are taken to be in the store's language."""
    rejected: list[tuple[int, str]] = []
    rows = read_table(
        path,
        COLUMNS,
        optional=("weight", "text"),
        reject=lambda line, fault: rejected.append((line, fault)),
        headerless=_look_like_triples,
    )
    lines = Lines(rows, len(rows) + len(rejected), rejected)
    lines.ignore(pl.col("subject").str.starts_with("# "))
    for part in ("subject", "relation", "target"):
        lines.require(pl.col(part) != "", f"the {part} is empty")
        lines.require(
            pl.col(part).str.len_chars() <= MAX_NAME_LENGTH, f"the {part} is over {MAX_NAME_LENGTH} characters"
        )
    # No weight runs to thousands, so a comma is a decimal mark.
    weight = pl.col("weight").replace("", "1").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    lines.require(weight.is_finite(), "the weight is not a number")
    yield lines.batch(lines.rows.select("subject", "relation", "target", weight, pl.col("text").replace("", None)))


def _look_like_triples(rows: list[list[str]]) -> bool:
    """With no header, the first full row must show a known relation, or one that recurs. Else it may be a header."""
    relations = [canonical_relation(row[1])[0] for row in rows if len(row) >= 3 and all(row[:3])]
    return bool(relations) and (is_listed(relations[0]) or relations[0] in relations[1:])


def has_header(head: str) -> bool:
    """Whether a file's first line or object names the three columns, which makes it a table whatever its suffix."""
    first = head.partition("}")[0] if re.match(r"\s*\[\s*\{", head) else head.lstrip().partition("\n")[0]
    words = set(re.findall(r'(?:^|[\t\n,;|{])[ "]*(\w+)[ "]*(?=[\t,;|:\r]|$)', first.lower()))
    return all(words & {part, *COLUMNS[part]} for part in ("subject", "relation", "target"))
