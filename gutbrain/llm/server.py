"""A model behind an OpenAI-compatible URL."""

import logging
import os
import re
import time
from contextlib import suppress
from functools import partial
from statistics import fmean
from typing import Any
from urllib.parse import urlsplit

import httpx2
import msgspec
import openai

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.llm import json_replies
from gutbrain.llm.questions import BadReply, Question, Reply
from gutbrain.llm.settings import KEY_VARIABLE, Settings
from gutbrain.model import combined

log = logging.getLogger(__name__)

DEFAULT_CONTEXT = 8192
#: Seconds before the second try. Each later pause is twice as long, unless the server names one.
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 120.0
MOST_REPLY_BYTES = 32 * 2**20
# The server's tokenizer is unknown. English has about four bytes a token, and JSON about three.
_BYTES_PER_TOKEN = 3
# The client reads the last of these back, to know that the body is to be streamed.
_HEADERS = "host accept content-type content-length user-agent x-stainless-raw-response".split()
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _Unavailable(GutbrainError):
    """A failure that another try may mend, after at least `wait` seconds."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class _Token(msgspec.Struct):
    logprob: float


class _Tokens(msgspec.Struct):
    content: list[_Token] | None = None


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Tokens | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class Server:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._url = settings, (settings.url or "").strip().rstrip("/")
        remote = _host(self._url) not in _LOOPBACK
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds a character that no key has")
        if self._key and remote and self._url.lower().startswith("http:"):
            log.warning("%s is not https, so %s travels unencrypted.", self._url, KEY_VARIABLE)
        context = settings.context or DEFAULT_CONTEXT
        self.identity = combined(self._url, settings.name)
        self.room = context * 3 // 4
        #: Parameters that we can do without, if the server refuses them.
        self._wishes: dict[str, Any] = {
            "temperature": 0,
            "logprobs": True,
            "max_tokens": context - self.room,
        }
        self._client = openai.OpenAI(
            base_url=self._url,
            api_key="none",
            timeout=settings.timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                event_hooks={"request": [self._sign]},
                follow_redirects=False,  # The text goes only where the user said.
                trust_env=remote,  # A proxy cannot reach this machine.
            ),
        )

    def size(self, question: Question) -> int:
        return sum(len(t["content"].encode()) // _BYTES_PER_TOKEN + 8 for t in _turns(question))

    def answer(self, question: Question) -> Reply:
        complaint = ""
        for tries in range(1, self._settings.tries + 1):
            try:
                return self._try(question, complaint)
            except BadReply as error:
                # At temperature 0, the same prompt would only get the same reply.
                complaint = f"\nReply {tries} was refused: {error}."
                cause, pause = f"the reply is unusable: {error}", 0.0
            except _Unavailable as error:
                backoff = min(FIRST_PAUSE * 2 ** (tries - 1), LONGEST_PAUSE)
                cause, pause = str(error), max(error.wait, backoff)
            if tries == self._settings.tries or pause > LONGEST_PAUSE:
                break
            log.warning("%s; trying again in %g s", self._say(cause), pause)
            time.sleep(pause)
        raise GutbrainError(f"{self._say(cause)}; gave up at try {tries}")

    def _try(self, question: Question, complaint: str) -> Reply:
        turns = _turns(question)
        turns[-1]["content"] += complaint
        form = {"name": "reply", "strict": True, "schema": json_replies.schema(question.form)}
        body = self._post(
            messages=turns, response_format={"type": "json_schema", "json_schema": form}
        )
        try:
            choice = msgspec.json.decode(body, type=_Completion).choices[0]
        except (msgspec.DecodeError, ValueError, IndexError, RecursionError):
            raise _Unavailable(f"not a chat completion: {body.decode(errors='replace')}") from None
        if choice.finish_reason == "length":
            raise BadReply("it was cut off at the length limit")
        rows = json_replies.parse(question.form, self._without_key(choice.message.content or ""))
        tokens = choice.logprobs.content if choice.logprobs else None
        return Reply(rows, fmean(token.logprob for token in tokens) if tokens else 0.0)

    def _post(self, **request: Any) -> bytes:
        wishes, timeout = dict(self._wishes), self._settings.timeout
        deadline, body = time.monotonic() + timeout, bytearray()
        try:
            with self._client.chat.completions.with_streaming_response.create(
                model=self._settings.name, **request, **wishes
            ) as response:
                # The client's timeout is for each read, which a trickle never reaches.
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline or len(body) > MOST_REPLY_BYTES:
                        raise _Unavailable("the reply does not end")
        except openai.APIStatusError as error:
            refused = [name for name in wishes if name in error.message]
            if error.status_code not in (400, 422) or not refused:
                raise self._failure(error) from None
            log.info("%s refuses %s, so it is left out.", self._url, refused[0])
            self._wishes.pop(refused[0], None)
            return self._post(**request)
        except (openai.APITimeoutError, httpx2.TimeoutException):
            raise _Unavailable(f"no answer for {timeout:g} s") from None
        except (openai.APIError, httpx2.HTTPError) as error:
            raise _Unavailable(f"the connection failed ({error.__cause__ or error})") from None
        return bytes(body)

    def _failure(self, error: openai.APIStatusError) -> GutbrainError:
        status = error.status_code
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        cause = f"HTTP {status}: {said or error.response.reason_phrase}"
        if status in (408, 429) or status >= 500:
            wait = error.response.headers.get("Retry-After", "")
            if wait.isdecimal():
                return _Unavailable(f"{cause} (it asks for a pause of {wait} s)", float(wait))
            return _Unavailable(cause)
        cures = {
            401: f"; its key goes in {KEY_VARIABLE}",
            404: "; check the model's name, and the URL, which usually ends in /v1",
        }
        return GutbrainError(self._say(cause) + cures.get(status, ""))

    def _sign(self, request: httpx2.Request) -> None:
        """The client adds headers from OPENAI_* variables, which are meant for another host.

        Our own key is added only here, so the client cannot log it.
        """
        for name in set(request.headers).difference(_HEADERS):
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _without_key(self, text: str) -> str:
        # Local servers are often given a dummy such as `x`, which is also part of honest words.
        edge = r"\b" if len(self._key) < 8 else ""
        return re.sub(edge + re.escape(self._key) + edge, "[key]", text) if self._key else text

    def _say(self, cause: str) -> str:
        """One printable line. Some servers echo the key in their errors."""
        words = "".join(c if c.isprintable() else " " for c in self._without_key(cause)[:300])
        return f"{self._url}: {' '.join(words.split())}"


def _turns(question: Question) -> list[dict[str, str]]:
    """The prompt shows the layout too, since a server need not enforce the schema."""
    spell = partial(json_replies.spell, question.form)
    turns, layout = question.turns(spell), spell((("...",) * len(question.form.fields),))
    turns[0]["content"] = f"Reply only with JSON like {layout}.\n\n{turns[0]['content']}"
    return turns


def _host(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        plain = url.isprintable() and not (parts.query or parts.fragment or "@" in parts.netloc)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and plain:
            return parts.hostname
    # The URL is not repeated, since it may hold a key.
    raise UsageError(
        "the LLM's URL must be http(s)://HOST/PATH, with no password or parameters; "
        f"a key goes in {KEY_VARIABLE}"
    )
