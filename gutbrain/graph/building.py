"""Bringing a store up to date with its inputs."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path

import msgspec

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.formats.library import Articles, Library, Record
from gutbrain.formats.reading import Inputs, collected, input_files
from gutbrain.graph import store, tables
from gutbrain.graph.derivation import Derived, Rules
from gutbrain.graph.filters import check_confidence
from gutbrain.graph.intake import Intake, annotated, is_bare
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


class Crew:
    """Does all of a build but its writing, in this process. A cluster has its own."""

    def collected(self, files: Sequence[Path], annotated: bool) -> AbstractContextManager[Articles]:
        return collected(files, annotated=annotated)

    def derived(
        self, papers: Iterable[Paper], settings: Settings, rules: Rules, model: Extractor | None
    ) -> Iterator[Derived]:
        """In order. The `model`, if there is one, reads them first."""
        return map(rules.derive, annotated(papers, model) if model else papers)


def rules_for(settings: Settings) -> Rules:
    return Rules(StrictLinker(settings.edition, settings.vocabularies), settings.min_confidence)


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
    crew: Crew | None = None,
) -> Summary:
    """Add the articles in files and folders to the store at `path`, which is made if need be.

    `extractor`, by default the packaged model, reads those that come without annotations, or with
    `reannotate` all of them; with no inputs, that means the stored ones. The next three settings
    stay as they were unless given, and apply to the whole store.
    """
    path, files = Path(path), input_files(inputs)
    settings = _settings(path, bool(files), min_confidence, edition, vocabularies)
    rules, crew = rules_for(settings), crew or Crew()
    model = cache(lambda: extractor or load(links=False))

    def write(papers: Iterable[Paper | None], count: int) -> None:
        for bare, some in groupby(filter(None, progress(papers, count)), is_bare):
            for batch in _batches(crew.derived(some, settings, rules, model() if bare else None)):
                with store.transaction(database):
                    for derived in batch:
                        tables.put(database, derived, rules)

    articles = crew.collected(files, not reannotate) if files else _stored(path, reannotate)
    with articles as library, store.writing(path) as database:
        if files:
            log.info("%s", library.summary())
        with store.transaction(database):
            settings.save(database)
            deleted = sum(tables.delete(database, pmid) for pmid in library.deleted())
        intake = Intake(database, model, reannotate)
        write(intake.papers(library), len(library))
        query = "SELECT count(*) FROM papers WHERE rules != ?"
        if stale := database.execute(query, (rules.fingerprint,)).fetchone()[0]:
            log.info("Other settings or rules made %s of the papers; redoing them.", f"{stale:,}")
            write(_stale(database, rules), stale)
        more = True
        while more:
            with store.transaction(database):
                more = tables.settle(database, rules.linker, _CONCEPTS_PER_COMMIT)
    return Summary(**intake.counts, deleted=deleted, derived_again=stale)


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


def _batches(stream: Iterable[Derived]) -> Iterator[list[Derived]]:
    """Each is complete before its transaction begins, so that two builds can take turns."""
    batch, due = [], time.monotonic() + _SECONDS
    for derived in stream:
        batch.append(derived)
        if time.monotonic() > due:
            yield batch
            batch, due = [], time.monotonic() + _SECONDS
    yield batch


def _stale(database: sqlite3.Connection, rules: Rules) -> Iterator[Paper | None]:
    """One query for each, as the table changes meanwhile.

    A paper that is stored again moves to the end, where another build may make it stale anew.
    """
    place, (last,) = 0, database.execute("SELECT max(place) FROM papers").fetchone()
    query = (
        "SELECT place, pmid FROM papers WHERE place > ? AND place <= ? AND rules != ? "
        "ORDER BY place LIMIT 1"
    )
    while row := database.execute(query, (place, last, rules.fingerprint)).fetchone():
        place = row["place"]
        yield stored(database, row["pmid"])


@contextmanager
def _stored(path: Path, reannotate: bool) -> Iterator[Library]:
    """What a build with no inputs reads: nothing, or the store's own articles."""
    with collected([]) as library:
        if reannotate:
            with store.reading(path) as database:
                pmids = database.execute("SELECT pmid FROM papers")
                for paper in filter(None, (stored(database, pmid) for (pmid,) in pmids)):
                    bare = replace(paper.document, mentions=(), relations=())
                    library.take(Record(bare, paper.has_pmid))
        yield library
