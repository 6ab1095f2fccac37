"""Learning the routes on held-out abstracts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt

from gutbrain.document import Document
from gutbrain.ensemble.router import decide
from gutbrain.ensemble.routing import Route
from gutbrain.schema import LABELS
from gutbrain.task.extraction import Extraction
from gutbrain.task.subtasks import SUBTASKS, Item

_MEAN_THRESHOLDS = (0.3, 0.4, 0.5)


@dataclass(frozen=True)
class Trial:
    """Scores routes on documents that every member has already read."""

    gold: Sequence[Document]
    #: Per document, by member.
    results: Sequence[Mapping[str, Extraction]]

    def documents(self, routes: Mapping[str, Route]) -> list[Document]:
        return [
            replace(document, mentions=decide(results, routes.__getitem__), relations=())
            for document, results in zip(self.gold, self.results, strict=True)
        ]

    def found(self, routes: Mapping[str, Route]) -> set[Item]:
        return entities(self.documents(routes))


def entities(documents: Sequence[Document]) -> set[Item]:
    """Each begins with its PMID and ends with its label."""
    return {(d.id, *item) for d in documents for item in SUBTASKS["ner"].project(d)}


def f1(found: set[Item], truth: set[Item]) -> float:
    return 2 * len(found & truth) / max(1, len(found) + len(truth))


def everywhere(route: Route) -> dict[str, Route]:
    return dict.fromkeys(LABELS, route)


def fit_routes(trial: Trial, members: Sequence[str]) -> dict[str, Route]:
    """The best single rule, with exceptions for the categories where another is clearly better.

    Most categories have a few dozen held-out mentions, and the plain best per category would
    mostly fit noise. So an exception must pass a sign test on the entities that it changes.
    """
    truth = entities(trial.gold)

    def overall(route: Route) -> float:
        return f1(trial.found(everywhere(route)), truth)

    ranked = sorted(members, key=lambda name: -overall(Route("route", (name,))))
    candidates = list(_candidates(ranked))
    routes = everywhere(max(candidates, key=overall))
    for label in LABELS:
        before = trial.found(routes)
        options = {route: trial.found(routes | {label: route}) for route in candidates}
        best = max(options, key=lambda route: f1(options[route], truth))
        mended = len(before ^ truth) - len(options[best] ^ truth)
        if mended > 2 * sqrt(len(before ^ options[best])):
            routes[label] = best
    return routes


def _candidates(ranked: Sequence[str]) -> Iterator[Route]:
    """Each member alone, then the best two, three and so on together. Ties go to the first."""
    yield from (Route("route", (name,)) for name in ranked)
    for size in range(2, len(ranked) + 1):
        team = tuple(ranked[:size])
        yield Route("vote", team)
        yield from (Route("mean", team, threshold) for threshold in _MEAN_THRESHOLDS)
