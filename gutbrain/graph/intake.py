"""What to do with each article of the input, given what the store already has."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import compress, tee

from gutbrain.document import Document
from gutbrain.errors import UsageError
from gutbrain.formats.annotations import with_mentions_from
from gutbrain.formats.fields import digest
from gutbrain.formats.library import Articles, Held, filled
from gutbrain.graph.paper import Paper, stored, tidied
from gutbrain.pipeline.extractor import Extractor
from gutbrain.pipeline.linked import with_links
from gutbrain.task.submission import EDITIONS
from gutbrain.task.subtasks import SUBTASKS

log = logging.getLogger(__name__)


class Intake:
    def __init__(
        self, database: sqlite3.Connection, model: Callable[[], Extractor], reannotate: bool
    ) -> None:
        """`model` is called only if an article needs it."""
        self.counts: Counter[str] = Counter()
        self._database = database
        self._model = model
        self._reannotate = reannotate
        self._renamed: set[str] = set()

    def papers(self, library: Articles) -> Iterator[Paper | None]:
        """Each article with its annotations, or None if the store already has just that.

        Those that the model must read come last, and are still bare.
        """
        waiting = bytearray(len(library))
        for number, held in enumerate(library.held()):
            paper, earlier = self._merged(held)
            if found := library.annotations(paper.document):
                document = _with_annotations(paper.document, tidied(found.document))
                paper = Paper(document, paper.has_pmid, found.source, found.model)
            elif earlier and self._still_serves(earlier, paper.document):
                document = _with_annotations(paper.document, earlier.document)
                paper = Paper(document, paper.has_pmid, earlier.source, earlier.model)
            else:
                waiting[number] = True
                continue
            is_same = paper == earlier
            self.counts["unchanged" if is_same else "imported" if found else "updated"] += 1
            yield None if is_same else paper
        if count := waiting.count(True):
            if all(SUBTASKS[subtask].is_entities for subtask in self._model().thresholds):
                raise UsageError("this model finds only entities, and a graph needs relations")
            self.counts["annotated"] = count
            yield from (self._merged(held)[0] for held in compress(library.held(), waiting))
        if self._renamed:
            log.warning(
                "Records kept under a new id, as another text in the store has theirs: %s (%s)",
                f"{len(self._renamed):,}",
                ", ".join(sorted(self._renamed)[:5]) + ", ..." * (len(self._renamed) > 5),
            )

    def _merged(self, held: Held) -> tuple[Paper, Paper | None]:
        """The article, still bare, with whatever only its stored copy knows; and that copy."""
        id, document, has_pmid = held.document.id, held.document, held.has_pmid
        earlier = stored(self._database, id)
        if earlier and not _is_same_article(earlier, document, has_pmid):
            id, has_pmid = f"{id}-{digest(document.title, document.abstract)}", False
            self._renamed.add(id)
            earlier = stored(self._database, id)
        if not earlier and document.doi:
            # Two PMIDs are two articles, even with one DOI.
            query = "SELECT pmid FROM papers WHERE doi = ? AND NOT (has_pmid AND ?)"
            if row := self._database.execute(query, (document.doi, has_pmid)).fetchone():
                earlier = stored(self._database, row[0])
                id = id if has_pmid else row[0]
        if earlier:
            document = filled(document, replace(earlier.document, mentions=(), relations=()))
            has_pmid = has_pmid or earlier.has_pmid
        return Paper(replace(document, id=id), has_pmid, "", None), earlier

    def _still_serves(self, earlier: Paper, document: Document) -> bool:
        old = earlier.document
        if (old.title, old.abstract) != (document.title, document.abstract):
            return False
        if earlier.model is None:  # A file's, and perhaps an expert's: no model overrules those.
            return not self._reannotate
        return earlier.model == self._model().fingerprint or earlier.model in self._with_links

    @cached_property
    def _with_links(self) -> list[str]:
        """The model's fingerprints in `run`, which adds the links that the graph ignores."""
        return [with_links(self._model(), edition, ()).fingerprint for edition in EDITIONS]


def is_bare(paper: Paper) -> bool:
    return not paper.source


def annotated(bare: Iterable[Paper], extractor: Extractor) -> Iterator[Paper]:
    model = extractor.fingerprint
    papers, ahead = tee(bare)
    for paper, result in zip(papers, extractor(p.document for p in ahead), strict=True):
        document = with_mentions_from(result.document, result.thresholds["ner"])
        yield Paper(tidied(document), paper.has_pmid, f"model {model[:12]}", model)


def _with_annotations(document: Document, source: Document) -> Document:
    return replace(document, mentions=source.mentions, relations=source.relations)


def _is_same_article(earlier: Paper, document: Document, has_pmid: bool) -> bool:
    """A row number or a file name, unlike a PMID, may stand for another article next time."""
    old = earlier.document
    if (has_pmid and earlier.has_pmid) or (old.doi and old.doi.lower() == document.doi.lower()):
        return True
    before, now = (set(f"{d.title} {d.abstract}".lower().split()) for d in (old, document))
    is_edited = 2 * len(before & now) >= len(before | now)
    return is_edited or bool(old.title and old.title == document.title)
