"""What every command shares: common options, JSON output, progress on standard error and the exit status."""

import dataclasses
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, TypeVar

import typer
from rich.console import Console

from kb.errors import KbvqaError

T = TypeVar("T")

StoreOption = Annotated[
    str | None,
    typer.Option("--store", envvar="KBVQA_STORE", help="A folder, or a neo4j://, neo4j+s:// or bolt:// address."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

# Markup is off so that brackets and colons in users' text stay text.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def note(message: str) -> None:
    """Tell the user something on standard error."""
    err.print(message, soft_wrap=True)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate under a progress bar, which shows only on a terminal."""
    from rich import progress

    yield from progress.track(items, description, total, console=err, transient=True, disable=not err.is_terminal)


def print_json(document: Any) -> None:
    """Print one JSON document. Dataclasses become objects, and paths and dates become strings."""

    def plain(value: Any) -> Any:
        return (
            dataclasses.asdict(value) if dataclasses.is_dataclass(value) and not isinstance(value, type) else str(value)
        )

    print(json.dumps(document, indent=2, default=plain))


def run(app: typer.Typer) -> None:
    """Run a command line, ending a user's mistake with one message and exit status 2."""
    try:
        app()
    except (KbvqaError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(2)


def new_app() -> typer.Typer:
    """A command line with plain help, and tracebacks that show no local variables, which may hold passwords."""
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def run_command(command: Callable[..., None]) -> None:
    """Run one function as a whole command line."""
    app = new_app()
    app.command()(command)
    run(app)
