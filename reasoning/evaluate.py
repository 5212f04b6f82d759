"""python -m reasoning.evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from kb.console import JsonOption, StoreOption, run_command
from reasoning.options import (
    DevicesOption,
    FoldOption,
    ImagesOption,
    NodesOption,
    PriorOption,
    ScenesOption,
    show_report,
)


def command(
    data: Annotated[str, typer.Option(help="KIND:DIR, such as fvqa:data/fvqa.")],
    model: Annotated[str, typer.Option(help="qgtskb, ctgr or a run folder.")] = "qgtskb",
    images: ImagesOption = None,
    split: Annotated[str | None, typer.Option(help="train, held-out, val, test... By default, the usual one.")] = None,
    fold: FoldOption = 0,
    scenes: ScenesOption = None,
    prior: PriorOption = "none",
    batch_size: Annotated[int, typer.Option(min=1)] = 64,
    predictions: Annotated[Path | None, typer.Option(help="Write each answer, score and facts as JSON Lines.")] = None,
    submission: Annotated[Path | None, typer.Option(help="Write the file that the evaluation server takes.")] = None,
    record: Annotated[bool, typer.Option("--record", help="Record the answers in the store, to audit them.")] = False,
    devices: DevicesOption = 1,
    nodes: NodesOption = 1,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model on a data set."""
    from reasoning.evaluation import evaluate

    report = evaluate(
        data,
        model,
        store=store,
        images=images,
        split=split,
        fold=fold,
        scenes=scenes,
        prior=prior,
        batch_size=batch_size,
        predictions=predictions,
        submission=submission,
        record=record,
        devices=devices,
        nodes=nodes,
    )
    show_report(report, as_json)


if __name__ == "__main__":
    run_command(command)
