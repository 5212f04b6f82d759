"""How long a question takes: warm beside BLIP-VQA, and from a cold process beside importing its libraries."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

import httpx
import torch
from PIL import Image

import kbvqa
from benchmarks.result import Result
from kb.pretrained import device, fast_dtype, from_hub
from kbvqa.web.server import in_background
from reasoning.data import open_dataset
from reasoning.prior import BLIP, LONGEST_ANSWER, Blip
from reasoning.vision.images import open_photo

KBVQA = [sys.executable, "-m", "kbvqa"]
LIBRARIES = """
import ladybug, polars, pyarrow, stanza, torch, torch_geometric, typer
from transformers import BertModel, SiglipVisionModel
"""
"""What `kbvqa ask` cannot do without. `transformers` imports a model's code only when it is named."""
EXAMPLE_QUESTIONS = {
    "cat": ("What can this animal catch?", "Which animal here can purr?"),
    "coffee": ("Which drink here keeps you awake?", "What is the cup used for?"),
    "rocket": ("Which thing here can travel to space?", "What does this vehicle burn?"),
}
# A process inherits its parent's peak, so a small parent has to stand between this process and the one measured.
PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Visit(NamedTuple):
    image: Path
    question: str
    second_question: str


def sample_visits(count: int) -> list[Visit]:
    """Two FVQA test questions on each of some images or, without `KBVQA_DATA`, on the example photos."""
    if not os.environ.get("KBVQA_DATA"):
        return [Visit(kbvqa.EXAMPLES[name], *questions) for name, questions in EXAMPLE_QUESTIONS.items()] * 2
    by_image = defaultdict(list)
    for question in open_dataset(f"fvqa:{Path(os.environ['KBVQA_DATA']) / 'fvqa'}").questions("test"):
        by_image[question.image].append(question.text)
    random = Random(0)
    visits = [Visit(image, *random.sample(texts, 2)) for image, texts in by_image.items() if image and len(texts) > 1]
    return random.sample(visits, min(count, len(visits)))


def as_new(image: Path) -> bytes:
    """The image under a hash that no cache knows. Decoders ignore what follows the end of a file."""
    return image.read_bytes() + os.urandom(8)


@contextmanager
def scratch_store(store: Path | None) -> Iterator[Path]:
    """A copy of a store, or a new starter store, to record answers in."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "store"
        if store:
            shutil.copytree(store, copy)
        else:
            kbvqa.load("starter", copy)
        yield copy


def ask_over_http(client: httpx.Client, image: bytes, question: str, **options: Any) -> dict[str, Any]:
    photo = client.post("/api/photos", files={"image": image}).raise_for_status().json()["id"]
    return client.post("/api/ask", json={"photo": photo, "question": question, **options}).raise_for_status().json()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def plain_blip() -> Callable[[bytes, str], str]:
    """BLIP-VQA as its model card runs it, in the precision that kbvqa uses."""
    from transformers import BlipForQuestionAnswering, BlipProcessor

    processor = from_hub(BlipProcessor.from_pretrained, BLIP)
    model = from_hub(BlipForQuestionAnswering.from_pretrained, BLIP, dtype=fast_dtype(), use_safetensors=True).to(
        device()
    )

    def ask(image: bytes, question: str) -> str:
        inputs = processor(Image.open(io.BytesIO(image)).convert("RGB"), question, return_tensors="pt")
        tokens = model.generate(**inputs.to(device(), fast_dtype()), max_new_tokens=LONGEST_ANSWER)
        return processor.decode(tokens[0], skip_special_tokens=True)

    return ask


def warm(store: Path, visits: list[Visit]) -> Iterator[Result]:
    """Each way of asking takes its turn on each image, so that a busy spell slows them all alike."""
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    blip = plain_blip()
    Blip()(
        open_photo(visits[0].image), visits[0].question
    )  # Loads the prior, which a question does only if it needs it.
    with in_background(store) as url, httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
        ways: dict[str, Callable[..., object]] = {
            "Python": partial(kbvqa.ask, store=store),
            "HTTP": partial(ask_over_http, client),
        }
        # The first round loads the other models, and is not counted.
        for visit in [Visit(kbvqa.EXAMPLES["cat"], "Is it raining?", "How many ears are there?"), *visits]:
            times["BLIP", ""].append(seconds(partial(blip, as_new(visit.image), visit.question)))
            for way, ask in ways.items():
                times[way, "no prior"].append(seconds(partial(ask, as_new(visit.image), visit.question, prior="none")))
                image = as_new(visit.image)
                times[way, "default settings"].append(seconds(partial(ask, image, visit.question)))
                if way == "Python":
                    times["again", ""].append(seconds(partial(ask, image, visit.second_question)))

    mean = {key: 1000 * fmean(each[1:]) for key, each in times.items()}
    precision = str(fast_dtype()).removeprefix("torch.")
    method = f"mean of {len(visits)} questions, {precision}, threads: {torch.get_num_threads()}"
    for way in ways:
        for setting, target in (("default settings", 2), ("no prior", 3)):
            ours, theirs = mean[way, setting], mean["BLIP", ""]
            work = f"a question about a new image, {setting}, recorded, through {way}"
            yield Result(
                work, "BLIP-VQA", theirs / ours, target, detail=f"{ours:.0f} against {theirs:.0f} ms; {method}"
            )
    first, second = mean["Python", "default settings"], mean["again", ""]
    detail = f"{second:.0f} against {first:.0f} ms; {method}"
    yield Result("a second question about the same image", "the first", first / second, 3, detail=detail)


def cold(store: Path, visit: Visit, repeats: int) -> Iterator[Result]:
    ask = [*KBVQA, "ask", str(visit.image), visit.question, "--store", str(store)]
    commands = {
        "`kbvqa ask` from a cold process": ask,
        "importing its libraries": [sys.executable, "-c", LIBRARIES],
        "`kbvqa --help`": [*KBVQA, "--help"],
        "`kbvqa audit latest`": [*KBVQA, "audit", "latest", "--store", str(store)],
        "importing torch": [sys.executable, "-c", "import torch"],
    }
    execute = partial(subprocess.run, check=True, stdout=subprocess.PIPE)
    # First, so that it also brings the files into the system's cache for the timings.
    peak = int(execute([sys.executable, "-c", PEAK_OF_CHILD, *ask, "--prior", "none"]).stdout) / 1e9
    rounds = [{name: seconds(partial(execute, command)) for name, command in commands.items()} for _ in range(repeats)]
    best = {name: min(times[name] for times in rounds) for name in commands}
    for work, beside, target in (
        ("`kbvqa ask` from a cold process", "importing its libraries", 1.5),
        ("`kbvqa --help`", "importing torch", 0.5),
        ("`kbvqa audit latest`", "importing torch", 0.5),
    ):
        detail = f"{best[work]:.2f} against {best[beside]:.2f} s, best of {repeats}"
        yield Result(work, beside, best[work] / best[beside], target, at_most=True, detail=detail)
    yield Result("peak memory of `kbvqa ask`, no prior", "2.5 GB", peak / 2.5, 1, at_most=True, detail=f"{peak:.2f} GB")


def run(store: Path | None = None, questions: int = 30, repeats: int = 2) -> Iterator[Result]:
    """Five warm results and four cold ones, on a copy of `store`."""
    visits = sample_visits(questions)
    with scratch_store(store) as copy:
        yield from warm(copy, visits)
        yield from cold(copy, visits[0], repeats)
