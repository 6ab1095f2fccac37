"""Which abstracts mention which concepts, and the paths that this gives between two concepts."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import product

from gutbrain.crossdoc.bags import Abstract, Node, Path

#: A subject's id, a predicate and an object's id.
Triple = tuple[str, str, str]

MOST_PATHS = 4
MOST_BRIDGES = 8
#: Two abstracts are not on one subject because both study mice, or both use a t-test.
_NO_BRIDGES = ("animal", "human", "biomedical technique", "statistical technique")
#: A hub is in over this share of the abstracts, and in over this many.
_HUB_SHARE, _HUB_PAPERS = 0.1, 10
# With these, a pair costs the same however many abstracts mention its ends.
_LATEST_PAPERS = 300
_TRIED_BRIDGES = 8
_TRIED_PAPERS = 3


class Literature:
    def __init__(
        self,
        nodes: Mapping[str, Node],
        mentioned: Mapping[str, Collection[str]],
        stated: Iterable[Triple],
        abstract: Callable[[str], Abstract],
    ) -> None:
        """`mentioned` gives the concept ids of each PMID, from the oldest paper to the latest."""
        self.nodes = nodes
        self.mentioned = mentioned
        self.abstract = abstract
        #: By concept, the papers that mention it and their ranks in time, from 0 to 1.
        self.papers: dict[str, dict[str, float]] = {}
        for place, (pmid, concepts) in enumerate(mentioned.items(), 1):
            rank = place / len(mentioned)
            for concept in concepts:
                self.papers.setdefault(concept, {})[pmid] = rank
        #: By concept, the other ends of its stated relations.
        self.objects: defaultdict[str, set[str]] = defaultdict(set)
        self.subjects: defaultdict[str, set[str]] = defaultdict(set)
        for subject, _, object_ in stated:
            if subject != object_:
                self.objects[subject].add(object_)
                self.subjects[object_].add(subject)
        self.company = lru_cache(4096)(self._company)

    def rarity(self, concept: str) -> float:
        return math.log(1 + len(self.mentioned) / len(self.papers[concept]))

    def is_bridge(self, concept: str) -> bool:
        hub = max(_HUB_PAPERS, _HUB_SHARE * len(self.mentioned))
        return 1 < len(self.papers[concept]) <= hub and self.nodes[concept].label not in _NO_BRIDGES

    def together(self, one: str, other: str) -> bool:
        return not self.papers[one].keys().isdisjoint(self.papers[other].keys())

    def related(self, concept: str) -> set[str]:
        return self.objects[concept] | self.subjects[concept]

    def kin(self, concept: str) -> set[str]:
        """The concepts whose names have all the words of this one's."""
        having = sorted((self._by_word[word] for word in words(self.nodes[concept])), key=len)
        return set.intersection(*having) if having else {concept}

    def paths(self, head: str, tail: str) -> tuple[Path, ...]:
        """The best bridged paths, no two with the same abstracts. None if one abstract has both."""
        if self.together(head, tail):
            return ()
        heads, tails = self.company(head), self.company(tail)
        shared = filter(self.is_bridge, heads.keys() & tails.keys())
        tried = heapq.nsmallest(_TRIED_BRIDGES, shared, self._by_rarity)
        bridges = {
            ends: self.bridges(*ends)
            for bridge in tried
            for ends in product(heads[bridge][:_TRIED_PAPERS], tails[bridge][:_TRIED_PAPERS])
        }
        weights = {ends: sum(map(self.rarity, found)) for ends, found in bridges.items()}
        paths: list[Path] = []
        while weights and len(paths) < MOST_PATHS:
            best = max(weights, key=weights.__getitem__)
            nodes = tuple(self.nodes[bridge] for bridge in bridges[best])
            paths.append(Path(self.abstract(best[0]), self.abstract(best[1]), nodes))
            # A further paper is better support than another use of the same one.
            weights = {
                ends: weight if set(ends).isdisjoint(best) else weight / 2
                for ends, weight in weights.items()
                if ends != best
            }
        return tuple(paths)

    def bridges(self, one: str, other: str) -> list[str]:
        """Between two papers, the rarest first."""
        shared = set(self.mentioned[one]).intersection(self.mentioned[other])
        return sorted(filter(self.is_bridge, shared), key=self._by_rarity)[:MOST_BRIDGES]

    @cached_property
    def _by_word(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for concept in self.papers:
            for word in words(self.nodes[concept]):
                found[word].add(concept)
        return found

    def _company(self, concept: str) -> dict[str, list[str]]:
        """The concepts that are mentioned with this one, and in which papers, the latest first."""
        found = defaultdict(list)
        for _, pmid in zip(range(_LATEST_PAPERS), reversed(self.papers[concept]), strict=False):
            for other in self.mentioned[pmid]:
                if other != concept:
                    found[other].append(pmid)
        return dict(found)

    def _by_rarity(self, concept: str) -> tuple[int, str]:
        return len(self.papers[concept]), concept


def words(node: Node) -> list[str]:
    found = re.findall(r"\w+", node.name.lower())
    return [word.removesuffix("s") for word in found if word != "s"]
