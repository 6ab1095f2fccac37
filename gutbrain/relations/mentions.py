"""Mentions as spans of words, and the relations among them that a model may learn or give."""

from collections import Counter
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from gutbrain.document import Document, Mention, Relation
from gutbrain.schema import TRIPLES
from gutbrain.text.words import Words

#: Far under any useful threshold. Below it a relation is not kept at all.
LEAST_SCORE = 0.02


class Placed(NamedTuple):
    """A mention, its first word, the word past its last, and its sentence."""

    mention: Mention
    first: int
    past: int
    sentence: int


def place(words: Words, mentions: Iterable[Mention]) -> list[Placed]:
    """In reading order, without those that touch no word. Mentions may overlap."""
    spans = ((m, *words.span(m)) for m in sorted(mentions, key=lambda m: m.position))
    return [
        Placed(m, first, past, words.sentences[first]) for m, first, past in spans if first < past
    ]


def distance(a: Placed, b: Placed) -> tuple[int, int]:
    """The sentences apart, and the words between, which are negative if the two overlap."""
    return abs(a.sentence - b.sentence), max(a.first - b.past, b.first - a.past)


def closest(subjects: Iterable[Placed], objects: Iterable[Placed]) -> tuple[Placed, Placed] | None:
    """The two at the least distance that do not overlap."""
    pairs = (pair for pair in product(subjects, objects) if distance(*pair)[1] >= 0)
    return min(pairs, key=lambda pair: distance(*pair), default=None)


def is_legal(relation: Relation) -> bool:
    return (relation.subject.label, relation.predicate, relation.object.label) in TRIPLES


def teachable(document: Document, most: int, dropped: Counter[str]) -> list[Relation]:
    """The relations to learn. If there are none, the abstract is not to be trained on.

    One with no relations was mostly not annotated for them, and one with hundreds had every
    mention linked to every other.
    """
    if len(document.relations) > most:
        dropped["relation is in an abstract with too many"] += len(document.relations)
        return []
    legal = list(filter(is_legal, document.relations))
    dropped.update("relation is outside the schema" for r in document.relations if not is_legal(r))
    return legal
