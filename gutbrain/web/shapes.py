"""The types of the rows' fields, for the OpenAPI description."""

from collections.abc import Iterable
from typing import Any, get_type_hints

from pydantic import BaseModel, create_model

from gutbrain.graph import articles, findings, findings_map, query, verdicts
from gutbrain.graph.hypotheses import Hypothesis

_NULLABLE = ("year", "rank", "direction", "host", "site", "verdict", "uri")
_TYPES = {
    **dict.fromkeys(("year", "start", "end", "papers", *findings_map.TALLIES), int),
    **dict.fromkeys(("secondhand", "review", "retracted", "conflict", "applies"), bool),
    "score": float,
}


def _shape(columns: Iterable[str], **types: type) -> dict[str, Any]:
    kinds = {name: (_TYPES | types).get(name, str) for name in columns}
    return {
        name: kind | None if name.rpartition("_")[2] in _NULLABLE else kind
        for name, kind in kinds.items()
    }


def model(name: str, shape: dict[str, Any]) -> type[BaseModel]:
    fields: dict[str, Any] = {field: (kind, ...) for field, kind in shape.items()}
    return create_model(name, **fields)


def list_of(name: str, shape: dict[str, Any]) -> Any:
    return list[model(name, shape)]  # type: ignore[misc]


STATEMENTS = {
    kind: _shape(columns, **{name: type_ for name, (_, type_) in columns.items()})
    for kind, columns in query.COLUMNS.items()
}
FINDING = _shape(findings.COLUMNS)
CELL = _shape(findings_map.COLUMNS)
PAPER = _shape(articles.COLUMNS)
VERDICT = _shape(verdicts.COLUMNS)
MATCH = _shape(("id", "name", "label", "rank", "uri", "papers", "matched"))
YEAR = _shape(("year", "papers"))
ENTITY = _shape(
    ("location", "start", "end", "text", "label", "score", "concept", "concept_id", "uri")
)
HYPOTHESIS = get_type_hints(Hypothesis)
ARTICLE = _shape(("id", "title", "abstract", "review", "retracted")) | {
    "entities": list_of("Entity", ENTITY),
    "relations": list_of("Relation", STATEMENTS["evidence"]),
    "findings": list_of("Finding", FINDING),
}
