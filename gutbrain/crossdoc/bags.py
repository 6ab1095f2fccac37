"""A pair of concepts, the paths of two abstracts between them, and what a method makes of it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol

from gutbrain.document import LOCATIONS, Document, Mention, Stretch
from gutbrain.schema import PREDICATES, TRIPLES
from gutbrain.text.sentences import Sentences

SALIENCE = ("sentences", "title", "position", "crowd")


@dataclass(frozen=True, slots=True)
class Node:
    """A concept of the graph."""

    id: str
    name: str
    label: str


class Abstract:
    def __init__(self, document: Document, concepts: Mapping[Mention, str]) -> None:
        """`concepts` gives the id of each mention's concept."""
        self.pmid = document.id
        self.document = document
        self.concepts = concepts
        sentences = Sentences(document)
        #: The title comes first.
        self.stretches: list[Stretch] = []
        for location in LOCATIONS:
            reached = 0
            while reached < len(document.text(location)):
                self.stretches.append(sentences.around(location, reached, reached + 1))
                reached = self.stretches[-1][2]
        #: Inline tags are kept.
        self.sentences = [sentences.text(stretch).strip() for stretch in self.stretches]
        numbers = {stretch: number for number, stretch in enumerate(self.stretches)}
        #: By concept id, the sentences that mention it.
        self.places: dict[str, set[int]] = {}
        for m, concept in concepts.items():
            number = numbers[sentences.around(m.location, m.start, m.start + 1)]
            self.places.setdefault(concept, set()).add(number)

    def salience(self, concept: str) -> tuple[float, ...]:
        """Whether it is about the concept, or only lists it: a value for each of `SALIENCE`."""
        places = self.places[concept]
        position = min(places) / len(self.sentences)
        return math.log(len(places)), float(0 in places), position, math.log(len(self.places))

    def on(self, concept: Node, bridges: Iterable[Node], most: int) -> tuple[str, ...]:
        """In reading order, the few sentences that best tie a concept to the bridges.

        One of them names the concept, and if there is room another names the first bridge.
        """
        bridged = [self.places[bridge.id] for bridge in bridges]
        own = self.places[concept.id]

        def weight(sentence: int) -> tuple[bool, int, int]:
            return sentence in own, sum(sentence in places for places in bridged), -sentence

        chosen = [max(own, key=weight)]
        for places in bridged:
            if places.isdisjoint(chosen):
                chosen.append(max(places, key=weight))
        return tuple(self.sentences[sentence] for sentence in sorted(chosen[:most]))


@dataclass(frozen=True, slots=True)
class Path:
    """`head` mentions the bag's head and not its tail; `tail` the other way round."""

    head: Abstract
    tail: Abstract
    #: Concepts that both mention, the most telling first.
    bridges: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Bag:
    head: Node
    tail: Node
    #: The best bridged first. There is at least one.
    paths: tuple[Path, ...]
    #: Distant labels: what abstracts outside the paths state of the pair. A negative has none.
    predicates: frozenset[str] = frozenset()
    #: The abstract that first states a positive, or the positive that a negative is matched to.
    source: str = ""
    #: How the pair lies in the graph that the paths come from.
    features: Mapping[str, float] = field(default_factory=dict)

    @property
    def legal(self) -> tuple[str, ...]:
        return legal(self.head.label, self.tail.label)

    @property
    def abstracts(self) -> list[Abstract]:
        return [abstract for path in self.paths for abstract in (path.head, path.tail)]

    def sentences(self, path: Path, most: int = 2) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What to quote of a path: up to `most` sentences of each of its abstracts."""
        return (
            path.head.on(self.head, path.bridges, most),
            path.tail.on(self.tail, path.bridges, most),
        )


@dataclass(frozen=True, slots=True)
class Verdict:
    #: The likeliest of the bag's legal predicates, even if no relation is likelier still.
    predicate: str
    #: From 0 to 1. From one half up, the method holds that the relation exists.
    score: float
    #: How well each of the bag's paths supports it, if the method can tell.
    paths: tuple[float, ...] = ()


class Scorer(Protocol):
    @property
    def fingerprint(self) -> str:
        """Changes with anything that changes the verdicts."""

    def score(self, bags: Sequence[Bag]) -> Iterable[Verdict]:
        """One for each bag, in their order."""


@cache
def legal(head_label: str, tail_label: str) -> tuple[str, ...]:
    """The predicates that the domain-range table allows between two labels."""
    return tuple(p for p in PREDICATES if (head_label, p, tail_label) in TRIPLES)
