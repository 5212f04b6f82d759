import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import ingest
from kb.retrieval import Index, Query, Sight, index
from kb.retrieval.encoder import MODEL, embed
from kb.retrieval.segment import gather
from kb.store import open_store


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("retrieval") / "store"
    ingest.load("starter", folder)
    return folder


@pytest.fixture
def store(starter, tmp_path):
    with open_store(shutil.copytree(starter, tmp_path / "moved")) as store:
        yield store


def triples(facts):
    return [(fact.subject, fact.relation, fact.target) for fact in facts]


def search(searcher, text, limit=5):
    return triples(fact for fact, _ in searcher.search(text, limit))


def seeing(name):
    names = ("cat", "dog", "car", "kitchen")
    return Sight(names, np.array([[5.0 * (own == name)] * 2 for own in names], np.float32), torch.zeros(384))


def test_keywords_match_in_any_form_and_meanings_match_without_them(store):
    searcher = Index(store)
    assert ("cat", "CapableOf", "purr") in search(searcher, "PURRING")
    assert any("car" in fact[::2] for fact in search(searcher, "automobile", 10))


@pytest.mark.parametrize("visible", ["cat", "dog"])
def test_what_is_visible_decides_between_facts(store, visible):
    (query,) = Query.of(["Which animal here has a tail?"], [["animal", "tail"]])
    assert (visible, "HasA", "tail") in triples(Index(store).current().search(query, seeing(visible), 3).facts)


def test_a_question_that_describes_nothing_gets_the_relation_it_asks_for(store):
    (query,) = Query.of(["What is this place used for?"], [["place"]])
    assert triples(Index(store).current().search(query, seeing("kitchen"), 1).facts)[0][:2] == ("kitchen", "UsedFor")


def test_the_best_candidates_are_the_best_of_all_facts(store):
    view = Index(store).current()
    for query in Query.of(["Which animal can bark?", "What has wheels?", "What is kept in a garage?"], [()] * 3):
        assert view.search(query, seeing("car"), 3).facts == view.search(query, seeing("car"), 3, True).facts


def test_edits_by_another_client_show_at_once_and_rebuild_nothing(store):
    searcher = Index(store)
    searcher.current()
    files = {path: path.stat().st_mtime_ns for path in store.index_dir.rglob("*.npy")}
    with open_store(store.location) as other:
        added = other.add_fact("cat", "UsedFor", "guarding the zorblat archive")
        purring = next(fact for fact, _ in searcher.search("cat purr") if fact.target == "purr")
        other.remove_fact(purring.id)
        for each in (searcher, Index(store)):
            assert each.search("zorblat", 1)[0][0] == added
            assert ("cat", "CapableOf", "purr") not in search(each, "cat purr")
        other.remove_fact(added.id)
        other.add_fact("cat", "CapableOf", "purr")
    assert triples([added])[0] not in search(searcher, "zorblat")
    assert search(searcher, "cat purr").count(("cat", "CapableOf", "purr")) == 1
    assert files == {path: path.stat().st_mtime_ns for path in store.index_dir.rglob("*.npy")}


def test_many_edits_rebuild_the_index_once(store, monkeypatch):
    monkeypatch.setattr(index, "MOST_EDITS", 1)
    for target in ("zorblat", "quimvex"):
        store.add_fact("cat", "Desires", target)
    assert search(Index(store), "quimvex", 1) == [("cat", "Desires", "quimvex")]
    assert [path.name for path in store.index_dir.glob("v*")] == [f"{index.FORMAT}-{store.revision()}"]


def test_an_empty_store_finds_nothing(tmp_path):
    with open_store(tmp_path / "empty", create=True) as store:
        assert Index(store).search("cat") == []
        (query,) = Query.of(["What is this?"], [()])
        assert Index(store).current().search(query, seeing("cat")).facts == []


def test_any_text_gives_distinct_facts_best_first(store):
    searcher = Index(store)

    @given(st.text(max_size=60))
    def check(text):
        facts, scores = zip(*searcher.search(text, 8), strict=True)
        assert len(set(facts)) == 8
        assert list(scores) == sorted(scores, reverse=True)
        assert np.isfinite(scores).all()

    check()


@given(st.lists(st.lists(st.integers(0, 99), max_size=5), min_size=1, max_size=6), st.integers(1, 4), st.data())
def test_gather_takes_the_start_of_each_row(rows, most, data):
    wanted = data.draw(st.lists(st.integers(0, len(rows) - 1), max_size=6))
    values, ptr = np.array([value for row in rows for value in row]), np.cumsum([0, *map(len, rows)])
    assert gather(values, ptr, np.array(wanted, int), most).tolist() == [v for row in wanted for v in rows[row][:most]]


def test_embeddings_are_those_of_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    texts = ["cat", "a small red fruit", "C++ programmers' café", "word " * 100]
    theirs = SentenceTransformer(MODEL).encode(texts, convert_to_tensor=True).cpu()
    assert (embed(texts).float() * theirs).sum(dim=1).min() > 0.999
