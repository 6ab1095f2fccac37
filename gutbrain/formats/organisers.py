"""The organisers' JSON."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from gutbrain.document import Document, Mention, Relation


def read_json(path: Path) -> Iterator[Document]:
    for pmid, record in json.loads(path.read_text(encoding="utf-8-sig")).items():
        meta = record.get("metadata", record)
        document = Document(
            pmid,
            meta["title"],
            meta["abstract"],
            authors=tuple(filter(None, meta.get("author", "").split("; "))),
            journal=meta.get("journal", ""),
            year=str(meta.get("year", "")),
            annotator=meta.get("annotator", ""),
        )
        yield replace(
            document,
            mentions=tuple(_mention(entity, "") for entity in record.get("entities", ())),
            relations=tuple(
                Relation(_mention(r, "subject_"), r["predicate"], _mention(r, "object_"))
                for r in record.get("relations", ())
            ),
        )


def _mention(record: dict[str, Any], prefix: str) -> Mention:
    return Mention(
        record[f"{prefix}location"],
        record[f"{prefix}start_idx"],
        record[f"{prefix}end_idx"] + 1,
        record[f"{prefix}text_span"],
        record[f"{prefix}label"],
        uri=record.get(f"{prefix}uri"),
    )
