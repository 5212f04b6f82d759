"""`python -m ingest.load_kb`, which is also `kbvqa load`."""

from typing import Annotated

import typer

from ingest.loading import load
from kb.console import JsonOption, StoreOption, note, out, print_json, run_command


def command(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...", help="Files, folders, or starter (the default), conceptnet, dbpedia or webchild."
        ),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(help="conceptnet, conceptnet-lite, dbpedia, rdf, webchild, fvqa or triples. Found by itself."),
    ] = None,
    language: Annotated[str | None, typer.Option(help="The language to keep. A store holds one; en at first.")] = None,
    name: Annotated[str | None, typer.Option(help="The source to file the facts under.")] = None,
    no_index: Annotated[bool, typer.Option("--no-index", help="Build the retrieval index at first use.")] = False,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Load facts into the store: all of them or, after any error, none."""
    summary = load(sources or "starter", store, format, language, index=not no_index, name=name)
    for rejection in summary.rejections:
        note(f"Rejected {rejection.file}, line {rejection.line}: {rejection.fault}")
    if json:
        print_json(summary)
    else:
        out.print(
            f"Read {summary.read:,} rows of {', '.join(summary.sources)}: {summary.loaded:,} loaded, "
            f"{summary.duplicate:,} duplicate, {summary.filtered:,} filtered, {summary.rejected:,} rejected.",
            soft_wrap=True,
        )


if __name__ == "__main__":
    run_command(command)
