"""ECRG's five rules for the sentences that are evidence about a pair of entities."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, product
from typing import Literal, NamedTuple

Rule = Literal["intra-sentence", "bridge", "adjacent", "combine", "center"]


class Evidence(NamedTuple):
    rule: Rule
    sentences: tuple[int, ...]


class EvidenceRules:
    """Pi et al., PeerJ Computer Science 2024, "Evidence extraction"."""

    def __init__(self, entities: Sequence[Collection[int]], first: int = 0) -> None:
        """An entity is the numbers of the sentences that mention it, counted from `first`."""
        self._entities = [set(sentences) for sentences in entities]
        #: For each sentence, those that share an entity with it.
        self._bridged: dict[int, set[int]] = defaultdict(set)
        for sentences in self._entities:
            for sentence in sentences:
                self._bridged[sentence] |= sentences
        counts = Counter(chain.from_iterable(self._entities))
        self._center = first, min(counts, key=lambda n: (-counts[n], n), default=first)

    def __call__(self, head: int, tail: int) -> Evidence:
        """By the first rule that applies."""
        heads, tails = self._entities[head], self._entities[tail]
        if shared := heads & tails:
            return _evidence("intra-sentence", [shared])
        ends = list(product(heads, tails))
        if paths := [(h, t) for h, t in ends if t in self._bridged[h]]:
            return _evidence("bridge", paths)
        if paths := [(h, t) for h, t in ends if abs(h - t) == 1]:
            return _evidence("adjacent", paths)
        if combined := [
            (near, neighbour, far)
            for h, t in ends
            for near, far in ((h, t), (t, h))
            for neighbour in self._bridged[far] & {near - 1, near + 1}
        ]:
            return _evidence("combine", combined)
        return _evidence("center", [self._center])


def _evidence(rule: Rule, paths: Iterable[Iterable[int]]) -> Evidence:
    return Evidence(rule, tuple(sorted(set(chain.from_iterable(paths)))))
