"""What a store would hold for some abstracts, without adding them to one."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path

from gutbrain.document import Document
from gutbrain.formats.answers import answer
from gutbrain.graph import articles, store, tables
from gutbrain.graph.articles import Article
from gutbrain.graph.derivation import Rules
from gutbrain.graph.paper import Paper, tidied
from gutbrain.graph.settings import Settings
from gutbrain.linking.strict import StrictLinker
from gutbrain.pipeline.extractor import Extractor


class Preview:
    """Threads may share one. The relations are those that `gutbrain run` gives."""

    def __init__(self, extractor: Extractor, settings: Settings) -> None:
        self._extractor = extractor
        # A store that a colleague built may name vocabularies that only the colleague has.
        vocabularies = [name for name in settings.vocabularies if Path(name).exists()]
        self._rules = Rules(StrictLinker(settings.edition, vocabularies), 0.0)

    def __call__(self, documents: Iterable[tuple[Document, bool]]) -> Iterator[Article]:
        """Each document comes with whether its id is a PMID. None affects another's result."""
        given, ahead = tee(documents)
        results = self._extractor(document for document, _ in ahead)
        source = f"model {self._extractor.fingerprint[:12]}"
        with store.in_memory() as database:
            for (document, has_pmid), result in zip(given, results, strict=True):
                paper = Paper(tidied(answer(result, "all")), has_pmid, source, None)
                database.execute("BEGIN")
                tables.put(database, self._rules.derive(paper), self._rules)
                yield articles.read(database, document.id)
                database.execute("ROLLBACK")
