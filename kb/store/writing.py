"""Changing the facts.

A large change may span many transactions. It takes effect in the one that sets a load's status and the revision, and
the next change clears away whatever an interrupted one left.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import polars as pl

from kb.answers import new_id, timestamp
from kb.errors import KbvqaError
from kb.facts import Fact, relation_words
from kb.store.engine import Transaction, read_meta
from kb.store.graph import Load, require_language
from kb.store.origins import Sources, alias_items, gather_aliases, schema_of, settle
from kb.store.reading import aliased_concepts, counting_sources, find_facts
from kb.store.schema import key_of

PART_ROWS, MOST_PARTS = 900_000, 16
"""A load is merged in parts to save memory. Each part reads all the rows again, so their number has a limit."""
USER = Load(id="user", source="user")
"""Stands for the facts that were added one at a time."""


def add_fact(transaction: Transaction, fact: Fact) -> Fact:
    sources = _begin(transaction)
    before = find_facts(transaction, [fact.id], sources)
    if USER.id not in sources:
        _create_loads(transaction, [USER], "complete")
        sources[USER.id] = USER.source
    entry = pl.DataFrame([fact]).drop("sources").with_columns(text=pl.lit(None, pl.String), load=pl.lit(USER.id))
    transaction.rows("MATCH (f:Fact {id: $id}) WHERE f.removed SET f.removed = false, f.retracted = false", id=fact.id)
    with_ends = pl.DataFrame({"name": sorted({fact.subject, fact.target})})
    _merge_concepts(transaction, with_ends, alias_items(pl.DataFrame(schema=schema_of("Concept")), {}), sources)
    _merge_facts(transaction, entry, lookup(transaction, "Fact", entry, "origins"), sources)
    after = find_facts(transaction, [fact.id], sources)
    if after != before:
        _log_edit(transaction, fact.id, was_live=bool(before))
    return after[0]


def remove_fact(transaction: Transaction, id: str) -> Fact:
    found = find_facts(transaction, [id], _begin(transaction))
    if not found:
        raise KbvqaError(f"No live fact has the id {id!r}. `kbvqa facts search` shows ids.")
    transaction.rows("MATCH (f:Fact {id: $id}) SET f.removed = true, f.retracted = true", id=id)
    _log_edit(transaction, id, was_live=True)
    return found[0]


def add_loads(
    transaction: Transaction, loads: Sequence[Load], facts: pl.LazyFrame, aliases: pl.LazyFrame, language: str
) -> Counter[str]:
    sources = _begin(transaction)
    if sources:
        require_language(read_meta(transaction)["language"], language)
    added: Counter[str] = Counter()
    new_loads = [load for load in loads if load.id not in sources]
    if not new_loads:
        return added
    sources |= {load.id: load.source for load in new_loads}
    _create_loads(transaction, new_loads, "loading")
    transaction.commit_and_continue()
    transaction.bulk = True
    names = pl.concat([facts.select(name="subject"), facts.select(name="target"), aliases.select("name")]).unique()
    added += _merge_concepts(transaction, names.collect(), aliases.collect(), sources)
    known = lookup(transaction, "Fact", facts.select("id").collect(), "origins")
    parts = min(MOST_PARTS, 1 + facts.select(pl.len()).collect().item() // PART_ROWS)
    for part in range(parts):
        entries = facts.filter(pl.col("id").hash() % parts == part)
        added += _merge_facts(transaction, entries.collect(), known, sources)
    transaction.commit_and_continue()
    transaction.rows("MATCH (l:Load) WHERE l.status = 'loading' SET l.status = 'complete'")
    transaction.rows("MATCH (m:Meta) SET m.language = $language", language=language)
    _start_afresh(transaction)
    return added


def unload(transaction: Transaction, source: str) -> int:
    known = set(_begin(transaction).values())
    if source not in known:
        raise KbvqaError(f"The store has no source {source!r}. It has: {', '.join(sorted(known)) or 'none'}.")
    transaction.rows("MATCH (l:Load) WHERE l.source = $source SET l.status = 'unloading'", source=source)
    _start_afresh(transaction)
    return _withdraw_unfinished(transaction)


def _begin(transaction: Transaction) -> dict[str, str]:
    _withdraw_unfinished(transaction)
    return counting_sources(transaction)


def _log_edit(transaction: Transaction, fact_id: str, was_live: bool) -> None:
    transaction.rows(
        "MATCH (m:Meta) CREATE (:Edit {previous: m.revision, revision: $revision, fact: $fact, was_live: $was_live}) "
        "SET m.revision = $revision",
        revision=new_id(),
        fact=fact_id,
        was_live=was_live,
    )


def _start_afresh(transaction: Transaction) -> None:
    """Write a revision that no chain of edits leads to."""
    transaction.rows("MATCH (e:Edit) DELETE e")
    transaction.rows("MATCH (m:Meta) SET m.revision = $revision", revision=new_id())


def _create_loads(transaction: Transaction, loads: Sequence[Load], status: str) -> None:
    rows = [asdict(load) | {"status": status, "created": timestamp()} for load in loads]
    transaction.create_nodes("Load", pl.DataFrame(rows, schema_of("Load")))


def lookup(transaction: Transaction, label: str, keys: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Some properties of the nodes that have these keys."""
    key = key_of(label)
    schema = schema_of(label, key, *columns)
    returned = ", ".join(f"n.{name}" for name in schema)
    if len(keys) > 1000 and transaction.rows(f"MATCH (n:{label}) RETURN count(*) AS n")[0]["n"] < len(keys):
        return transaction.frame(f"MATCH (n:{label}) RETURN {returned}", schema).join(keys, on=key, how="semi")
    return transaction.frame(
        f"MATCH (n:{label} {{{key}: ${key}}}) RETURN {returned}", schema, keys.select(key).unique()
    )


