"""The graph layers beside the plain loops that they are tested against. Needs only torch and torch-geometric.

Run alone: python -m benchmarks.layers [--device cuda] [--bfloat16] [--trees FILE]
"""

import argparse
import copy
import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode
from torch_geometric.data import Batch

from benchmarks.plain.ctgr import ImageByImage
from benchmarks.plain.examples import batch_parents, random_example, random_parents, with_text
from benchmarks.plain.qgtskb import NodeByNode, PrintedByHeight
from benchmarks.result import Result
from reasoning.models.ctgr import CTGR
from reasoning.models.qgtskb import QGTSKB
from reasoning.models.settings import PAPER_SETTINGS

GLOVE, CONV4, ROI = 300, 1024, 1024
CELLS, BOXES, RELATIONS, FACTS = 14 * 14, 36, 72, 8
QGTSKB_BATCH, CTGR_BATCH = 64, 32
Trees = dict[str, list[list[int]]]


class Bench:
    """Times pieces of work on one device, in one precision."""

    def __init__(self, device: str, bfloat16: bool, repeats: int) -> None:
        self.device, self.repeats = torch.device(device), repeats
        self.precision = "bfloat16" if bfloat16 else "float32"
        self.autocast = partial(torch.autocast, self.device.type, torch.bfloat16, enabled=bfloat16)
        self.rate = self._product_rate()

    def seconds(self, *works: Callable[[], object]) -> list[float]:
        """Each one's best time, taking turns so that a busy spell slows all alike."""
        times = [[self._time(work) for work in works] for _ in range(self.repeats)]
        return [min(column) for column in zip(*times, strict=True)]

    def training_step(self, model: nn.Module, batch: Batch) -> Callable[[], None]:
        """Forward, backward and Adam."""
        optimiser = torch.optim.Adam(model.parameters(), lr=1e-4, fused=True)

        def step() -> None:
            with self.autocast():
                result = model(batch)
            (result.summary.float().sin().mean() + (result.loss or 0)).backward()
            optimiser.step()
            optimiser.zero_grad()

        return step

    def share_of_rate(self, work: Callable[[], object], seconds: float) -> str:
        """How near the work's own matrix products and convolutions come to the machine's rate."""
        with FlopCounterMode(display=False) as counter:
            work()
        share = counter.get_total_flops() / seconds / self.rate
        return f"{share:.0%} of the {self.rate / 1e9:,.0f} GFLOP/s of a large matrix product"

    def _time(self, work: Callable[[], object]) -> float:
        # On one thread, CPU time is the same on a busy machine as on an idle one.
        alone = self.device.type == "cpu" and torch.get_num_threads() == 1
        clock, wait = (
            time.process_time if alone else time.perf_counter,
            torch.get_device_module(self.device).synchronize,
        )
        wait()
        start = clock()
        work()
        wait()
        return clock() - start

    def _product_rate(self) -> float:
        """The faster of a matrix product and the same as a 1 x 1 convolution, which may use another library."""
        size = 1024 if self.device.type == "cpu" else 8192
        a, b = torch.randn(2, size, size, device=self.device, dtype=getattr(torch, self.precision))
        image, kernel = a.view(1, size, 1, size).permute(0, 3, 1, 2), b[:, :, None, None]
        ways = [lambda: a @ b, lambda: torch.conv2d(image, kernel)]
        return 2 * size**3 / min(self.seconds(*ways * 3))


def qgtskb(bench: Bench, name: str, trees: list[list[int]]) -> Iterator[Result]:
    """The whole training step, against the same model with only its tree layer made plain."""
    batch = with_text([random_example(tree, CELLS, CONV4, FACTS) for tree in trees], GLOVE).to(bench.device)
    model = QGTSKB(PAPER_SETTINGS["qgtskb"], GLOVE, CONV4, grid=True).to(bench.device)
    loop, printed = copy.deepcopy(model), copy.deepcopy(model)
    loop.add_module("tree", NodeByNode(loop.tree, batch_parents(batch)))
    printed.add_module("tree", PrintedByHeight(printed.tree))
    steps = [bench.training_step(each, batch) for each in (model, loop, printed)]
    ours, *theirs = bench.seconds(*steps)
    share = bench.share_of_rate(steps[0], ours)
    peers = [("node by node", 8), ("the equations as printed, batched by height", 4)]
    for (beside, target), seconds in zip(peers, theirs, strict=True):
        detail = f"{len(trees) / ours:.0f} against {len(trees) / seconds:.0f} questions/s, {bench.precision}; {share}"
        yield Result(
            f"QGTSKB training step, paper's sizes, {name} trees", beside, seconds / ours, target, detail=detail
        )


