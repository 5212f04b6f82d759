"""The `kbvqa` command. Each subcommand makes one call of the Python API and prints its result."""

from ingest import load_kb
from kb.console import new_app, run
from kbvqa.cli import asking, auditing, facts, serving
from reasoning import evaluate, train

app = new_app()
app.callback(help="Answer questions about images with a knowledge graph, and audit the answers.", no_args_is_help=True)(
    lambda: None
)
app.command(cls=asking.WithLists)(asking.ask)
app.command()(auditing.audit)
app.add_typer(facts.app, name="facts", help="Search, add and retract facts.", no_args_is_help=True)
app.command()(auditing.forget)
app.command()(asking.scene)
app.command()(serving.serve)
app.command("load")(load_kb.command)
app.command("train")(train.command)
app.command("evaluate")(evaluate.command)


def main() -> None:
    run(app)
