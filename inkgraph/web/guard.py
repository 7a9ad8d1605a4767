"""Who may use the service. Other sites in the user's browser may not, and with a token only its holder."""

import re
from hashlib import sha256
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)

HEADERS = {
    # The viewer styles its own elements, and decodes tiles in a worker.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; worker-src blob:;"
    " style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """ASGI middleware that turns strangers away, and puts `HEADERS` on every answer."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token
        # Cookies ignore the port, so two services on one host need different names.
        self._cookie = f"inkgraph-{sha256((token or '').encode()).hexdigest()[:4]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if not self._token and not LOOPBACK.fullmatch(host):
            return PlainTextResponse("The workbench answers only at localhost.", 403)
        if _is_from_another_site(request, host):
            return PlainTextResponse("The workbench does not answer other sites.", 403)
        if not self._token:
            return None
        if self._is_token(request.query_params.get("token", "")):
            entry = RedirectResponse("/", 303)  # which takes the token out of the address bar
            entry.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
            return entry
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(self._cookie, "")):
            return None
        hint = "Open this address with /?token=TOKEN, or send the token as a bearer token."
        return PlainTextResponse(hint, 401, {"WWW-Authenticate": "Bearer"})

    def _is_token(self, offered: str) -> bool:
        return self._token is not None and compare_digest(offered.encode(), self._token.encode())


def _is_from_another_site(request: Request, host: str) -> bool:
    """Browsers send no Origin for pictures and links. A link may lead to the page, but not to the API."""
    if origin := request.headers.get("origin"):
        return origin not in (f"http://{host}", f"https://{host}")
    foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return foreign and request.scope["path"] != "/"
