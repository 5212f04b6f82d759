"""Reading the live facts: those not retracted that a complete load gave."""

from dataclasses import fields

import polars as pl

from kb.facts import Fact
from kb.store.engine import Transaction, read_meta
from kb.store.graph import Changes, Load, Snapshot
from kb.store.origins import Sources, alias_items, schema_of, settle

FACT_COLUMNS = pl.Schema(dict.fromkeys(["id", "subject", "relation", "target", "origins"], pl.String()))
_ENDS = "MATCH (s:Concept)<-[:SUBJECT]-(f)-[:TARGET]->(t:Concept) RETURN f.id, s.name, f.relation, t.name, f.origins"


def complete_loads(transaction: Transaction) -> list[Load]:
    columns = ", ".join(f"l.{field.name} AS {field.name}" for field in fields(Load))
    rows = transaction.rows(f"MATCH (l:Load) WHERE l.status = 'complete' RETURN {columns} ORDER BY source, file, id")
    return [Load(**row) for row in rows]


def counting_sources(transaction: Transaction) -> dict[str, str]:
    return {load.id: load.source for load in complete_loads(transaction)}


def count_facts(transaction: Transaction) -> int:
    groups = transaction.frame(
        "MATCH (f:Fact) WHERE NOT f.retracted RETURN f.origins, count(*)",
        pl.Schema({"origins": pl.String(), "count": pl.Int64()}),
    )
    return int(_given(groups, counting_sources(transaction))["count"].sum())


def find_facts(transaction: Transaction, ids: list[str], sources: Sources) -> list[Fact]:
    """The live facts among `ids`."""
    wanted = pl.DataFrame({"id": ids}, schema_of("Fact", "id"))
    found = transaction.frame(f"MATCH (f:Fact {{id: $id}}) WHERE NOT f.retracted {_ENDS}", FACT_COLUMNS, wanted)
    return [Fact(sources=tuple(row.pop("sources")), **row) for row in _given(found, sources).sort("id").to_dicts()]


def aliased_concepts(transaction: Transaction) -> pl.DataFrame:
    return transaction.frame(
        "MATCH (c:Concept) WHERE c.alias_origins <> '' RETURN c.name, c.alias_origins",
        schema_of("Concept", "name", "alias_origins"),
    )


def snapshot(transaction: Transaction) -> Snapshot:
    while True:
        revision = read_meta(transaction)["revision"]
        sources = counting_sources(transaction)
        facts = transaction.frame(f"MATCH (f:Fact) WHERE NOT f.retracted {_ENDS}", FACT_COLUMNS)
        aliases = alias_items(aliased_concepts(transaction), sources).select("name", "alias").unique()
        # A Neo4j transaction sees what others commit while it runs.
        if read_meta(transaction)["revision"] == revision:
            return Snapshot(revision, _given(facts, sources).sort("id"), aliases.sort("name", "alias"))


def changes_since(transaction: Transaction, revision: str) -> Changes | None:
    while True:
        current = read_meta(transaction)["revision"]
        edits = transaction.rows(
            "MATCH (e:Edit) RETURN e.previous AS previous, e.revision AS revision, e.fact AS fact, e.was_live AS live"
        )
        following = {edit["previous"]: edit for edit in edits}
        was_live: dict[str, bool] = {}
        reached = revision
        while edit := following.get(reached):
            was_live.setdefault(edit["fact"], edit["live"])
            reached = edit["revision"]
        added = find_facts(transaction, list(was_live), counting_sources(transaction))
        if read_meta(transaction)["revision"] == current:
            removed = sorted(id for id, live in was_live.items() if live)
            return Changes(current, added, removed) if reached == current else None


def _given(facts: pl.DataFrame, sources: Sources) -> pl.DataFrame:
    return settle(facts, sources).filter(pl.col("origins") != "").drop("origins")
