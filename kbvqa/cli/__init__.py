"""The `kbvqa` command. Each subcommand makes one call of the Python API and prints its result."""

import os
import sys

from ingest import load_kb
from kb.console import new_app, run
from kb.errors import KbvqaError
from kbvqa.cli import asking, auditing, facts, serving
from reasoning import evaluate, train

app = new_app()
app.command(cls=asking.WithLists)(asking.ask)
app.command()(auditing.audit)
app.add_typer(facts.app, name="facts", help="Search, add and retract facts.", no_args_is_help=True)
app.command()(auditing.forget)
app.command()(asking.scene)
app.command()(serving.serve)
app.command("load")(load_kb.command)
app.command("train")(train.command)
app.command("evaluate")(evaluate.command)


@app.callback(no_args_is_help=True)
def _check_encoding() -> None:
    """Answer questions about images with a knowledge graph, and audit the answers."""
    for argument in sys.argv[1:]:
        # A file's name may be any bytes, but neither the tokenizers nor the graph can take such text.
        if (readable := argument.encode(errors="replace").decode()) != argument and not os.path.lexists(argument):
            raise KbvqaError(f"{readable!r} is not valid UTF-8. Is the terminal set to another encoding?")


def main() -> None:
    run(app)
