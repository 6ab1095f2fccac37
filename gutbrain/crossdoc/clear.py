"""A trained CLEAR head on disk, which runs without torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from gutbrain.crossdoc.bags import Bag, Verdict
from gutbrain.crossdoc.encoding import Encoder, Vectors
from gutbrain.crossdoc.examples import Settings
from gutbrain.crossdoc.logistic import Logistic
from gutbrain.crossdoc.scoring import Head
from gutbrain.errors import GutbrainError
from gutbrain.joint.onnx_parts import onnx_part
from gutbrain.model import combined, digest, read_versioned
from gutbrain.pipeline.loading import model_folder
from gutbrain.training.recipe import Recipe

FORMAT_VERSION = 1
PACKAGED_HEAD = Path(__file__).with_name("packaged")
CARD, NETWORK = "head.json", "head.onnx"


class Card(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    recipe: Recipe
    #: Of the encoder's files. The head means nothing on any other.
    encoder_hash: str
    network_hash: str
    graph: Logistic
    training_abstracts: int
    #: Each metric's value and interval on the latest abstracts, before they too were learned.
    validation: dict[str, tuple[float, float, float]]

    def save(self, folder: Path) -> None:
        (folder / CARD).write_bytes(
            msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"
        )

    @classmethod
    def load(cls, folder: Path) -> "Card":
        path = folder / CARD
        if not path.is_file():
            raise GutbrainError(f"{folder}: has no {CARD}; `gutbrain train clear` makes a head")
        return read_versioned(path, cls, FORMAT_VERSION)


class Clear:
    """A scorer of bags. `encoder` is a joint model's folder, by default where it was trained."""

    def __init__(
        self, folder: Path | None = None, encoder: Path | None = None, device: str = "cpu"
    ) -> None:
        folder = folder or PACKAGED_HEAD
        card = Card.load(folder)
        if digest(folder / NETWORK) != card.network_hash:
            raise GutbrainError(f"{folder / NETWORK}: damaged, or changed since training")
        encoder = encoder or model_folder(card.recipe.encoder, Path())
        self._encoder = Encoder(encoder, device)
        if self._encoder.fingerprint != card.encoder_hash:
            raise GutbrainError(
                f"{folder}: was trained on another encoder than {encoder}; "
                "name its own with --encoder, or run `gutbrain train clear` again"
            )
        settings = card.recipe.model_settings(Settings)
        self._head = Head(onnx_part(folder / NETWORK), card.graph, settings)
        self.fingerprint = combined(card.encoder_hash, card.network_hash, card.graph, settings)

    def score(self, bags: Sequence[Bag]) -> Iterator[Verdict]:
        abstracts = (abstract for bag in bags for abstract in bag.abstracts)
        return self._head.verdicts(bags, Vectors(self._encoder, abstracts))
