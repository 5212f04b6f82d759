"""Loading, from the compressed file to the committed graph, beside other loaders. Concepts are not embedded.

Run alone: python -m benchmarks.loading [--full], under scripts/neo4j.sh for the Neo4j figure.
"""

import importlib
import multiprocessing
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks.dumps import write_conceptnet, write_dbpedia
from benchmarks.plain import loaders
from benchmarks.result import Result
from ingest import load
from kb.console import note
from kb.store import open_store

ROWS = 400_000
NEO4J_ROWS = 60_000
ENGLISH_ROWS, FOREIGN_PER_ENGLISH = 3_400_000, 9
"""The shape of the real ConceptNet dump."""
MOST_GIGABYTES = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU)"


def run(full: bool = False) -> Iterator[Result]:
    """`full` takes the dump to the real one's 34 million rows, for some minutes and 3 GB of disk."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dump = write_conceptnet(folder / "assertions.csv.gz", ROWS)
        ours, theirs = cost(load_without_index, dump, folder / "conceptnet"), cost(loaders.with_conceptnet_lite, dump)
        yield _speed_up(f"load ConceptNet, {ROWS:,} rows", "conceptnet-lite's loader", 8, ours, theirs)

        dump = write_dbpedia(folder / "mixed_en.ttl.bz2", ROWS)
        ours, theirs = cost(load_without_index, dump, folder / "dbpedia"), cost(loaders.parse_with_rdflib, dump)
        yield _speed_up(f"load DBpedia, {ROWS:,} rows", "rdflib, parsing only", 4, ours, theirs)

        if address := os.environ.get("KBVQA_TEST_NEO4J"):
            yield into_neo4j(folder, address)
        else:
            note("No Neo4j figure: run the benchmarks under scripts/neo4j.sh.")
        yield from growth(folder, full)


def into_neo4j(folder: Path, address: str) -> Result:
    """Each loader first runs on a smaller file, so that the server has compiled its code for both."""
    for rows in (NEO4J_ROWS // 4, NEO4J_ROWS):
        dump, costs = write_conceptnet(folder / "for-neo4j.csv.gz", rows), []
        for loader in (load_without_index, loaders.with_unwind_merge):
            loaders.wipe(address)
            open_store(address, create=True).close()
            costs.append(cost(loader, dump, address))
    return _speed_up(f"load into Neo4j, {NEO4J_ROWS:,} rows", "batched UNWIND ... MERGE", 2, *costs)


def growth(folder: Path, full: bool) -> Iterator[Result]:
    english = ENGLISH_ROWS if full else ENGLISH_ROWS // 10
    small, large = (
        cost(
            load_without_index, write_conceptnet(folder / "mixed.csv.gz", rows, FOREIGN_PER_ENGLISH), folder / str(rows)
        )
        for rows in (english // 10, english)
    )
    work = f"load a dump of {english * (1 + FOREIGN_PER_ENGLISH):,} rows, a tenth of them English"
    yield Result(work, "a tenth of the rows", large.seconds / small.seconds, 12, True, f"{large} against {small}")
    if full:
        share = large.gigabytes / MOST_GIGABYTES
        yield Result(f"{work}: peak memory", f"{MOST_GIGABYTES} GB", share, 1, True, f"{large.gigabytes:.2f} GB")


def cost(work: Callable[..., None], *arguments: object) -> Cost:
    """What some work costs in a process of its own, once its libraries are imported."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure, work, *arguments).result()


def _measure(work: Callable[..., None], *arguments: object) -> Cost:
    for module in ("ingest.sources", "ingest.staging", "kb.store.writing", "ladybug", "pyarrow"):
        importlib.import_module(module)
    os.environ["KBVQA_CATALOGUE"] = "sqlite://"  # in memory, to keep these loads out of the user's own
    started, cpu_started = time.perf_counter(), time.process_time()
    work(*arguments)
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    # Linux only. The portable ru_maxrss starts from the parent's peak.
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Cost(seconds, cpu_seconds, int(kilobytes) * 1024 / 1e9)


def load_without_index(dump: Path, store: Path | str) -> None:
    if load(dump, store, index=False).rejected:
        raise AssertionError(f"Rows of {dump} were rejected.")


def _speed_up(work: str, beside: str, target: float, ours: Cost, theirs: Cost) -> Result:
    return Result(work, beside, theirs.seconds / ours.seconds, target, detail=f"{ours} against {theirs}")


if __name__ == "__main__":
    for result in run(full="--full" in sys.argv):
        print(result)
