"""A pair of concepts, the paths of two abstracts between them, and what a method makes of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from gutbrain.schema import PREDICATES, TRIPLES


@dataclass(frozen=True, slots=True)
class Node:
    """A concept of the graph."""

    id: str
    name: str
    label: str


@dataclass(frozen=True, slots=True)
class Abstract:
    pmid: str
    #: The title comes first. Inline tags are kept.
    sentences: tuple[str, ...]
    #: By concept id, the sentences that mention it.
    places: Mapping[str, tuple[int, ...]]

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
            if not set(places) & set(chosen):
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

    @property
    def legal(self) -> tuple[str, ...]:
        return legal(self.head.label, self.tail.label)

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
