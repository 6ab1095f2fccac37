"""Choosing each subtask's threshold on held-out abstracts."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from gutbrain.document import Document
from gutbrain.task.extraction import Extraction
from gutbrain.task.scoring import Answers, Scores, score
from gutbrain.task.subtasks import SUBTASKS

_GRID = np.arange(2, 96) / 100
_SMOOTHING = 0.05


def choose_thresholds(
    subtasks: Iterable[str],
    predicted: Sequence[Document],
    gold: Sequence[Document],
    fixed: Mapping[str, float] | None = None,
) -> dict[str, float]:
    """The thresholds with the best strict F1. `ner` is first or fixed: relations depend on it.

    On a few dozen abstracts the curve is jagged, so the peak is taken after smoothing.
    """
    chosen = dict(fixed or {})
    kernel = np.exp(-0.5 * ((_GRID[:, None] - _GRID) / _SMOOTHING) ** 2)
    for name in subtasks:
        truth = _truth(name, gold)
        scored = {d.id: Extraction(d, chosen | {name: 0.0}).items(name) for d in predicted}
        curve = [
            score(
                SUBTASKS[name],
                {id_: [i for i, s in items.items() if s >= least] for id_, items in scored.items()},
                truth,
            ).strict_f1
            for least in _GRID
        ]
        chosen[name] = float(_GRID[(kernel @ curve / kernel.sum(1)).argmax()])
    return chosen


def measure(
    thresholds: Mapping[str, float], predicted: Sequence[Document], gold: Sequence[Document]
) -> dict[str, Scores]:
    return {
        name: score(
            SUBTASKS[name],
            {d.id: list(Extraction(d, thresholds).items(name)) for d in predicted},
            _truth(name, gold),
        )
        for name in thresholds
    }


def _truth(subtask: str, gold: Iterable[Document]) -> Answers:
    return {document.id: list(SUBTASKS[subtask].project(document)) for document in gold}
