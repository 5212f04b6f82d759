"""Recording answers, and forgetting them."""

from collections.abc import Sequence

import polars as pl

from kb.answers import AnswerRecord
from kb.errors import KbvqaError
from kb.files import printable
from kb.store.engine import Transaction
from kb.store.origins import TYPES, schema_of
from kb.store.schema import EDGES
from kb.store.writing import lookup

BULK_ROWS = 50


def are_few(answers: Sequence[AnswerRecord]) -> bool:
    return sum(1 + len(answer.support) for answer in answers) <= BULK_ROWS


def record(transaction: Transaction, answers: Sequence[AnswerRecord]) -> None:
    schema = schema_of("Answer")
    nodes = pl.DataFrame({name: [_storable(getattr(answer, name)) for answer in answers] for name in schema}, schema)
    taken = [*nodes["id"].filter(nodes["id"].is_duplicated()), *lookup(transaction, "Answer", nodes.select("id"))["id"]]
    if taken:
        raise KbvqaError(f"Two answers cannot share the id {taken[0]!r}.")

    properties = {name: TYPES[kind] for name, kind in EDGES["SUPPORTED_BY"][2].items() if name != "sources"}
    edges = pl.DataFrame(
        [(a.id, s.fact_id, s.rank, s.weight, s.effect, _storable(s.word)) for a in answers for s in a.support],
        {"answer": pl.String(), "id": pl.String(), **properties},
        orient="row",
    )
    # An edge keeps the sources that its fact had at the time, so an audit by source outlives an unload.
    facts = lookup(transaction, "Fact", edges.select("id").unique(), "sources")
    if missing := edges.join(facts, on="id", how="anti")["id"].to_list():
        raise KbvqaError(f"Nothing was recorded: the fact {missing[0]} is not in the store. Was its source unloaded?")
    transaction.bulk = not are_few(answers)
    transaction.create_nodes("Answer", nodes)
    transaction.create_edges("SUPPORTED_BY", edges.join(facts, on="id"))


def forget(transaction: Transaction, ids: list[str], before: str | None) -> int:
    named = pl.DataFrame({"id": ids}, schema_of("Answer", "id"))
    if missing := named.join(lookup(transaction, "Answer", named), on="id", how="anti")["id"].to_list():
        raise KbvqaError(f"Nothing was forgotten: no answer has the id {missing[0]!r}.")
    transaction.for_each(named, "MATCH (a:Answer {id: $id}) DETACH DELETE a")
    if before is None:
        return len(ids)
    older = "MATCH (a:Answer) WHERE a.created < $before"
    count = transaction.rows(f"{older} RETURN count(*) AS n", before=before)[0]["n"]
    transaction.rows(f"{older} DETACH DELETE a", before=before)
    return len(ids) + count


def _storable(value: object) -> object:
    return printable(value) if isinstance(value, str) else value
