"""Running the application on a port."""

import logging
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI

from gutbrain.errors import GutbrainError
from gutbrain.files import resource
from gutbrain.graph import build, store, versions
from gutbrain.pipeline.extractor import Extractor
from gutbrain.web.app import create_app

log = logging.getLogger(__name__)

#: For the requests that are under way when it is told to stop.
_SECONDS_TO_FINISH = 3


def serve(
    path: Path | None, extractor: Extractor, host: str, port: int, names: Sequence[str] = ()
) -> None:
    """Until it is interrupted. With no `path`, on the demo abstracts. Port 0 is any free one."""
    with listening(host, port) as listener, _ready(path, extractor) as ready:
        app = create_app(ready, extractor, names=[host, *names], demo=path is None)
        address, port, *_ = listener.getsockname()
        if not ip_address(address).is_loopback:
            log.warning("Anyone who can reach this machine can read the store and give verdicts.")
        shown = "localhost" if ip_address(address).is_unspecified else host
        shown = f"[{shown}]" if ":" in shown else shown
        log.info("Serving %s at http://%s:%d/ (Ctrl+C stops it).", path or "the demo", shown, port)
        runner(app).run([listener])


def listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # The second is for a name that cannot be encoded.
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise GutbrainError(f"{host}:{port}: {cause}; choose another --port or --host") from error
    # Connections inherit this. Without it, each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def runner(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
    )


@contextmanager
def _ready(path: Path | None, extractor: Extractor) -> Iterator[Path]:
    if path is None:
        with TemporaryDirectory() as folder:
            build(
                resource("corpora/demo.json"), demo := Path(folder, "demo.db"), extractor=extractor
            )
            yield demo
        return
    with store.reading(path) as database:
        is_old = versions.version(database) < versions.FORMAT_VERSION
    if is_old and store.is_writable(path):  # The older format lacks the indexes that pages need.
        log.info("Upgrading %s to format version %d.", path, versions.FORMAT_VERSION)
        with store.writing(path):
            pass
    yield path
