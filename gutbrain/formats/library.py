"""The distinct articles of a set of inputs, held in a temporary database.

Any later record may complete, revise or delete an earlier one, so none is final until all have
been read. They wait on disk, which keeps memory flat.
"""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import NamedTuple, Protocol

import msgspec

from gutbrain.document import LOCATIONS, Document
from gutbrain.formats.annotations import Annotated
from gutbrain.formats.fields import digest
from gutbrain.formats.pubmed_xml import Deletion

log = logging.getLogger(__name__)

_NAMED = 5
_HELD = "SELECT place, has_pmid, body FROM articles WHERE"
_decode = msgspec.msgpack.Decoder(Document).decode
_decode_annotated = msgspec.msgpack.Decoder(Annotated).decode


class Record(NamedTuple):
    """An article as one input has it."""

    document: Document
    has_pmid: bool
    revises: bool = False
    annotated: Annotated | None = None


class Held(NamedTuple):
    place: int
    has_pmid: bool
    document: Document


class Articles(Protocol):
    """What a graph's build needs of a `Library`."""

    def __len__(self) -> int: ...
    def held(self) -> Iterator[Held]: ...
    def annotations(self, document: Document) -> Annotated | None: ...
    def deleted(self) -> list[str]: ...
    def summary(self) -> str: ...


