"""`kbvqa facts`."""

from typing import Annotated

import typer

import kbvqa
from kb.console import JsonOption, StoreOption, new_app, print_json
from kb.facts import Fact
from kbvqa.cli.printing import print_rows, say

app = new_app()


@app.command()
def search(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="A few words, or a question.")],
    top: Annotated[int, typer.Option(metavar="N", help="How many facts to give.")] = 10,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the facts that best match some words."""
    found = kbvqa.search_facts(" ".join(text), top=top, store=store)
    if as_json:
        print_json(found)
    elif found:
        print_rows(found.rows())
    else:
        say("No fact matches.")


@app.command()
def add(
    subject: Annotated[str, typer.Argument(metavar="SUBJECT")],
    relation: Annotated[str, typer.Argument(metavar="RELATION", help="Such as IsA or UsedFor, or one of your own.")],
    target: Annotated[str, typer.Argument(metavar="TARGET")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a fact, or revive one that was removed."""
    _report("Added", kbvqa.add_fact(subject, relation, target, store=store), as_json)


@app.command()
def remove(
    fact_id: Annotated[str, typer.Argument(metavar="FACT_ID", help="As `ask` and `facts search` show it.")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Retract a fact. Old audits still show it."""
    _report("Retracted", kbvqa.remove_fact(fact_id, store=store), as_json)


@app.command()
def unload(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="As `audit loads` shows it.")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back all the facts of a source."""
    count = kbvqa.unload(source, store=store)
    if as_json:
        print_json({"source": source, "unloaded": count})
    else:
        say(f"Facts unloaded from {source}: {count:,}")


def _report(verb: str, fact: Fact, as_json: bool) -> None:
    if as_json:
        print_json(fact)
    else:
        say(f"{verb} {fact.id}: {fact.subject} {fact.relation} {fact.target}")
