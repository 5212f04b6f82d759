"""WebChild's part-whole, property, comparative and spatial files. All are tab-separated, with no quoting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import polars as pl

from ingest.batch import Batch
from ingest.lines import line_blocks

_PROPERTY_COLUMNS = "x_disambi attr y_disambi x y freq numsources numpatterns source score higher_attr"
_PROPERTY_ROW = re.compile(r"[^\t]+#n#\d+\t[^\t]*\t[^\t]+#[as]#\d+\t[^\t]+\t[^\t]+\t\d+\t")
_SPATIAL_ROW = re.compile(r"[^\t]+#n#\d+\t[^\t]+#n#\d+\t[^\t]* :\d+")


@dataclass(frozen=True)
class Layout:
    columns: list[str]
    has_header: bool
    subject: str
    relation: pl.Expr
    target: str


def find_layout(head: str) -> Layout | None:
    """The layout of a file that begins so. Where the order of columns is in doubt, only a header can settle it."""
    first, second, *_ = [*head.split("\n", 2), ""]
    header = [name.strip().lstrip("#").lower() for name in first.split("\t")]
    names = set(header)
    if len(names) == len(header):
        if {"to_word", "relation", "from_word"} <= names:
            return Layout(header, True, "to_word", pl.col("relation"), "from_word")
        if {"x", "attr", "y"} <= names:
            return Layout(header, True, "x", pl.lit("HasProperty"), "y")
        if {"x", "r", "y"} <= names:
            return Layout(header, True, "x", _comparison("direction" in names), "y")
    if _PROPERTY_ROW.match(first):
        return Layout(_PROPERTY_COLUMNS.split(), False, "x", pl.lit("HasProperty"), "y")
    if _SPATIAL_ROW.match(first) or _SPATIAL_ROW.match(second):
        columns = ["thing", "place", "prepositions", "score"]
        return Layout(columns, not _SPATIAL_ROW.match(first), "thing", pl.lit("AtLocation"), "place")
    return None


def read(stream: IO[bytes], language: str, layout: Layout) -> Iterator[Batch]:
    for lines in line_blocks(stream):
        if layout.has_header:
            lines.ignore(pl.col("line") == 1)
        lines.split(layout.columns)
        scored = "score" in layout.columns
        lines.rows = lines.rows.select(
            "line",
            subject=layout.subject,
            relation=layout.relation,
            target=layout.target,
            weight=pl.col("score").str.strip_chars().cast(pl.Float64, strict=False) if scored else 1.0,
        )
        lines.require(pl.all_horizontal(pl.col("subject", "relation", "target").is_not_null()), "too few columns")
        lines.require(pl.col("weight").is_finite(), "the score is missing or is not a number")
        yield lines.batch(lines.rows.drop("line"))


def _comparison(has_direction: bool) -> pl.Expr:
    """`r` may be a phrase (`be faster than`), a comparative (`faster`) or an adjective with a direction."""
    r = pl.col("r").str.strip_chars().str.replace_all(r"#[a-z]#\d+", "")
    backward = pl.col("direction").str.contains(r"^(?i)[rb-]") if has_direction else pl.lit(False)
    return (
        pl.when(r.str.contains(r"[ _#]than$|#[fr]$"))
        .then(r)
        .when(r.str.contains(r"er$|^(?:more|less)[ _]|^worse$"))
        .then(r + " than")
        .otherwise(r + pl.when(backward).then(pl.lit("#r")).otherwise(pl.lit("#f")))
    )
