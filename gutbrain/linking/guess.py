"""The task's policy: every mention gets the concept that the corpus would likeliest give it."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gutbrain.document import Document, Link
from gutbrain.linking.index import Index, check_edition
from gutbrain.linking.terms import normalised
from gutbrain.linking.trigrams import Trigrams
from gutbrain.linking.vocabulary import Vocabulary
from gutbrain.schema import LABELS
from gutbrain.text.abbreviations import Glossary

# Chosen by five folds of Platinum and Gold.
#: The weight of a concept that the corpus gave only other labels, and of one that it never used.
_OTHER_LABEL, _UNUSED = 0.5, 1.1
#: What a concept gains by the logarithm of its uses under the label.
_POPULARITY = 0.05
#: Added to every similarity, so that the weights decide where nothing is similar.
_FLOOR = 0.5
#: The share of a term's last word, which is usually its head.
_HEAD = 0.15

Guess = tuple[str, Link]


class TaskLinker:
    def __init__(self, index: Index, edition: int, vocabulary: Vocabulary | None = None) -> None:
        check_edition(edition)
        self._vocabulary = vocabulary or Vocabulary()
        self._entries = {entry.uri: entry for entry in index.entries if edition in entry.editions}
        carried = {entry.uri: entry.counterparts.get(edition, entry.uri) for entry in index.entries}
        self._aliases: dict[str, list[tuple[str, str, int]]] = {}
        for alias in index.aliases:
            if (uri := carried[alias.uri]) in self._entries:
                self._aliases.setdefault(alias.key, []).append((uri, alias.label, alias.abstracts))

        names = [(key, uri) for uri, entry in self._entries.items() for key in entry.names]
        aliases = [(key, uri) for key, uses in self._aliases.items() for uri, _, _ in uses]
        self._rows = list(dict.fromkeys(names + aliases))
        self._trigrams = Trigrams([key for key, _ in self._rows])
        numbers = {uri: number for number, uri in enumerate(self._entries)}
        owners = [numbers[uri] for _, uri in self._rows]
        uses = np.array([[e.labels.get(n, 0) for n in LABELS] for e in self._entries.values()]).T
        unfitting = np.where(uses.any(0), _OTHER_LABEL, _UNUSED)
        weights = np.where(uses, 1 + _POPULARITY * np.log1p(uses), unfitting)
        self._weights = dict(zip(LABELS, weights[:, owners].copy(), strict=True))
        self._guess = lru_cache(maxsize=8192)(self._best)

    def link(self, document: Document) -> Document:
        """The document with a URI and a link on every mention."""
        glossary = Glossary(document)
        linked = {}
        for mention in document.mentions:
            uri, link = self._guess(mention.text, glossary.expand(mention.text), mention.label)
            linked[mention] = replace(mention, uri=uri, link=link)
        relations = (
            replace(r, subject=linked[r.subject], object=linked[r.object])
            for r in document.relations
        )
        return replace(document, mentions=tuple(linked.values()), relations=tuple(relations))

    def _best(self, text: str, expanded: str, label: str) -> Guess:
        if term := self._vocabulary.find(expanded, label):
            return term.uri, Link(term.name, 1.0, "vocabulary")
        written, spelled = normalised(text), normalised(expanded)
        for labels in ((label,), LABELS):
            for key in dict.fromkeys((written, spelled)):
                if found := self._alias(key, labels):
                    reason = "alias" if key == written else "alias of the long form"
                    return self._guessed(*found, reason)
        return self._nearest(written, spelled, label)

    def _alias(self, key: str, labels: tuple[str, ...]) -> tuple[str, float] | None:
        """The concept that most abstracts gave this term, and their share."""
        votes: Counter[str] = Counter()
        for uri, label, abstracts in self._aliases.get(key, ()):
            if label in labels:
                votes[uri] += abstracts

        def rank(uri: str) -> tuple[int, bool, int]:
            entry = self._entries[uri]
            return votes[uri], key in entry.names, sum(entry.labels.values())

        best = max(votes, key=rank, default=None)
        return (best, votes[best] / votes.total()) if best else None

    def _nearest(self, written: str, spelled: str, label: str) -> Guess:
        similar = self._trigrams.similarities(spelled)
        exact = similar > 0.999
        if written != spelled:
            similar = np.maximum(similar, self._trigrams.similarities(written))
        fit = similar + _FLOOR + _FLOOR * exact
        if " " in spelled:
            fit += _HEAD * self._trigrams.similarities(spelled.rpartition(" ")[2])
        row = int((fit * self._weights[label]).argmax())
        key, uri = self._rows[row]
        reason = (
            "name" if key == written else "name of the long form" if key == spelled else "similar"
        )
        return self._guessed(uri, float(similar[row]), reason)

    def _guessed(self, uri: str, score: float, reason: str) -> Guess:
        return uri, Link(self._entries[uri].name, round(score, 4), reason)
