"""Generated dumps in the layouts of ConceptNet 5.7 and DBpedia 2016-10, of any size."""

import bz2
import gzip
from pathlib import Path

import numpy as np
import polars as pl

CONCEPTS_PER_FACT = 1.2 / 3.4
"""As in the English part of ConceptNet."""
BLOCK_ROWS = 34_000

_SYLLABLES = [consonant + vowel for consonant in "bcdfghjklmnprstvwz" for vowel in "aeiou"]
_RELATIONS = ["RelatedTo"] * 5 + ["FormOf", "IsA", "Synonym", "HasContext", "UsedFor"]
_DETAILS = (
    '{"dataset": "/d/wiktionary/en", "license": "cc:by-sa/4.0", "sources": [{"contributor": '
    '"/s/resource/wiktionary/en", "process": "/s/process/wikiparsec/2"}], '
)
_DBR, _DBO = "<http://dbpedia.org/resource/", "<http://dbpedia.org/ontology/"


def concept(numbers: np.ndarray) -> pl.Expr:
    """A distinct made-up term for each number: one word, or two joined by an underscore."""
    base = len(_SYLLABLES)
    scrambled = numbers * 40_548_371 % base**4  # so that the file compresses no better than a real one
    parts = [pl.Series(_SYLLABLES).gather(scrambled // base**place % base) for place in range(4)]
    joint = pl.Series(["", "_" + _SYLLABLES[0]]).gather(numbers % 2)
    return pl.lit(parts[0] + parts[1] + joint + parts[2] + parts[3])


def write_conceptnet(path: Path, english: int, foreign_per_english: int = 0) -> Path:
    """Blocks of English rows, each followed by the same block of foreign rows, which is compressed only once."""
    foreign = _assertions(0, BLOCK_ROWS * foreign_per_english, english, "fr") if foreign_per_english else b""
    with path.open("wb") as file:
        for start in range(0, english, BLOCK_ROWS):
            file.write(_assertions(start, min(BLOCK_ROWS, english - start), english, "en") + foreign)
    return path


def write_dbpedia(path: Path, rows: int) -> Path:
    """Types, categories, objects, literals and labels in equal parts. One name in 25 is not ASCII."""
    subjects, targets = _ends(0, rows, rows)
    name = pl.format("{}{}", concept(subjects).str.to_titlecase(), _choose(["é", *[""] * 24], subjects))
    other = concept(targets).str.to_titlecase()
    kind = np.arange(rows) * 5 // rows
    objects = [
        pl.format(f"<http://www.w3.org/1999/02/22-rdf-syntax-ns#type> {_DBO}{{}}>", concept(targets % 500 * 2)),
        pl.format(f"<http://purl.org/dc/terms/subject> {_DBR}Category:{{}}>", other),
        pl.format(f"{_DBO}birthPlace> {_DBR}{{}}>", other),
        pl.format(f'{_DBO}height> "{{}}"^^<http://www.w3.org/2001/XMLSchema#double>', pl.Series(targets % 900 / 4)),
        pl.format('<http://www.w3.org/2000/01/rdf-schema#label> "{}"@en', name.str.replace("_", " ")),
    ]
    rest = pl.coalesce(pl.when(pl.Series(kind == number)).then(text) for number, text in enumerate(objects))
    path.write_bytes(bz2.compress(_text(pl.format(f"{_DBR}{{}}> {{}} .", name, rest))))
    return path


def _ends(start: int, rows: int, facts: int) -> tuple[np.ndarray, np.ndarray]:
    """Every concept is a subject, and a few are very common targets."""
    concepts = round(facts * CONCEPTS_PER_FACT)
    subjects = np.arange(start, start + rows) % concepts
    targets = (concepts * np.random.default_rng(start).random(rows) ** 3).astype(np.int64)
    return subjects, np.where(targets == subjects, (targets + 1) % concepts, targets)


def _assertions(start: int, rows: int, facts: int, language: str) -> bytes:
    subjects, targets = _ends(start, rows, facts)
    choices = np.random.default_rng(start + 1).integers(1000, size=rows)
    relation = "/r/" + _choose(_RELATIONS, choices)
    subject = f"/c/{language}/" + concept(subjects) + _choose(["", "/n", "/n/wikt/en_1"], choices)
    # A third of the foreign rows are translations, with one English end.
    target = "/c/" + _choose([language, language, "en"], choices // 3) + "/" + concept(targets)
    sentence = pl.format('"surfaceText": "[[{}]] is related to [[{}]]", ', concept(subjects), concept(targets))
    surface = pl.when(pl.Series(choices % 7 == 0)).then(sentence).otherwise(pl.lit(""))
    weight = pl.Series(np.where(choices < 800, 1.0, choices / 400))
    details = pl.concat_str(pl.lit(_DETAILS), surface, pl.lit('"weight": '), weight, pl.lit("}"))
    edge = pl.format("/a/[{}/,{}/,{}/]", relation, subject, target)
    return gzip.compress(_text(pl.concat_str(edge, relation, subject, target, details, separator="\t")), 4)


def _choose(options: list[str], numbers: np.ndarray) -> pl.Expr:
    return pl.lit(pl.Series(options).gather(numbers % len(options)))


def _text(lines: pl.Expr) -> bytes:
    return (pl.select(lines.str.join("\n")).item() + "\n").encode()
