"""Running tasks on a scheduler's workers, and saying in one line what went wrong."""

import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from importlib.metadata import version
from logging.handlers import QueueHandler
from pathlib import Path
from queue import Empty, SimpleQueue
from socket import gethostname
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from gutbrain.errors import GutbrainError, UsageError

log = logging.getLogger(__name__)

Result = TypeVar("Result")

#: Tasks in flight for each thread of the workers: enough that one slow task idles no other.
_AHEAD = 4
#: Between counts of the workers, which come and go.
_SECONDS = 2.0


@cache
def release() -> str:
    return version("gutbrain")


class Cluster:
    def __init__(self, client: Any, folder: Path, scratch: Path) -> None:
        #: Where the shards stay between runs.
        self.folder = folder
        #: Inside it, for this run alone.
        self.scratch = scratch
        self._client = client
        self._address = client.scheduler.address
        self._threads: int | None = None
        self._counted = 0.0

    def map(self, tasks: Iterable[tuple[str, Callable[[], Result]]]) -> Iterator[Result]:
        """The results of named tasks, in order. A task may run twice, even at the same time."""
        pending: deque[tuple[str, Any]] = deque()
        rest = iter(tasks)
        while True:
            while len(pending) < self._window() and (task := next(rest, None)):
                pending.append((task[0], self._submit(*task)))
            if not pending:
                return
            name, future = pending[0]
            with self._explaining(name):
                try:
                    result, warnings = future.result(_SECONDS)
                except TimeoutError:
                    continue
            pending.popleft()
            for warning in warnings:
                log.warning("%s", warning)
            yield result

    def _submit(self, name: str, task: Callable[[], object]) -> Any:
        # As bytes, so that Dask does not search the arguments, and so that a worker without
        # gutbrain fails the task in the ordinary way.
        call = pickle.dumps(partial(_on_worker, task, self.scratch, release()))
        with self._explaining(name):
            return self._client.submit(lambda call: pickle.loads(call)(), call, pure=False)

    def _window(self) -> int:
        if self._threads is None or time.monotonic() > self._counted + _SECONDS:
            with self._explaining(self._address):
                threads = sum(self._client.nthreads().values())
            if not threads and self._threads != 0:
                log.warning("%s has no workers; waiting for some.", self._address)
            self._threads, self._counted = threads, time.monotonic()
        return _AHEAD * max(self._threads, 1)

    @contextmanager
    def _explaining(self, name: str) -> Iterator[None]:
        from distributed import KilledWorker

        again = "Finished work is kept: run the command again"
        try:
            yield
        except GutbrainError:
            raise
        except KilledWorker as error:
            cause = "one worker after another died on it, perhaps for lack of memory"
            raise GutbrainError(f"{name}: {cause}. {again}") from error
        except ImportError as error:
            cause = f"a worker lacks a module ({error}); start the workers in this environment"
            raise GutbrainError(f"{self._address}: {cause}") from error
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise GutbrainError(f"{self._address}: lost the scheduler. {again}") from error
            raise GutbrainError(f"{name}: failed on a worker with {error!r}") from error


@contextmanager
def connected(address: str, folder: Path) -> Iterator[Cluster]:
    """`folder`, which the workers must see too, is made if need be."""
    if not address.strip():
        raise UsageError("--scheduler is empty; it takes an address such as tcp://HOST:8786")
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise GutbrainError(
            "--scheduler needs the cluster extra: pip install 'gutbrain[cluster]'"
        ) from error
    try:
        client = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise GutbrainError(f"{address}: no Dask scheduler answers there") from error
    except (ValueError, TypeError, RuntimeError) as error:
        raise UsageError(f"{address}: cannot be used as a scheduler's address: {error}") from error
    # Dask logs a traceback for each fault that we go on to report.
    with silence_logging_cmgr(logging.CRITICAL), closing(client):
        folder = folder.absolute()
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix="run-", dir=folder, ignore_cleanup_errors=True) as scratch:
            yield Cluster(client, folder, Path(scratch))


def unseen(path: Path, cause: str = "cannot see it") -> GutbrainError:
    """For a worker to raise."""
    return GutbrainError(
        f"{path}: a worker on {gethostname()} {cause}; the inputs, the model and the --shards "
        "folder must have the same paths on every machine"
    )


@cache
def _warnings() -> SimpleQueue[logging.LogRecord]:
    """Those of this worker's tasks, which would else reach only its own log."""
    queue: SimpleQueue[logging.LogRecord] = SimpleQueue()
    handler = QueueHandler(queue)
    handler.setLevel(logging.WARNING)
    handler.addFilter(lambda record: record.name != __name__)
    logging.getLogger("gutbrain").addHandler(handler)
    return queue


def _on_worker(task: Callable[[], Result], scratch: Path, wanted: str) -> tuple[Result, list[str]]:
    if release() != wanted:
        raise GutbrainError(f"a worker on {gethostname()} has gutbrain {release()}, not {wanted}")
    if not scratch.is_dir():
        raise unseen(scratch.parent)
    queue, warnings = _warnings(), []
    try:
        result = task()
    except OSError as error:
        raise GutbrainError(f"a worker on {gethostname()}: {error}") from error
    with suppress(Empty):
        while True:
            warnings.append(queue.get_nowait().getMessage())
    return result, warnings
