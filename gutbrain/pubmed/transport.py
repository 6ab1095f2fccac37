"""One E-utilities request: paced, bounded in time and size, and tried again when it fails."""

import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from urllib.parse import quote_plus
from xml.etree import ElementTree

import httpx
from Bio import Entrez

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.pubmed import NCBI

log = logging.getLogger(__name__)
T = TypeVar("T")

#: Seconds between requests. NCBI allows 3 a second, or 10 with a key, and counts strictly.
SPACING, SPACING_WITH_KEY = 0.37, 0.11
#: Seconds before each new try, unless the server asks for longer.
PAUSES = (1, 2, 4, 8, 15, 30)
#: No new try begins this many seconds after the first.
PATIENCE = 90
CONNECT_SECONDS = 3
#: A reply that trickles in may take this many times the timeout.
SLOWEST_REPLY = 10
MAX_REPLY_BYTES = 256 * 2**20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class BadReply(GutbrainError):
    """A failure that another try may mend, after at least `wait` seconds."""

    def __init__(self, cause: str, wait: int = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class Transport:
    """Bio.Entrez builds each request, and we send it.

    Its own sender has a fixed address and no timeout, and retries without a pause.
    """

    def __init__(self, url: str = NCBI, *, api_key: str = "", email: str = "", timeout: float = 30):
        self._key, self._email, self._timeout = api_key.strip(), email.strip(), timeout
        self.url = url.rstrip("/") + "/"
        self._host = _host(self.url)
        self._next_request = 0.0
        self._reached = False

    def __enter__(self) -> "Transport":
        try:
            self._http = httpx.Client(
                timeout=httpx.Timeout(self._timeout, connect=CONNECT_SECONDS),
                trust_env=self._host not in _LOOPBACK,  # A proxy cannot reach this machine.
            )
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            raise GutbrainError(f"the proxy settings cannot be used: {error}") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def quote(self, text: str) -> str:
        """The server's words on one line, less the key, which NCBI echoes in some errors."""
        for form in filter(None, (self._key, quote_plus(self._key))):
            text = text.replace(form, "[key]")
        return " ".join("".join(c if c.isprintable() else " " for c in text).split())

    def call(self, utility: str, parse: Callable[[bytes], T], **parameters: object) -> T:
        """What `parse` makes of the reply. It raises `BadReply` to ask for another try."""
        identity = {"tool": "gutbrain", "email": self._email, "api_key": self._key or None}
        # Always POST, which keeps the key out of the URL and so out of every log.
        request = Entrez._build_request(  # type: ignore[no-untyped-call]
            f"{self.url}{utility}.fcgi",
            {"db": "pubmed", "retmode": "xml", **identity, **parameters},
            post=True,
        )
        deadline = time.monotonic() + PATIENCE
        tries = 0
        while True:
            tries += 1
            try:
                return parse(self._send(request.full_url, request.data))
            except BadReply as error:
                cause, wait = self.quote(str(error))[:300], error.wait
            if not self._reached and tries > 1:
                raise GutbrainError(f"{cause}; check the network connection and --eutils-url")
            pause = max(wait, PAUSES[tries - 1]) if tries <= len(PAUSES) else PATIENCE
            if time.monotonic() + pause >= deadline:
                later = f" in {wait} s, as the server asks" if wait else " later"
                raise GutbrainError(f"{utility} gave up at try {tries}: {cause}; try again{later}")
            log.warning("%s: %s; trying again in %d s", utility, cause, pause)
            time.sleep(pause)

    def _send(self, url: str, form: bytes) -> bytes:
        time.sleep(max(0, self._next_request - time.monotonic()))
        started = time.monotonic()
        self._next_request = started + (SPACING_WITH_KEY if self._key else SPACING)
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        body = bytearray()
        try:
            with self._http.stream("POST", url, content=form, headers=headers) as reply:
                self._reached = True
                for chunk in reply.iter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise GutbrainError(f"{url}: the reply is over {MAX_REPLY_BYTES >> 20} MB")
                    if time.monotonic() - started > SLOWEST_REPLY * self._timeout:
                        raise BadReply("the reply comes too slowly")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise BadReply(f"cannot reach {self.url} ({error})") from None
        except httpx.HTTPError as error:
            self._reached = True
            if isinstance(error, httpx.TimeoutException):
                raise BadReply(f"no answer for {self._timeout:g} s") from None
            raise BadReply(f"the reply was cut off ({error})") from None
        self._check(url, reply, bytes(body))
        return bytes(body)

    def _check(self, url: str, reply: httpx.Response, body: bytes) -> None:
        """Errors also come under HTTP 200, so the body counts as much as the status."""
        status, error = reply.status_code, _stated_error(body)
        if status == 200 and not error:
            return
        cause = f"HTTP {status}: {error or reply.reason_phrase}"
        if "api key" in error.lower():
            raise GutbrainError(f"NCBI_API_KEY was refused ({self.quote(cause)[:300]})")
        # A fault of the back end may come under 400, with its message in the body.
        if not (error or status in (408, 429) or status >= 500):
            raise GutbrainError(f"{url}: {self.quote(cause)[:300]}")
        wait = reply.headers.get("Retry-After", "")
        raise BadReply(cause, int(wait[:9]) if wait.isdecimal() else 0)


def _stated_error(body: bytes) -> str:
    """The message in either of NCBI's error documents, JSON and XML."""
    with suppress(ValueError, LookupError, ElementTree.ParseError):
        if body.lstrip().startswith(b"{"):
            return str(json.loads(body)["error"])
        if b"<ERROR>" in body:
            return ElementTree.fromstring(body).findtext("ERROR", "")
    return ""


def _host(url: str) -> str:
    with suppress(httpx.InvalidURL):
        parts = httpx.URL(url)
        if parts.scheme in ("http", "https") and parts.host and not parts.query + parts.userinfo:
            return parts.host
    # The URL is not repeated, since it may hold a key.
    raise UsageError("--eutils-url must be http(s)://HOST/PATH, with no password or parameters")
