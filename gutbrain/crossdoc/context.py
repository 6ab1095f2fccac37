"""CLEAR's relation-aware context filter (section 3.3): which sentences of a path are read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gutbrain.crossdoc.bags import Bag, Path
from gutbrain.crossdoc.encoding import Vectors
from gutbrain.schema import PREDICATES

#: The weights of Eq. 8 and of Eq. 12.
_DIRECT, _INDIRECT, _POTENTIAL, _RELATION = 0.1, 0.01, 0.001, 0.05
_COHERENCE, _RELEVANCE = 0.7, 0.3


@dataclass(frozen=True, slots=True)
class Sentence:
    #: In the table of vectors.
    row: int
    #: 0 in the head's abstract, 1 in the tail's.
    side: int
    #: The ids of the targets and bridges that it mentions.
    concepts: frozenset[str]
    #: Eq. 11, or 0 for a filter that is not aware of relations.
    relevance: float


@dataclass(frozen=True, slots=True)
class Context:
    #: From one with the head to one with the tail.
    sentences: Sequence[Sentence]
    #: The score of each bridge that they mention, the best first.
    bridges: dict[str, float]


def contexts(bag: Bag, vectors: Vectors, most: int, relation_aware: bool) -> Iterator[Context]:
    """For each path, up to `most` sentences."""
    # The labels of the ends leave at most a few predicates, so no classifier need propose them.
    candidates = [PREDICATES.index(p) for p in bag.legal] if relation_aware else []
    uses = Counter(bridge.id for path in bag.paths for bridge in path.bridges)
    for path in bag.paths:
        sentences = list(_sentences(bag, path, vectors, candidates))
        scores = bridge_scores(sentences, {bag.head.id, bag.tail.id}, uses)
        kept = _reordered(_filtered(bag, sentences, scores, most), vectors)
        named = {concept for sentence in kept for concept in sentence.concepts}
        best = sorted(named & scores.keys(), key=lambda bridge: (-scores[bridge], bridge))
        yield Context(kept, {bridge: scores[bridge] for bridge in best})


def bridge_scores(
    sentences: Sequence[Sentence], targets: set[str], uses: Counter[str]
) -> dict[str, float]:
    """Eq. 4 to 8. `uses` counts the bag's paths that have each bridge."""
    direct = {c for s in sentences if s.concepts & targets for c in s.concepts} - targets
    scores = {}
    for bridge in {c for s in sentences for c in s.concepts} - targets:
        own = [s for s in sentences if bridge in s.concepts]
        met = {c for s in own if not s.concepts & targets for c in s.concepts & direct} - {bridge}
        scores[bridge] = (
            _DIRECT * (bridge in direct)
            + _INDIRECT * len(met)
            + _POTENTIAL * (uses[bridge] - 1)
            + _RELATION * max(s.relevance for s in own)
        )
    return scores


def _sentences(bag: Bag, path: Path, vectors: Vectors, candidates: list[int]) -> Iterator[Sentence]:
    ids = [node.id for node in (bag.head, bag.tail, *path.bridges)]
    # In the auxiliary task, both ends of a path are one abstract.
    for side, abstract in enumerate({a.pmid: a for a in (path.head, path.tail)}.values()):
        first = vectors.first[abstract.pmid]
        cosines = vectors.relevance[first : first + len(abstract.sentences), candidates]
        places = [(id, abstract.places[id]) for id in ids if id in abstract.places]
        for number, relevance in enumerate(cosines.max(1, initial=0).tolist()):
            concepts = frozenset([id for id, numbers in places if number in numbers])
            yield Sentence(first + number, side, concepts, relevance)


def _filtered(
    bag: Bag, sentences: list[Sentence], scores: dict[str, float], most: int
) -> list[Sentence]:
    """Eq. 9. The best sentence with the head comes first, and the best with the tail last."""

    def weight(s: Sentence) -> tuple[float, int, float]:
        return sum(sorted(scores.get(c, 0) for c in s.concepts)), len(s.concepts), s.relevance

    ranked = sorted(sentences, key=weight, reverse=True)
    first, last = (next(s for s in ranked if n.id in s.concepts) for n in (bag.head, bag.tail))
    return [first, *[s for s in ranked if s is not first and s is not last][: most - 2], last]


def _reordered(sentences: list[Sentence], vectors: Vectors) -> list[Sentence]:
    """Eq. 12: between the first and the last, each is the best sequel to the one before."""
    rows = vectors.table[[sentence.row for sentence in sentences]]
    relevance = [_RELEVANCE * sentence.relevance for sentence in sentences]
    sequel = (_COHERENCE * rows @ rows.T + relevance).tolist()
    order, left = [0], list(range(1, len(sentences) - 1))
    while left:
        order.append(max(left, key=sequel[order[-1]].__getitem__))
        left.remove(order[-1])
    return [sentences[place] for place in (*order, -1)]
