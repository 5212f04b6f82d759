"""Every audit query, and the small writes, on an embedded store with 100,000 recorded answers.

Each is held to half the time that importing torch takes, like the `audit` command.

Run alone: python -m benchmarks.audits
"""

import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.dumps import write_conceptnet
from benchmarks.loading import cost, load_without_index
from benchmarks.result import Result
from kb.answers import AnswerRecord, Support, new_id
from kb.audit import audit, list_queries
from kb.store import Store, open_store

FACTS, ANSWERS, RUN_ANSWERS = 380_000, 100_000, 10_000
REPEATS = 3


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        cost(load_without_index, write_conceptnet(Path(folder, "facts.csv.gz"), FACTS), Path(folder, "store"))
        yield from measure(open_store(Path(folder, "store")))


def measure(store: Store) -> Iterator[Result]:
    """Fills a store that has facts with answers, and times the work on it."""
    facts = store.snapshot().facts
    fact_ids, random = facts["id"].to_list(), Random(0)

    def answer(run: str | None = None) -> AnswerRecord:
        cited = {fact_ids[int(len(fact_ids) * random.random() ** 4)] for _ in range(random.randrange(6))}
        return AnswerRecord(
            question=f"What is the thing number {random.randrange(10**6)} in this picture used for?",
            text="drinking",
            confidence=random.random(),
            correct=random.random() < 0.7,
            run=run,
            support=[Support(id, rank, 1 / len(cited), 0.1, "thing") for rank, id in enumerate(sorted(cited), 1)],
        )

    for number in range(ANSWERS // RUN_ANSWERS):
        store.record([answer(f"run {number}") for _ in range(RUN_ANSWERS)])
    store.remove_fact(fact_ids[1])
    [cited] = audit(store, "fact", id=fact_ids[0], limit=1)
    busiest = facts["target"].value_counts(sort=True)["target"]
    values = {"source": "conceptnet", "run": "run 1", "concept": busiest[0], "from": busiest[100], "to": busiest[101]}

    works: dict[str, Callable[[], object]] = {}
    for query in list_queries():
        values["id"] = cited["answer_id"] if query.name in ("answer", "details") else cited["fact_id"]
        given = {parameter.name: values[parameter.name] for parameter in query.parameters if parameter.default is None}
        works[f"audit {query.name}"] = partial(audit, store, query.name, **given)
    works["add a fact"] = lambda: store.add_fact(new_id(), "IsA", busiest[0])
    works["record an answer"] = lambda: store.record([answer()])
    works["record 1,000 answers"] = lambda: store.record([answer() for _ in range(1000)])

    torch = _seconds(partial(subprocess.run, [sys.executable, "-c", "import torch"], check=True))
    for name, work in works.items():
        seconds = _seconds(work)
        detail = f"{seconds * 1000:.0f} ms against {torch * 1000:.0f} ms"
        yield Result(f"{name}, {ANSWERS:,} answers", "importing torch", seconds / torch, 0.5, True, detail)


def _seconds(work: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=REPEATS))


if __name__ == "__main__":
    for result in run():
        print(result)
