"""The annotations that a JSON record already has, with any scores: the organisers', or `run`'s."""

from dataclasses import dataclass, replace
from typing import Annotated as Constrained
from typing import Any

import msgspec

from gutbrain.document import Document, Relation
from gutbrain.formats import organisers
from gutbrain.formats.source import Malformed, Source
from gutbrain.schema import PREDICATES

_WAY_OUT = "mend it, or have the model read the text with --reannotate"
_Score = Constrained[float, msgspec.Meta(ge=0, le=1)]
_Place = Constrained[int, msgspec.Meta(ge=0)]


@dataclass(frozen=True)
class Annotated:
    document: Document
    #: The file, and who annotated it as far as it says.
    source: str
    #: The fingerprint of the model, which only `run`'s JSON Lines give.
    model: str | None


class _Scored(msgspec.Struct):
    score: _Score = 1.0


class _Candidate(msgspec.Struct):
    subject: _Place
    predicate: str
    object: _Place
    score: _Score


class _Candidates(msgspec.Struct):
    entities: list[dict[str, Any]]
    relations: list[_Candidate]


class _Stamp(msgspec.Struct):
    model: str


class _Line(msgspec.Struct):
    gutbrain: _Stamp
    thresholds: dict[str, float]
    candidates: _Candidates


def read(document: Document, record: dict[str, Any] | None, source: Source) -> Annotated | None:
    """None if the record has no relations to offer, not even an empty list beside its entities."""
    if not record:
        return None
    name = source.path.name if source.path.name != "-" else source.name
    try:
        if "gutbrain" in record and "candidates" in record:
            line = msgspec.convert(record, _Line)
            model = line.gutbrain.model
            if line.thresholds.keys() <= {"ner", "nerd"}:
                return None
            return Annotated(_candidates(document, line), f"{name} (model {model[:12]})", model)
        if record.get("relations") or (record.get("entities") and "relations" in record):
            found = _scored(document, record)
            return Annotated(
                found, f"{name} ({found.annotator})" if found.annotator else name, None
            )
    except msgspec.ValidationError as error:
        raise Malformed(f"record {document.id}: {error}; {_WAY_OUT}") from error
    except Malformed as error:
        raise Malformed(f"{error}; {_WAY_OUT}") from error
    return None


def with_mentions_from(document: Document, least: float) -> Document:
    """With only the mentions of at least this score, and all the relations among those."""
    return replace(
        document,
        mentions=tuple(m for m in document.mentions if m.score >= least),
        relations=tuple(
            r for r in document.relations if min(r.subject.score, r.object.score) >= least
        ),
    )


def _scored(document: Document, record: dict[str, Any]) -> Document:
    def scored(annotations: tuple[Any, ...], key: str) -> tuple[Any, ...]:
        items = msgspec.convert(record.get(key) or [], list[_Scored])
        return tuple(replace(a, score=i.score) for a, i in zip(annotations, items, strict=True))

    found = organisers.annotated(document, record)
    return replace(
        found,
        mentions=scored(found.mentions, "entities"),
        relations=scored(found.relations, "relations"),
    )


def _candidates(document: Document, line: _Line) -> Document:
    found = _scored(document, {"entities": line.candidates.entities})
    mentions, relations = found.mentions, []
    for r in line.candidates.relations:
        if max(r.subject, r.object) >= len(mentions) or r.predicate not in PREDICATES:
            raise Malformed(f"record {document.id}: a relation has an unknown end or predicate")
        relations.append(Relation(mentions[r.subject], r.predicate, mentions[r.object], r.score))
    found = replace(found, relations=tuple(relations))
    return with_mentions_from(found, line.thresholds.get("ner", 0.0))
