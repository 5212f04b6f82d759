"""Listening on a port."""

import socket
from typing import Self

import uvicorn

import kbvqa
from kb.errors import KbvqaError
from kbvqa.stores import Location
from kbvqa.web.guard import is_loopback

MAX_CONNECTIONS = 256


class Server:
    """Takes its port, then loads its model, so that it is ready and any mistake has shown before `run`."""

    def __init__(self, host: str, port: int, store: Location = None, model: str = "qgtskb", token: str = "") -> None:
        if not token and not is_loopback(host):
            raise KbvqaError(f"Others could reach {host!r}, so it needs a token. Put a long secret in KBVQA_TOKEN.")
        if not (token.isascii() and token.isprintable()):
            raise KbvqaError("KBVQA_TOKEN must be printable ASCII, which is all that a browser can send in a header.")
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise KbvqaError(f"Cannot listen on port {port} of {host}: {error.strerror}.") from None
        # asyncio does not set this on a socket that it is handed, and each reply would wait 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"

        from kbvqa.web.app import create_app, in_turn

        try:
            in_turn(
                lambda: kbvqa.ask(
                    kbvqa.EXAMPLES["cat"], "What is it?", store=store, model=model, prior="none", record=False
                )
            )
        except BaseException:
            self._socket.close()
            raise
        app = create_app(store, model, token)
        self._uvicorn = uvicorn.Server(uvicorn.Config(app, log_level="warning", limit_concurrency=MAX_CONNECTIONS))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._socket.close()

    def run(self) -> None:
        """Serve until a signal comes or, from another thread, `stop` is called."""
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True
