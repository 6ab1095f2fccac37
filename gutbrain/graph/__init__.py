"""The evidence graph: what the papers state, in one SQLite file.

>>> from gutbrain.graph import Graph, build
>>> build("abstracts.nbib", "graph.db")
>>> Graph("graph.db").claims("Parkinson's disease")
"""

from typing import TYPE_CHECKING, Any

from gutbrain.graph.filters import Filter
from gutbrain.graph.graph import Graph

if TYPE_CHECKING:
    from gutbrain.graph.building import build

__all__ = ["Filter", "Graph", "build"]


def __getattr__(name: str) -> Any:
    """`build` is imported on first use, so that a query does not wait for the models."""
    if name != "build":
        raise AttributeError(f"module 'gutbrain.graph' has no attribute {name!r}")
    from gutbrain.graph.building import build

    return build
