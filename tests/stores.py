"""Fixtures that give a test an empty store on each engine, and what tests need to fill and compare stores."""

import os
import subprocess
import sys

import pytest

from benchmarks.plain.loaders import wipe
from kb.store import open_store

WHOLE_GRAPH = [
    "MATCH (c:Concept) RETURN c.name, c.aliases, c.alias_origins ORDER BY c.name",
    "MATCH (s:Concept)<-[:SUBJECT]-(f:Fact)-[:TARGET]->(t:Concept) "
    "RETURN f.id, s.name, f.relation, t.name, f.weight, f.sources, f.text, f.retracted, f.origins ORDER BY f.id",
    "MATCH (f:Fact) RETURN count(*) AS facts",
    "MATCH (l:Load) RETURN l.id, l.source, l.sha256, l.status, l.read ORDER BY l.id",
]


@pytest.fixture
def neo4j_address():
    """An emptied database on the test server."""
    if not (address := os.environ.get("KBVQA_TEST_NEO4J")):
        pytest.skip("no Neo4j server: run the tests as `scripts/neo4j.sh python -m pytest`")
    wipe(address)
    return address


@pytest.fixture(params=["embedded", "neo4j"])
def location(request, tmp_path):
    return request.getfixturevalue("neo4j_address") if request.param == "neo4j" else str(tmp_path / "store")


@pytest.fixture
def store(location):
    with open_store(location, create=True) as store:
        yield store


def write_facts(path, *rows):
    """A CSV file of rows like `cat,IsA,animal` or `cat,IsA,animal,2.5`."""
    path.write_text("\n".join(["subject,relation,target,weight", *rows]) + "\n", encoding="utf-8")
    return path


def live(store):
    """What retrieval sees, as (subject, relation, target)."""
    return set(store.snapshot().facts.select("subject", "relation", "target").iter_rows())


def whole_graph(store):
    """Every concept, fact and load, whether live or not."""
    return [store.query(query) for query in WHOLE_GRAPH]


def run_load(*arguments):
    command = [sys.executable, "-m", "ingest.load_kb", "--no-index", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)
