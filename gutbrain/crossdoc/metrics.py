"""How well verdicts rank and label bags, with 95% bootstrap intervals.

The unit that is resampled is a bag's source, since the pairs of one abstract are far from
independent. Tied scores count as if they came in random order.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gutbrain.crossdoc.bags import Bag, Verdict
from gutbrain.joint.arrays import Array

METRICS = ("f1", "roc_auc", "pr_auc", "p_at_100")
_RESAMPLES = 1000
_TOP = 100


class Figure(NamedTuple):
    value: float
    low: float
    high: float


def measure(
    bags: Sequence[Bag], verdicts: Iterable[Verdict], threshold: float = 0.5
) -> dict[str, Figure]:
    """F1 is over triples, at `threshold`. The others rank pairs, whatever the predicate."""
    return _figures(_resampled(bags, verdicts, threshold))


def gain(bags: Sequence[Bag], first: Iterable[Verdict], second: Iterable[Verdict]) -> Figure:
    """The first's ROC-AUC less the second's, on the same resamples."""
    return _figures(_resampled(bags, first, 0.5) - _resampled(bags, second, 0.5))["roc_auc"]


def best_threshold(bags: Sequence[Bag], verdicts: Iterable[Verdict]) -> float:
    ranking = _Ranking(bags, verdicts)
    return float(ranking.scores[ranking.f1(np.ones(len(bags))).argmax()])


class _Ranking:
    def __init__(self, bags: Sequence[Bag], verdicts: Iterable[Verdict]) -> None:
        pairs = list(zip(bags, verdicts, strict=True))
        self._gold = np.array([len(bag.predicates) for bag in bags])
        self._right = np.array([verdict.predicate in bag.predicates for bag, verdict in pairs])
        levels, self._level = np.unique([-v.score for _, v in pairs], return_inverse=True)
        #: The distinct ones, from the highest down.
        self.scores = -levels

    def f1(self, weights: Array) -> Array:
        """With each of `scores` as the threshold."""
        right, given = self._tally(weights * self._right), self._tally(weights)
        return np.asarray(2 * right.cumsum() / np.maximum(given.cumsum() + weights @ self._gold, 1))

    def metrics(self, weights: Array, threshold: float) -> tuple[float, ...]:
        every, hits = self._tally(weights), self._tally(weights * (self._gold > 0))
        misses, positives = every - hits, max(hits.sum(), 1)
        passed = np.count_nonzero(self.scores >= threshold)
        top = min(_TOP, every.sum())
        return (
            self.f1(weights)[passed - 1] if passed else 0.0,
            misses @ (hits.cumsum() - hits / 2) / positives / max(misses.sum(), 1),
            hits @ (hits.cumsum() / np.maximum(every.cumsum(), 1)) / positives,
            float(np.interp(top, np.r_[0, every.cumsum()], np.r_[0, hits.cumsum()]) / top),
        )

    def _tally(self, weights: Array) -> Array:
        return np.bincount(self._level, weights)


def _resampled(bags: Sequence[Bag], verdicts: Iterable[Verdict], threshold: float) -> Array:
    """A row of metrics for the bags as they are, and then one for each resample."""
    ranking = _Ranking(bags, verdicts)
    units = [bag.source or str(place) for place, bag in enumerate(bags)]
    sources, source = np.unique(units, return_inverse=True)
    size = len(sources)
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
    return np.array([ranking.metrics(row[source], threshold) for row in (np.ones(size), *draws)])


def _figures(rows: Array) -> dict[str, Figure]:
    columns = np.c_[rows[0], np.percentile(rows[1:], [2.5, 97.5], axis=0).T].round(4)
    return {name: Figure(*column) for name, column in zip(METRICS, columns.tolist(), strict=True)}
