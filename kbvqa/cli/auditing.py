"""`kbvqa audit` and `kbvqa forget`."""

import sys
from typing import Annotated, Literal

import typer

import kbvqa
from kb.console import JsonOption, StoreOption, print_json
from kb.errors import KbvqaError
from kbvqa.cli.printing import print_rows, say


def audit(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Leave it out to list the audits.")] = None,
    pairs: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Its parameters.")] = None,
    cypher: Annotated[str | None, typer.Option(metavar="TEXT", help="Run your own read-only query.")] = None,
    export: Annotated[
        Literal["csv", "json", "prov"] | None, typer.Option(help="Print CSV, JSON, or PROV-O in Turtle.")
    ] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask the graph which facts supported which answers."""
    if name is not None and cypher is not None:
        raise KbvqaError("Give the name of an audit or --cypher, not both.")
    if as_json and export not in (None, "json"):
        raise KbvqaError(f"Give --json or --export {export}, not both.")
    if name is not None:
        rows = kbvqa.audit(name, _parameters(pairs or []), store=store)
    elif cypher is not None:
        rows = kbvqa.cypher(cypher, store=store)
    else:
        rows = _list_audits()
    if as_json:
        print_json(rows)
    elif export:
        sys.stdout.buffer.write(rows.export(export).encode())
    elif rows:
        print_rows(rows)
    else:
        say("No rows.")


def _parameters(pairs: list[str]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise KbvqaError(f"A parameter is written KEY=VALUE, such as id={wrong[0]}, not {wrong[0]!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


def _list_audits() -> kbvqa.Table:
    return kbvqa.Table(
        {
            "name": query.name,
            "parameters": [
                own.name if own.default is None else f"{own.name}={own.default}" for own in query.parameters
            ],
            "description": query.description,
        }
        for query in kbvqa.audits()
    )


def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ANSWER_ID]...")] = None,
    before: Annotated[str | None, typer.Option(metavar="DATE", help="Such as 2026-03-31, in UTC.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete recorded answers, by id or by date."""
    count = kbvqa.forget(*ids or (), before=before, store=store)
    if as_json:
        print_json({"forgotten": count})
    else:
        say(f"Answers forgotten: {count:,}")
