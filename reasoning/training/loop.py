"""The training loop, as Lightning runs it."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning import LightningModule
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from kb.console import note
from kb.errors import KbvqaError
from reasoning.inputs.batching import Batcher
from reasoning.model import Model
from reasoning.models.head import FIRST_ANSWER
from reasoning.models.network import Inputs, loss
from reasoning.training.colours import ColourSwap
from reasoning.training.order import epoch_batches
from reasoning.training.spool import Spool

WARM_UP = 0.03
Plan = tuple[np.ndarray, tuple[int, ...]]
"""The rows of one batch, and the seed of its colour swaps."""


class Batches(Dataset[Inputs]):
    def __init__(self, spool: Spool, batcher: Batcher, swap: ColourSwap | None = None) -> None:
        self.spool, self.batcher, self.swap = spool, batcher, swap

    def __getitem__(self, plan: Plan) -> Inputs:
        rows, seed = plan
        pairs = [self.spool[row] for row in rows]
        if self.swap:
            random = np.random.default_rng(seed)
            for item, _ in pairs:
                self.swap(item, random)
        return self.batcher(pairs)


class Learner(LightningModule):
    """Saves the model to `folder` whenever it does best on the held-out questions.

    `prepare(rank, size, barrier)` gives the batches. It is called once the processes have started, to share the work.
    """

    def __init__(
        self, model: Model, folder: Path, prepare: Callable[[int, int, Callable[[], None]], tuple[Batches, Batches]]
    ) -> None:
        super().__init__()
        self.saved, self.network, self.settings = model, model.network.train(), model.settings
        self.folder, self.prepare = folder, prepare
        self.best = -1.0
        self._tally = torch.zeros(2, dtype=torch.float64)

    def setup(self, stage: str) -> None:
        self.learning, self.held_out = self.prepare(
            self.global_rank, self.trainer.world_size, self.trainer.strategy.barrier
        )
        self._steps = math.ceil(len(self.learning.spool) / self.settings.batch_size) * self.settings.epochs

    def configure_optimizers(self) -> torch.optim.Optimizer:
        matrices = [parameter for parameter in self.parameters() if parameter.dim() > 1]
        others = [parameter for parameter in self.parameters() if parameter.dim() <= 1]
        groups = [
            {"params": matrices, "weight_decay": self.settings.weight_decay},
            {"params": others, "weight_decay": 0},
        ]
        # Lightning cannot clip the gradients of a fused optimiser while it scales float16 ones.
        return torch.optim.AdamW(groups, self.settings.learning_rate, fused=self.settings.precision != "16-mixed")

    def train_dataloader(self) -> DataLoader[Inputs]:
        size, rank = self.trainer.world_size, self.global_rank
        batches = epoch_batches(np.array(self.learning.spool.lengths), self.settings, self.current_epoch)
        seed = self.settings.seed, self.current_epoch, rank
        # Every process must take every step, so a last, small batch repeats a few questions.
        plans = (
            (np.resize(rows, max(len(rows), size))[rank::size], (*seed, step)) for step, rows in enumerate(batches)
        )
        return self._loader(self.learning, plans)

    def val_dataloader(self) -> DataLoader[Inputs]:
        rows, size = np.argsort(self.held_out.spool.lengths, kind="stable"), self.settings.batch_size
        batches = [rows[start : start + size] for start in range(0, len(rows), size)]
        return self._loader(self.held_out, ((rows, ()) for rows in batches))

    def _loader(self, batches: Batches, plans: Iterator[Plan]) -> DataLoader[Inputs]:
        # On a CPU, workers would only take cores from the model. Forked, they share the spool's nameless file.
        workers = {"num_workers": 4, "multiprocessing_context": "fork"} if self.device.type == "cuda" else {}
        return DataLoader(batches, batch_size=None, sampler=list(plans), generator=torch.Generator(), **workers)  # type: ignore[arg-type]

    def transfer_batch_to_device(self, batch: Inputs, device: torch.device, dataloader_idx: int) -> Inputs:
        return batch if device.type == "cpu" else batch.to(device)

    def on_train_epoch_start(self) -> None:
        seed = np.random.SeedSequence([self.settings.seed, self.current_epoch, self.global_rank])
        torch.manual_seed(int(seed.generate_state(1)[0]))

    def training_step(self, inputs: Inputs) -> Tensor:
        if self.settings.schedule == "cosine":
            progress = (self.global_step + 0.5) / self._steps
            rate = self.settings.learning_rate * min(progress / WARM_UP, (1 + math.cos(math.pi * progress)) / 2)
            for group in self.trainer.optimizers[0].param_groups:
                group["lr"] = rate
        value = loss(self.network, inputs)
        self.log("loss", value, prog_bar=True, on_epoch=True, batch_size=inputs.graph.num_graphs, rank_zero_only=True)
        return value

    def validation_step(self, inputs: Inputs) -> None:
        best = FIRST_ANSWER + self.network(inputs)[0].probability[:, FIRST_ANSWER:].argmax(dim=1, keepdim=True)
        share = (inputs.targets.share * (inputs.targets.slot == best)).sum(dim=1)
        self._tally += torch.tensor([(3 * share).clamp(max=1).sum().item(), len(share)])

    def on_train_epoch_end(self) -> None:
        right, count = self._tally.tolist()
        self._tally.zero_()
        accuracy = 100 * right / max(count, 1)
        self.log("held_out_accuracy", accuracy, prog_bar=True, rank_zero_only=True)
        improved, self.best = accuracy >= self.best, max(accuracy, self.best)
        if self.trainer.is_global_zero:
            mean_loss = self.trainer.callback_metrics["loss_epoch"]
            scored = f"{accuracy:.1f} on {count:,.0f} held-out questions"
            note(f"Epoch {self.current_epoch + 1}: loss {mean_loss:.3f}, {scored}")
            if improved:
                self.saved.training["best_epoch"] = self.current_epoch + 1
                self.saved.save(self.folder)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["kbvqa"] = {"best": self.best, "run": self._identity()}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best, before = checkpoint["kbvqa"]["best"], checkpoint["kbvqa"]["run"]
        for name, value in self._identity().items():
            if before[name] != value:
                raise KbvqaError(f"Cannot resume {self.folder}: {name} was {before[name]} and is now {value}.")

    def _identity(self) -> dict[str, Any]:
        return self.settings.flat() | {"epochs": None, "the number of questions": len(self.learning.spool)}
