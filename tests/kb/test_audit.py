"""Every audit query, on one small history whose rows are known, on both engines."""

import pytest

from ingest import load
from kb.answers import AnswerRecord, Support
from kb.audit import audit, list_queries
from kb.errors import KbvqaError
from kb.facts import make_fact
from kb.store import open_store
from tests.stores import whole_graph, write_facts

PETS = ["cat,IsA,animal,2", "cat,Desires,milk,3", "cow,IsA,animal", "milk,CreatedBy,cow", "dog,IsA,animal"]
CAT, THIRST, COW, MILK, DOG = (make_fact(*row.split(",")[:3]).id for row in PETS)
CUP = make_fact("milk", "AtLocation", "cup").id
EXPECTED = [
    ("answer", {"id": "a1"}, "rank fact_id weight effect", [(1, THIRST, 0.75, 0.5), (2, CAT, 0.25, None)]),
    ("answer", {"id": "a1"}, "subject relation word", [("cat", "Desires", "drink"), ("cat", "IsA", None)]),
    ("answer", {"id": "a3"}, "rank", []),
    ("details", {"id": "a2"}, "answer expected correct run", [("dog", "cat", False, "r")]),
    ("latest", {"limit": "3"}, "answer_id", [("a4",), ("a3",), ("a2",)]),
    ("fact", {"id": CAT}, "answer_id rank", [("a2", 2), ("a1", 2)]),
    ("source", {"source": "kitchen"}, "answer_id subject target", [("a4", "milk", "cup")]),
    ("most_used", {"limit": 1}, "fact_id answers mean_weight", [(CAT, 2, 0.375)]),
    ("unsupported", {}, "answer_id", [("a3",)]),
    ("retracted", {}, "answer_id fact_id", [("a4", CUP), ("a2", DOG)]),
    ("wrong", {"run": "r"}, "expected fact_id", [("red", None), ("cat", DOG), ("cat", CAT)]),
    ("runs", {}, "run answers wrong", [("r", 3, 2)]),
    ("loads", {}, "source status rows_read", [("pets", "complete", 5)]),
    ("origin", {"id": CAT}, "text source", [("cat is a animal", "pets")]),
    ("neighbourhood", {"concept": "/c/en/milk/n"}, "fact_id", [(THIRST,), (MILK,)]),
    ("path", {"from": "Cat", "to": "milk"}, "hops fact_ids weight", [(1, THIRST, 3), (3, f"{CAT} {COW} {MILK}", 4)]),
    ("path", {"from": "cat", "to": "cow"}, "hops fact_ids", [(2, f"{THIRST} {MILK}"), (2, f"{CAT} {COW}")]),
    ("path", {"from": "cat", "to": "dog"}, "hops", []),
    ("path", {"from": "cat", "to": "cat"}, "hops", []),
]  # fmt: skip


def live_a_history(store, folder):
    load(
        [write_facts(folder / "pets.csv", *PETS), write_facts(folder / "kitchen.csv", "milk,AtLocation,cup")],
        store,
        index=False,
    )
    answers = [
        ("milk", "milk", 0.9, [Support(THIRST, 1, 0.75, 0.5, "drink"), Support(CAT, 2, 0.25)]),
        ("dog", "cat", 0.5, [Support(DOG, 1, 0.5), Support(CAT, 2, 0.5)]),
        ("blue", "red", 0.7, []),
        ("cup", None, 0.6, [Support(CUP, 1, 1.0)]),
    ]
    store.record(
        [
            AnswerRecord(
                id=f"a{day}",
                question="What?",
                text=text,
                confidence=confidence,
                expected=expected,
                correct=expected and text == expected,
                run=expected and "r",
                created=f"2026-03-0{day}T12:00:00.000000Z",
                support=support,
            )
            for day, (text, expected, confidence, support) in enumerate(answers, 1)
        ]
    )
    store.remove_fact(DOG)
    store.unload("kitchen")
    return store


@pytest.fixture
def history(store, tmp_path):
    return live_a_history(store, tmp_path)


