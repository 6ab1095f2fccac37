"""The log odds of a relation, from the graph features of its bag."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import msgspec
import numpy as np

from gutbrain.crossdoc.bags import Bag
from gutbrain.joint.arrays import Array

_RIDGE = 100.0
_NEWTON_STEPS = 8


class Term(NamedTuple):
    weight: float
    mean: float
    #: The range in training. A larger store exceeds it, and is held to it.
    low: float
    high: float


class Logistic(msgspec.Struct, frozen=True):
    #: By feature.
    terms: dict[str, Term]

    @classmethod
    def fit(cls, bags: Sequence[Bag]) -> Self:
        """The classes are balanced and the features centred, so it needs no intercept."""
        features = np.array([[*bag.features.values()] for bag in bags])
        mean, spread = features.mean(0), features.std(0) + 1e-3
        x, y = (features - mean) / spread, np.array([bool(bag.predicates) for bag in bags])
        weights = np.zeros(len(mean))
        for _ in range(_NEWTON_STEPS):
            chances = sigmoid(x @ weights)
            curvature = x.T * (chances * (1 - chances)) @ x + _RIDGE * np.eye(len(mean))
            weights += np.linalg.solve(curvature, x.T @ (y - chances) - _RIDGE * weights)
        terms = np.c_[weights / spread, mean, features.min(0), features.max(0)].round(5).tolist()
        return cls({name: Term(*t) for name, t in zip(bags[0].features, terms, strict=True)})

    def logit(self, bag: Bag) -> float:
        return sum(
            term.weight * (min(max(bag.features[name], term.low), term.high) - term.mean)
            for name, term in self.terms.items()
        )


def sigmoid(logits: Array | float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
