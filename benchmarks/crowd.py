"""Twenty clients on one `kbvqa serve`: no error, no lost record, and flat memory."""

import json
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import httpx
import psutil

import kbvqa
from benchmarks.asking import KBVQA, Visit, as_new, ask_over_http, sample_visits, scratch_store
from benchmarks.result import Result

CLIENTS = 20


def browse(url: str, visits: list[Visit], until: float, seed: int) -> list[str | None]:
    """Upload, ask and audit until the time is up, and now and then do more. Each answer's id, or None for an error."""
    random, ids = Random(seed), list[str | None]()
    with httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
        while time.monotonic() < until:
            visit = random.choice(visits)
            try:
                id = ask_over_http(client, as_new(visit.image), visit.question, prior="none")["id"]
                client.get("/api/audits/answer", params={"id": id}).raise_for_status()
                if random.random() < 0.2:
                    asked = {"photo": "cat", "question": visit.question, "prior": "none"}
                    client.post("/api/explain", json=asked).raise_for_status()
                    fact = {"subject": "cat", "relation": "RelatedTo", "target": f"visitor {seed}"}
                    client.post("/api/facts", json=fact).raise_for_status()
                ids.append(id)
            except httpx.HTTPError:
                ids.append(None)
    return ids


def run(store: Path | None = None, seconds: float = 60) -> Iterator[Result]:
    """With no prior, whose loading part-way through would pass for a leak."""
    visits = sample_visits(30)
    with scratch_store(store) as copy:
        command = [*KBVQA, "serve", "--port", "0", "--json", "--store", str(copy)]
        with psutil.Popen(command, stdout=subprocess.PIPE) as server, ThreadPoolExecutor(CLIENTS) as pool:
            try:
                url = json.loads(b"".join(server.stdout.readline() for _ in range(3)))[
                    "url"
                ]  # One key, on three lines.
                until = time.monotonic() + seconds
                clients = [pool.submit(browse, url, visits, until, seed) for seed in range(CLIENTS)]
                memory = []
                while time.monotonic() < until:
                    memory.append(server.memory_info().rss / 1e9)
                    time.sleep(0.25)
                ids = [id for client in clients for id in client.result()]
            finally:
                server.terminate()
        recorded = {row["id"] for row in kbvqa.cypher("MATCH (a:Answer) RETURN a.id AS id", store=copy)}

    work, errors, lost = f"{CLIENTS} clients for {seconds:.0f} s", ids.count(None), len(set(ids) - recorded - {None})
    detail = f"{len(ids)} questions, {errors} errors, {lost} lost records"
    yield Result(f"{work}: questions failed or lost", "all asked", (errors + lost) / len(ids), 0, True, detail)
    third = len(memory) // 3
    middle, last = max(memory[third : 2 * third]), max(memory[2 * third :])
    detail = f"{last:.2f} against {middle:.2f} GB"
    yield Result(f"{work}: peak memory in the last third", "the middle third", last / middle, 1.05, True, detail)
