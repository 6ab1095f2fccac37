"""The seven subtasks, each a projection of an annotated document."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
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
        pairs = zip(self.fields, item, strict=True)
        return tuple(value for field, value in pairs if field.endswith(("label", "predicate")))

    def record(self, item: Item) -> dict[str, Any]:
        return dict(zip(self.fields, item, strict=True))

    def project(self, document: Document) -> dict[Item, float]:
        """Each item that the annotations support, with the best score among those that do."""
        items: dict[Item, float] = {}
        for record, score in self._records(document):
            item = tuple(record[field] for field in self.fields)
            if None not in item:
                items[item] = max(score, items.get(item, 0.0))
        return items

    def _records(self, document: Document) -> Iterator[tuple[dict[str, Any], float]]:
        if self.is_entities:
            return ((mention_record(m), m.score) for m in document.mentions)
        return ((relation_record(r), r.score) for r in document.relations)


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
