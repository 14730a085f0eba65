"""Keeps other sites, open in the same browser, from reading or changing the library."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# With any port, since a tunnel may have another.
_IS_LOOPBACK = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?", re.IGNORECASE).fullmatch
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        fault = _fault(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (PlainTextResponse(fault, 403) if fault else self._app)(scope, receive, with_headers)


def _fault(method: str, headers: Headers) -> str | None:
    host = headers.get("host", "")
    if not _IS_LOOPBACK(host):  # a site could point a name of its own at this machine
        return "sightword answers only to localhost. From afar, use an SSH tunnel."
    is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
    if is_foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
        return "sightword takes no requests from other sites."
    return None
