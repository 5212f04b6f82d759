"""The loaders that kbvqa's is measured beside. Each starts from the compressed file."""

import bz2
import contextlib
import gzip
import io
import json
import os
import shutil
from itertools import islice
from pathlib import Path

import conceptnet_lite.db
import neo4j
import rdflib

from kb.facts import fact_id

BATCH_ROWS = 10_000
_MERGE = """
    UNWIND $rows AS row
    MERGE (s:Concept {name: row.subject})
    MERGE (t:Concept {name: row.target})
    MERGE (f:Fact {id: row.id})
    SET f.relation = row.relation, f.weight = row.weight, f.text = row.text, f.sources = ['conceptnet'],
        f.retracted = false
    MERGE (f)-[:SUBJECT]->(s)
    MERGE (f)-[:TARGET]->(t)
"""


def with_conceptnet_lite(dump: Path) -> None:
    unpacked = dump.with_suffix("")
    with gzip.open(dump) as source, unpacked.open("wb") as target:
        shutil.copyfileobj(source, target)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        conceptnet_lite.db.load_dump_to_db(unpacked, dump.with_suffix(".db"))


def parse_with_rdflib(dump: Path) -> None:
    with bz2.open(dump) as stream:
        rdflib.Graph().parse(stream, format="nt")


def with_unwind_merge(dump: Path, address: str) -> None:
    """Into a database that already has kbvqa's uniqueness constraints, and so its indexes."""
    with connect(address) as driver, gzip.open(dump, "rt", encoding="utf-8") as lines:
        while rows := [_row(line) for line in islice(lines, BATCH_ROWS)]:
            driver.execute_query(_MERGE, rows=rows)


def connect(address: str) -> neo4j.Driver:
    return neo4j.GraphDatabase.driver(address, auth=(os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]))


def wipe(address: str) -> None:
    with connect(address) as driver, driver.session() as session:
        session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 10000 ROWS").consume()


def _row(line: str) -> dict[str, object]:
    _, relation, start, end, details = line.split("\t")
    subject, target = (node.split("/")[3].replace("_", " ") for node in (start, end))
    relation, about = relation.removeprefix("/r/"), json.loads(details)
    text = about.get("surfaceText") or f"{subject} {relation} {target}"
    names = {"subject": subject, "relation": relation, "target": target}
    return {"id": fact_id(subject, relation, target), "weight": about["weight"], "text": text, **names}
