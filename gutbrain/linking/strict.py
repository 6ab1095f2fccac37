"""The graph's policy: link a mention only to a concept that it surely names."""

import re
from collections.abc import Sequence
from pathlib import Path

from gutbrain.document import Document, Mention
from gutbrain.linking import storage
from gutbrain.linking.concept import Concept
from gutbrain.linking.index import Index
from gutbrain.linking.taxonomy import Taxon, Taxonomy
from gutbrain.linking.terms import normalised, signature
from gutbrain.model import combined, digest
from gutbrain.text.abbreviations import Glossary


class StrictLinker:
    """`edition` limits the concepts to one inventory; by default both serve."""

    def __init__(self, edition: int | None = None, vocabularies: Sequence[str | Path] = ()) -> None:
        index = Index.load()
        self._senses = index.senses
        self._entries = {entry.uri: entry for entry in index.entries}
        self._taxonomy = Taxonomy.load()
        self.fingerprint = combined(edition, digest(storage.FOLDER / storage.CONCEPTS))

    def concepts(self, document: Document) -> dict[Mention, Concept]:
        glossary = Glossary(document)
        words = set(re.findall("[a-z]+", f"{document.title} {document.abstract}".lower()))
        return {
            m: self._concept(glossary.expand(m.text), m.label, words) for m in document.mentions
        }

    def _concept(self, term: str, label: str, words: set[str]) -> Concept:
        key = normalised(term)
        if label == "bacteria":
            if found := self._taxonomy.find(term, words):
                return _of_taxon(*found)
        elif senses := self._senses.get(signature(key)):
            entry = self._entries[senses[0].uri]
            return Concept(entry.uri, entry.uri, entry.name, label, None, 1.0, senses[0].reason)
        return Concept(f"{label}:{key}", None, term, label, None, 0.0, "unlinked")

    def synonyms(self, concept_id: str) -> Sequence[str]:
        if taxon := self._taxonomy.by_uri(concept_id):
            return self._taxonomy.former_names(taxon)
        entry = self._entries.get(concept_id)
        return list(entry.names.values()) if entry else []

    def lineage(self, concept_id: str) -> Sequence[Concept]:
        taxon = self._taxonomy.by_uri(concept_id)
        return [_of_taxon(t, "lineage") for t in self._taxonomy.ancestors(taxon)] if taxon else []

    def taxon(self, name: str) -> Concept | None:
        found = self._taxonomy.find(name)
        return _of_taxon(*found) if found else None


def _of_taxon(taxon: Taxon, reason: str) -> Concept:
    return Concept(taxon.uri, taxon.uri, taxon.name, "bacteria", taxon.rank, 1.0, reason)
