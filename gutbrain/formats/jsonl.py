"""JSON Lines: articles, and results with every score, from which a killed run resumes."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import msgspec

from gutbrain.document import Document, Relation
from gutbrain.errors import GutbrainError
from gutbrain.files import replacing
from gutbrain.formats.answers import answer, answered, link_record, scored_records, without_nulls
from gutbrain.formats.fields import metadata
from gutbrain.formats.json_stream import encode
from gutbrain.formats.source import Malformed, Source
from gutbrain.task.extraction import Extraction
from gutbrain.task.subtasks import SUBTASKS, mention_record, relation_record

log = logging.getLogger(__name__)

_OURS = b'{"gutbrain":{"model":'


class _Saved(msgspec.Struct):
    pmid: str
    metadata: dict[str, Any]


def values(source: Source) -> Iterator[tuple[str, Any]]:
    """Each line's name, for messages, and its value."""
    for number, line in enumerate(source.text(), 1):
        if line.strip():
            try:
                yield f"line {number}", msgspec.json.decode(line.lstrip("\ufeff"))
            except (msgspec.DecodeError, RecursionError) as error:
                raise Malformed(f"line {number} is not valid JSON: {error}") from error


def write_articles(documents: Iterable[Document], stream: TextIO) -> None:
    for document in documents:
        stream.write(_line({"pmid": document.id} | metadata(document)))


def write_results(
    results: Iterable[Extraction], subtask: str, stream: TextIO, *, model: str = ""
) -> None:
    """`model` is the extractor's fingerprint, which `resume` checks."""
    for result in results:
        stream.write(_line(_stamp(model, subtask) | _record(result, subtask)))
        stream.flush()


def _stamp(model: str, subtask: str) -> dict[str, Any]:
    return {"gutbrain": {"model": model, "subtask": subtask}}


def _line(record: dict[str, Any]) -> str:
    """JSON allows these three in a string, but many programs end a line at them."""
    line = encode(record)
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"


def _record(result: Extraction, subtask: str) -> dict[str, Any]:
    document = result.document
    record: dict[str, Any] = {"pmid": document.id, "metadata": metadata(document)}
    for name in answered(result, subtask):
        record[SUBTASKS[name].key] = scored_records(result, name)
    if subtask == "all":
        accepted = answer(result, subtask)
        record["entities"] = _entities(accepted)
        record["relations"] = [
            without_nulls(relation_record(r)) | {"score": r.score} | _evidence(document, r)
            for r in accepted.relations
        ]
    places = {mention: place for place, mention in enumerate(document.mentions)}
    relations = [
        {
            "subject": places[relation.subject],
            "predicate": relation.predicate,
            "object": places[relation.object],
            "score": relation.score,
        }
        for relation in document.relations
    ]
    return record | {
        "thresholds": dict(result.thresholds),
        "candidates": {"entities": _entities(document), "relations": relations},
    }


def _entities(document: Document) -> list[dict[str, Any]]:
    return [
        without_nulls(mention_record(m)) | {"score": m.score} | link_record(m)
        for m in document.mentions
    ]


def _evidence(document: Document, relation: Relation) -> dict[str, Any]:
    sentences = [document.text(at)[start:end].strip() for at, start, end in relation.evidence]
    return {"evidence": sentences} if sentences else {}


def resume(
    path: Path, model: str, subtask: str, find: Callable[[str], Document | None]
) -> set[str]:
    """Make an earlier output ready to append to, and return the ids that it has answered.

    It loses a torn last line, and the lines of articles that have changed since. If it holds
    anything else that this run would not write, it is refused and left as it is.
    """
    stamp = encode(_stamp(model, subtask))[:-1].encode()
    done: set[str] = set()
    dropped: set[int] = set()
    changed = 0

    def refusal(cause: str) -> GutbrainError:
        return GutbrainError(f"{path}: cannot resume, as {cause}; remove it or choose another -o")

    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.endswith(b"\n") and stamp.startswith(line[: len(stamp)]):
                dropped.add(number)
                continue
            if not line.startswith(_OURS):
                raise refusal(f"line {number} is not a result of `gutbrain run`")
            if not line.startswith(stamp):
                same_subtask = b'"subtask":' + encode(subtask).encode() in line[: len(stamp) + 9]
                raise refusal(
                    f"it holds another {'model' if same_subtask else 'subtask'}'s results"
                )
            try:
                saved = msgspec.json.decode(line, type=_Saved)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise refusal(f"line {number} is damaged") from error
            if (document := find(saved.pmid)) is None:
                raise refusal(f"it holds {saved.pmid!r}, which is not in this input")
            if encode(saved.metadata) != encode(metadata(document)):
                changed += 1
                dropped.add(number)
            elif saved.pmid in done:
                dropped.add(number)
            else:
                done.add(saved.pmid)
    if dropped:
        with replacing(path) as scratch, path.open("rb") as lines, scratch.open("wb") as kept:
            kept.writelines(line for n, line in enumerate(lines, 1) if n not in dropped)
    if done or changed:
        redone = f"; {changed:,} changed since, to be done again" if changed else ""
        log.info("Resuming %s: %s already done%s.", path, f"{len(done):,}", redone)
    return done
