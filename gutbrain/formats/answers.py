"""The part of a result that a writer shows for a subtask, or for `all`."""

from dataclasses import replace
from typing import Any

from gutbrain.document import Document, Relation
from gutbrain.task.extraction import Extraction
from gutbrain.task.subtasks import SUBTASKS


def answered(result: Extraction, subtask: str) -> list[str]:
    """The subtasks that `subtask`, which may be `all`, stands for."""
    return [name for name in SUBTASKS if name in result.thresholds and subtask in (name, "all")]


def answer(result: Extraction, subtask: str) -> Document:
    """The document with the mentions and relations behind the answer to a subtask, or to `all`."""
    document = replace(result.document, annotator="")  # The input's did not make these.
    if subtask == "all":
        return replace(document, mentions=result.entities, relations=result.relations)
    accepted = result.accepted(subtask)
    relations = () if SUBTASKS[subtask].is_entities else accepted.relations
    return replace(document, mentions=accepted.mentions, relations=relations)


def without_nulls(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is not None}


def listed_relations(document: Document) -> list[Relation]:
    """For people: the surest first, and one for each way of wording it."""
    best: dict[tuple[str, ...], Relation] = {}
    for r in sorted(document.relations, key=lambda relation: -relation.score):
        best.setdefault(
            (r.subject.text, r.subject.label, r.predicate, r.object.text, r.object.label), r
        )
    return list(best.values())
