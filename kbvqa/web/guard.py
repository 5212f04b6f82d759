"""Who may use the server, and how much they may send."""

import ipaddress
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOADS = "/api/photos"
MAX_UPLOAD_BYTES = 32_000_000
MAX_BODY_BYTES = 128_000
"""For any request but an upload, and for the form around an uploaded file."""
TOO_LARGE = f"The upload is larger than the limit of {MAX_UPLOAD_BYTES // 10**6} MB."

_PROTECTIONS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """Refuses a request before its body is read. The page's own files hold nothing private, and are open to all."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_PROTECTIONS)
            await send(message)

        app = self.app
        if scope["type"] == "http":
            headers, path = Headers(scope=scope), scope["path"]
            public = path in ("/", "/health", "/openapi.json") or path.startswith("/static/")
            if refusal := (None if public else self._stranger(headers)) or _oversized(path, headers):
                status, reason = refusal
                app = JSONResponse({"detail": reason}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else {})
        await app(scope, receive, send_protected)

    def _stranger(self, headers: Headers) -> tuple[int, str] | None:
        if self.token:
            # No cookie carries the token, so another site cannot make a browser send it.
            scheme, _, given = headers.get("authorization", "").partition(" ")
            known = scheme.lower() == "bearer" and secrets.compare_digest(given.encode("latin-1"), self.token.encode())
            return None if known else (401, "This server needs its token, as `Authorization: Bearer TOKEN`.")
        # A site that points its own name at 127.0.0.1 (DNS rebinding) still sends that name.
        host = headers.get("host", "")
        if not is_loopback(host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]):
            return 403, "Without a token this server answers only at localhost. Set KBVQA_TOKEN to use another name."
        own_origin = headers.get("origin") in (None, f"http://{host}")
        if not own_origin or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return 403, "Requests from another site are refused."
        return None


def _oversized(path: str, headers: Headers) -> tuple[int, str] | None:
    if "transfer-encoding" in headers:
        return 411, "A request with a body needs a Content-Length."
    length = int(headers.get("content-length", 0))
    if path == UPLOADS:
        return (413, TOO_LARGE) if length > MAX_UPLOAD_BYTES + MAX_BODY_BYTES else None
    return (413, f"The request is larger than {MAX_BODY_BYTES // 1000} kB.") if length > MAX_BODY_BYTES else None
