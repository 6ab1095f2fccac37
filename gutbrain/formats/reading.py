"""From paths to documents."""

import logging
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gutbrain.document import Document
from gutbrain.errors import GutbrainError
from gutbrain.formats import annotations, bioc, detection, pubmed_xml
from gutbrain.formats.fields import MAX_CHARACTERS, parse_pmid, to_document
from gutbrain.formats.library import Library, Record
from gutbrain.formats.source import STDIN, Malformed, opened

log = logging.getLogger(__name__)

Inputs = str | Path | Iterable[str | Path]


def read(inputs: Inputs) -> Iterator[Document]:
    """The articles in files, folders and standard input ("-"), without any annotations.

    Duplicates are merged, and PubMed's revisions and deletions are applied in order.
    """
    with collected(input_files(inputs)) as library:
        yield from library


@contextmanager
def collected(files: Iterable[Path], *, annotated: bool = False) -> Iterator[Library]:
    """Read every file, so that a fault in any of them shows before work starts.

    With `annotated`, the library also keeps the annotations that JSON records have.
    """
    with closing(Library()) as library:
        for path in files:
            with needing_room(path):
                for record in records(path, annotated):
                    library.take(record)
        library.report()
        yield library


@contextmanager
def needing_room(path: Path) -> Iterator[None]:
    """For a block that adds this input to a library."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise GutbrainError(f"{path}: no room for it in the temporary folder: {error}") from error


def records(path: Path, annotated: bool) -> Iterator[Record | pubmed_xml.Deletion]:
    """One input as it stands, with nothing merged."""
    with opened(path) as source:
        root = detection.xml_root(source)
        if root is None or root == "collection":
            for fields in bioc.read_xml(source) if root else detection.records(source):
                has_pmid = bool(parse_pmid(fields.get("pmid")))
                document = _within_limit(to_document(fields))
                json = fields.get("json") if annotated else None
                yield Record(document, has_pmid, annotated=annotations.read(document, json, source))
                source.end_record()
            return
        for found in pubmed_xml.read(source.binary(), source.name):
            if isinstance(found, Document):
                yield Record(_within_limit(found), has_pmid=True, revises=True)
            else:
                yield found
            source.end_record()


def _within_limit(document: Document) -> Document:
    if len(document.title) + len(document.abstract) > MAX_CHARACTERS:
        raise Malformed(f"record {document.id} is over the limit of {MAX_CHARACTERS:,} characters")
    return document


def input_files(inputs: Inputs) -> list[Path]:
    """The inputs in order, with each folder's files in its place."""
    files: list[Path] = []
    for path in map(Path, [inputs] if isinstance(inputs, str | Path) else inputs):
        if path == STDIN and sys.stdin is None:
            raise GutbrainError("standard input is closed")
        if path != STDIN and not path.exists():
            raise GutbrainError(f"{path}: no such file or folder")
        files += _in_folder(path) if path != STDIN and path.is_dir() else [path]
    return files


def _in_folder(folder: Path) -> list[Path]:
    """Sorted by path, which puts PubMed's update files in the order in which they apply."""
    known: list[Path] = []
    others: list[str] = []
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        # Excel keeps a `~$` file beside an open workbook.
        if path.is_dir() or any(part.startswith((".", "~$")) for part in inside.parts):
            continue
        if path.name.lower().removesuffix(".gz").endswith(detection.SUFFIXES):
            known.append(path)
        else:
            others.append(str(inside))
    if not known:
        raise GutbrainError(f"{folder}: no file here ends in {', '.join(detection.SUFFIXES)}")
    if others:
        names = ", ".join(others[:5]) + ", ..." * (len(others) > 5)
        log.warning("%s: files of other kinds, skipped: %d (%s)", folder, len(others), names)
    return known
