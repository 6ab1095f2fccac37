"""`gutbrain run`: a worker writes each shard's part of the output, and the parts are joined."""

import io
import logging
import os
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from gutbrain.cluster.connection import Cluster
from gutbrain.cluster.merging import Patch, Sharded
from gutbrain.cluster.models import RemoteModel
from gutbrain.cluster.shards import Shard, read, saving, write
from gutbrain.document import Document
from gutbrain.formats.writers import writer
from gutbrain.model import combined, digest
from gutbrain.task.extraction import Extraction

log = logging.getLogger(__name__)

#: What a format has between two articles, and after the last.
JOINTS = {
    "json": (b",", b"\n}\n"),
    "bioc": (b",", b"\n]}\n"),
    "jsonl": (b"", b""),
    "csv": (b"", b""),
    "pubtator": (b"", b""),
}
_decode = msgspec.msgpack.Decoder(Document).decode


@dataclass(frozen=True)
class Job:
    model: RemoteModel
    thresholds: Mapping[str, float]
    subtask: str
    format: str


class _Part(NamedTuple):
    #: The output of this shard alone, less its ending.
    path: Path
    articles: int
    is_new: bool


def run(
    cluster: Cluster, articles: Sharded, job: Job, stream: BinaryIO, done: Callable[[int], object]
) -> None:
    """Write the bytes that one process would. `done` is told each shard's number of articles."""
    between, ending = JOINTS[job.format]
    text = io.StringIO(newline="")
    writer(job.format, job.model.fingerprint)([], job.subtask, text)
    empty = text.getvalue().encode()
    opening = b"{" if job.format == "json" else empty.removesuffix(ending)
    shards, new, started = 0, 0, False
    for part in cluster.map(_tasks(cluster, articles, job)):
        if part.articles:
            stream.write(between if started else opening)
            with part.path.open("rb") as body:
                body.seek(len(opening))
                shutil.copyfileobj(body, stream, 2**20)
            started = True
        shards, new = shards + 1, new + part.is_new
        done(part.articles)
    stream.write(ending if started else empty)
    log.info("Shards: %s done now, %s done before.", f"{new:,}", f"{shards - new:,}")


def _tasks(
    cluster: Cluster, articles: Sharded, job: Job
) -> Iterator[tuple[str, Callable[[], _Part]]]:
    for number, (shard, patch) in enumerate(articles.patches()):
        # In a file, since the patches of all the tasks in flight could fill the scheduler.
        path = cluster.scratch / str(number)
        path.write_bytes(msgspec.msgpack.encode(patch))
        yield str(shard), partial(_answer, shard, path, job)


def _answer(shard: Shard, patch: Path, job: Job) -> _Part:
    """On a worker."""
    options = combined(job.model.fingerprint, job.thresholds, job.subtask, job.format)[:20]
    path = shard.file(f"{options}.{digest(patch)[:20]}.output")
    changes: Patch = read(patch, Patch)
    count = len(shard.keys()) - len(changes.removed) + len(changes.merged)
    if not count or path.exists():
        return _Part(path, count, False)
    documents = _annotated([held.document for held in changes.applied(shard)], shard, job.model)
    results = (Extraction(document, job.thresholds) for document in documents)
    with saving(path) as scratch:
        with scratch.open("w", encoding="utf-8", newline="") as stream:
            writer(job.format, job.model.fingerprint)(results, job.subtask, stream)
        os.truncate(scratch, scratch.stat().st_size - len(JOINTS[job.format][1]))
    for superseded in {*shard.folder.glob(f"{shard.number}.{options}.*.output")} - {path}:
        superseded.unlink(missing_ok=True)
    return _Part(path, count, True)


def _annotated(
    documents: Sequence[Document], shard: Shard, model: RemoteModel
) -> Iterator[Document]:
    """The model's results are kept by article, as an update file changes a few in many shards."""
    path = shard.file(f"{model.fingerprint[:20]}.annotations")
    known: dict[str, bytes] = read(path, dict[str, bytes]) if path.exists() else {}
    keys = [combined(document) for document in documents]
    if new := {k: document for k, document in zip(keys, documents, strict=True) if k not in known}:
        for key, result in zip(new, model.loaded()(new.values()), strict=True):
            known[key] = zlib.compress(msgspec.msgpack.encode(result.document), 1)
        write(path, {key: known[key] for key in keys})
    return (_decode(zlib.decompress(known[key])) for key in keys)
