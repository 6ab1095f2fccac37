"""Prediction and gold files, read as answers to subtasks."""

import io
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.formats.source import STDIN, Malformed, opened
from gutbrain.task.records import MAX_BYTES, TOO_LARGE, decode, faults
from gutbrain.task.scoring import Answers
from gutbrain.task.subtasks import SUBTASKS, Item, Subtask

log = logging.getLogger(__name__)

_KEYS = list(dict.fromkeys(subtask.key for subtask in SUBTASKS.values()))
_A_LIST = re.compile(rf'"({"|".join(_KEYS)})"\s*:\s*\[|"subject_label"\s*:'.encode())
_SOURCES = (*_KEYS, "relations")
_LINKS_OPTIONAL = ("entities", "relations")


@dataclass(frozen=True)
class PredictionFile:
    path: Path
    #: By PMID.
    records: Mapping[str, Mapping[str, Any]]

    @cached_property
    def subtasks(self) -> list[str]:
        """The subtasks whose list the file has, or that follow from its `relations`."""
        return [
            name
            for name, subtask in SUBTASKS.items()
            if any(self._offers(key, subtask) for key in (subtask.key, "relations"))
        ]

    def can_answer(self, subtask: Subtask) -> bool:
        """Also true where a finer list implies the answer, as that of `tm-re` does `bt-re`."""
        return any(self._offers(key, subtask) for key in _sources(subtask))

    def _offers(self, key: str, subtask: Subtask) -> bool:
        if key not in _sources(subtask):
            return False
        lists = [self._list(pmid, key) for pmid, record in self.records.items() if key in record]
        if subtask.needs_links and key in _LINKS_OPTIONAL:
            return any(not _unlinked(item, key, subtask) for items in lists for item in items)
        return bool(lists)

    def answers(self, subtask: Subtask) -> Answers:
        if not self.can_answer(subtask):
            raise GutbrainError(
                f"{self.path}: nothing for {subtask.name}; it holds {', '.join(self.subtasks)}"
            )
        sources = _sources(subtask)
        answers: dict[str, list[Item]] = {}
        listless = unlinked = 0
        for pmid, record in self.records.items():
            key = next((key for key in sources if key in record), None)
            if key is None:
                answers[pmid] = []
                listless += 1
                continue
            items = list(self._items(pmid, key, subtask))
            unlinked += len(record[key]) - len(items)
            answers[pmid] = items if key == subtask.key else list(dict.fromkeys(items))
        if listless:
            log.warning("%s: %d abstracts have no list for %s", self.path, listless, subtask.name)
        if unlinked:
            log.warning("%s: %s omits %d items with no URI", self.path, subtask.name, unlinked)
        return answers

    def _items(self, pmid: str, key: str, subtask: Subtask) -> Iterator[Item]:
        values, needs_links = itemgetter(*subtask.fields), subtask.needs_links
        for number, item in enumerate(self._list(pmid, key), 1):
            if needs_links and _unlinked(item, key, subtask):
                continue
            for rule, found in faults(item, subtask.fields):
                raise GutbrainError(
                    f"{self.path}: PMID {pmid}, item {number} of {key}: {rule}; {found}"
                )
            yield values(item)

    def _list(self, pmid: str, key: str) -> list[Any]:
        items = self.records[pmid][key]
        if not isinstance(items, list):
            raise GutbrainError(f"{self.path}: PMID {pmid}: {key} must be a list")
        return items


def _sources(subtask: Subtask) -> list[str]:
    """The keys that can answer a subtask, best first. Each list has a threshold of its own."""
    if subtask.is_entities:
        return [subtask.key]
    twins = [s.key for s in SUBTASKS.values() if s.fields == subtask.fields and s is not subtask]
    finer = [s.key for s in SUBTASKS.values() if set(s.fields) > set(subtask.fields)]
    return [subtask.key, *twins, "relations", *finer]


def _unlinked(item: Any, key: str, subtask: Subtask) -> bool:
    """An item with no URI answers `ner` or `tm-re`, but not `nerd` or `c-re`."""
    return (
        key in _LINKS_OPTIONAL
        and isinstance(item, dict)
        and any(field.endswith("uri") and not item.get(field) for field in subtask.fields)
    )


def best_for(subtask: Subtask, files: Sequence[PredictionFile]) -> PredictionFile:
    """The file that answers a subtask and the fewest others."""

    def distance(file: PredictionFile) -> tuple[bool, bool, int]:
        return not file.can_answer(subtask), subtask.name not in file.subtasks, len(file.subtasks)

    best, *others = sorted(files, key=distance)
    if others and best.can_answer(subtask) and distance(others[0]) == distance(best):
        raise UsageError(
            f"{best.path} and {others[0].path} both answer {subtask.name}; give one of them, "
            "or join them with `gutbrain ensemble merge`"
        )
    return best


def kind_of(path: Path) -> Literal["articles", "predictions", "corpus"]:
    """Told by how the file starts. A corpus file has text, and labels that name their annotator."""
    if path == STDIN or path.is_dir() or path.is_fifo():  # A pipe can be read only once.
        return "articles"
    with opened(path) as source:
        start = source.start
    if not _A_LIST.search(start):
        return "articles"
    return "corpus" if re.search(rb'"annotator"\s*:\s*"[^"]', start) else "predictions"


def read(path: Path) -> PredictionFile:
    """The task's JSON, or JSON Lines with a `pmid` on each line. `-` is standard input."""
    with opened(path) as source:
        buffer = io.BytesIO()
        while chunk := source.read(2**20):
            source.end_record()  # The limit here is on the whole file.
            buffer.write(chunk)
            if buffer.tell() > MAX_BYTES:
                raise Malformed(TOO_LARGE)
        data = buffer.getvalue()
        try:
            records = _lines(data) if _is_lines(data) else decode(data)
        except ValueError as error:
            raise Malformed(error) from error
    if not isinstance(records, dict) or not all(isinstance(r, dict) for r in records.values()):
        raise GutbrainError(f"{path}: expected an object with an object for each PMID")
    file = PredictionFile(path, records)
    if not file.subtasks:
        raise GutbrainError(f"{path}: no annotations; expected one of {', '.join(_KEYS)}")
    return file


def _is_lines(data: bytes) -> bool:
    try:
        first = decode(next((line for line in io.BytesIO(data) if line.strip()), b""))
    except ValueError:
        return False
    return isinstance(first, dict) and "pmid" in first


def _lines(data: bytes) -> dict[str, Any]:
    records = {}
    for number, line in enumerate(data.splitlines(), 1):
        if not line.strip():
            continue
        try:
            record = decode(line)
            if not isinstance(record, dict) or "pmid" not in record:
                raise ValueError("expected an object with a pmid")
            if str(record["pmid"]) in records:
                raise ValueError(f"PMID {record['pmid']} occurs twice")
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from error
        # Most of a line of `run` is text and candidates, which no answer needs.
        records[str(record["pmid"])] = {k: v for k, v in record.items() if k in _SOURCES}
    return records
