"""One training run, from its arguments to its folder."""

import logging
import pickle
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from lightning import Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger

from kb.catalogue import record_run
from kb.console import err
from kb.errors import KbvqaError
from kb.pretrained import fast_dtype
from kb.retrieval import Index
from kb.retrieval.index import View
from kb.store import open_store
from reasoning import settings as presets
from reasoning.calibration import Calibration
from reasoning.data import open_dataset
from reasoning.distributed import Training, plan_meeting
from reasoning.evaluation import cached_blip
from reasoning.inputs.strings import Glove
from reasoning.inputs.vocabulary import Vocabulary
from reasoning.model import CONFIG, Model, inherit
from reasoning.settings import GRIDS, Settings
from reasoning.training.calibrating import MOST_FOR_PRIOR, fit_confidence, fit_prior, held_out_trials
from reasoning.training.colours import ColourSwap
from reasoning.training.loop import Batches, Learner
from reasoning.training.material import Material

CHECKPOINT = "checkpoint.ckpt"
FINE_TUNING = {"learning_rate": 5e-4, "epochs": Settings.epochs, "drills": 0, "inventions": 0, "limit": 0}


def train(
    data: str | Sequence[str],
    out: str | Path,
    model: str | None = None,
    *,
    store: str | Path | None = None,
    images: Path | None = None,
    fold: int = 0,
    preset: str = "default",
    init: str | Path | None = None,
    resume: bool = False,
    prior: str = "none",
    devices: int = 1,
    nodes: int = 1,
    settings: Mapping[str, Any] | None = None,
) -> dict[str, Any] | None:
    """Train on one or more "KIND:DIR" and write a run folder. Of several processes, only the first returns the report.

    `settings` changes any field of `Settings` or `ReasonerSettings`. With `prior="blip"` the run also learns, on its
    held-out questions, how far to trust BLIP.
    """
    out, changes = Path(out), dict(settings or {})
    if not resume and ((out / CONFIG).exists() or (out / CHECKPOINT).exists()):
        raise KbvqaError(f"{out} already holds a run. Carry on with --resume, or choose another folder.")
    bare = resume and (out / CONFIG).exists() and not (out / CHECKPOINT).exists()
    if bare and "held_out_accuracy" in Model.load(out).training:
        raise KbvqaError(f"{out} holds a finished model but no {CHECKPOINT}. Fine-tune it with --init.")
    parent = None if init is None else Model.load(init)
    chosen = _choose_settings(model, preset, parent, changes)
    specs = [data] if isinstance(data, str) else data
    datasets = {spec: open_dataset(spec, images, fold, chosen.annotated) for spec in specs}
    if chosen.reasoner.branch_loss > 0:  # A data set's own scene graphs then teach CTGR's branches.
        for dataset in datasets.values():
            dataset.annotated |= dataset.has_scenes("train")
    material = Material(datasets, chosen)
    if not parent and "mean_core_words" not in changes:
        chosen = chosen.changed({"mean_core_words": round(material.mean_core_words, 1)})

    torch.manual_seed(chosen.seed)
    vocabulary = (parent.vocabulary if parent else Vocabulary()).extended(
        material.answers, chosen.answers, material.wordings
    )
    glove = parent.glove if parent else None if chosen.words == "minilm" else Glove.read(Path(chosen.words))
    learning = Model.untrained(chosen, vocabulary, glove)
    if parent:
        inherit(learning, parent)
    out.mkdir(parents=True, exist_ok=True)

    with ExitStack() as stack:
        opened = stack.enter_context(open_store(store)) if chosen.facts else None
        view = Index(opened).current() if opened else None
        learning.training = {
            "data": [f"{dataset.kind}:{dataset.folder.path.name}" for dataset in material.datasets.values()],
            "fold": fold,
            "held_out": material.held_out,
            "facts_in_store": opened.count_facts() if opened else 0,
            "parser_sha256": material.maker.parser.fingerprint,
        }

        def prepare(rank: int, size: int, barrier: Callable[[], None]) -> tuple[Batches, Batches]:
            if size > 1:
                material.warm(view, rank, size)
                barrier()
            encoder, batcher = learning.inputs(view)
            facts = opened.snapshot().facts if opened and chosen.drills + chosen.inventions else None
            spools = material.encode(encoder, view, facts)
            swap = ColourSwap(encoder) if chosen.swap_colours else None
            encoder.table.vectors(torch.zeros(0, dtype=torch.long))  # Embeds every string before workers are forked.
            learning.training |= {"questions": len(spools[0]), "skipped": material.skipped}
            return Batches(spools[0], batcher, swap), Batches(spools[1], batcher)

        if not _fit(Learner(learning, out, prepare), resume, devices, nodes):
            return None
    report = _finish(out, material, view, prior == "blip" and not chosen.annotated)
    return report | {
        "model": str(out),
        "run": record_run("train", chosen.reasoner.kind, str(out), chosen.flat(), report),
    }


