"""What the graph alone says of a pair: the baselines, and CLEAR's graph features."""

import math
from collections.abc import Iterable

from gutbrain.crossdoc.bags import Bag
from gutbrain.crossdoc.literature import Literature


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
    ends = ("head", head, tail, literature.objects), ("tail", tail, head, literature.subjects)
    for name, end, other, partners in ends:
        label = literature.nodes[other].label
        alike = {c for c in partners[end] if literature.nodes[c].label == label}
        around = literature.company(other)
        # How much the other end keeps the company of this end's partners of its kind.
        met = [len(around[c]) / len(literature.papers[c]) for c in alike & around.keys()]
        papers = literature.papers[end]
        features |= {
            f"{name}_papers": math.log(len(papers)),
            f"{name}_latest": next(reversed(papers.values())),
            f"{name}_partners": math.log1p(len(partners[end])),
            f"{name}_partners_alike": math.log1p(len(alike)),
            f"{name}_partners_met": len(met) / (1 + len(alike)),
            f"{name}_partners_near": math.log1p(math.fsum(met) / len(literature.papers[other])),
            f"{name}_company_shared": len(near) / len(literature.company(end)),
        }
    return Bag(literature.nodes[head], literature.nodes[tail], paths, features=features)


def _adamic_adar(degrees: Iterable[int]) -> float:
    return math.fsum(1 / math.log(degree) for degree in degrees)
