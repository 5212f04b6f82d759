"""Listening on a port."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import uvicorn

import kbvqa
from kb.errors import KbvqaError
from kbvqa.stores import Location
from kbvqa.web.guard import is_loopback

MAX_CONNECTIONS = 256


def serve(host: str, port: int, store: Location, model: str, token: str, on_ready: Callable[[str], None]) -> None:
    """Serve until a signal comes. `on_ready` is given the server's address."""
    with _listen(host, port, token) as listener:
        server = _ready_server(store, model, token)
        on_ready(_address(listener))
        server.run([listener])


@contextmanager
def in_background(store: Location = None, model: str = "qgtskb", token: str = "") -> Iterator[str]:
    """The address of a server on a free loopback port, which runs on a thread until the block ends."""
    with _listen("127.0.0.1", 0, token) as listener:
        server = _ready_server(store, model, token)
        address, thread = _address(listener), threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


def _listen(host: str, port: int, token: str) -> socket.socket:
    if not token and not is_loopback(host):
        raise KbvqaError(f"Others could reach {host!r}, so it needs a token. Put a long secret in KBVQA_TOKEN.")
    if not (token.isascii() and token.isprintable()):
        raise KbvqaError("KBVQA_TOKEN must be printable ASCII, which is all that a browser can send in a header.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise KbvqaError(f"Cannot listen: {error.strerror}.") from None
    # asyncio does not set this on a socket that it is handed, and each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _ready_server(store: Location, model: str, token: str) -> uvicorn.Server:
    """Answers one question first, so that a wrong store or model shows now and the first visitor does not wait."""
    from kbvqa.web.app import create_app, in_turn

    ask = partial(kbvqa.ask, store=store, model=model, prior="none", record=False)
    in_turn(lambda: ask(kbvqa.EXAMPLES["cat"], "What is it?"))
    app = create_app(store, model, token)
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", limit_concurrency=MAX_CONNECTIONS))
