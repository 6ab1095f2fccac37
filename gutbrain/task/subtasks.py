"""The seven subtasks, each a projection of an annotated document."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

from gutbrain.document import Document, Mention, Relation

#: The values of a subtask's `fields`, in their order.
Item = tuple[Any, ...]


@dataclass(frozen=True)
class Subtask:
    name: str
    key: str
    fields: tuple[str, ...]
    #: The task id in each edition that has this subtask.
    ids: Mapping[int, str]

    @property
    def is_entities(self) -> bool:
        return self.key == "entities"

    @property
    def needs_links(self) -> bool:
        return any(field.endswith("uri") for field in self.fields)

    def class_of(self, item: Item) -> Item:
        """The labels, and any predicate, by which macro figures group an item."""
        return tuple([item[column] for column in self._class_columns])

    @cached_property
    def _class_columns(self) -> list[int]:
        return [n for n, field in enumerate(self.fields) if field.endswith(("label", "predicate"))]

    def record(self, item: Item) -> dict[str, Any]:
        return dict(zip(self.fields, item, strict=True))

    def support(self, document: Document) -> dict[Item, list[Mention | Relation]]:
        """Each item that the annotations give, with the annotations that give it."""
        items = defaultdict(list)
        for annotation in document.mentions if self.is_entities else document.relations:
            record = (
                mention_record(annotation)
                if isinstance(annotation, Mention)
                else relation_record(annotation)
            )
            item = tuple(record[field] for field in self.fields)
            if None not in item:
                items[item].append(annotation)
        return items

    def project(self, document: Document) -> dict[Item, float]:
        """Each item that the annotations give, with its score."""
        return {item: self.pooled(support) for item, support in self.support(document).items()}

    def pooled(self, support: Iterable[Mention | Relation]) -> float:
        """The chance that any of these is right.

        An item that names its mentions takes the best score. One that many different pairs can
        give takes a noisy OR, in which each counts half as much as the last: they err together.
        """
        scores = sorted(map(self._chance, support), reverse=True)
        if any(field.endswith("text_span") for field in self.fields):
            return scores[0]
        return round(
            1 - prod((1 - score) ** 0.5**rank for rank, score in enumerate(scores[:16])), 4
        )

    def _chance(self, annotation: Mention | Relation) -> float:
        """A relation between concepts also needs both its links to be right."""
        if isinstance(annotation, Mention) or not self.needs_links:
            return annotation.score
        links = annotation.subject.link, annotation.object.link
        return annotation.score * prod(link.score for link in links if link)


def mention_record(mention: Mention, prefix: str = "") -> dict[str, Any]:
    """A mention under the task's field names, where the end is inclusive."""
    return {
        f"{prefix}start_idx": mention.start,
        f"{prefix}end_idx": mention.end - 1,
        f"{prefix}location": mention.location,
        f"{prefix}text_span": mention.text,
        f"{prefix}label": mention.label,
        f"{prefix}uri": mention.uri,
    }


def relation_record(relation: Relation) -> dict[str, Any]:
    return {
        **mention_record(relation.subject, "subject_"),
        "predicate": relation.predicate,
        **mention_record(relation.object, "object_"),
    }


_SPAN = ("start_idx", "end_idx", "location", "text_span", "label")
_TAGS = ("subject_label", "predicate", "object_label")
_MENTIONS = ("subject_text_span", "subject_label", "predicate", "object_text_span", "object_label")
_CONCEPTS = ("subject_uri", "subject_label", "predicate", "object_uri", "object_label")

SUBTASKS = {
    subtask.name: subtask
    for subtask in (
        Subtask("ner", "entities", _SPAN, {2025: "T61", 2026: "T611"}),
        Subtask("nerd", "entities", (*_SPAN, "uri"), {2026: "T612"}),
        Subtask("bt-re", "binary_tag_based_relations", _TAGS[::2], {2025: "T621"}),
        Subtask("tt-re", "ternary_tag_based_relations", _TAGS, {2025: "T622"}),
        Subtask("tm-re", "ternary_mention_based_relations", _MENTIONS, {2025: "T623"}),
        Subtask("m-re", "mention_level_relations", _MENTIONS, {2026: "T621"}),
        Subtask("c-re", "concept_level_relations", _CONCEPTS, {2026: "T622"}),
    )
}
