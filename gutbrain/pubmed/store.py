"""The records and labels that a job has so far, so that no run repeats another's work."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from gutbrain.document import Document, Mention, Relation
from gutbrain.errors import GutbrainError

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE records (
    pmid TEXT PRIMARY KEY, stale INTEGER NOT NULL, model TEXT, record BLOB NOT NULL, labels BLOB
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_RECORD = msgspec.json.Decoder(Document)
_LABELS = msgspec.json.Decoder(tuple[tuple[Mention, ...], tuple[Relation, ...]])


class Store:
    """Each change is one transaction, so a kill loses only the batch in flight."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def fresh(self) -> set[str]:
        return self._pmids("NOT stale")

    def labelled_by(self, model: str) -> set[str]:
        return self._pmids("model = ?", model)

    def expire(self) -> None:
        """Have every record fetched again, by this run or by whichever next needs it."""
        with self._database:
            self._database.execute("UPDATE records SET stale = 1")

    def save(self, records: Mapping[str, Document | None]) -> None:
        """None removes a record. Labels outlive a new copy only if its text is the same."""
        with self._database:
            for pmid, new in records.items():
                old = next(self.documents([pmid]), None)
                if not (old and new and (old.title, old.abstract) == (new.title, new.abstract)):
                    self._database.execute("DELETE FROM records WHERE pmid = ?", [pmid])
                if new:
                    self._database.execute(
                        "INSERT INTO records (pmid, stale, record) VALUES (?, 0, ?) "
                        "ON CONFLICT (pmid) DO UPDATE SET stale = 0, record = excluded.record",
                        [pmid, msgspec.json.encode(new)],
                    )

    def save_labels(
        self, pmid: str, model: str, mentions: Iterable[Mention], relations: Iterable[Relation]
    ) -> None:
        with self._database:
            self._database.execute(
                "UPDATE records SET model = ?, labels = ? WHERE pmid = ?",
                [model, msgspec.json.encode([list(mentions), list(relations)]), pmid],
            )

    def documents(self, pmids: Iterable[str], model: str | None = None) -> Iterator[Document]:
        """Those that are stored, with their labels if this model gave them."""
        query = "SELECT record, CASE model WHEN ? THEN labels END FROM records WHERE pmid = ?"
        for pmid in pmids:
            for record, labels in self._database.execute(query, [model, pmid]).fetchall():
                document = _RECORD.decode(record)
                if labels:
                    mentions, relations = _LABELS.decode(labels)
                    document = replace(
                        document, annotator="distant", mentions=mentions, relations=relations
                    )
                yield document

    def _pmids(self, condition: str, *values: str) -> set[str]:
        rows = self._database.execute(f"SELECT pmid FROM records WHERE {condition}", values)
        return {pmid for (pmid,) in rows}


@contextmanager
def open_store(path: Path | None) -> Iterator[Store]:
    """With no path, a temporary store."""
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path or "")) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                database.executescript(_SCHEMA)
            elif version != FORMAT_VERSION:
                raise GutbrainError(
                    f"{path}: format version {version}, but this gutbrain reads version "
                    f"{FORMAT_VERSION}; upgrade gutbrain, or delete the file to fetch anew"
                )
            yield Store(database)
    except sqlite3.OperationalError as error:  # Locked, read-only, or the disk is full.
        raise GutbrainError(f"{path or 'the temporary store'}: {error}") from error
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise GutbrainError(f"{path}: {error}; delete the file to fetch anew") from error
