"""RDF, DBpedia's or anyone's: N-Triples and quads, Turtle, and an `rdflib.Graph`."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import polars as pl
import pyoxigraph as ox

from ingest.batch import Batch
from ingest.lines import line_blocks
from ingest.readers import turtle

BATCH_ROWS = 100_000
BASE_IRI = "http://kbvqa.invalid/"
"""Resolves relative IRIs, of which only the last part is kept."""

STATEMENTS = pl.Schema(
    {**dict.fromkeys(["subject", "relation", "target", "language"], pl.String()), "literal": pl.Boolean()}
)
Statement = tuple[str | None, str, str | None, str | None, bool]
"""A row of STATEMENTS. A blank node is None."""

_RDFS, _SKOS = "http://www.w3.org/2000/01/rdf-schema#", "http://www.w3.org/2004/02/skos/core#"
_FOAF, _DBO = "http://xmlns.com/foaf/0.1/", "http://dbpedia.org/ontology/"
LABELS = [f"{_RDFS}label", f"{_SKOS}prefLabel", f"{_SKOS}altLabel", f"{_FOAF}name", f"{_FOAF}nick"]
REDIRECTS = [f"{_DBO}wikiPageRedirects", "http://dbpedia.org/property/redirect"]
_ABOUT_THE_PAGE = r"[/#](?:abstract|comment|seeAlso|sameAs|differentFrom|depiction|thumbnail|homepage|wikiPage\w+)$"
_IN_DBPEDIA = r"^https?://(?:[\w-]+\.)?dbpedia\.org/"
_HELPER_NODE = r"__\d+$"

_IRI = r'<[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*>'
_LITERAL = rf'"[^"\\\r]*"(?:@[A-Za-z]+(?:-[A-Za-z0-9]+)*|\^\^{_IRI})?'
_SIMPLE_LINE = rf"^{_IRI} {_IRI} (?:{_IRI}|{_LITERAL})(?: {_IRI})? ?\.$"
_TURTLE_ONLY = re.compile(r"""^\s*(@prefix|@base|prefix|base)\b|[;,\[]\s*$|\"\"\"|'''""", re.IGNORECASE)


def is_one_statement_a_line(head: str) -> bool:
    """Whether a file that begins so is N-Triples or quads, as DBpedia's `.ttl` files are."""
    lines = [line.strip() for line in head.split("\n")[:-1] if line.strip() and not line.startswith("#")]
    statements = [line for line in lines if line.startswith(("<", "_:")) and line.endswith(".") and " " in line]
    others = set(lines) - set(statements)
    return 2 * len(statements) > len(lines) and not any(map(_TURTLE_ONLY.search, others))


def dbpedia_language(head: str) -> str | None:
    """The language of the DBpedia edition whose resources a file describes, if it does."""
    found = re.search(r"^<https?://(?:([\w-]+)\.)?dbpedia\.org/resource/", head, re.MULTILINE)
    return (found[1] or "en") if found else None


def read_lines(stream: IO[bytes], language: str) -> Iterator[Batch]:
    """Cut up the simple lines in bulk, and leave those with escapes or faults to a real parser."""
    for lines in line_blocks(stream):
        lines.ignore(pl.col("text").str.contains(r"^\s*#"))
        simple = lines.rows["text"].str.contains(_SIMPLE_LINE)
        parsed: list[Statement] = []
        for number, text in lines.rows.filter(~simple).iter_rows():
            try:
                parsed += _parse_line(text)
            except SyntaxError as error:
                lines.rejected.append((number, _fault(error)))
        yield _batch(pl.concat([_cut(lines.rows.filter(simple)), _frame(parsed)]), language, lines.rejected)


def read_turtle(stream: IO[bytes], language: str) -> Iterator[Batch]:
    statements: list[Statement] = []
    rejected: list[tuple[int, str]] = []
    for quad in turtle.parse(stream, BASE_IRI, lambda line, error: rejected.append((line, _fault(error)))):
        statements.append(_statement(quad))
        if len(statements) == BATCH_ROWS:
            yield _batch(_frame(statements), language, [])
            statements = []
    yield _batch(_frame(statements), language, rejected)


