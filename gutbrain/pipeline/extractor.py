"""The object that `gutbrain.load()` returns."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import overload

from gutbrain.document import Document
from gutbrain.model import Description, Model
from gutbrain.task.extraction import Extraction


@dataclass(frozen=True)
class Extractor:
    """Call it on a text or a document for one result, or on many for a stream of results."""

    model: Model
    #: One for each subtask that the model answers.
    thresholds: Mapping[str, float]
    #: A hash of the model's files. Stored results are reused only under the same one.
    fingerprint: str
    description: Description
    workers: int = 1

    @overload
    def __call__(self, source: str | Document) -> Extraction: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, source: Iterable[str | Document]) -> Iterator[Extraction]: ...
    def __call__(
        self, source: str | Document | Iterable[str | Document]
    ) -> Extraction | Iterator[Extraction]:
        if isinstance(source, str | Document):
            return self._one(source, 1)
        # Going through a mapping or a frame would annotate its keys, and look like a result.
        if isinstance(source, Mapping) or hasattr(source, "columns"):
            raise TypeError(f"pass texts or Documents, not a whole {type(source).__name__}")
        return self._stream(source)

    def _one(self, source: str | Document, number: int) -> Extraction:
        document = Document(str(number), abstract=source) if isinstance(source, str) else source
        if not isinstance(document, Document):
            raise TypeError(f"item {number} is a {type(source).__name__}, not a text or a Document")
        return Extraction(self.model.annotate(document), self.thresholds)

    def _stream(self, sources: Iterable[str | Document]) -> Iterator[Extraction]:
        """In order, reading only a few ahead. The networks release the GIL, so threads suffice."""
        pending: deque[Future[Extraction]] = deque()
        pool = ThreadPoolExecutor(self.workers)
        try:
            for number, source in enumerate(sources, 1):
                pending.append(pool.submit(self._one, source, number))
                if len(pending) > 4 * self.workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
