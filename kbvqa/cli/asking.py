"""`kbvqa ask` and `kbvqa scene`."""

from __future__ import annotations

import gc
import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand

import kbvqa
from kb.console import JsonOption, StoreOption, note, print_json
from kb.errors import KbvqaError
from kbvqa.cli.printing import print_rows, say

if TYPE_CHECKING:
    from kbvqa.asking import Options

LIST_OPTIONS = ("--choices", "--without")
PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".webp")

ImageArgument = Annotated[Path, typer.Argument(metavar="IMAGE", help="A JPEG, PNG, WebP, GIF, BMP or TIFF file.")]


class WithLists(TyperCommand):
    """Reads `--choices A B` as `--choices A --choices B`, since Typer's options take one value each."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt: list[str] = []
        listing = None
        for argument in args:
            if argument.startswith("--"):
                name = argument.partition("=")[0]
                listing = name if name in LIST_OPTIONS and "--" not in spelt else None
            elif listing and spelt[-1] != listing:
                spelt.append(listing)
            if argument.startswith("--") and spelt and spelt[-1] in LIST_OPTIONS:
                raise KbvqaError(f"{spelt[-1]} needs at least one value.")
            spelt.append(argument)
        return super().parse_args(ctx, spelt)


def check_picture_path(path: Path | None) -> Path | None:
    """Refuse a picture that could not be saved before the answer is recorded, and not after."""
    if path and path.suffix.lower() not in PICTURE_SUFFIXES:
        raise KbvqaError(f"The name of the picture {path} must end in one of {', '.join(PICTURE_SUFFIXES)}.")
    if path and (path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK)):
        raise KbvqaError(f"Cannot write the picture {path}: it is a folder or read-only, or its folder does not exist.")
    return path


def check_distinct(image: Path, picture: Path | None) -> None:
    if picture and picture.exists() and image.exists() and picture.samefile(image):
        raise KbvqaError(f"The picture would replace the image {image}. Give it another name.")


def ask(
    image: ImageArgument,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="In English, in quotes.")],
    model: Annotated[str | None, typer.Option(help="qgtskb (the default), ctgr or a run folder.")] = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="How many distinct answers to give.")] = None,
    choices: Annotated[list[str] | None, typer.Option(metavar="A B ...", help="The only answers allowed.")] = None,
    prior: Annotated[
        Literal["none", "blip"] | None, typer.Option(help="A model to consult when no fact settles the question.")
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="FACT_ID ...", help="Answer as if these facts were retracted, and record nothing."),
    ] = None,
    explain: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Draw the reasoning.", callback=check_picture_path)
    ] = None,
    no_record: Annotated[bool, typer.Option("--no-record", help="Keep nothing in the store.")] = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer a question about an image, and record the facts behind it."""
    check_distinct(image, explain)
    gc.set_threshold(100_000)  # The imports make a million lasting objects, and searching them for garbage is slow.
    options: Options = {"store": store, "model": model, "top": top, "choices": choices, "prior": prior}
    options |= {"without": without, "record": False if no_record else None}
    if explain:
        explanation = kbvqa.explain(image, question, **options)
        explanation.save(explain)
        note(f"Drew {explain}")
    answer = explanation.answer if explain else kbvqa.ask(image, question, **options)
    if as_json:
        print_json(answer)
    else:
        _print_answer(answer, store)


def _print_answer(answer: kbvqa.Answer, store: str | None) -> None:
    say(f"Answer:        {answer.answer}", "bold")
    say(f"Confidence:    {answer.confidence:.0%}")
    if answer.alternatives:
        say(f"Alternatives:  {answer.runners_up()}")
    for sentence in answer.notes:
        say(sentence, "yellow")
    if answer.facts:
        say("")
        print_rows(
            [
                {
                    "supporting fact": f"{fact.subject} {fact.relation} {fact.target}",
                    "weight": fact.weight,
                    "effect": fact.effect,
                    "sources": fact.sources,
                    "id": fact.id,
                }
                for fact in answer.facts
            ]
        )
    say("")
    # An address is not repeated, as it might hold a password.
    where = f" --store {shlex.quote(store)}" if store and "://" not in store else ""
    say(f"Recorded. To audit it: kbvqa audit answer id={answer.id}{where}" if answer.id else "Not recorded.")


def scene(
    image: ImageArgument,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many triples to give.")] = 8,
    draw: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Draw the boxes and triples.", callback=check_picture_path)
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print the scene graph that is predicted for an image."""
    check_distinct(image, draw)
    found = kbvqa.scene(image, top=top)
    if draw:
        found.draw().save(draw)
        note(f"Drew {draw}")
    if as_json:
        print_json({"triples": found.triples, "objects": found.objects})
    else:
        print_rows([{key: value for key, value in row.items() if key != "objects"} for row in found.triples.rows()])