def _choose_settings(model: str | None, preset: str, parent: Model | None, changes: dict[str, Any]) -> Settings:
    if parent is None:
        base = presets.preset(model or "qgtskb", preset)
    elif model not in (None, parent.settings.reasoner.kind):
        raise KbvqaError(f"{parent.name} is a {parent.settings.reasoner.kind} model, so it cannot start a {model}.")
    else:
        base = parent.settings.changed(FINE_TUNING)
    scene_for_grid = "scenes" in changes and base.regions in GRIDS and (not parent or changes["scenes"] == "annotated")
    return base.changed(({"regions": "detr"} if scene_for_grid else {}) | changes)


def _fit(learner: Learner, resume: bool, devices: int, nodes: int) -> bool:
    """Run Lightning, and say whether this is the leading process."""
    settings, out = learner.settings, learner.folder
    mixed = "bf16-mixed" if fast_dtype() == torch.bfloat16 else "16-mixed"
    automatic = mixed if torch.cuda.is_available() else "32-true"
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    if devices > 1:
        plan_meeting(nodes)
    with redirect_stdout(sys.stderr), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        trainer = Trainer(
            accelerator="cuda" if torch.cuda.is_available() else "cpu",
            devices=devices,
            num_nodes=nodes,
            strategy=Training(find_unused_parameters=True) if devices * nodes > 1 else "auto",
            precision=automatic if settings.precision == "auto" else settings.precision,  # type: ignore[arg-type]
            max_epochs=settings.epochs,
            gradient_clip_val=1.0,
            logger=[CSVLogger(out, "curves"), TensorBoardLogger(out, "tensorboard", default_hp_metric=False)],
            callbacks=[
                ModelCheckpoint(out, Path(CHECKPOINT).stem, enable_version_counter=False, save_on_train_epoch_end=True)
            ],
            enable_progress_bar=err.is_terminal,
            enable_model_summary=False,
            num_sanity_val_steps=0,
            reload_dataloaders_every_n_epochs=1,
            use_distributed_sampler=False,
        )
        checkpoint = out / CHECKPOINT if resume and (out / CHECKPOINT).exists() else None
        try:
            trainer.fit(learner, ckpt_path=checkpoint, weights_only=True)
        except pickle.UnpicklingError as error:
            raise KbvqaError(f"{checkpoint} is damaged, or is not a kbvqa checkpoint.") from error
    return trainer.is_global_zero


def _finish(out: Path, material: Material, view: View | None, with_prior: bool) -> dict[str, Any]:
    """Calibrate the best weights, and score them on each data set's held-out questions."""
    best = Model.load(out)
    trials = {spec: held_out_trials(best, dataset, view) for spec, dataset in material.datasets.items()}
    if everything := [trial for own in trials.values() for trial in own]:
        best.calibration = Calibration(fit_confidence(everything))
    if with_prior:
        some = [replace(trial, weight=1) for own in trials.values() for trial in own[:MOST_FOR_PRIOR]]
        best.calibration = fit_prior(best.calibration, some, cached_blip())
    best.training["held_out_accuracy"] = {
        name: round(100 * fmean(trial.credit for trial in own), 2)
        for name, own in zip(best.training["data"], trials.values(), strict=True)
        if own
    }
    best.save(out)
    return {
        name: best.training[name]
        for name in ("questions", "skipped", "facts_in_store", "best_epoch", "held_out_accuracy")
    }