def graph_statements(graph: Any) -> pl.DataFrame:
    """The statements of an `rdflib.Graph`, in an order that depends on nothing else."""
    import rdflib

    def value(term: Any) -> str | None:
        return None if isinstance(term, rdflib.BNode) else str(term)

    statements = (
        (value(s), str(p), value(o), getattr(o, "language", None), isinstance(o, rdflib.Literal))
        for s, p, o in graph.triples((None, None, None))
    )
    return _frame(statements).sort(STATEMENTS.names())


def read_statements(statements: pl.DataFrame, language: str) -> Iterator[Batch]:
    yield _batch(statements, language, [])


def _parse_line(text: str) -> list[Statement]:
    try:
        return list(map(_statement, ox.parse(text, ox.RdfFormat.N_QUADS)))
    except SyntaxError:
        return list(map(_statement, ox.parse(text, ox.RdfFormat.TURTLE, base_iri=BASE_IRI)))


def _statement(quad: ox.Quad) -> Statement:
    subject, target = quad.subject, quad.object
    start = subject.value if isinstance(subject, ox.NamedNode) else None
    if isinstance(target, ox.Literal):
        return start, quad.predicate.value, target.value, target.language, True
    return start, quad.predicate.value, target.value if isinstance(target, ox.NamedNode) else None, None, False


def _fault(error: SyntaxError) -> str:
    return re.sub(r"^Parser error [^:]*: ", "", error.msg)


def _frame(statements: Iterable[Statement]) -> pl.DataFrame:
    return pl.DataFrame(list(statements), STATEMENTS, orient="row")


def _cut(lines: pl.DataFrame) -> pl.DataFrame:
    terms = pl.col("text").str.splitn("> ", 3).struct.rename_fields(["subject", "relation", "object"])
    rest = pl.col("object").str.slice(1)
    literal = pl.col("object").str.starts_with('"')
    quoted = rest.str.splitn('"', 2).struct
    return (
        lines.select(terms)
        .unnest("text")
        .select(
            pl.col("subject", "relation").str.slice(1),
            target=pl.when(literal).then(quoted.field("field_0")).otherwise(rest.str.splitn(">", 2).struct[0]),
            language=quoted.field("field_1").str.extract(r"^@([A-Za-z]+)"),
            literal=literal,
        )
    )


def _batch(statements: pl.DataFrame, language: str, rejected: list[tuple[int, str]]) -> Batch:
    """Sort statements into facts, other names of a concept, and what is about pages, not things."""
    subject, relation, target, literal = (pl.col(name) for name in ("subject", "relation", "target", "literal"))
    host = r"(?:en\.)?" if language == "en" else rf"{re.escape(language)}\."
    from_dbpedia = subject.str.contains(_IN_DBPEDIA)
    in_this_edition = subject.str.contains(rf"^https?://(?:{host}dbpedia\.org/|dbpedia\.org/ontology/)")
    names_a_thing = (
        pl.when(from_dbpedia)
        .then(target.str.contains(_IN_DBPEDIA) & ~target.str.contains(_HELPER_NODE))
        .otherwise(~target.str.starts_with("http://www.w3.org/"))
    )
    kept = statements.filter(
        target.is_not_null(),
        ~from_dbpedia | (in_this_edition & ~subject.str.contains(_HELPER_NODE)),
        pl.col("language").is_null() | pl.col("language").str.contains(rf"(?i)^{re.escape(language)}(?:-|$)"),
        literal | names_a_thing,
    )
    labels = kept.filter(relation.is_in(LABELS), literal).select(name=subject, alias=target)
    redirects = kept.filter(relation.is_in(REDIRECTS), ~literal).select(name=target, alias=subject)
    unwanted = [*LABELS, *REDIRECTS, *(name for name in kept["relation"].unique() if re.search(_ABOUT_THE_PAGE, name))]
    triples = kept.remove(relation.is_in(unwanted)).select("subject", "relation", "target")
    return Batch(len(statements) + len(rejected), triples, pl.concat([labels, redirects]), rejected)
