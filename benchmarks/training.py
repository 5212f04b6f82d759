"""What a cached epoch of `reasoning.train` costs beyond its forward, backward and optimiser steps."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.optim.optimizer import register_optimizer_step_post_hook

from benchmarks.result import Result
from reasoning.models.network import Inputs, Network, loss
from reasoning.training import train


def epoch(name: str, data: str, store: Path, settings: dict[str, Any]) -> Result:
    """Train for two epochs, and set the second, with its validation and checkpoint, beside its own steps run bare."""
    steps: list[tuple[Network, Inputs]] = []
    ends: list[float] = []

    def watch(module: nn.Module, arguments: tuple[Any, ...]) -> None:
        if isinstance(module, Network) and module.training:
            steps.append((module, arguments[0]))

    with (
        tempfile.TemporaryDirectory() as folder,
        nn.modules.module.register_module_forward_pre_hook(watch),
        register_optimizer_step_post_hook(lambda *_: ends.append(time.perf_counter())),
    ):
        train(data, folder, store=store, settings=settings | {"epochs": 2})
    half = len(steps) // 2
    whole, network = ends[-1] - ends[half - 1], steps[0][0].train()
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    start = time.perf_counter()
    for _, inputs in steps[half:]:
        loss(network, inputs).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    bare, questions = time.perf_counter() - start, sum(inputs.graph.num_graphs for _, inputs in steps[half:])
    detail = f"{questions / whole:.0f} against {questions / bare:.0f} questions/s, {questions:,} questions"
    return Result(f"a cached epoch of `train`, {name}", "its bare steps", whole / bare, 1.15, True, detail)


def run(store: Path, data: Path) -> Iterator[Result]:
    """QGTSKB with its default sizes, on photos with facts and on annotated scenes."""
    yield epoch("FVQA", f"fvqa:{data / 'fvqa'}", store, {})
    scenes = {"scenes": "annotated", "facts": False, "sweeps": 2, "limit": 5000}
    yield epoch("CLEVR", f"clevr:{data / 'clevr'}", store, scenes)
