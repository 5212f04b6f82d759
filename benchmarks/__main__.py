"""python -m benchmarks: each piece of work beside its peer, in one run."""

import os
import platform
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Annotated

import torch
import typer

import ingest
from benchmarks import asking, audits, crowd, layers, loading, retrieval, training
from benchmarks.pages import fill, table
from benchmarks.result import Result
from kb.console import JsonOption, note, out, print_json, run_command
from kb.errors import KbvqaError
from kb.paths import cache_dir

GROUPS = ("layers", "training", "retrieval", "asking", "crowd", "loading", "audits")
NEED_DATA = ("training", "retrieval")


def command(
    groups: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(GROUPS)}. By default, all.")] = None,
    store: Annotated[
        Path | None, typer.Option(help="An embedded store to use in place of the benchmark store.")
    ] = None,
    device: Annotated[str, typer.Option(help="Where the layers run: cpu or cuda.")] = "cpu",
    full: Annotated[bool, typer.Option("--full", help="Load a dump of ConceptNet's real size.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Write the tables of docs/performance.md.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Time kbvqa beside its peers. KBVQA_DATA names the folder of benchmark data."""
    if unknown := [group for group in groups or () if group not in GROUPS]:
        raise KbvqaError(f"There is no benchmark {unknown[0]!r}. Choose from {', '.join(GROUPS)}.")
    data = Path(os.environ.get("KBVQA_DATA", ""))

    @cache
    def facts() -> Path:
        if store:
            return store
        files = [data / "kb", *data.glob("fvqa/*/all_fact_triples_release.json")]
        folder = cache_dir() / ("benchmark-store" if data.name else "starter-store")
        ingest.load(files if data.name else "starter", folder)
        return folder

    runs: dict[str, Callable[[], Iterator[Result]]] = {
        "layers": lambda: layers.run(device),
        "training": lambda: training.run(facts(), data),
        "retrieval": lambda: retrieval.run(facts(), data),
        "asking": lambda: asking.run(facts()),
        "crowd": lambda: crowd.run(facts()),
        "loading": lambda: loading.run(full),
        "audits": audits.run,
    }
    everything = []
    for group in groups or GROUPS:
        if group in NEED_DATA and not data.name:
            note(f"Leaving out {group}, which needs KBVQA_DATA.")
            continue
        note(f"Timing {group}")
        everything += (results := list(runs[group]()))
        if write:
            fill("performance.md", group, f"{as_table(results)}\n\nOn {hardware(device)}.")
        if not as_json:
            out.print(as_table(results), soft_wrap=True)
    if as_json:
        print_json([asdict(result) | {"met": result.met} for result in everything])


def as_table(results: list[Result]) -> str:
    def row(result: Result) -> list[str]:
        target = f"{'at most' if result.at_most else 'at least'} {result.target:g}"
        return [
            result.work,
            result.beside,
            f"{result.ratio:.2f}",
            target,
            "yes" if result.met else "**no**",
            result.detail,
        ]

    return table(["Work", "Beside", "Ratio", "Target", "Met", "Measured"], map(row, results))


def hardware(device: str) -> str:
    processor = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    gpu = f" and {torch.cuda.get_device_name()}" if device == "cuda" else ""
    threads = f"{torch.get_num_threads()} of {os.cpu_count()} cores"
    return f"{processor} ({threads}){gpu}, with PyTorch {torch.__version__}"


if __name__ == "__main__":
    run_command(command)
