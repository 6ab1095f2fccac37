"""Rankings that read no text."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from gutbrain.crossdoc.bags import Bag, Verdict
from gutbrain.crossdoc.logistic import Logistic, sigmoid

Method = Callable[[Sequence[Bag]], Iterable[Verdict]]

#: Each with the one feature that it ranks by. The paths show whether having them tells the label.
_SINGLE = {
    "popularity": "popularity",
    "Adamic-Adar, stated relations": "adamic_adar",
    "Adamic-Adar, co-mentions": "mention_adamic_adar",
    "number of paths": "paths",
    "bridges of the best path": "best_path",
}
PLAIN = ("label prior", *_SINGLE)


def baselines(train: Sequence[Bag]) -> dict[str, Method]:
    """Each gives a pair the predicate that is commonest between its labels."""
    pairs = Counter(_labels(bag) for bag in train)
    triples = Counter((_labels(bag), predicate) for bag in train for predicate in bag.predicates)

    def verdicts(score: Callable[[Bag], float], bags: Sequence[Bag]) -> Iterable[Verdict]:
        for bag in bags:
            yield Verdict(max(bag.legal, key=lambda p: triples[_labels(bag), p]), score(bag))

    def prior(bag: Bag) -> float:
        return (max(triples[_labels(bag), p] for p in bag.legal) + 1) / (pairs[_labels(bag)] + 2)

    def single(feature: str, bag: Bag) -> float:
        return bag.features[feature] / (1 + bag.features[feature])

    scores: dict[str, Callable[[Bag], float]] = {"label prior": prior}
    scores |= {name: partial(single, feature) for name, feature in _SINGLE.items()}
    graph = Logistic.fit(train)
    scores["graph features alone"] = lambda bag: float(sigmoid(graph.logit(bag)))
    return {name: partial(verdicts, score) for name, score in scores.items()}


def _labels(bag: Bag) -> tuple[str, str]:
    return bag.head.label, bag.tail.label
