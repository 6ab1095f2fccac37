"""What the training abstracts say of each term: its label, and how reliably it is annotated."""

import json
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from gutbrain.schema import LABELS
from gutbrain.text.words import Words

_RATES = (0.15, 0.4, 0.7, 0.9)
_SUPPORTS = (0.5, 1.1, 3.0, 10.0)
_SEEN = len(LABELS)

#: Per term: abstracts' worth of mentions under each label's index, and of occurrences under _SEEN.
Tally = dict[str, Counter[int]]


class Entry(NamedTuple):
    label: int
    #: Bucket of the share of the term's occurrences that were annotated.
    rate: int
    #: Bucket of the number of abstracts that hold it.
    support: int


class Lexicon:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self._prefixes = _prefixes(entries)

    def matches(self, words: Words) -> dict[tuple[int, int], Entry]:
        found = _occurrences(words, self._prefixes)
        return {span: self.entries[term] for span, term in found if term in self.entries}

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.entries, separators=(",", ":"), sort_keys=True))

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        return cls({term: Entry(*entry) for term, entry in json.loads(path.read_bytes()).items()})


class LexiconBuilder:
    """Keeps the counts, so that a training abstract can be shown the lexicon of all the others.

    A lexicon that held the abstract's own mentions would always be right in training, and the
    model would learn to trust it blindly.
    """

    def __init__(self, corpus: Iterable[tuple[Words, float]], widest: int) -> None:
        corpus = list(corpus)
        self._terms = {
            _term(words, *span)
            for words, _ in corpus
            for span in map(words.span, words.document.mentions)
            if 0 < span[1] - span[0] <= widest
        }
        self._prefixes = _prefixes(self._terms)
        self._total: Tally = defaultdict(Counter)
        self._tallies = {words.document.id: self._tally(words, weight) for words, weight in corpus}
        for tally in self._tallies.values():
            for term, counts in tally.items():
                self._total[term].update(counts)

    def lexicon(self) -> Lexicon:
        return _lexicon(self._total)

    def without(self, words: Words, ids: Iterable[str]) -> Lexicon:
        """The entries for the terms in `words`, had the abstracts with these ids not been seen."""
        terms = {term for _, term in _occurrences(words, self._prefixes)} & self._total.keys()
        left = {term: self._total[term] for term in terms}
        for own in (self._tallies.get(id_, {}) for id_ in ids):
            left |= {term: left[term] - own[term] for term in terms & own.keys()}
        return _lexicon(left)

    def _tally(self, words: Words, weight: float) -> Tally:
        """One abstract's counts, scaled so that a term counts once however often it repeats."""
        labels = {words.span(m): LABELS.index(m.label) for m in words.document.mentions}
        tally: Tally = defaultdict(Counter)
        for span, term in _occurrences(words, self._prefixes):
            if term in self._terms:
                tally[term].update([_SEEN, labels[span]] if span in labels else [_SEEN])
        # Whole numbers, so that taking an abstract out again leaves exactly nothing.
        return {
            term: Counter(
                {key: round(1000 * weight * n / counts[_SEEN]) for key, n in counts.items()}
            )
            for term, counts in tally.items()
        }


def _lexicon(tally: Tally) -> Lexicon:
    entries = {}
    for term, counts in tally.items():
        label = max(range(len(LABELS)), key=counts.__getitem__)
        if counts[label]:
            rate = (counts.total() - counts[_SEEN]) / counts[_SEEN]
            entries[term] = Entry(
                label, bisect(_RATES, rate), bisect(_SUPPORTS, counts[_SEEN] / 1000)
            )
    return Lexicon(entries)


def _term(words: Words, first: int, past: int) -> str:
    return " ".join(word.lower() for word in words.texts[first:past])


def _prefixes(terms: Iterable[str]) -> set[str]:
    return {prefix for term in terms for prefix in accumulate(term.split(" "), "{} {}".format)}


def _occurrences(words: Words, prefixes: set[str]) -> Iterator[tuple[tuple[int, int], str]]:
    lowered = [word.lower() for word in words.texts]
    for first, term in enumerate(lowered):
        past = first + 1
        while term in prefixes:
            yield (first, past), term
            if past == len(lowered) or words.sentences[past] != words.sentences[first]:
                break
            term += " " + lowered[past]
            past += 1
