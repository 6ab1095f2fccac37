"""The graph's policy: link a mention only to a concept that it surely names."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from gutbrain.document import Document, Mention
from gutbrain.linking import storage
from gutbrain.linking.concept import Concept
from gutbrain.linking.index import EDITIONS, Entry, Index, Sense, check_edition
from gutbrain.linking.taxonomy import Taxon, Taxonomy
from gutbrain.linking.terms import canonical, normalised, signature
from gutbrain.linking.vocabulary import Vocabulary
from gutbrain.model import combined, digest
from gutbrain.text.abbreviations import Glossary, plain

#: Raised when the rules change, so that a graph links its abstracts again.
_RULES = 1
_COMMON = storage.FOLDER / "common_terms.tsv"
#: Labels that annotators and models confuse. A concept may be linked under any of its group.
_GROUPS = (
    {"chemical", "dietary supplement", "drug", "food", "gene"},
    {"biomedical technique", "statistical technique"},
)
#: Probiotics are labelled in all these ways.
_MAY_BE_TAXA = ("bacteria", "dietary supplement", "drug", "food")


class StrictLinker:
    """`edition` limits the concepts to one inventory; by default both serve."""

    def __init__(self, edition: int | None = None, vocabularies: Sequence[str | Path] = ()) -> None:
        if edition is not None:
            check_edition(edition)
        self._editions = {edition} if edition else set(EDITIONS)
        index = Index.load()
        self._senses = index.senses
        self._entries = {entry.uri: entry for entry in index.entries}
        self._taxonomy = Taxonomy.load()
        self._vocabulary = Vocabulary(vocabularies)
        self._common = Vocabulary([_COMMON])
        files = [digest(storage.FOLDER / name) for name in (storage.CONCEPTS, storage.TAXONOMY)]
        self.fingerprint = combined(
            _RULES, edition, files, self._common.fingerprint, self._vocabulary.fingerprint
        )

    def concepts(self, document: Document) -> dict[Mention, Concept]:
        """For every mention. A term that nothing surely names gets a concept with no URI."""
        glossary, text = Glossary(document), plain(f"{document.title} {document.abstract}")
        words = set(re.findall("[a-z]+", text.lower()))
        strains = self._taxonomy.strains(text, words)
        concepts = {}
        for mention in document.mentions:
            term, taxon = glossary.expand(mention.text), None
            if mention.label in _MAY_BE_TAXA:
                taxon = self._taxonomy.find(strains.get(term, term), words)
            concepts[mention] = self._concept(term, mention.label, taxon)
        return concepts

    def synonyms(self, concept_id: str) -> Sequence[str]:
        """The other names under which a reader may look the concept up."""
        names = [*self._vocabulary.names(concept_id), *self._common.names(concept_id)]
        if taxon := self._taxonomy.by_uri(concept_id):
            names += self._taxonomy.former_names(taxon)
        elif concept_id in self._entries:
            names += self._terms.get(concept_id, ())
        return list(dict.fromkeys(names))

    def lineage(self, concept_id: str) -> Sequence[Concept]:
        """A taxon's ancestors, nearest first."""
        taxon = self._taxonomy.by_uri(concept_id)
        return [_of_taxon(t, "lineage") for t in self._taxonomy.ancestors(taxon)] if taxon else []

    def taxon(self, name: str) -> Concept | None:
        found = self._taxonomy.find(name)
        return _of_taxon(*found) if found else None

    def _concept(self, term: str, label: str, taxon: tuple[Taxon, str] | None) -> Concept:
        if taxon and label == "bacteria":
            return _of_taxon(*taxon)
        for vocabulary, reason in ((self._vocabulary, "vocabulary"), (self._common, "common term")):
            if known := vocabulary.find(term, label):
                return Concept(known.uri, known.uri, known.name, label, None, 1.0, reason)
        if taxon:
            return _of_taxon(*taxon, label)
        key = normalised(term)
        if label != "bacteria" and (sense := self._sense(signature(key), label)):
            name, *_ = self._common.names(sense.uri) or [self._entries[sense.uri].name]
            return Concept(sense.uri, sense.uri, name, label, None, 1.0, sense.reason)
        return Concept(
            f"{label}:{canonical(key) or term}", None, term, label, None, 0.0, "unlinked"
        )

    def _sense(self, key: str, label: str) -> Sense | None:
        # Two letters that the abstract does not define could be anything.
        for sense in self._senses.get(key, ()) if len(key) > 2 else ():
            entry = self._entries[sense.uri]
            if self._editions.intersection(entry.editions):
                return sense if _fits(entry, label) else None
        return None

    @cached_property
    def _terms(self) -> dict[str, list[str]]:
        """By URI, the terms that lead to it."""
        terms: dict[str, list[str]] = {}
        for senses in self._senses.values():
            for sense in senses:
                terms.setdefault(sense.uri, []).append(sense.term)
        return terms


def _fits(entry: Entry, label: str) -> bool:
    """Whether the corpus gave the concept this label or a like one, if it gave it any."""
    if entry.is_gene:
        return label == "gene"
    alike = next((group for group in _GROUPS if label in group), {label})
    return not entry.labels or not alike.isdisjoint(entry.labels)


def _of_taxon(taxon: Taxon, reason: str, label: str = "bacteria") -> Concept:
    return Concept(taxon.uri, taxon.uri, taxon.name, label, taxon.rank, 1.0, reason)
