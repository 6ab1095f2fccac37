"""An input file, parsed once by a worker and cut into shards.

Each input has a folder, named by a hash of all that its records depend on. No file in it is ever
changed in place, so a task that is killed, or that runs twice, does no harm.
"""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gutbrain.cluster.connection import release, unseen
from gutbrain.errors import GutbrainError
from gutbrain.files import replacing
from gutbrain.formats.library import Record
from gutbrain.formats.pubmed_xml import Deletion
from gutbrain.formats.reading import records
from gutbrain.model import combined, digest

#: It is part of each folder's name, so the shards of another version are simply not found.
FORMAT_VERSION = 1
#: About 2,000 abstracts: what a worker holds in memory, and what its death costs.
SHARD_BYTES = 4_000_000
#: Ids and DOIs are filed in this many slots, more than there are PMIDs. Slot 0 is for no DOI.
SLOTS = 2**27

#: What is known of a record without opening its shard.
_KEY = np.dtype(
    [("id", "<u4"), ("doi", "<u4")]
    + [(flag, "?") for flag in ("no_pmid", "special", "no_abstract", "retracted")]
)
_decode = msgspec.msgpack.Decoder(Record | Deletion).decode


@dataclass(frozen=True)
class Shard:
    source: Path
    folder: Path
    number: int

    def __str__(self) -> str:
        return f"{self.source}, shard {self.number + 1}"

    def file(self, kind: str) -> Path:
        return self.folder / f"{self.number}.{kind}"

    def keys(self) -> NDArray[Any]:
        return np.frombuffer(read(self.file("keys"), bytes), _KEY)

    def records(self, places: Iterable[int]) -> Iterator[tuple[int, Record | Deletion]]:
        encoded = read(self.file("records"), list[bytes])
        return ((place, _decode(encoded[place])) for place in places)


def cut(
    path: Path, size: int, repeat: int, annotated: bool, root: Path, most_bytes: int
) -> list[Shard]:
    """On a worker: the shards of a file of this size, which is not parsed if it has been before.

    `repeat` tells apart the inputs that have one name.
    """
    if not path.is_file():
        raise unseen(path)
    if (before := path.stat()).st_size != size:
        raise unseen(path, "sees another file under this name")
    key = combined(
        FORMAT_VERSION, release(), digest(path), path.name, repeat, annotated, most_bytes
    )
    folder = root / f"{path.name[:40]}-{key[:20]}"
    if not (folder / "count").exists():
        count = 0
        for count, (keys, encoded) in enumerate(_pieces(records(path, annotated), most_bytes), 1):
            shard = Shard(path, folder, count - 1)
            write(shard.file("keys"), np.array(keys, _KEY).tobytes())
            write(shard.file("records"), encoded)
        if path.stat().st_mtime_ns != before.st_mtime_ns:
            raise GutbrainError(f"{path}: it changed while it was being read")
        write(folder / "count", count)
    return [Shard(path, folder, number) for number in range(read(folder / "count", int))]


def _pieces(
    stream: Iterable[Record | Deletion], most_bytes: int
) -> Iterator[tuple[list[tuple[int, ...]], list[bytes]]]:
    keys, encoded, size = [], [], 0
    for record in stream:
        keys.append(_key(record))
        encoded.append(msgspec.msgpack.encode(record))
        if (size := size + len(encoded[-1])) >= most_bytes:
            yield keys, encoded
            keys, encoded, size = [], [], 0
    if keys:
        yield keys, encoded


def _key(record: Record | Deletion) -> tuple[int, ...]:
    """A `special` record is more than an article: a deletion, or one that brings annotations."""
    if isinstance(record, Deletion):
        return _slot(record.pmid), 0, False, True, False, False
    document = record.document
    return (
        _slot(document.id),
        _slot(document.doi.lower()),
        not (record.has_pmid and document.id.isdecimal()),
        bool(record.annotated),
        not document.abstract.strip(),
        document.retracted,
    )


def _slot(name: str) -> int:
    """A PMID has one to itself. Other names may share one, which costs only a needless check."""
    if not name:
        return 0
    number = int(name) if name.isdecimal() and len(name) < 10 else zlib.crc32(name.encode())
    return 1 + number % (SLOTS - 1)


@contextmanager
def saving(path: Path) -> Iterator[Path]:
    """As `replacing`, but the file is whole even if this machine fails just afterwards."""
    with replacing(path) as scratch:
        yield scratch
        with scratch.open("rb+") as stream:
            os.fsync(stream.fileno())


def write(path: Path, value: object) -> None:
    with saving(path) as scratch:
        scratch.write_bytes(msgspec.msgpack.encode(value))


def read(path: Path, type_: Any) -> Any:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=type_)
    except (msgspec.DecodeError, FileNotFoundError) as error:
        raise GutbrainError(
            f"{path}: damaged or gone; remove the folder {path.parent}, and run the command again"
        ) from error
