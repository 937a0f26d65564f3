"""What every request must pass, and what every response carries."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core.ports import MAX_MESSAGE_CHARS

# JSON spells a character in up to six bytes.
MAX_BODY_BYTES = 7 * MAX_MESSAGE_CHARS
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types dompurify"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def same_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


class Guard:
    """The token is no cookie, because a browser would send one to every other port of this machine too."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope))
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return 403, "Open the address that `handrail web` printed. No other host name is served."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "Requests from other pages are refused."
        token = headers.get("authorization", "").removeprefix("Bearer ") or request.query_params.get("token")
        is_public = path == "/" or path.startswith(("/static/", "/open/"))
        if not (is_public or same_secret(token or "", self._token)):
            return 401, "The token is missing or out of date. Open the address that `handrail web` printed."
        if "transfer-encoding" in headers:
            return 411, "A request must state its length."
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, f"The request is too large. A message may have {MAX_MESSAGE_CHARS:,} characters."
        return None
