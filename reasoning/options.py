"""The options that `train` and `evaluate` share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from kb.console import out, print_json

ImagesOption = Annotated[Path | None, typer.Option(help="The folder of images, if it is not the data set's usual one.")]
FoldOption = Annotated[int, typer.Option(min=0, help="Which of FVQA's five splits to use.")]
ScenesOption = Annotated[
    Literal["predicted", "annotated"] | None,
    typer.Option(help="Scene graphs from a detector, or the data set's own, which need no images."),
]
PriorOption = Annotated[
    Literal["none", "blip"], typer.Option(help="A model to consult when no fact settles a question.")
]
DevicesOption = Annotated[int, typer.Option(min=1, help="GPUs, or CPU processes, on each machine.")]
NodesOption = Annotated[int, typer.Option(min=1, help="Machines. Each needs MASTER_ADDR, MASTER_PORT and NODE_RANK.")]


def show_report(report: dict[str, Any] | None, as_json: bool) -> None:
    """Print the report of the leading process. The others have none."""
    if report is not None and as_json:
        print_json(report)
    elif report is not None:
        _show(report, "")


def _show(report: dict[str, Any], indent: str) -> None:
    for name, value in report.items():
        if isinstance(value, dict):
            out.print(f"{indent}{name}", soft_wrap=True)
            _show(value, indent + "  ")
        else:
            out.print(f"{indent + name:<28} {f'{value:.1f}' if isinstance(value, float) else value}", soft_wrap=True)
