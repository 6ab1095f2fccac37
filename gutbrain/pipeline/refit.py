"""A model that has also learned the validation split keeps the entities it found there before.

Ensembles and relation models are fitted to those, since its own are now too good to be true.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from gutbrain.document import Document, Location
from gutbrain.model import Manifest
from gutbrain.pipeline.extractor import Extractor
from gutbrain.pipeline.loading import load

HELD_OUT = "held_out.json"
#: By PMID: location, start, end, label and score.
_Found = dict[str, list[tuple[Location, int, int, str, float]]]


def remember(parent: Path, held_out: Sequence[Document], folder: Path, device: str) -> None:
    found: _Found = {
        result.document.id: [
            (m.location, m.start, m.end, m.label, m.score) for m in result.document.mentions
        ]
        for result in load(parent, device=device, links=False)(held_out)
    }
    (folder / HELD_OUT).write_bytes(msgspec.json.encode(found))


@dataclass(frozen=True)
class _Remembered:
    found: _Found
    extractor: Extractor

    def annotate(self, document: Document) -> Document:
        if document.id not in self.found:
            return self.extractor.model.annotate(document)
        mentions = tuple(document.mention(*fields) for fields in self.found[document.id])
        return replace(document, mentions=mentions, relations=())


def learned(manifest: Manifest, held_out: Sequence[Document]) -> int:
    """On how many of these `as_if_unseen` cannot stand for new text."""
    seen = set().union(*manifest.training_pmids.values())
    if HELD_OUT in manifest.files:
        seen -= set(manifest.validation_pmids)
    return sum(document.id in seen for document in held_out)


def as_if_unseen(folder: Path, device: str) -> Extractor:
    """The model, whose entities on its validation split are those from before any refit."""
    extractor = load(folder, device=device, links=False)
    if not (folder / HELD_OUT).exists():
        return extractor
    found = msgspec.json.decode((folder / HELD_OUT).read_bytes(), type=_Found)
    return replace(extractor, model=_Remembered(found, extractor))