def test_every_query_gives_the_expected_rows(history):
    assert {name for name, *_ in EXPECTED} == {query.name for query in list_queries()}
    for name, parameters, columns, expected in EXPECTED:
        rows = audit(history, name, **parameters)
        assert [tuple(row[column] for column in columns.split()) for row in rows] == expected, name


def test_the_engines_agree_in_every_column(neo4j_address, tmp_path):
    def everything(location):
        with live_a_history(open_store(location, create=True), tmp_path) as store:
            audits = [audit(store, name, **parameters) for name, parameters, *_ in EXPECTED if name != "loads"]
            whole = "MATCH p = (a:Answer {id: 'a1'})-[r:SUPPORTED_BY]->(f:Fact) RETURN p, a, r, f ORDER BY r.rank"
            return audits, whole_graph(store), store.query(whole)

    assert everything(neo4j_address) == everything(tmp_path / "store")


def test_cypher_cannot_change_the_graph_or_touch_a_file(history, tmp_path):
    secret, written = write_facts(tmp_path / "secret.csv", "a,b,c"), tmp_path / "written"
    before = whole_graph(history), history.revision()
    for text in [
        "CREATE (:Concept {name: 'x'})",
        "MATCH (f:Fact) SET f.weight = 0",
        "MATCH (f:Fact) SET f.weight = 0 RETURN f.id",
        "MATCH (f:Fact) DETACH DELETE f",
        "WITH 1 AS x MERGE (c:Concept {name: 'x'}) RETURN c",
        "RETURN 1; MATCH (f:Fact) DETACH DELETE f",
        "RETURN 1 // '\n; COMMIT; MATCH (f:Fact) DETACH DELETE f //'",
        "DROP TABLE SUBJECT",
        "CREATE INDEX FOR (f:Fact) ON (f.weight)",
        "ALTER CURRENT USER SET PASSWORD FROM 'a' TO 'b'",
        "SHOW USERS",
        "INSTALL no_such_extension",
        f"COPY (MATCH (f:Fact) RETURN f.id) TO '{written}.csv'",
        f"EXPORT DATABASE '{written}'",
        f"ATTACH '{secret}' AS other (dbtype lbug)",
        f"LOAD FROM '{secret}' RETURN *",
        f"WITH 1 AS x load/**/from '{secret}' RETURN *",
        f"WITH 1 AS x LOAD\u00a0FROM '{secret}' RETURN *",
        f"WITH 1 AS x /* ' **/ LOAD FROM '{secret}' RETURN * // '",
        f"WITH 1 AS x LOAD WITH HEADERS (a STRING) FROM '{secret}' RETURN *",
        f"WITH 1 AS x CALL read_csv_serial('{secret}') RETURN *",
        f"LOAD CSV FROM 'file://{secret}' AS row RETURN row",
        f"RETURN COLLECT {{ LOAD CSV FROM 'file://{secret}' AS row RETURN row }} AS rows",
        "CALL db.createLabel('x')",
        "",
    ]:
        with pytest.raises(KbvqaError):
            history.query(text)
    assert (whole_graph(history), history.revision()) == before
    assert not list(tmp_path.glob("written*"))


def test_cypher_may_mention_forbidden_words_in_text(store):
    rows = store.query("// load from it\nMATCH (m:Meta) RETURN 'CALL me; DELETE' AS `load from`;")
    assert rows == [{"load from": "CALL me; DELETE"}]
    with pytest.raises(KbvqaError, match="The query failed"):
        store.query("MATCH (f:Fact RETURN f")


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("../answer", {}, "Choose from: answer, "),
        ("answer", {}, "needs id="),
        ("answer", {"ID": "a"}, "It takes: id"),
        ("latest", {"limit": "-1"}, "whole number"),
    ],
)
def test_mistakes_are_named(tmp_path, name, parameters, message):
    with pytest.raises(KbvqaError, match=message):
        audit(open_store(tmp_path, create=True), name, **parameters)
