"""What keeps other sites out, and requests small."""

from collections.abc import Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

#: PubMed's largest export, of 10,000 records, takes about half of this.
MAX_REQUEST_BYTES = 100_000_000

_TOO_LARGE = f"a request may hold at most {MAX_REQUEST_BYTES // 10**6} MB"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Not no-referrer, under which browsers send our own forms with the origin "null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # After a verdict, Back must not show the counts from before it.
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, names: Iterable[str]) -> None:
        """`names` are those that the server answers to, besides localhost and IP addresses."""
        self._app = app
        self._names = {"localhost", *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_REQUEST_BYTES:  # A chunked request does not state its length.
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope))
        app = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, counted, secured)

    def _refusal(self, method: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return 403, "this server does not answer to that name; see `serve --allow-host`"
        own = f"http://{host}", f"https://{host}"
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        # A link may lead here, since the page that it is on cannot see the answer.
        is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        if headers.get("origin", own[0]).lower() not in own or (foreign and not is_link):
            return 403, "requests from other sites are refused"
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return 413, _TOO_LARGE
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but not an address."""
        name, _, port = host.rpartition(":")
        name = name if port.isdecimal() else host
        try:
            ip_address(name.strip("[]"))
        except ValueError:
            return name in self._names
        return True
