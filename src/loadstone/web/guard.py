"""What every request must pass: it names this machine, comes from the page itself, and is not too large."""

from __future__ import annotations

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from loadstone.locale import Words, render, say
from loadstone.web.pages import language_of

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Refuses foreign requests, and puts the security headers on every response."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # A table must not reach the browser's cache on disk.
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        await (_refusal(Request(scope)) or self.app)(scope, receive, send_guarded)


def _refusal(request: Request) -> Response | None:
    def refuse(words: Words, status: int) -> Response:
        return PlainTextResponse(render(words, language_of(request)), status)

    headers, reads = request.headers, request.method in ("GET", "HEAD")
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return refuse(say("Loadstone answers only at 127.0.0.1 and localhost."), 400)
    own = f"http://{host.lower()}"
    foreign = headers.get("origin", own) != own or headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    link_to_start = reads and request.scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
    if foreign and not link_to_start:
        return refuse(say("This request came from another site, so Loadstone refused it."), 403)
    if "transfer-encoding" in headers:
        return refuse(say("A request must state its length."), 411)
    return None
