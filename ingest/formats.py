"""Telling from a file's first bytes and its name which reader it needs, and which source it belongs to."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from ingest.batch import Batch
from ingest.progress import reading
from ingest.readers import conceptnet, fvqa, rdf, triples, webchild
from kb.errors import KbvqaError
from kb.files import decompressed, plain_name

FORMATS = ("conceptnet", "conceptnet-lite", "dbpedia", "rdf", "webchild", "fvqa", "triples")
HEAD_BYTES = 1 << 16
RDF_LINE_SUFFIXES = (".nt", ".nq", ".tql")
TURTLE_SUFFIXES = (".ttl", ".trig", ".n3")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson")


class UnknownFormatError(KbvqaError):
    """Ends a load if the file was named, but not if it merely lies in a folder."""


@dataclass(frozen=True)
class Dump:
    """Something to load."""

    file: str
    source: str
    sha256: str
    read: Callable[[str], Iterator[Batch]]
    """Takes the store's language."""
    language: str | None = None
    """The one language that the file can give, where that is known."""


def identify(path: Path, format: str | None = None) -> Dump:
    with decompressed(path) as stream:
        head = stream.read(HEAD_BYTES).decode("utf-8-sig", "replace")
    name = plain_name(path)
    if name.suffix not in (".html", ".htm") and re.match(r"(?is)\s*(<(\?xml|!--).*?>\s*)*<(!doctype |html[\s>])", head):
        raise KbvqaError(f"{path} is a web page, not a file of facts. Perhaps its download failed.")
    format = format or _format_of(name, head)
    if format is None:
        raise UnknownFormatError(f"{path} is of no known format. If it is one of {', '.join(FORMATS)}, give --format.")

    with path.open("rb") as raw:
        dump = partial(Dump, str(path), sha256=hashlib.file_digest(raw, "sha256").hexdigest())
    match format:
        case "conceptnet":
            return dump(source="conceptnet", read=partial(_streamed, path, conceptnet.read_assertions))
        case "conceptnet-lite":
            return dump(source="conceptnet", read=partial(conceptnet.read_database, path))
        case "dbpedia" | "rdf":
            by_line = name.suffix in RDF_LINE_SUFFIXES or rdf.is_one_statement_a_line(head)
            edition = rdf.dbpedia_language(head)
            read = partial(_streamed, path, rdf.read_lines if by_line else rdf.read_turtle)
            return dump(source="dbpedia" if edition or format == "dbpedia" else name.stem, read=read, language=edition)
        case "webchild":
            if (layout := webchild.find_layout(head)) is None:
                raise KbvqaError(f"{path} begins with no header or row of a known WebChild file.")
            read = partial(_streamed, path, partial(webchild.read, layout=layout))
            return dump(source="webchild", read=read, language="en")
        case "fvqa":
            return dump(source="fvqa", read=partial(_streamed, path, fvqa.read), language="en")
    return dump(source=name.stem, read=partial(triples.read, path))


def identify_graph(graph: Any) -> Dump:
    statements = rdf.graph_statements(graph)
    edition = rdf.dbpedia_language("\n".join(f"<{subject}>" for subject in statements["subject"].head(1000)))
    digest = hashlib.sha256(statements.write_ndjson().encode()).hexdigest()
    read = partial(rdf.read_statements, statements)
    return Dump("rdflib.Graph", "dbpedia" if edition else "graph", digest, read, edition)


def _format_of(name: Path, head: str) -> str | None:
    if head.startswith("SQLite format 3"):
        return "conceptnet-lite"
    if re.search(r"(?m)^/a/\[[^\t]*\t/r/", head):
        return "conceptnet"
    if name.suffix in RDF_LINE_SUFFIXES + TURTLE_SUFFIXES or rdf.is_one_statement_a_line(head):
        return "rdf"
    if webchild.find_layout(head):
        return "webchild"
    if re.match(r'\s*\{\s*"[^"]*"\s*:\s*\{', head) and '"e1"' in head:
        return "fvqa"
    return "triples" if name.suffix in TABLE_SUFFIXES or triples.has_header(head) else None


def _streamed(path: Path, reader: Callable[[IO[bytes], str], Iterator[Batch]], language: str) -> Iterator[Batch]:
    with reading(path) as raw, decompressed(path, raw) as stream:
        try:
            yield from reader(stream, language)
        except KbvqaError as error:
            raise KbvqaError(f"{path}: {error}") from None
