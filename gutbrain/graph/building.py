"""Bringing a store up to date with its inputs."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import msgspec

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.formats.library import Library
from gutbrain.formats.reading import Inputs, collected, input_files
from gutbrain.graph import store, tables
from gutbrain.graph.derivation import Derived, Rules
from gutbrain.graph.filters import check_confidence
from gutbrain.graph.intake import Intake
from gutbrain.graph.paper import Paper, stored
from gutbrain.graph.settings import Settings
from gutbrain.linking.strict import StrictLinker
from gutbrain.pipeline.extractor import Extractor
from gutbrain.pipeline.loading import load

log = logging.getLogger(__name__)

#: Between commits: all the work that a kill can cost.
_SECONDS = 1.0
_CONCEPTS_PER_COMMIT = 200

#: Wraps a stream of the given length, as a progress bar does.
Progress = Callable[[Iterable[Paper | None], int], Iterable[Paper | None]]


@dataclass(frozen=True)
class Summary:
    """What a build did with each paper."""

    #: Read by the model.
    annotated: int = 0
    #: Stored with the annotations that its file had.
    imported: int = 0
    #: Its stored annotations served, but its metadata had changed.
    updated: int = 0
    unchanged: int = 0
    deleted: int = 0
    #: Besides the above: stored under other settings, another linker or other rules.
    derived_again: int = 0


def build(
    inputs: Inputs,
    path: str | Path,
    *,
    extractor: Extractor | None = None,
    reannotate: bool = False,
    min_confidence: float | None = None,
    edition: int | None = None,
    vocabularies: Sequence[str | Path] | None = None,
    progress: Progress = lambda papers, _: papers,
) -> Summary:
    """Add the articles in files and folders to the store at `path`, which is made if need be.

    `extractor`, by default the packaged model, reads those that come without annotations, or with
    `reannotate` all of them; with no inputs, that means the stored ones. The next three settings
    stay as they were unless given, and apply to the whole store.
    """
    path, files = Path(path), input_files(inputs)
    settings = _settings(path, bool(files), min_confidence, edition, vocabularies)
    rules = Rules(StrictLinker(settings.edition, settings.vocabularies), settings.min_confidence)
    with collected(files, annotated=not reannotate) as library, store.writing(path) as database:
        if files:
            log.info("%s", library.summary())
        elif reannotate:
            _add_stored(database, library)
        with store.transaction(database):
            settings.save(database)
            deleted = sum(tables.delete(database, pmid) for pmid in library.deleted())
        intake = Intake(database, cache(lambda: extractor or load(links=False)), reannotate)
        _write(database, rules, progress(intake.papers(library), len(library)))
        derived_again = _derive_stale(database, rules, progress)
        more = True
        while more:
            with store.transaction(database):
                more = tables.settle(database, rules.linker, _CONCEPTS_PER_COMMIT)
    return Summary(**intake.counts, deleted=deleted, derived_again=derived_again)


def _settings(
    path: Path,
    has_inputs: bool,
    min_confidence: float | None,
    edition: int | None,
    vocabularies: Sequence[str | Path] | None,
) -> Settings:
    check_confidence(min_confidence or 0)
    settings = Settings()
    if not store.is_vacant(path):
        with store.reading(path) as database:
            settings = Settings.load(database)
    elif not has_inputs:
        raise UsageError(f"{path}: there is no store yet, so name the articles to build it from")
    if vocabularies is None:
        for gone in (name for name in settings.vocabularies if not Path(name).exists()):
            raise GutbrainError(
                f"{path}: was built with the vocabulary {gone}, which is gone; "
                "give --vocabulary or --no-vocabulary"
            )
    else:
        vocabularies = tuple(str(Path(name).resolve()) for name in vocabularies)
    given = {"min_confidence": min_confidence, "edition": edition, "vocabularies": vocabularies}
    return msgspec.structs.replace(settings, **{k: v for k, v in given.items() if v is not None})


def _write(database: sqlite3.Connection, rules: Rules, papers: Iterable[Paper | None]) -> None:
    for batch in _batches(rules.derive(paper) for paper in papers if paper):
        with store.transaction(database):
            for derived in batch:
                tables.put(database, derived, rules)


def _batches(stream: Iterable[Derived]) -> Iterator[list[Derived]]:
    """Each is complete before its transaction begins, so that two builds can take turns."""
    batch, due = [], time.monotonic() + _SECONDS
    for derived in stream:
        batch.append(derived)
        if time.monotonic() > due:
            yield batch
            batch, due = [], time.monotonic() + _SECONDS
    yield batch


def _derive_stale(database: sqlite3.Connection, rules: Rules, progress: Progress) -> int:
    query = "SELECT pmid FROM papers WHERE rules != ?"
    if stale := [row[0] for row in database.execute(query, (rules.fingerprint,))]:
        log.info("Other settings or rules made %s of the papers; redoing them.", f"{len(stale):,}")
        _write(database, rules, progress((stored(database, pmid) for pmid in stale), len(stale)))
    return len(stale)


def _add_stored(database: sqlite3.Connection, library: Library) -> None:
    for (pmid,) in database.execute("SELECT pmid FROM papers"):
        if paper := stored(database, pmid):
            library.add(replace(paper.document, mentions=(), relations=()), has_pmid=paper.has_pmid)
