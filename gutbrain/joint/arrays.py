"""Array types, and the categorical features that the network embeds."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Inputs = dict[str, Array]
#: One of the network's three parts, in torch or ONNX.
Part = Callable[[Inputs], Array]

#: No feature has more values than this, so feature i takes rows from i * VALUES of one table.
VALUES = 192


def features(*columns: Array | Sequence[int]) -> Array:
    """Categorical columns as rows of one embedding table."""
    return np.stack([np.asarray(c, np.int64) + i * VALUES for i, c in enumerate(columns)], axis=-1)


def bucket(values: Array, edges: Sequence[int]) -> Array:
    """How many edges each value's size reaches, with its sign in the lowest bit."""
    return 2 * np.searchsorted(edges, abs(values), "right") + (values < 0)
