"""The packaged indexes on disk: gzipped JSON with a format version."""

import gzip
import zlib
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from gutbrain.errors import GutbrainError
from gutbrain.files import replacing

FORMAT_VERSION = 1
FOLDER = Path(__file__).parents[1] / "indexes"
CONCEPTS = "concepts.json.gz"
TAXONOMY = "taxonomy.json.gz"

T = TypeVar("T")


class _Stored(msgspec.Struct, Generic[T]):
    format_version: int
    content: T


def save(content: object, path: Path) -> None:
    """The same content gives the same bytes: the gzip header has no name or time."""
    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        gzip.GzipFile("", "wb", fileobj=file, mtime=0) as stream,
    ):
        stream.write(msgspec.json.encode(_Stored(FORMAT_VERSION, content)))


def read(path: Path, kind: type[T]) -> T:
    try:
        stored = msgspec.json.decode(gzip.decompress(path.read_bytes()), type=_Stored[msgspec.Raw])
        if stored.format_version != FORMAT_VERSION:
            raise GutbrainError(
                f"{path}: format version {stored.format_version}, but this gutbrain reads "
                f"version {FORMAT_VERSION}; reinstall gutbrain"
            )
        return msgspec.json.decode(stored.content, type=kind)
    except (msgspec.DecodeError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise GutbrainError(f"{path}: damaged ({error}); reinstall gutbrain") from error
