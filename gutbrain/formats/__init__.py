"""Readers and writers, one module for each file format."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from gutbrain.document import Document
from gutbrain.formats import organisers


def read(inputs: Iterable[str | Path]) -> Iterator[Document]:
    """Stream the documents in files."""
    for path in inputs:
        yield from organisers.read_json(Path(path))
