"""How far a micro figure could move on other abstracts, and whether two systems differ.

Abstracts are the unit, because the items within one are far from independent.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gutbrain.task.scoring import Scores

RESAMPLES = 10_000
#: The last axis is (correct, predicted, gold).
_Tallies = NDArray[np.int64]


@dataclass(frozen=True)
class Comparison:
    #: In micro-F1: the first system's less the second's.
    difference: float
    interval: tuple[float, float]
    #: Two-sided.
    p_value: float


def intervals(scores: Scores, seed: int = 0) -> dict[str, tuple[float, float]]:
    """The 95% percentile bootstrap interval of each micro figure."""
    totals = _bootstrap(_tallies(scores), seed)
    correct, predicted, gold = totals.T
    return {
        "micro_precision": _central(correct / np.maximum(predicted, 1)),
        "micro_recall": _central(correct / np.maximum(gold, 1)),
        "micro_f1": _central(_f1(totals)),
    }


def compare(first: Scores, second: Scores, seed: int = 0) -> Comparison:
    """Two systems on one gold: a paired bootstrap interval and a paired randomisation test.

    The test exchanges the two systems' answers on a random half of the abstracts, and counts how
    often that gives a gap as large as the real one.
    """
    ours, theirs = _tallies(first), _tallies(second)
    observed = _f1(ours.sum(0)) - _f1(theirs.sum(0))
    moved = np.concatenate([swaps @ (theirs - ours) for swaps in _draws(2, len(ours), seed)])
    gaps = _f1(ours.sum(0) + moved) - _f1(theirs.sum(0) - moved)
    as_large = np.count_nonzero(abs(gaps) >= abs(observed) - 1e-12)
    both = _bootstrap(np.hstack([ours, theirs]), seed)  # The same abstracts, which is the pairing.
    return Comparison(
        float(observed),
        _central(_f1(both[:, :3]) - _f1(both[:, 3:])),
        float((as_large + 1) / (RESAMPLES + 1)),
    )


def _tallies(scores: Scores) -> _Tallies:
    return np.array([(c.correct, c.predicted, c.gold) for _, c in sorted(scores.abstracts.items())])


def _bootstrap(tallies: _Tallies, seed: int) -> _Tallies:
    size = len(tallies)
    columns = np.ascontiguousarray(tallies.T)  # Several times as fast as gathering whole rows.
    blocks = ([c.take(rows).sum(1) for c in columns] for rows in _draws(size, size, seed))
    return np.hstack([*blocks]).T


def _draws(below: int, size: int, seed: int) -> Iterator[NDArray[np.int64]]:
    """RESAMPLES rows of `size` random numbers, in blocks so that memory stays small."""
    generator = np.random.default_rng(seed)
    block = max(1, 2**18 // size)
    for done in range(0, RESAMPLES, block):
        yield generator.integers(below, size=(min(block, RESAMPLES - done), size))


def _f1(totals: _Tallies) -> NDArray[np.float64]:
    return np.asarray(2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1))


def _central(values: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
