"""`kbvqa serve`."""

import os
from typing import Annotated

import typer

from kb.console import JsonOption, StoreOption, out, print_json
from kbvqa.cli.printing import say


def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback needs a token in KBVQA_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    model: Annotated[str, typer.Option(help="The model to offer first: qgtskb, ctgr or a run folder.")] = "qgtskb",
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the web page and its HTTP API."""
    from kbvqa.web import server

    def announce(url: str) -> None:
        if as_json:
            print_json({"url": url})
        else:
            say(f"Serving on {url} (Ctrl+C stops it)")
        out.file.flush()

    server.serve(host, port, store, model, os.environ.get("KBVQA_TOKEN", "").strip(), announce)
