"""The organisers' JSON: articles, annotated articles, and answers to subtasks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from gutbrain.document import LOCATIONS, Document, Mention, Relation
from gutbrain.formats import json_stream
from gutbrain.formats.answers import answer, answered, without_nulls
from gutbrain.formats.fields import Fields, metadata, recognised, to_document
from gutbrain.formats.source import Malformed, Source, opened
from gutbrain.schema import LABELS, PREDICATES
from gutbrain.task.extraction import Extraction
from gutbrain.task.subtasks import SUBTASKS, mention_record, relation_record


def read(source: Source) -> Iterator[Fields]:
    """The articles alone, whatever state their annotations are in."""
    for pmid, record in json_stream.pairs(source):
        yield article(record, f"record {pmid!r}") | {"pmid": pmid}


def article(record: object, name: str) -> Fields:
    """The fields of a JSON object, which may hold them under `metadata`, and it as `json`."""
    if not isinstance(record, dict):
        raise Malformed(f"{name} is not an object with a title or an abstract")
    nested = record.get("metadata")
    fields = (recognised(nested) if isinstance(nested, dict) else {}) | recognised(record)
    if "title" not in fields and "abstract" not in fields:
        raise Malformed(f"{name} has no title or abstract field")
    return fields | {"json": record}


def read_json(path: Path) -> Iterator[Document]:
    """The articles in file order, with their annotations checked against schema and text."""
    with opened(path) as source:
        if not source.head.lstrip().startswith("{"):
            raise Malformed("not the organisers' JSON, which is an object keyed by PMID")
        for pmid, record in json_stream.pairs(source):
            source.end_record()
            document = to_document(article(record, f"record {pmid!r}") | {"pmid": pmid})
            yield annotated(document, record)


def annotated(document: Document, record: dict[str, Any]) -> Document:
    """The document with the record's annotations, in their order and without their scores."""
    try:
        return replace(
            document,
            annotator=str(record.get("metadata", record).get("annotator") or ""),
            mentions=tuple(_mention(document, entity) for entity in record.get("entities") or ()),
            relations=tuple(_relation(document, item) for item in record.get("relations") or ()),
        )
    except KeyError as error:
        raise Malformed(f"record {document.id}: an annotation lacks {error}") from error
    except (TypeError, AttributeError) as error:
        raise Malformed(f"record {document.id}: a value has the wrong type: {error}") from error


def _mention(document: Document, item: dict[str, Any], prefix: str = "") -> Mention:
    start, last, location, text, label = (item[prefix + key] for key in SUBTASKS["ner"].fields)
    _check(document, "location", location, LOCATIONS)
    _check(document, "label", label, LABELS)
    found = document.text(location)[start : last + 1]
    if found != text or not 0 <= start <= last < start + len(found):
        raise Malformed(
            f"record {document.id}: the text_span {text!r} is not what the {location} has "
            f"from {start} to {last}, which is {found!r}"
        )
    return Mention(location, start, last + 1, text, label, uri=item.get(f"{prefix}uri") or None)


def _relation(document: Document, item: dict[str, Any]) -> Relation:
    _check(document, "predicate", item["predicate"], PREDICATES)
    subject, object_ = (_mention(document, item, role) for role in ("subject_", "object_"))
    return Relation(subject, item["predicate"], object_)


def _check(document: Document, what: str, value: object, known: Sequence[str]) -> None:
    if value not in known:
        raise Malformed(f"record {document.id}: unknown {what} {value!r}")


def write_articles(documents: Iterable[Document], stream: TextIO) -> None:
    json_stream.write_object(((d.id, metadata(d)) for d in documents), stream)


def write_annotated(documents: Iterable[Document], stream: TextIO) -> None:
    """The training format, with the relation lists of both editions."""

    def record(document: Document) -> dict[str, Any]:
        linked = any(mention.uri for mention in document.mentions)
        return _training_record(document) | {
            subtask.key: [subtask.record(item) for item in subtask.project(document)]
            for subtask in SUBTASKS.values()
            if not subtask.is_entities and (linked or not subtask.needs_links)
        }

    json_stream.write_object(((d.id, record(d)) for d in documents), stream)


def write_results(results: Iterable[Extraction], subtask: str, stream: TextIO) -> None:
    """One subtask's key alone; for `all`, a file that also reads back as annotated articles."""

    def record(result: Extraction) -> dict[str, Any]:
        if subtask != "all":
            return {SUBTASKS[subtask].key: result.records(subtask)}
        return _training_record(answer(result, subtask)) | {
            SUBTASKS[name].key: result.records(name)
            for name in answered(result, subtask)
            if not SUBTASKS[name].is_entities
        }

    json_stream.write_object(((r.document.id, record(r)) for r in results), stream)


def _training_record(document: Document) -> dict[str, Any]:
    return {
        "metadata": metadata(document) | {"annotator": document.annotator},
        "entities": [without_nulls(mention_record(m)) for m in document.mentions],
        "relations": [
            # Without its score, a model's guess would read back as certain.
            without_nulls(relation_record(r) | {"score": r.score if r.score < 1 else None})
            for r in document.relations
        ],
    }
