"""From a store to its ranked hypotheses."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from gutbrain.crossdoc.bags import Bag, Scorer, Verdict
from gutbrain.crossdoc.candidates import candidates, read_literature
from gutbrain.crossdoc.clear import Clear
from gutbrain.crossdoc.novelty import Novelty
from gutbrain.errors import UsageError
from gutbrain.graph import hypotheses, names, store
from gutbrain.graph.filters import one_of
from gutbrain.graph.hypotheses import Hypothesis, Support
from gutbrain.schema import PREDICATES

log = logging.getLogger(__name__)

#: What one thing does to another. The rest classify, locate, or mostly join items of one list.
EFFECTS = (
    "influence",
    "change effect",
    "change abundance",
    "change expression",
    "impact",
    "is linked to",
)
#: The usual number of hypotheses, and of the pairs that are read to find them.
_OF_STORE, _OF_CONCEPT = (100, 1000), (20, 40)
MOST_PAIRS = 10_000
#: In a store of so many papers, a concept must be in one more to be proposed.
_STORE_SIZES = (50, 500)


def link(
    path: str | Path,
    concept: str | None = None,
    *,
    predicates: Sequence[str] = (),
    limit: int | None = None,
    pairs: int | None = None,
    min_papers: int | None = None,
    clear: Scorer | None = None,
    hcre: Scorer | None = None,
    save: bool = True,
) -> list[Hypothesis]:
    """Rank relations that no paper states, in the whole store or around one concept.

    The graph proposes `pairs` pairs, and `clear`, by default the packaged head, ranks them. `hcre`
    judges the best `limit` again, and drops any in which it sees no relation. With `save`, all that
    were ranked replace the stored hypotheses of that method and scope. The best `limit` return.
    """
    path = Path(path)
    wanted = _predicates(predicates)
    usual_limit, usual_pairs = _OF_STORE if concept is None else _OF_CONCEPT
    limit = usual_limit if limit is None else limit
    pairs = max(usual_pairs, min(2 * limit, MOST_PAIRS)) if pairs is None else pairs
    if not (0 < limit <= MOST_PAIRS and 0 < pairs <= MOST_PAIRS):
        raise UsageError(f"the numbers of hypotheses and of pairs lie between 1 and {MOST_PAIRS:,}")
    with store.reading(path) as database:
        around = None if concept is None else names.resolve(database, concept)
        literature = read_literature(database)
        size = len(literature.mentioned)
        least = min_papers or 1 + sum(size >= papers for papers in _STORE_SIZES)
        novelty = Novelty(database, literature)
        bags = list(candidates(literature, novelty, around, wanted or EFFECTS, least, pairs))
        if not (bags or wanted):  # An organ, say, has no effects.
            wanted = list(PREDICATES)
            bags = list(candidates(literature, novelty, around, wanted, least, pairs))
    method, found = "hcre" if hcre else "clear", []
    if bags:
        scorer = clear or Clear()
        best = _best(bags, scorer.score(bags), wanted or EFFECTS)
        log.info("CLEAR ranked %s pairs.", f"{len(best):,}")
        if hcre:
            scorer, bags = hcre, [bag for bag, _ in best[:limit]]
            verdicts = tqdm(hcre.score(bags), "asking", len(bags), unit=" pairs", disable=None)
            judged = _best(bags, verdicts, wanted or EFFECTS)
            best = [(bag, verdict) for bag, verdict in judged if verdict.score >= 0.5]
            log.info("HCRE sees such a relation in %d of the best %d.", len(best), len(bags))
        found = [_hypothesis(*both, method, scorer.fingerprint) for both in best]
    else:
        log.warning(
            "%s: its %s papers give no path%s. A path needs two abstracts that share a specific "
            "concept, and ends that no abstract has together; the store may be too small.",
            path,
            f"{size:,}",
            "" if concept is None else f" from {concept!r}",
        )
    if save and not store.is_writable(path):
        log.warning("%s: is read-only, so the hypotheses are not stored.", path)
    elif save:
        with store.changing(path) as database:
            hypotheses.put(database, method, found, around)
    return found[:limit]


def stored(
    path: str | Path,
    concept: str | None = None,
    *,
    predicates: Sequence[str] = (),
    method: str | None = None,
) -> list[Hypothesis]:
    """What earlier runs saved and still stands, the best first."""
    wanted = _predicates(predicates) or PREDICATES
    with store.reading(path) as database:
        around = None if concept is None else names.resolve(database, concept)
        found = hypotheses.read(database, around, method=method)
    return [hypothesis for hypothesis in found if hypothesis.predicate in wanted]


def _predicates(given: Sequence[str]) -> list[str]:
    return [str(one_of(PREDICATES, "predicate", name)) for name in given]


def _best(
    bags: Sequence[Bag], verdicts: Iterable[Verdict], predicates: Sequence[str]
) -> list[tuple[Bag, Verdict]]:
    """The best first, and each pair only in its better direction."""
    best: dict[frozenset[str], tuple[Bag, Verdict]] = {}
    for bag, verdict in sorted(zip(bags, verdicts, strict=True), key=lambda both: -both[1].score):
        if verdict.predicate in predicates:
            best.setdefault(frozenset((bag.head.id, bag.tail.id)), (bag, verdict))
    return list(best.values())


def _hypothesis(bag: Bag, verdict: Verdict, method: str, model: str) -> Hypothesis:
    head, tail = ((node.name, node.id, node.label) for node in (bag.head, bag.tail))
    supports = tuple(_supports(bag, verdict.paths or [0] * len(bag.paths)))
    score = round(verdict.score, 4)
    return Hypothesis(*head, verdict.predicate, *tail, score, method, model, supports)


def _supports(bag: Bag, scores: Sequence[float]) -> Iterator[Support]:
    for path, _ in sorted(zip(bag.paths, scores, strict=True), key=lambda both: -both[1]):
        yield Support(
            path.head.pmid,
            path.tail.pmid,
            tuple(bridge.name for bridge in path.bridges),
            tuple(bridge.id for bridge in path.bridges),
            *bag.sentences(path),
        )
