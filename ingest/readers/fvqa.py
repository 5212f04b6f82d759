"""FVQA's fact file: one JSON object of facts from ConceptNet, DBpedia and WebChild."""

import json
from collections.abc import Iterator
from typing import IO

import polars as pl

from ingest.batch import TRIPLES, Batch
from kb.errors import KbvqaError
from kb.files import printable


def read(stream: IO[bytes], language: str) -> Iterator[Batch]:
    """A rejected fact's line number is its place in the file."""
    try:
        entries = list(json.load(stream).values())
    except (ValueError, AttributeError, RecursionError) as error:
        raise KbvqaError(f"This is not the one JSON object of an FVQA fact file: {error}") from None

    triples, rejected = [], []
    for place, entry in enumerate(entries, 1):
        parts = [entry.get(key) for key in ("e1", "r", "e2")] if isinstance(entry, dict) else [None]
        if not all(isinstance(part, str) for part in parts):
            rejected.append((place, "a fact without e1, r and e2"))
        elif any(part != printable(str(part)) for part in parts):
            rejected.append((place, "not valid UTF-8"))
        else:
            surface = printable(str(entry.get("surface")))
            triples.append((*parts, surface if "[[" in surface else None, 1.0))
    frame = pl.DataFrame(triples, TRIPLES, orient="row")
    yield Batch(
        len(entries), frame.with_columns(pl.col("text").str.replace_many(["[[", "]]"], ["", ""])), rejected=rejected
    )
