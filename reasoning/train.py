"""python -m reasoning.train"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kb.console import JsonOption, StoreOption, run_command
from kb.errors import KbvqaError
from reasoning.options import DevicesOption, FoldOption, ImagesOption, NodesOption, ScenesOption, show_report


def command(
    data: Annotated[list[str], typer.Option(help="KIND:DIR, such as fvqa:data/fvqa. Repeat it to mix data sets.")],
    out: Annotated[Path, typer.Option(help="The run folder to write.")],
    model: Annotated[
        str | None, typer.Option(help="qgtskb (the default) or ctgr, or the baseline flat or blind.")
    ] = None,
    images: ImagesOption = None,
    epochs: int | None = None,
    init: Annotated[str | None, typer.Option(help="Fine-tune qgtskb, ctgr or a run folder.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on from the run's last finished epoch.")] = False,
    preset: Annotated[str, typer.Option(help="default, or paper for the paper's own settings.")] = "default",
    scenes: ScenesOption = None,
    fold: FoldOption = 0,
    prior: Annotated[Literal["none", "blip"], typer.Option(help="Also learn how far to trust this prior.")] = "none",
    batch_size: int | None = None,
    seed: int | None = None,
    parser: Annotated[str | None, typer.Option(help="compact, or stanford for Stanford's published model.")] = None,
    curriculum: Annotated[bool, typer.Option("--curriculum", help="Begin with the shortest questions.")] = False,
    swap_colours: Annotated[bool, typer.Option("--swap-colours", help="Permute colours in annotated scenes.")] = False,
    set_: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change any setting.")] = None,
    devices: DevicesOption = 1,
    nodes: NodesOption = 1,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a model, and keep the weights that do best on held-out images."""
    if wrong := [pair for pair in set_ or () if "=" not in pair]:
        raise KbvqaError(f"--set takes KEY=VALUE, not {wrong[0]!r}.")
    named = {"epochs": epochs, "scenes": scenes, "batch_size": batch_size, "seed": seed, "parser": parser}
    flags = {"curriculum": curriculum, "swap_colours": swap_colours}
    changes = {name: value for name, value in (named | flags).items() if value is not None and value is not False}
    changes |= dict(pair.split("=", 1) for pair in set_ or ())

    from reasoning.training import train

    report = train(
        data,
        out,
        model,
        store=store,
        images=images,
        fold=fold,
        preset=preset,
        init=init,
        resume=resume,
        prior=prior,
        devices=devices,
        nodes=nodes,
        settings=changes,
    )
    show_report(report, as_json)


if __name__ == "__main__":
    run_command(command)
