"""Labelled bags by distant supervision.

Some abstracts are hidden. A positive is a pair that one of them relates, and whose ends the others
mention, but never together. All that a bag holds comes from those others.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from gutbrain.corpus.division import training_tiers
from gutbrain.corpus.layout import tier_files
from gutbrain.crossdoc.bags import Abstract, Bag, Node, legal
from gutbrain.crossdoc.bags import Path as TextPath
from gutbrain.crossdoc.literature import Literature, Triple
from gutbrain.crossdoc.topology import make_bag
from gutbrain.errors import GutbrainError
from gutbrain.graph.paper import is_retracted, tidied
from gutbrain.linking.strict import StrictLinker

Pair = tuple[str, str]

#: The benchmark learns from abstracts up to this year, and is tested on the later ones.
LAST_YEAR = 2022
_VALIDATION_SHARE = 0.2
_FOLDS = 5
#: A negative's ends are in as many abstracts as its positive's, to within this factor.
_TOLERANCE = 1.25
_TRIES = 30


@dataclass(frozen=True)
class Article:
    """An annotated abstract of the corpus."""

    abstract: Abstract
    year: int
    nodes: tuple[Node, ...]
    stated: frozenset[Triple]


@dataclass(frozen=True)
class Benchmark:
    train: list[Bag]
    validation: list[Bag]
    test: list[Bag]


def benchmark(corpus: Path, last_year: int = LAST_YEAR, rounds: int = 1) -> Benchmark:
    """The bags are shuffled, so the first few are a fair sample."""
    early, later = by_year(read_articles(corpus), last_year)
    older, latest = held_out(early)
    return Benchmark(
        training_bags(older, rounds), future_bags(older, latest), future_bags(early, later)
    )


def read_articles(corpus: Path) -> list[Article]:
    """The dated abstracts of the training tiers, from the oldest to the latest."""
    linker = StrictLinker()
    articles = []
    for documents in training_tiers(tier_files(corpus), ()).values():
        for document in map(tidied, documents):
            if not document.year.isdecimal() or is_retracted(document):
                continue
            concepts = linker.concepts(document)
            ids = {mention: concept.id for mention, concept in concepts.items()}
            nodes = tuple(Node(c.id, c.name, c.label) for c in concepts.values())
            stated = {(ids[r.subject], r.predicate, ids[r.object]) for r in document.relations}
            articles.append(
                Article(Abstract(document, ids), int(document.year), nodes, frozenset(stated))
            )
    return sorted(articles, key=lambda a: (a.year, len(a.abstract.pmid), a.abstract.pmid))


def by_year(articles: Sequence[Article], last: int) -> tuple[list[Article], list[Article]]:
    return [a for a in articles if a.year <= last], [a for a in articles if a.year > last]


def held_out(articles: Sequence[Article]) -> tuple[Sequence[Article], Sequence[Article]]:
    """Those to learn from, and the latest, which validate."""
    cut = round(len(articles) * (1 - _VALIDATION_SHARE))
    return articles[:cut], articles[cut:]


def training_bags(articles: Sequence[Article], rounds: int, seed: int = 0) -> list[Bag]:
    """Each round hides every abstract once, in other folds and with other negatives."""
    chance = random.Random(seed)
    bags: list[Bag] = []
    for _ in range(rounds):
        folds = [(chance.randrange(_FOLDS), article) for article in articles]
        for hidden in range(_FOLDS):
            seen = literature_of([article for fold, article in folds if fold != hidden])
            bags += _labelled(seen, [a for fold, a in folds if fold == hidden], chance)
    return _shuffled(bags, chance)


def future_bags(
    seen: Sequence[Article], later: Sequence[Article], *, recurring: bool = False
) -> list[Bag]:
    """With `recurring`, a negative's ends must both occur in `later`, as a positive's do."""
    chance = random.Random(0)
    eligible = {node.id for article in later for node in article.nodes} if recurring else None
    return _shuffled(list(_labelled(literature_of(seen), later, chance, eligible)), chance)


def lessons(articles: Sequence[Article], rounds: int, seed: int) -> tuple[list[Bag], list[Bag]]:
    """CLEAR's two tasks: across abstracts, and within one."""
    return training_bags(articles, rounds, seed), within_bags(articles, rounds, seed)


