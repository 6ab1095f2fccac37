"""A relation model that takes its entities from elsewhere."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gutbrain.document import Document
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.formats import predictions
from gutbrain.model import Model, RelationModel, combined, digest
from gutbrain.pipeline.extractor import Extractor
from gutbrain.task.subtasks import SUBTASKS, Item

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Chain:
    entities: Model
    relations: RelationModel

    def annotate(self, document: Document) -> Document:
        return self.relate(self.entities.annotate(document))

    def relate(self, document: Document) -> Document:
        return self.relations.relate(document)


def chained(entities: Model, extractor: Extractor, name: object) -> Extractor:
    """`extractor`, with every entity that `entities` gives in place of its own."""
    if not isinstance(extractor.model, RelationModel):
        raise UsageError(f"{name} finds only entities, so it cannot be the relation model")
    thresholds = {"ner": 0.0} | {n: t for n, t in extractor.thresholds.items() if n != "ner"}
    return replace(extractor, model=Chain(entities, extractor.model), thresholds=thresholds)


def check_finds_entities(thresholds: Mapping[str, float], name: object) -> None:
    if "ner" not in thresholds:
        raise UsageError(f"{name} finds only relations, so it cannot give the entities")


@dataclass(frozen=True)
class AcceptedEntities:
    source: Extractor

    def annotate(self, document: Document) -> Document:
        return replace(document, mentions=self.source(document).entities, relations=())


def with_entities_of(extractor: Extractor, source: Extractor, name: object) -> Extractor:
    """`extractor`, relating the entities that `source` accepts."""
    check_finds_entities(source.thresholds, name)
    own, other = extractor.description, source.description
    return replace(
        chained(AcceptedEntities(source), extractor, "this model"),
        fingerprint=combined(extractor.fingerprint, source.fingerprint),
        description=replace(
            own,
            training=f"Relations: {own.training}. Entities: {other.training}",
            data=f"Relations: {own.data}. Entities: {other.data}",
        ),
        workers=min(extractor.workers, source.workers),
    )


@dataclass(frozen=True)
class FileEntities:
    path: Path
    #: `ner` items by PMID.
    answers: Mapping[str, Sequence[Item]]

    def annotate(self, document: Document) -> Document:
        if document.id not in self.answers:
            log.warning("%s: has no entry for %s, which gets no entities.", self.path, document.id)
        mentions = []
        for start, last, location, text, label in dict.fromkeys(self.answers.get(document.id, ())):
            mentions.append(document.mention(location, start, last + 1, label))
            if mentions[-1].text != text:
                raise GutbrainError(
                    f"{self.path}: {text!r} is not at {start}-{last} of the {location} of "
                    f"{document.id}; were these entities found in another text?"
                )
        return replace(document, mentions=tuple(sorted(mentions, key=lambda m: m.position)))


def with_entities(extractor: Extractor, path: Path) -> Extractor:
    """`extractor`, relating the entities in a predictions or annotations file."""
    source = FileEntities(path, predictions.read(path).answers(SUBTASKS["ner"]))
    fingerprint = combined(extractor.fingerprint, digest(path))
    return replace(chained(source, extractor, "this model"), fingerprint=fingerprint)
