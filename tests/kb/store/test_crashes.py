"""Nothing is lost when a process is killed, or when many share a store."""

import os
import shutil
import signal

import pytest

from ingest import load
from kb.answers import AnswerRecord, Support
from kb.audit import audit
from kb.errors import KbvqaError
from kb.paths import cache_dir
from kb.store import open_store
from tests.kb.store import workers
from tests.stores import live, whole_graph, write_facts

# Which commit, and how many seconds into it. The first holds the load, the second the concepts, and the rest facts,
# until the sixth (on Neo4j, the seventh) ends the load.
KILL_POINTS = [(1, 0.002), (2, 0.01), (3, 0), (4, 0.02), (5, 0.005), (5, 0.04), (6, 0), (6, 0.003), (7, 0.002)]


def start(work, *arguments):
    process = workers.PROCESSES.Process(target=work, args=arguments, daemon=True)
    process.start()
    return process


def exit_code(process):
    process.join(120)
    return process.exitcode


@pytest.fixture
def files(tmp_path):
    """A small source, and a larger one that repeats some of it with more weight."""
    old = write_facts(tmp_path / "old.csv", *(f"thing {n},IsA,kind 0" for n in range(30)))
    new = write_facts(tmp_path / "new.csv", *(f"thing {n % 90},IsA,kind {n // 90},2" for n in range(20, 300)))
    return old, new


def test_a_killed_load_shows_all_or_nothing_and_a_rerun_ends_like_a_clean_one(store, location, files, tmp_path):
    old, new = files
    load(files, tmp_path / "clean", index=False)
    clean = open_store(tmp_path / "clean")
    complete, expected = clean.snapshot().facts, whole_graph(clean)
    load(old, store, index=False)
    left_half_loaded = 0
    for point in KILL_POINTS:
        before = store.snapshot()
        assert exit_code(start(workers.load_and_die, new, location, *point)) in (-signal.SIGKILL, 0)

        after = store.snapshot()
        assert after.revision == store.revision()
        assert after.facts.equals(before.facts if after.revision == before.revision else complete)
        assert len(audit(store, "neighbourhood", concept="kind 1")) == len(after.facts.filter(target="kind 1"))
        left_half_loaded += any(row["status"] == "loading" for row in audit(store, "loads"))

        load(new, store, index=False)
        assert whole_graph(store) == expected
        store.unload("new")
    assert left_half_loaded >= 3
    assert not list(cache_dir().glob("staging/load-*"))


def test_the_next_change_finishes_a_killed_unload(store, location, files):
    old, new = files
    load(old, store, index=False)
    store.add_fact("cat", "IsA", "animal")
    facts, graph = live(store), whole_graph(store)
    load(new, store, index=False)
    assert exit_code(start(workers.unload_and_die, "new", location, 2, 0)) == -signal.SIGKILL
    assert live(store) == facts
    store.add_fact("cat", "IsA", "animal")
    assert whole_graph(store) == graph


@pytest.mark.parametrize("count", [3, 20])
def test_a_killed_recording_keeps_all_of_the_support_or_no_answer(tmp_path, count):
    store = open_store(tmp_path, create=True)
    support = [Support(store.add_fact(name, "IsA", "animal").id, 1, 0.5) for name in ("cat", "dog", "cow")]
    for delay in (0.002, 0.01):
        answers = [AnswerRecord(question="What?", text="cat", confidence=1.0, support=support) for _ in range(count)]
        exit_code(start(workers.record_and_die, answers, tmp_path, delay))
        recorded = len(audit(store, "latest", limit=100))
        assert recorded % count == 0
        assert len(audit(store, "source", source="user")) == recorded * len(support)


def test_a_log_cut_in_mid_write_costs_only_that_write(tmp_path):
    store, log = open_store(tmp_path, create=True), tmp_path / "graph.lbug.wal"
    support = [Support(store.add_fact("cat", "IsA", "animal").id, 1, 0.5)]
    kept = []
    for cut_bytes in (0, 1, 0, 300, 0, 0):
        answer = AnswerRecord(question="What?", text="cat", confidence=1.0, support=support)
        store.record([answer])
        os.truncate(log, log.stat().st_size - cut_bytes)
        kept += [] if cut_bytes else [answer.id]
        assert [row["answer_id"] for row in audit(store, "source", source="user")] == kept[::-1]
    store.add_fact("dog", "IsA", "animal")
    assert (log.exists(), len(audit(store, "source", source="user"))) == (False, 4)


def test_eight_processes_share_a_new_embedded_store(tmp_path):
    processes = [start(workers.add_answer_and_audit, tmp_path, f"worker {n}", 3) for n in range(8)]
    assert [exit_code(process) for process in processes] == [0] * 8
    store = open_store(tmp_path)
    assert len(audit(store, "latest", limit=100)) == store.count_facts() == 24


def test_a_folder_can_be_moved_and_a_damaged_one_is_named(tmp_path):
    open_store(tmp_path / "here", create=True).add_fact("cat", "IsA", "animal")
    moved = shutil.move(tmp_path / "here", tmp_path / "there [1]")
    assert live(open_store(moved)) == {("cat", "IsA", "animal")}
    (moved / "graph.lbug").write_bytes(b"not a database" * 1000)
    with pytest.raises(KbvqaError, match="cannot be used"):
        open_store(moved).count_facts()
