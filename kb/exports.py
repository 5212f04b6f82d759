"""Writing an audit's rows as CSV, JSON or PROV-O."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from kb.errors import KbvqaError
from kb.store.engine import Row

EXPORT_FORMATS = ("csv", "json", "prov")
NAMESPACE = "urn:kbvqa:"

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ANSWER_COLUMNS = ("question", "answer", "confidence", "unsure", "expected", "correct", "run", "revision")
_FACT_COLUMNS = ("subject", "relation", "target", "retracted")
_SUPPORT_COLUMNS = ("rank", "weight", "effect", "word")


def export(rows: Sequence[Row], format: str) -> str:
    match format:
        case "csv":
            return _to_csv(rows)
        case "json":
            return json.dumps(rows, indent=2, ensure_ascii=False, default=str) + "\n"
        case "prov":
            return _to_prov(rows)
    raise KbvqaError(f"There is no export format {format!r}. Choose from: {', '.join(EXPORT_FORMATS)}.")


def _to_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    if rows:
        csv.writer(text).writerows(map(_cell, cells) for cells in (rows[0], *(row.values() for row in rows)))
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    # An apostrophe keeps a spreadsheet from running a question as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _to_prov(rows: Sequence[Row]) -> str:
    """Turtle in which an answer derives from its facts, and a fact from its sources."""
    from rdflib import PROV, RDF, XSD, Graph, Literal, Namespace, URIRef

    ours = Namespace(NAMESPACE)
    graph = Graph()
    graph.bind("kbvqa", ours)

    def node(kind: str, key: str, prov_class: URIRef, row: Row, columns: Sequence[str] = ()) -> URIRef:
        iri = ours[f"{kind}:{quote(str(key), safe='')}"]
        graph.add((iri, RDF.type, prov_class))
        graph.add((iri, RDF.type, ours[kind.capitalize()]))
        for column in columns:
            if row.get(column) is not None:
                graph.add((iri, ours[column], Literal(row[column])))
        return iri

    for row in rows:
        if not {"answer_id", "fact_id"} & row.keys():
            raise KbvqaError("PROV-O needs rows with an answer_id or a fact_id column. Export these as csv or json.")
        answer_id, fact_id = row.get("answer_id"), row.get("fact_id")
        if fact_id:
            fact = node("fact", fact_id, PROV.Entity, row, _FACT_COLUMNS)
            for source in row.get("sources") or ():
                graph.add((fact, PROV.hadPrimarySource, node("source", source, PROV.Entity, row)))
        if answer_id:
            answer = node("answer", answer_id, PROV.Entity, row, _ANSWER_COLUMNS)
            asking = node("asking", answer_id, PROV.Activity, row)
            graph.add((answer, PROV.wasGeneratedBy, asking))
            if row.get("created"):
                graph.add((answer, PROV.generatedAtTime, Literal(row["created"], datatype=XSD.dateTime)))
            if row.get("model"):
                model = node("model", row.get("weights_sha256") or row["model"], PROV.SoftwareAgent, row, ["model"])
                graph.add((asking, PROV.wasAssociatedWith, model))
            if row.get("image_sha256"):
                graph.add((asking, PROV.used, node("image", row["image_sha256"], PROV.Entity, row, ["image"])))
        if answer_id and fact_id:
            support = node("support", f"{answer_id}-{fact_id}", PROV.Derivation, row, _SUPPORT_COLUMNS)
            graph.add((answer, PROV.wasDerivedFrom, fact))
            graph.add((answer, PROV.qualifiedDerivation, support))
            graph.add((support, PROV.entity, fact))
    return graph.serialize(format="turtle")
