"""What the graph alone says of a pair: the baselines, and CLEAR's graph features."""

import math
from collections.abc import Iterable
from statistics import fmean

from gutbrain.crossdoc.bags import SALIENCE, Abstract, Bag
from gutbrain.crossdoc.literature import Literature, words


def make_bag(literature: Literature, head: str, tail: str) -> Bag | None:
    """The bag of two concepts, if they have a path."""
    paths = literature.paths(head, tail)
    if not paths:
        return None
    near = literature.company(head).keys() & literature.company(tail).keys()
    related = literature.related(head) & literature.related(tail)
    features = {
        "popularity": math.log(len(literature.papers[head]) * len(literature.papers[tail])),
        "adamic_adar": math.log1p(_adamic_adar(len(literature.related(c)) for c in related)),
        "mention_adamic_adar": math.log1p(_adamic_adar(len(literature.papers[c]) for c in near)),
        "paths": float(len(paths)),
        "best_path": math.log1p(math.fsum(literature.rarity(b.id) for b in paths[0].bridges)),
    }
    ends = {
        "head": _end(literature, head, tail, literature.objects[head], [p.head for p in paths]),
        "tail": _end(literature, tail, head, literature.subjects[tail], [p.tail for p in paths]),
    }
    for end, own in ends.items():
        features |= {f"{end}_{name}": value for name, value in own.items()}
    return Bag(literature.nodes[head], literature.nodes[tail], paths, features=features)


def _end(
    literature: Literature, end: str, other: str, partners: set[str], abstracts: list[Abstract]
) -> dict[str, float]:
    papers, kin = literature.papers[end], literature.kin(end)
    company, around = literature.company(end), literature.company(other)
    label = literature.nodes[other].label
    alike = {concept for concept in partners if literature.nodes[concept].label == label}
    # How much the other end keeps the company of this end's partners of its kind.
    met = [len(around[c]) / len(literature.papers[c]) for c in alike & around.keys()]
    salience = zip(*(abstract.salience(end) for abstract in abstracts), strict=True)
    return {
        "papers": math.log(len(papers)),
        "latest": next(reversed(papers.values())),
        "partners": math.log1p(len(partners)),
        "partners_alike": math.log1p(len(alike)),
        "partners_met": len(met) / (1 + len(alike)),
        "partners_near": math.log1p(math.fsum(met) / len(literature.papers[other])),
        "company_shared": len(company.keys() & around.keys()) / len(company),
        # Whether the name is an established one or a passing phrase.
        "words": math.log1p(len(words(literature.nodes[end]))),
        "kin": math.log(len(kin)),
        "kin_papers": math.log(sum(len(literature.papers[c]) for c in kin) / len(papers)),
        **dict(zip(SALIENCE, map(fmean, salience), strict=True)),
    }


def _adamic_adar(degrees: Iterable[int]) -> float:
    return math.fsum(1 / math.log(degree) for degree in degrees)
