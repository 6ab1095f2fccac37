"""Entities and relations from gut-brain abstracts.

>>> import gutbrain
>>> result = gutbrain.load()("Lactobacillus rhamnosus reduced anxiety in mice.")
>>> result.frame("tm-re")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gutbrain.document import Document, Mention, Relation
    from gutbrain.errors import GutbrainError
    from gutbrain.formats import read
    from gutbrain.pipeline.loading import load
    from gutbrain.task.extraction import Extraction, frame

__all__ = [
    "Document",
    "Extraction",
    "GutbrainError",
    "Mention",
    "Relation",
    "frame",
    "load",
    "read",
]

# Imported on first use, so that `gutbrain --help` does not wait for onnxruntime.
_HOMES = {
    "Document": "document",
    "Extraction": "task.extraction",
    "GutbrainError": "errors",
    "Mention": "document",
    "Relation": "document",
    "frame": "task.extraction",
    "load": "pipeline.loading",
    "read": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gutbrain' has no attribute {name!r}")
    return getattr(import_module(f"gutbrain.{_HOMES[name]}"), name)
