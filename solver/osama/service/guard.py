"""What every request must get past: who is asking, and how much is sent."""

import ipaddress
import secrets
from urllib.parse import urlsplit

import anyio
from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from osama.service.limits import Limits
from osama.service.problems import http_problem

UPLOAD_PATH = "/v1/jobs/solve"
_OPEN = ("", "/", "/healthz")  # only these and the page's files need no token, so a new route is guarded by default
_SLOWEST_PACE = 2000  # bytes a second; without it, a trickling upload could keep its place in the queue for ever
_HEADERS = {
    "Cache-Control": "no-cache",  # otherwise a browser could mix the scripts of two releases
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Does this name or address stay within the machine?"""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Middleware. With a token, all but the page needs it. Without one, only this machine's own names will do."""

    def __init__(self, app: ASGIApp, token: str | None, limits: Limits) -> None:
        self._app, self._token, self._limits = app, token, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        path = _route_path(scope)
        allowed = self._limits.upload_bytes if path == UPLOAD_PATH else self._limits.body_bytes
        too_large = HTTPException(413, _too_large(path, allowed))
        received, is_whole, started = 0, False, anyio.current_time()

        async def counted() -> Message:
            nonlocal received, is_whole
            seconds_behind = max(0.0, anyio.current_time() - started - received / _SLOWEST_PACE)
            patience = self._limits.stall_seconds - seconds_behind
            try:
                with anyio.fail_after(None if is_whole else patience):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the upload stalled", {"Connection": "close"}) from None
            is_whole = not message.get("more_body")
            received += len(message.get("body", b""))
            if received > allowed:
                raise too_large
            return message

        async def labelled(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        refusal = self._refusal(path, headers)
        if refusal is None and int(headers.get("content-length", 0)) > allowed:
            refusal = too_large
        app = self._app
        if refusal:
            app = JSONResponse(http_problem(refusal.status_code, refusal.detail), refusal.status_code, refusal.headers)
        await app(scope, counted, labelled)

    def _refusal(self, path: str, headers: Headers) -> HTTPException | None:
        host = headers.get("host", "")
        is_api = not (path in _OPEN or path.startswith("/page/"))
        if not self._token and not is_loopback(_name_in(host)):
            return HTTPException(403, "this server answers only to localhost")  # this defeats DNS rebinding
        foreign = headers.get("origin", f"http://{host}").partition("://")[2] != host
        if is_api and (foreign or headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return HTTPException(403, "requests from other websites are refused")
        given = headers.get("authorization", "").encode()
        if is_api and self._token and not secrets.compare_digest(given, f"Bearer {self._token}".encode()):
            return HTTPException(401, "this server needs its token", {"WWW-Authenticate": "Bearer"})
        return None


def _too_large(path: str, allowed: int) -> str:
    size = f"{allowed / 1e6:,.0f} MB" if allowed >= 1e7 else f"{allowed:,} bytes"
    if path == UPLOAD_PATH:
        return f"this server takes files of at most {size}; split the file, or solve it with the command osama solve"
    return f"this server takes requests of at most {size}"


def _route_path(scope: Scope) -> str:
    """The path that the routes will see: without the prefix of a proxy, or of an app that this is mounted in."""
    path: str = scope["path"]
    rest = path.removeprefix(scope.get("root_path", ""))
    return rest if rest[:1] in ("", "/") else path


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
