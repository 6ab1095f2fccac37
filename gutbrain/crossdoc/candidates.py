"""The pairs of a store that are worth reading about: a bounded search over the graph."""

import heapq
import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from operator import itemgetter
from sys import intern

from gutbrain.crossdoc.bags import Abstract, Bag, Node, legal
from gutbrain.crossdoc.literature import Literature
from gutbrain.crossdoc.novelty import Novelty
from gutbrain.crossdoc.topology import make_bag
from gutbrain.document import Document

#: A search of the whole store starts from this many concepts, the most mentioned.
_ANCHORS = 2_000
#: It follows this many bridges from each, and from each bridge this many concepts.
_BRIDGES, _BEYOND = 30, 60
#: Of all the pairs, one concept may be in this share, or else in this many.
_SHARE, _FEW = 0.005, 5


def read_literature(database: sqlite3.Connection) -> Literature:
    """The store without its retracted papers. Texts are read when a path needs them."""
    rows = database.execute("SELECT id, name, label FROM concepts")
    nodes = {intern(id): Node(id, name, intern(label)) for id, name, label in rows}
    mentioned = {}
    query = "SELECT pmid FROM papers WHERE NOT retracted ORDER BY year, length(pmid), pmid"
    for (pmid,) in database.execute(query):
        rows = database.execute("SELECT DISTINCT concept FROM mentions WHERE pmid = ?", (pmid,))
        mentioned[pmid] = [intern(concept) for (concept,) in rows]
    stated = database.execute("""
        SELECT subject, predicate, object FROM claims
        WHERE EXISTS (SELECT 1 FROM votes WHERE claim = id AND NOT retracted)
    """)

    @cache
    def abstract(pmid: str) -> Abstract:
        texts = database.execute("SELECT title, abstract FROM papers WHERE pmid = ?", (pmid,))
        document = Document(pmid, *texts.fetchone())
        query = "SELECT concept, location, start, end, label FROM mentions WHERE pmid = ?"
        rows = database.execute(query, (pmid,))
        return Abstract(document, {document.mention(*span): concept for concept, *span in rows})

    return Literature(nodes, mentioned, stated, abstract)


def candidates(
    literature: Literature,
    novelty: Novelty,
    around: Sequence[str] | None,
    predicates: Collection[str],
    least_papers: int,
    most: int,
) -> Iterator[Bag]:
    """The bags of up to `most` new pairs, in each direction that allows one of `predicates`."""

    def is_end(concept: str) -> bool:
        return len(literature.papers[concept]) >= least_papers and novelty.is_specific(concept)

    def directions(one: str, other: str) -> list[tuple[str, str]]:
        return [
            (head, tail)
            for head, tail in ((one, other), (other, one))
            if set(predicates).intersection(
                legal(literature.nodes[head].label, literature.nodes[tail].label)
            )
        ]

    search = _Search(literature, is_end)
    if around is None:
        ends = filter(is_end, literature.papers)
        anchors = heapq.nlargest(_ANCHORS, ends, lambda c: len(literature.papers[c]))
        allowance = max(_FEW, round(_SHARE * most))
    else:
        anchors, allowance = [c for c in around if c in literature.papers], most
    nearness: dict[tuple[str, str], float] = {}
    for anchor in anchors:
        near = search.near(anchor, widely=around is not None)
        apart = (c for c in near if directions(anchor, c) and not literature.together(anchor, c))
        # The checks of novelty will turn some away.
        for other in heapq.nlargest(10 * allowance, apart, near.__getitem__):
            pair = min(anchor, other), max(anchor, other)
            nearness[pair] = max(near[other], nearness.get(pair, 0))
    uses: Counter[str] = Counter()
    for pair, _ in sorted(nearness.items(), key=itemgetter(1), reverse=True):
        if all(uses[end] < allowance for end in pair) and novelty.is_new(*pair):
            bags = [bag for ends in directions(*pair) if (bag := make_bag(literature, *ends))]
            yield from bags
            uses.update(pair if bags else ())
            if (most := most - bool(bags)) == 0:
                return


class _Search:
    """Two steps from a concept, over bridges. A step weighs the cosine of two sets of papers."""

    def __init__(self, literature: Literature, is_end: Callable[[str], bool]) -> None:
        self._literature = literature
        self._ends = cache(lambda bridge, most: self._steps(bridge, is_end, most))

    def near(self, concept: str, widely: bool) -> dict[str, float]:
        scale = 10 if widely else 1
        nearness: defaultdict[str, float] = defaultdict(float)
        for bridge, first in self._steps(concept, self._literature.is_bridge, scale * _BRIDGES):
            for other, second in self._ends(bridge, scale * _BEYOND):
                nearness[other] += first * second
        return nearness

    def _steps(
        self, concept: str, wanted: Callable[[str], bool], most: int
    ) -> Iterable[tuple[str, float]]:
        papers = self._literature.papers
        steps = (
            (other, len(shared) / math.sqrt(len(papers[concept]) * len(papers[other])))
            for other, shared in self._literature.company(concept).items()
            if wanted(other)
        )
        return heapq.nlargest(most, steps, itemgetter(1))