def ctgr(bench: Bench, trees: list[list[int]]) -> Iterator[Result]:
    """The tree layers alone, then the whole training step against the same model with only those layers made plain."""
    batch = with_text([random_example(tree, BOXES, ROI, 0, RELATIONS) for tree in trees], GLOVE).to(bench.device)
    model = CTGR(PAPER_SETTINGS["ctgr"], GLOVE, ROI).to(bench.device)
    loop = copy.deepcopy(model)
    assert model.branches
    assert loop.branches
    loop.add_module("branches", ImageByImage(loop.branches))
    x = model.regions(batch).detach().requires_grad_()

    def context(branches: nn.Module) -> None:
        with bench.autocast():
            features: list[Tensor] = branches(x, batch)
        torch.cat(features).sum().backward()

    beside = "a loop over images"
    step = bench.training_step(model, batch)
    layers = partial(context, model.branches), partial(context, loop.branches)
    times = bench.seconds(*layers, step, bench.training_step(loop, batch))
    rates = [len(trees) / seconds for seconds in times]
    detail = f"{rates[0]:.0f} against {rates[1]:.1f} images/s, forward and backward, {bench.precision}"
    yield Result(f"CTGR's spanning tree and BiTreeLSTM, {BOXES} boxes", beside, rates[0] / rates[1], 10, detail=detail)
    detail = f"{rates[2]:.0f} against {rates[3]:.1f} questions/s, {bench.precision}; "
    detail += bench.share_of_rate(step, times[2])
    yield Result("CTGR training step, paper's sizes", beside, rates[2] / rates[3], 3, detail=detail)


def load_trees(path: Path | None) -> Trees:
    """Trees as each node's parent: a JSON file's, else those of the questions in `KBVQA_DATA`, else random ones."""
    if path:
        return json.loads(path.read_text())
    if not os.environ.get("KBVQA_DATA"):
        return {f"random {n}-node": [random_parents(n) for _ in range(QGTSKB_BATCH)] for n in (3, 6)}
    from reasoning.data import open_dataset
    from reasoning.language.parser import Parser

    parser, trees = Parser(), {}
    for name, kind, folder in (("VQA", "vqa", "vqa-v2"), ("CLEVR", "clevr", "clevr")):
        questions = open_dataset(f"{kind}:{Path(os.environ['KBVQA_DATA']) / folder}").questions("val")
        sample = Random(0).sample([question.text for question in questions], QGTSKB_BATCH)
        trees[name] = [list(tree.parents) for tree in parser.parse(sample)]
    return trees


def run(device: str = "cpu", bfloat16: bool = False, trees: Path | None = None, repeats: int = 2) -> Iterator[Result]:
    """Two results for QGTSKB on each set of trees, then two for CTGR."""
    torch.manual_seed(0)
    bench, shapes = Bench(device, bfloat16, repeats), load_trees(trees)
    for name, parents in shapes.items():
        yield from qgtskb(bench, name, parents[:QGTSKB_BATCH])
    yield from ctgr(bench, parents[:CTGR_BATCH])


if __name__ == "__main__":
    # Not typer, so that this runs where only torch and torch-geometric are installed.
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--device", default="cpu")
    options.add_argument("--bfloat16", action="store_true")
    options.add_argument("--trees", type=Path, help='JSON: {"name": [[each node\'s parent, -1 at the root], ...]}')
    options.add_argument("--repeats", type=int, default=2)
    print(json.dumps([asdict(result) for result in run(**vars(options.parse_args()))], indent=2))