def _merge_concepts(
    transaction: Transaction, names: pl.DataFrame, aliases: pl.DataFrame, sources: Sources
) -> Counter[str]:
    """Create the concepts that are missing, give all their aliases, and count the aliases that are new."""
    known = lookup(transaction, "Concept", names, "alias_origins")
    for batch in transaction.batches(gather_aliases(names.join(known, on="name", how="anti"), aliases)):
        transaction.create_nodes("Concept", batch)
    renamed = known.join(aliases, on="name", how="semi")
    held = alias_items(renamed, sources)
    _set_aliases(transaction, renamed, pl.concat([held, aliases.select(held.columns)]))
    return _by_load(aliases.unique(["name", "alias"], keep="first").join(held, on=["name", "alias"], how="anti"))


def _merge_facts(
    transaction: Transaction, entries: pl.DataFrame, known: pl.DataFrame, sources: Sources
) -> Counter[str]:
    """Create the facts that are not `known`, add origins to the others, and count those that no load had given."""
    facts = _one_row_a_fact(entries)
    new = settle(facts.join(known, on="id", how="anti", maintain_order="left"), sources)
    transaction.create_facts(new.drop("load").with_columns(retracted=False, removed=False))
    both = known.join(facts.select("id", "load", added="origins"), on="id")
    _set_origins(transaction, both.select("id", origins=pl.concat_str("origins", "added", separator=" ")), sources)
    return _by_load(new) + _by_load(both.filter(pl.col("origins") == ""))


def _by_load(rows: pl.DataFrame) -> Counter[str]:
    return Counter(dict(rows["load"].value_counts().iter_rows()))


def _one_row_a_fact(entries: pl.DataFrame) -> pl.DataFrame:
    entries = entries.with_columns(origins=pl.concat_str("load", "weight", separator="=")).drop("weight")
    repeated = entries["id"].is_duplicated()  # few are, and grouping text is slow
    merged = (
        entries.filter(repeated)
        .group_by("id")
        .agg(
            pl.col("subject", "relation", "target", "load").first(),
            pl.col("text").min(),
            pl.col("origins").str.join(" "),
        )
    )
    words = {relation: relation_words(relation) for relation in entries["relation"].unique()}
    sentence = pl.concat_str("subject", pl.col("relation").replace(words), "target", separator=" ")
    facts = pl.concat([entries.filter(~repeated), merged.select(entries.columns)])
    return facts.with_columns(pl.col("text").fill_null(sentence))


def _set_aliases(transaction: Transaction, concepts: pl.DataFrame, items: pl.DataFrame) -> None:
    for batch in transaction.batches(gather_aliases(concepts.select("name"), items)):
        transaction.for_each(
            batch, "MATCH (c:Concept {name: $name}) SET c.aliases = $aliases, c.alias_origins = $alias_origins"
        )


def _set_origins(transaction: Transaction, facts: pl.DataFrame, sources: Sources) -> None:
    for batch in transaction.batches(settle(facts, sources)):
        transaction.for_each(
            batch,
            "MATCH (f:Fact {id: $id}) SET f.origins = $origins, f.weight = $weight, f.sources = $sources, "
            "f.retracted = (f.removed OR $origins = '')",
        )


def _withdraw_unfinished(transaction: Transaction) -> int:
    """Take out every trace of the loads that are not complete, and count their facts."""
    unfinished = [
        row["id"] for row in transaction.rows("MATCH (l:Load) WHERE l.status <> 'complete' RETURN l.id AS id")
    ]
    if not unfinished:
        return 0
    sources = counting_sources(transaction)
    marks = [f"{id}=" for id in unfinished]
    facts = transaction.frame("MATCH (f:Fact) RETURN f.id, f.origins", schema_of("Fact", "id", "origins"))
    facts = facts.filter(pl.col("origins").str.contains_any(marks))
    # Audits need the facts that answers cite, and a later load must find the mark on those that a user removed.
    for batch in transaction.batches(settle(facts, sources).filter(pl.col("origins") == "").select("id")):
        transaction.for_each(
            batch,
            "MATCH (f:Fact {id: $id}) WHERE NOT f.removed AND NOT EXISTS { MATCH (f)<-[:SUPPORTED_BY]-(:Answer) } "
            "DETACH DELETE f",
        )
    _set_origins(transaction, lookup(transaction, "Fact", facts, "origins"), sources)

    renamed = aliased_concepts(transaction).filter(pl.col("alias_origins").str.contains_any(marks))
    _set_aliases(transaction, renamed, alias_items(renamed, sources))
    unused = transaction.frame(
        "MATCH (c:Concept) WHERE c.alias_origins = '' AND NOT EXISTS { MATCH (c)<-[:SUBJECT]-(:Fact) } "
        "AND NOT EXISTS { MATCH (c)<-[:TARGET]-(:Fact) } RETURN c.name",
        schema_of("Concept", "name"),
    )
    for batch in transaction.batches(unused):
        transaction.for_each(batch, "MATCH (c:Concept {name: $name}) DETACH DELETE c")
    transaction.rows("MATCH (l:Load) WHERE l.status <> 'complete' DELETE l")
    transaction.commit_and_continue()
    return len(facts)
