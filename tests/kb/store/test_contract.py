"""What every engine must do with facts and answers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ingest import load
from kb.answers import AnswerRecord, Support
from kb.audit import audit
from kb.errors import KbvqaError
from kb.facts import make_fact
from kb.store import open_store, store_exists
from tests.stores import live, whole_graph, write_facts

CAT = make_fact("cat", "IsA", "animal")


@pytest.fixture
def fill(store, tmp_path):
    return lambda source, *rows: load(write_facts(tmp_path / f"{source}.csv", *rows), store, index=False)


def answer(id, *facts, **fields):
    support = [Support(fact.id, rank, 0.5) for rank, fact in enumerate(facts, 1)]
    return AnswerRecord(**{"id": id, "question": "What?", "text": "cat", "confidence": 0.5, **fields}, support=support)


def answer_ids(store):
    return sorted(row["answer_id"] for row in audit(store, "latest"))


def test_a_store_must_be_made_before_it_is_opened(location):
    with pytest.raises(KbvqaError, match="no store at"):
        open_store(location)
    assert not store_exists(location)
    open_store(location, create=True).close()
    with open_store(location) as store:
        assert (store.count_facts(), live(store), store.language()) == (0, set(), "en")


def test_a_fact_from_two_sources_has_both_and_the_higher_weight(store, fill):
    fill("first", "Cat,is_a,animal,3", "cat,IsA,animal,2")
    summary = fill("second", "dbr:Cat,rdf:type,Animal,1", "dog,IsA,animal")
    assert (summary.loaded, summary.duplicate) == (1, 1)
    assert store.snapshot().facts.filter(id=CAT.id).select("weight", "sources").row(0) == (3.0, ["first", "second"])
    assert store.unload("first") == 1
    assert store.snapshot().facts.filter(id=CAT.id).select("weight", "sources").row(0) == (1.0, ["second"])


def test_loading_a_file_again_changes_nothing(store, fill):
    fill("pets", "cat,IsA,animal")
    before = store.revision(), whole_graph(store)
    summary = fill("pets", "cat,IsA,animal")
    assert (summary.read, summary.loaded, summary.duplicate) == (1, 0, 1)
    assert (store.revision(), whole_graph(store)) == before


@pytest.mark.parametrize("count", [3, 1500])  # Few rows and many take different routes.
def test_unloading_restores_the_graph(store, fill, count):
    fill("kept", *(f"thing {n},IsA,kind {n % 7}" for n in range(0, count, 2)))
    before = whole_graph(store)
    fill("extra", *(f"thing {n},IsA,kind {n % 7},2" for n in range(count)))
    assert store.count_facts() == store.unload("extra") == count
    assert whole_graph(store) == before
    assert fill("extra", *(f"thing {n},IsA,kind {n % 7},2" for n in range(count))).loaded == count // 2
    with pytest.raises(KbvqaError, match="It has: extra, kept"):
        store.unload("other")


def test_only_adding_revives_a_removed_fact(store, fill):
    fill("pets", "cat,IsA,animal")
    store.remove_fact(CAT.id)
    with pytest.raises(KbvqaError, match="No live fact"):
        store.remove_fact(CAT.id)
    store.unload("pets")
    fill("pets", "cat,IsA,animal")
    assert (live(store), store.count_facts()) == (set(), 0)
    assert store.add_fact("Cat", "is a", "animal").sources == ("pets", "user")
    assert live(store) == {("cat", "IsA", "animal")}


def test_another_client_sees_each_edit_without_a_rebuild(store, location, fill):
    fill("pets", "cat,IsA,animal")
    with open_store(location) as other:
        start = other.revision()
        dog = store.add_fact("dog", "IsA", "animal")
        store.remove_fact(CAT.id)
        store.remove_fact(store.add_fact("fleeting", "IsA", "thought").id)
        changes = other.changes_since(start)
        assert (changes.added, changes.removed) == ([dog], [CAT.id])
        assert start != changes.revision == other.revision()
        store.add_fact("dog", "IsA", "animal")
        assert other.revision() == changes.revision
        fill("more", "cow,IsA,animal")
        assert other.changes_since(changes.revision) is None


def test_an_audit_outlives_the_source_of_its_facts(store, fill):
    fill("pets", "cat,IsA,animal", "dog,IsA,animal")
    store.record([answer("a", CAT)])
    store.unload("pets")
    [row] = audit(store, "answer", id="a")
    assert (row["subject"], row["target"], row["sources"], row["retracted"]) == ("cat", "animal", ["pets"], True)
    assert live(store) == set()
    assert fill("pets", "cat,IsA,animal", "dog,IsA,animal").loaded == store.count_facts() == 2


@pytest.mark.parametrize("count", [2, 40])
def test_answers_are_recorded_all_or_none(store, count):
    store.add_fact("cat", "IsA", "animal")
    good = [answer(f"{n:02}", CAT) for n in range(count)]
    with pytest.raises(KbvqaError, match="is not in the store"):
        store.record([*good, answer("bad", make_fact("no", "IsA", "fact"))])
    with pytest.raises(KbvqaError, match="share the id"):
        store.record([*good, good[0]])
    assert answer_ids(store) == []
    store.record(good)
    store.record([])
    assert [row["answer_id"] for row in audit(store, "fact", id=CAT.id)][::-1] == [item.id for item in good]


def test_forgetting_by_id_and_by_date(store):
    store.add_fact("cat", "IsA", "animal")
    store.record([answer(f"{day}", CAT, created=f"2026-03-0{day}T12:00:00.000000Z") for day in (1, 2, 3, 4)])
    with pytest.raises(KbvqaError, match="Nothing was forgotten"):
        store.forget(["1", "9"])
    with pytest.raises(KbvqaError, match="is not a date"):
        store.forget(before="03/02/2026")
    assert store.forget(["4", "1"], before="2026-03-03") == 3
    assert (answer_ids(store), store.count_facts()) == (["3"], 1)


@pytest.mark.parametrize(
    "text", ['o\'neil "x" \\ `y`}) detach delete n //', "$name", "[1, 2]", "{a: 1}", "null", "ünï 猫 😀", "007"]
)
def test_text_stays_text(store, text):
    fact = store.add_fact(text, text, f"{text} too")
    store.record([answer(text, fact, question=text, text=text)])
    [row] = audit(store, "answer", id=text)
    assert [row[name] for name in ("question", "answer", "subject", "relation")] == [text] * 4
    assert [row["fact_id"] for row in audit(store, "neighbourhood", concept=text)] == [fact.id]


def test_a_file_name_that_is_not_utf8_is_recorded(store):
    store.record([answer("a", image="caf\udce9.jpg")])
    assert audit(store, "details", id="a")[0]["image"] == "caf?.jpg"


def test_threads_that_write_at_once_lose_nothing(store):
    def work(number):
        store.add_fact("cat", "IsA", "animal")
        store.record([answer(str(number), store.add_fact(f"thing {number}", "IsA", "animal"), CAT)])

    start = store.revision()
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(6)))
    assert len(store.changes_since(start).added) == store.count_facts() == 7
    assert answer_ids(store) == list("012345")
