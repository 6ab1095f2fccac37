"""Cosine similarity of character trigrams under TF-IDF, from one term to many."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

_ALPHABET = b"\n abcdefghijklmnopqrstuvwxyz0123456789"
_BASE = len(_ALPHABET) + 1
_CODES = np.full(256, len(_ALPHABET))
_CODES[list(_ALPHABET)] = range(len(_ALPHABET))


def _trigrams(terms: Sequence[str]) -> tuple[Integers, Integers]:
    """Each distinct pair of a trigram's number and a term's, in the order of the trigrams."""
    text = "".join(f" {term} \n" for term in terms).encode("ascii", "replace")
    codes = _CODES[np.frombuffer(text, np.uint8)]
    first, second, third = codes[:-2], codes[1:-1], codes[2:]
    inside = (first > 0) & (second > 0) & (third > 0)
    pairs = ((first * _BASE + second) * _BASE + third) * len(terms) + np.cumsum(first == 0)
    pairs = np.sort(pairs[inside])
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(terms))


class Trigrams:
    """An inverted index of normalised terms."""

    def __init__(self, terms: Sequence[str]) -> None:
        trigrams, self._terms = _trigrams(terms)
        counts = np.bincount(trigrams, minlength=_BASE**3)
        self._starts = np.concatenate([[0], np.cumsum(counts)])
        self._weights = (np.log((1 + len(terms)) / (1 + counts)) + 1) ** 2
        self._norms = np.sqrt(np.bincount(self._terms, self._weights[trigrams], len(terms)))

    def similarities(self, term: str) -> NDArray[np.float64]:
        """To each indexed term, from 0 to 1."""
        trigrams, _ = _trigrams([term or "?"])
        starts, ends, weights = (
            self._starts[trigrams],
            self._starts[trigrams + 1],
            self._weights[trigrams],
        )
        holders = np.concatenate([self._terms[a:b] for a, b in zip(starts, ends, strict=True)])
        shared = np.bincount(holders, np.repeat(weights, ends - starts), len(self._norms))
        cosines: NDArray[np.float64] = shared / (self._norms * np.sqrt(weights.sum()))
        return cosines
