"""Graphwise's ensemble: each category is decided by the members that are best at it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from gutbrain.document import Document, Mention, without_overlaps
from gutbrain.ensemble.merge import votes_needed
from gutbrain.ensemble.routing import Route
from gutbrain.task.extraction import Extraction


def decide(results: Mapping[str, Extraction], route: Callable[[str], Route]) -> tuple[Mention, ...]:
    """One document's entities, from each member's result for it."""
    scores: dict[Mention, dict[str, float]] = defaultdict(dict)
    for name, result in results.items():
        for mention in result.document.mentions:
            scores[replace(mention, score=0.0)][name] = mention.score
    accepted = []
    for mention, given in scores.items():
        rule = route(mention.label)
        opinions = {name: given.get(name, 0.0) for name in rule.members}
        votes = sum(n in given and s >= results[n].thresholds["ner"] for n, s in opinions.items())
        score = (
            max(opinions.values())
            if rule.how == "route"
            else sum(opinions.values()) / len(opinions)
        )
        if rule.how == "mean":
            passes = score > 0 and score >= rule.threshold
        else:
            passes = votes >= votes_needed("vote" if rule.how == "vote" else "union", len(opinions))
        if passes:
            accepted.append(replace(mention, score=round(score, 4)))
    return without_overlaps(accepted)


@dataclass(frozen=True)
class Router:
    members: Mapping[str, Callable[[Document], Extraction]]
    route: Callable[[str], Route]

    def annotate(self, document: Document) -> Document:
        results = {name: member(document) for name, member in self.members.items()}
        return replace(document, mentions=decide(results, self.route), relations=())
