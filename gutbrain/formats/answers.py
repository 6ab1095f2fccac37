"""The part of a result that a writer shows for a subtask, or for `all`."""

from dataclasses import astuple, replace
from typing import Any

from gutbrain.document import Document, Mention, Relation
from gutbrain.task.extraction import Extraction
from gutbrain.task.subtasks import SUBTASKS

#: What a linked subtask's rows say beyond the task's fields.
LINK_FIELDS = {
    "nerd": ("concept", "link_score", "link_reason"),
    "c-re": ("subject_concept", "object_concept"),
}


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


def scored_records(result: Extraction, subtask: str) -> list[dict[str, Any]]:
    """The answer to one subtask, with each item's score and what its links say."""
    task = SUBTASKS[subtask]
    records: list[dict[str, Any]] = [
        task.record(item) | {"score": score} for item, score in result.items(subtask).items()
    ]
    mentions = result.document.mentions
    if subtask == "nerd":
        links = {(m.text, m.label): link_record(m) for m in mentions}
        return [r | links[r["text_span"], r["label"]] for r in records]
    if subtask == "c-re":
        names = {m.uri: m.link.name for m in mentions if m.link}
        for record in records:
            for role in ("subject", "object"):
                record[f"{role}_concept"] = names.get(record[f"{role}_uri"], "")
    return records


def link_record(mention: Mention) -> dict[str, Any]:
    link = mention.link
    return dict(zip(LINK_FIELDS["nerd"], astuple(link), strict=True)) if link else {}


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
