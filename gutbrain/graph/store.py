"""The SQLite file that holds a graph: opening it, and its transactions. See `schema.sql`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gutbrain.errors import GutbrainError
from gutbrain.graph import versions
from gutbrain.graph.errors import ReadOnly

_APPLICATION_ID = int.from_bytes(b"gutb")
#: How long to wait for another build's transaction, in seconds.
_PATIENCE = 120


@contextmanager
def reading(path: str | Path) -> Iterator[sqlite3.Connection]:
    """The store as it is at this moment, whatever a build writes meanwhile."""
    path = Path(path)
    if not path.exists():
        raise GutbrainError(f"{path}: no such file; make it with `gutbrain graph build`")
    # A reader of a write-ahead log needs files beside it, which a read-only place cannot give.
    frozen = not is_writable(path) and not Path(f"{path.resolve()}-wal").exists()
    with _connected(path, "immutable=1" if frozen else "mode=rw") as database:
        database.execute("BEGIN")
        if _checked_version(database, path) < versions.FORMAT_VERSION:
            versions.stand_in(database)
        database.execute("PRAGMA query_only = ON")
        yield database


def is_writable(path: Path) -> bool:
    real = path.resolve()
    return os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)


def is_vacant(path: Path) -> bool:
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """The store, made first if its place is vacant, and upgraded if it has an older format."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_new = is_vacant(path)
    with _connected(path, "mode=rwc") as database:
        if is_new or _checked_version(database, path) < versions.FORMAT_VERSION:
            with transaction(database):
                database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                versions.upgrade(database)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
        )
        yield database


@contextmanager
def changing(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction on a store that exists."""
    with reading(path):
        if not is_writable(path):
            raise ReadOnly(f"{path}: is read-only; work on a copy")
    with writing(path) as database, transaction(database):
        yield database


@contextmanager
def in_memory() -> Iterator[sqlite3.Connection]:
    """An empty store, which is gone afterwards."""
    with _connection(":memory:") as database:
        versions.upgrade(database)
        yield database


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def _connected(path: Path, options: str) -> Iterator[sqlite3.Connection]:
    if path.exists() and not path.is_file():
        raise GutbrainError(f"{path}: not a file, so not a graph store")
    uri = f"{path.resolve().as_uri()}?{options}"
    try:
        with _connection(uri) as database:
            yield database
    except sqlite3.DatabaseError as error:  # Damaged, locked, read-only, or the disk is full.
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise _foreign(path) from error
        raise GutbrainError(f"{path}: {error}") from error


@contextmanager
def _connection(uri: str) -> Iterator[sqlite3.Connection]:
    # A server may hand one stream of rows from thread to thread.
    database = sqlite3.connect(
        uri, _PATIENCE, uri=True, isolation_level=None, check_same_thread=False
    )
    with closing(database):
        database.row_factory = sqlite3.Row
        yield database


def _checked_version(database: sqlite3.Connection, path: Path) -> int:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise _foreign(path)
    if not 1 <= (version := versions.version(database)) <= versions.FORMAT_VERSION:
        raise GutbrainError(
            f"{path}: format version {version}, but this gutbrain reads versions up to "
            f"{versions.FORMAT_VERSION}; upgrade gutbrain"
        )
    return version


def _foreign(path: Path) -> GutbrainError:
    return GutbrainError(f"{path}: not a graph store, which `gutbrain graph build` makes")
