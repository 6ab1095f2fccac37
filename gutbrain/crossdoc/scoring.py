"""From a CLEAR network, in torch or in ONNX, to verdicts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gutbrain.crossdoc.bags import Bag, Verdict
from gutbrain.crossdoc.encoding import Vectors
from gutbrain.crossdoc.examples import Settings, batch, example
from gutbrain.crossdoc.logistic import Logistic, sigmoid
from gutbrain.joint.arrays import Array, Inputs, Part
from gutbrain.schema import PREDICATES

_BATCH = 64


@dataclass(frozen=True)
class Head:
    network: Part
    graph: Logistic
    settings: Settings

    def verdicts(self, bags: Sequence[Bag], vectors: Vectors) -> Iterator[Verdict]:
        for start in range(0, len(bags), _BATCH):
            some = bags[start : start + _BATCH]
            yield from map(self._verdict, some, self.network(self.inputs(some, vectors)))

    def inputs(self, bags: Sequence[Bag], vectors: Vectors) -> Inputs:
        return batch([example([bag], vectors, self.settings) for bag in bags], vectors)

    def _verdict(self, bag: Bag, scores: Array) -> Verdict:
        by_path = scores[: len(bag.paths), [*map(PREDICATES.index, bag.legal)]]
        pooled = by_path.max(0)  # Eq. 28.
        # Two predicates that compete for a pair should not lower its rank.
        logit = float(np.logaddexp.reduce(pooled))
        if self.settings.graph_features:
            logit = self.settings.text_weight * logit + self.graph.logit(bag)
        best = pooled.argmax()
        paths = sigmoid(by_path[:, best]).tolist()
        return Verdict(bag.legal[best], float(sigmoid(logit)), tuple(paths))