def within_bags(articles: Sequence[Article], rounds: int, seed: int = 0) -> list[Bag]:
    """For the auxiliary task: pairs that one abstract relates, and as many that it does not,
    with the same labels. Each has one path, with that abstract at both ends.
    """
    chance = random.Random(seed)
    seen = literature_of(articles)
    bags = []
    for article in articles:
        abstract = article.abstract
        nodes = [seen.nodes[concept] for concept in abstract.places]
        bridges = [seen.nodes[c] for c in seen.bridges(abstract.pmid, abstract.pmid)]
        pairs = {
            (h, t): frozenset(p for p in allowed if (h.id, p, t.id) in article.stated)
            for h, t in permutations(nodes, 2)
            if (allowed := legal(h.label, t.label))
        }
        unrelated = defaultdict(list)
        for head, tail in (pair for pair, stated in pairs.items() if not stated):
            unrelated[head.label, tail.label].append((head, tail))
        related = [
            (h, t) for (h, t), stated in pairs.items() if stated and unrelated[h.label, t.label]
        ]
        for head, tail in chance.sample(related, min(len(related), rounds)):
            for pair in ((head, tail), chance.choice(unrelated[head.label, tail.label])):
                path = TextPath(abstract, abstract, tuple(b for b in bridges if b not in pair))
                bags.append(Bag(*pair, (path,), pairs[pair]))
    chance.shuffle(bags)
    return bags


def literature_of(articles: Sequence[Article]) -> Literature:
    # As in a store, a concept takes its commonest name and label.
    uses = Counter(node for article in articles for node in article.nodes)
    abstracts = {article.abstract.pmid: article.abstract for article in articles}
    return Literature(
        {node.id: node for node, _ in reversed(uses.most_common())},
        {pmid: abstract.places.keys() for pmid, abstract in abstracts.items()},
        (triple for article in articles for triple in article.stated),
        abstracts.__getitem__,
    )


def new_pairs(seen: Literature, hidden: Iterable[Article]) -> dict[Pair, tuple[str, set[str]]]:
    """The positives, with a path or not: the abstract that first relates each, and how all do."""
    found: dict[Pair, tuple[str, set[str]]] = {}
    for article in hidden:
        for head, predicate, tail in sorted(article.stated):
            if (
                head in seen.nodes
                and tail in seen.nodes
                and predicate in legal(seen.nodes[head].label, seen.nodes[tail].label)
                and not seen.together(head, tail)
            ):
                found.setdefault((head, tail), (article.abstract.pmid, set()))[1].add(predicate)
    return found


def _labelled(
    seen: Literature,
    hidden: Sequence[Article],
    chance: random.Random,
    eligible: Collection[str] | None = None,
) -> Iterator[Bag]:
    """Each positive that has a path, and a negative that has one too; or else neither."""
    taken = {frozenset((head, tail)) for article in hidden for head, _, tail in article.stated}
    peers = _Peers(seen, eligible)
    for (head, tail), (source, predicates) in new_pairs(seen, hidden).items():
        if not (positive := make_bag(seen, head, tail)):
            continue
        for _ in range(_TRIES):
            pair = chance.choice(peers[head]), chance.choice(peers[tail])
            if frozenset(pair) not in taken and (negative := make_bag(seen, *pair)):
                taken.add(frozenset(pair))
                yield replace(positive, predicates=frozenset(predicates), source=source)
                yield replace(negative, source=source)
                break


class _Peers:
    """For a concept, those of its label and frequency, itself included."""

    def __init__(self, seen: Literature, eligible: Collection[str] | None) -> None:
        self._seen = seen
        self._groups: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for id, node in sorted(seen.nodes.items()):
            if eligible is None or id in eligible:
                self._groups[node.label, len(seen.papers[id])].append(id)

    def __getitem__(self, concept: str) -> list[str]:
        label, papers = self._seen.nodes[concept].label, len(self._seen.papers[concept])
        near = (n for n in range(1, int(papers * _TOLERANCE) + 1) if n * _TOLERANCE >= papers)
        return [peer for n in near for peer in self._groups.get((label, n), ())]


def _shuffled(bags: list[Bag], chance: random.Random) -> list[Bag]:
    if not bags:
        raise GutbrainError(
            "the corpus is too small: no abstract relates two concepts that others link by a path"
        )
    chance.shuffle(bags)
    return bags