class Library:
    """Documents in the order in which they first came. It can be gone through many times."""

    def __init__(self) -> None:
        # SQLite deletes a nameless database itself, even after a kill.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(
            """
            PRAGMA journal_mode = OFF;
            CREATE TABLE articles (
                place INTEGER PRIMARY KEY, id TEXT UNIQUE, has_pmid INTEGER, doi TEXT,
                no_abstract INTEGER, retracted INTEGER, body BLOB
            );
            CREATE INDEX by_doi ON articles (doi, has_pmid) WHERE doi IS NOT NULL;
            CREATE TABLE annotated (text TEXT, id TEXT, body BLOB, UNIQUE (text, id));
            CREATE TABLE deletions (pmid TEXT PRIMARY KEY);
            """
        )
        self._counts: defaultdict[str, int] = defaultdict(int)
        self._examples: defaultdict[str, list[str]] = defaultdict(list)

    def close(self) -> None:
        self._db.close()

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM articles").fetchone()[0])

    def __iter__(self) -> Iterator[Document]:
        return (held.document for held in self.held())

    def held(self, start: int = 0, stop: int = 2**62) -> Iterator[Held]:
        """The articles that first came at these places, by default all."""
        query = f"{_HELD} place >= ? AND place < ? ORDER BY place"
        return map(_held, self._db.execute(query, (start, stop)))

    def get(self, id: str) -> Document | None:
        held = self._find("id = ?", id)
        return held.document if held else None

    def take(self, record: Record | Deletion, place: int | None = None) -> None:
        """Apply the next record of the inputs. A `place` must be above all earlier ones."""
        if isinstance(record, Deletion):
            self._delete(record.pmid)
            return
        self._add(record.document, record.has_pmid, record.revises, place)
        if record.annotated:
            self._add_annotations(record.annotated)

    def _add(self, document: Document, has_pmid: bool, revises: bool, place: int | None) -> None:
        """Of two records of one article the first counts, unless the second `revises` it."""
        held = self._find("id = ?", document.id)
        if held and _is_another(held, document, has_pmid):
            name = f"{document.id}-{digest(document.title, document.abstract)}"
            self._note("Records kept under a new id, as another text had theirs", name)
            self._add(replace(document, id=name), False, False, place)
            return
        if not held and document.doi:
            # Two PMIDs are two articles, even with one DOI.
            other = "AND has_pmid = 0" if has_pmid else ""
            held = self._find(f"doi = ? {other}", document.doi.lower())
        if held:
            earlier = held.document
            kept = filled(document, earlier) if revises else filled(earlier, document)
            kept = replace(kept, id=document.id if has_pmid else earlier.id)
            self._note("Duplicates merged", kept.id)
            if _differ(earlier, document):
                which = "the later, from PubMed's XML," if revises else "the first"
                self._note(f"Duplicates with different texts, of which {which} is kept", kept.id)
            document, has_pmid = kept, has_pmid or held.has_pmid
        self._db.execute(
            "INSERT OR REPLACE INTO articles VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                held.place if held else place,
                document.id,
                has_pmid,
                document.doi.lower() or None,
                not document.abstract.strip(),
                document.retracted,
                msgspec.msgpack.encode(document),
            ),
        )

    def _add_annotations(self, annotated: Annotated) -> None:
        """They are filed under their text, since merging may give the article another."""
        document = annotated.document
        row = digest(document.title, document.abstract), document.id
        body = msgspec.msgpack.encode(annotated)
        self._db.execute("INSERT OR IGNORE INTO annotated VALUES (?, ?, ?)", (*row, body))

    def annotations(self, document: Document) -> Annotated | None:
        """The first that a file gave for exactly this text, and if possible this article."""
        text = digest(document.title, document.abstract)
        query = "SELECT body FROM annotated WHERE text = ?"
        row = self._db.execute(f"{query} AND id = ?", (text, document.id)).fetchone()
        row = row or self._db.execute(query, (text,)).fetchone()
        return _decode_annotated(row[0]) if row else None

    def deleted(self) -> list[str]:
        """The PMIDs that update files deleted, whether read here or not, and none restored."""
        query = "SELECT pmid FROM deletions EXCEPT SELECT id FROM articles WHERE has_pmid"
        return [pmid for (pmid,) in self._db.execute(query)]

    def _delete(self, pmid: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO deletions VALUES (?)", (pmid,))
        if self._db.execute("DELETE FROM articles WHERE id = ? AND has_pmid", (pmid,)).rowcount:
            self._note("Records that an update file deleted", pmid)

    def report(self) -> None:
        for event, count in self._counts.items():
            examples = ", ".join(dict.fromkeys(self._examples[event])) + ", ..." * (count > _NAMED)
            log.warning("%s: %s (%s)", event, f"{count:,}", examples)

    def tally(self) -> tuple[int, ...]:
        """The number of articles, of those with no abstract, and of those retracted."""
        query = "SELECT count(*), total(no_abstract), total(retracted) FROM articles"
        return tuple(map(int, self._db.execute(query).fetchone()))

    def summary(self) -> str:
        return in_words(*self.tally())

    def _note(self, event: str, id: str) -> None:
        self._counts[event] += 1
        if len(self._examples[event]) < _NAMED:
            self._examples[event].append(id)

    def _find(self, condition: str, value: str) -> Held | None:
        row = self._db.execute(f"{_HELD} {condition} LIMIT 1", (value,)).fetchone()
        return _held(row) if row else None


def _held(row: tuple[int, int, bytes]) -> Held:
    return Held(row[0], bool(row[1]), _decode(row[2]))


def in_words(count: int, bare: int, retracted: int) -> str:
    parts = [f"{count:,} article{'' if count == 1 else 's'}"]
    parts += [f"{bare:,} with no abstract"] if bare else []
    parts += [f"{retracted:,} retracted"] if retracted else []
    return ", ".join(parts)


def _is_another(held: Held, document: Document, has_pmid: bool) -> bool:
    """A row number or a file name, unlike a PMID or a DOI, may stand for two articles."""
    same_doi = document.doi and document.doi.lower() == held.document.doi.lower()
    return not (same_doi or (has_pmid and held.has_pmid)) and _differ(held.document, document)


def _differ(one: Document, other: Document) -> bool:
    texts = ((one.text(location).split(), other.text(location).split()) for location in LOCATIONS)
    return any(a and b and a != b for a, b in texts)


def filled(document: Document, other: Document) -> Document:
    """With the other's value in each field that is empty. A retraction in either one counts."""
    empty = (field.name for field in fields(Document) if not getattr(document, field.name))
    return replace(document, **{name: getattr(other, name) for name in empty})
