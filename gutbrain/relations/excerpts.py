"""A document with mentions, as the entities and candidate pairs that ATLOP and ECRG classify."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise, permutations

from gutbrain.relations.mentions import Placed, place
from gutbrain.schema import PREDICATES, TRIPLES
from gutbrain.text.subwords import Subwords
from gutbrain.text.windows import windows
from gutbrain.text.words import Words

#: The most subwords that are related at once, as in ATLOP's code.
REACH = 1024
# Pairs grow with the square of the mentions, so each takes up at least this much of the reach.
_MENTION_COST = 8


@dataclass(frozen=True)
class Excerpt:
    """Nearly always a whole abstract."""

    #: Without the encoder's special tokens.
    ids: list[int]
    mentions: list[Placed]
    #: Each mention's place in `ids`, with any markers.
    spans: list[range]
    #: The place in `ids` of each sentence, by its number in the document.
    sentences: dict[int, range]
    #: Each entity's mentions, as indexes of `mentions`.
    entities: list[list[int]]
    #: The subject and object entities that the domain-range table allows.
    pairs: list[tuple[int, int]]
    #: For each pair, whether the table allows each of PREDICATES.
    legal: list[list[bool]]

    def mentions_of(self, entity: int) -> list[Placed]:
        return [self.mentions[index] for index in self.entities[entity]]


def excerpts(words: Words, subwords: Subwords, *, marked: bool, pooled: bool) -> Iterator[Excerpt]:
    """The stretches of the document that hold a candidate pair. They overlap by half.

    `marked` wraps each mention in `*`. With `pooled`, the mentions of one label and one text,
    whatever its case, are one entity; without, each mention is its own.
    """
    mentions = place(words, words.document.mentions)
    pieces = [list(ids) for ids in map(subwords.pieces, words.texts, words.glued)]
    marker = subwords.pieces("*", False)[-1]
    for mention in mentions if marked else ():
        pieces[mention.first].insert(0, marker)
        pieces[mention.past - 1].append(marker)
    firsts = [mention.first for mention in mentions]
    opened = Counter(firsts)
    costs = [max(len(ids), _MENTION_COST * opened[word]) for word, ids in enumerate(pieces)]
    for start, stop in _stretches(words.sentences, costs):
        inside = mentions[bisect_left(firsts, start) : bisect_left(firsts, stop)]
        entities = _entities(inside) if pooled else [[index] for index in range(len(inside))]
        allowed = _allowed([inside[entity[0]].mention.label for entity in entities])
        if not allowed:
            continue
        bounds = list(accumulate(map(len, pieces[start:stop]), initial=0))
        sentences: dict[int, range] = {}
        for number, (low, high) in zip(words.sentences[start:stop], pairwise(bounds), strict=True):
            sentences[number] = range(sentences[number].start if number in sentences else low, high)
        yield Excerpt(
            ids=list(chain.from_iterable(pieces[start:stop])),
            mentions=inside,
            spans=[
                range(bounds[m.first - start], bounds[min(m.past, stop) - start]) for m in inside
            ],
            sentences=sentences,
            entities=entities,
            pairs=list(allowed),
            legal=list(allowed.values()),
        )


def _stretches(sentences: Sequence[int], costs: Sequence[int]) -> list[tuple[int, int]]:
    if sum(costs) <= REACH:
        return [(0, len(costs))]
    halves = [window.owned for window in windows(sentences, costs, REACH // 2)]
    return [(left.start, right.stop) for left, right in pairwise(halves)]


def _entities(mentions: Sequence[Placed]) -> list[list[int]]:
    entities = defaultdict(list)
    for index, placed in enumerate(mentions):
        entities[placed.mention.text.casefold(), placed.mention.label].append(index)
    return list(entities.values())


def _allowed(labels: Sequence[str]) -> dict[tuple[int, int], list[bool]]:
    rows = (
        ((s, o), [(labels[s], predicate, labels[o]) in TRIPLES for predicate in PREDICATES])
        for s, o in permutations(range(len(labels)), 2)
    )
    return {pair: row for pair, row in rows if any(row)}
