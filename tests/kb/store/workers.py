"""What the tests' other processes do."""

import itertools
import multiprocessing
import os
import signal
import threading

from ingest import load
from kb.answers import AnswerRecord, Support
from kb.audit import audit
from kb.store import open_store, writing
from kb.store.embedded import EmbeddedTransaction
from kb.store.server import ServerTransaction

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__, "ingest.staging", "ingest.sources", "ladybug"])
BATCH_ROWS = 100


def die_in_commit(number, delay):
    """Work in small batches, and get `kill -9` some seconds after the start of one commit."""
    commits = itertools.count(1)

    def kill():
        os.kill(os.getpid(), signal.SIGKILL)

    def doomed(commit):
        def counted(transaction):
            if next(commits) == number:
                threading.Timer(delay, kill).start() if delay else kill()
            commit(transaction)

        return counted

    for kind in (EmbeddedTransaction, ServerTransaction):
        kind.batch_rows, kind.commit = BATCH_ROWS, doomed(kind.commit)


def load_and_die(file, location, number, delay):
    def doomed(*arguments, add_loads=writing.add_loads):
        die_in_commit(number, delay)
        return add_loads(*arguments)

    writing.add_loads = doomed
    load(file, location, index=False)


def unload_and_die(source, location, number, delay):
    store = open_store(location)
    die_in_commit(number, delay)
    store.unload(source)


def record_and_die(answers, location, delay):
    store = open_store(location)
    die_in_commit(1, delay)
    store.record(answers)


def add_answer_and_audit(location, name, rounds):
    with open_store(location, create=True) as store:
        for number in range(rounds):
            revision = store.revision()
            fact = store.add_fact(f"{name} {number}", "IsA", "thing")
            assert fact in store.changes_since(revision).added
            answer = AnswerRecord(question="What?", text=name, confidence=1.0, support=[Support(fact.id, 1, 1.0)])
            store.record([answer])
            assert [row["fact_id"] for row in audit(store, "answer", id=answer.id)] == [fact.id]
