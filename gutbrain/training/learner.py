"""What a model gives the trainer."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from gutbrain.document import Document

if TYPE_CHECKING:
    import torch


class Learner(Protocol):
    #: Annotations that the encoding could not express so far, by reason.
    dropped: Counter[str]

    @property
    def network(self) -> "torch.nn.Module":
        """Takes a list of examples, and returns their loss."""

    @property
    def encoder(self) -> "torch.nn.Module":
        """The pretrained part of the network."""

    def examples(self, document: Document, weight: float) -> Sequence[Any]: ...

    def save(self, folder: Path) -> None:
        """Write all that running the model needs, but the manifest."""
