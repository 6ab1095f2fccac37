"""The SQLite file that holds a graph: opening it, and its transactions. See `schema.sql`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gutbrain.errors import GutbrainError

FORMAT_VERSION = 1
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
    real = path.resolve()
    writable = os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)
    frozen = not writable and not Path(f"{real}-wal").exists()
    with _connected(path, "immutable=1" if frozen else "mode=rw") as database:
        database.execute("PRAGMA query_only = ON")
        database.execute("BEGIN")
        _check(database, path)
        yield database


def is_vacant(path: Path) -> bool:
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """The store, made first if its place is vacant."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_new = is_vacant(path)
    with _connected(path, "mode=rwc") as database:
        if is_new:
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            database.executescript(
                f"BEGIN IMMEDIATE; {schema} PRAGMA application_id = {_APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )
        _check(database, path)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
        )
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
        with closing(sqlite3.connect(uri, _PATIENCE, uri=True, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            yield database
    except sqlite3.DatabaseError as error:  # Damaged, locked, read-only, or the disk is full.
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise _foreign(path) from error
        raise GutbrainError(f"{path}: {error}") from error


def _check(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise _foreign(path)
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) != FORMAT_VERSION:
        raise GutbrainError(
            f"{path}: format version {version}, but this gutbrain reads version "
            f"{FORMAT_VERSION}; upgrade gutbrain"
        )


def _foreign(path: Path) -> GutbrainError:
    return GutbrainError(f"{path}: not a graph store, which `gutbrain graph build` makes")
