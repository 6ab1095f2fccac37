"""Any extractor, with its mentions linked to concepts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gutbrain.document import Document
from gutbrain.linking import storage
from gutbrain.linking.guess import TaskLinker
from gutbrain.linking.index import Index
from gutbrain.linking.vocabulary import Vocabulary
from gutbrain.model import Model, combined, digest
from gutbrain.pipeline.extractor import Extractor

#: A linked subtask takes the threshold of its unlinked twin.
_TWINS = {"nerd": "ner", "c-re": "tm-re"}


@dataclass(frozen=True)
class Linked:
    model: Model
    linker: TaskLinker

    def annotate(self, document: Document) -> Document:
        return self.linker.link(self.model.annotate(document))


def with_links(extractor: Extractor, edition: int, vocabularies: Sequence[str | Path]) -> Extractor:
    vocabulary = Vocabulary(vocabularies)
    known, about = extractor.thresholds, extractor.description
    index = digest(storage.FOLDER / storage.CONCEPTS)
    return replace(
        extractor,
        model=Linked(extractor.model, TaskLinker(Index.load(), edition, vocabulary)),
        thresholds={
            **known,
            **{name: known[twin] for name, twin in _TWINS.items() if twin in known},
        },
        fingerprint=combined(extractor.fingerprint, index, edition, vocabulary.fingerprint),
        description=replace(
            about,
            details=f"{about.details}. Concepts of the {edition} inventory, by training aliases, "
            "abbreviations and similar names",
        ),
    )
