"""The rules for the two files of a run: its predictions and its `.meta`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gutbrain.document import Document
from gutbrain.schema import TRIPLES
from gutbrain.task.records import decode, faults
from gutbrain.task.scoring import counted
from gutbrain.task.submission import HEADINGS, RunName, read_meta
from gutbrain.task.subtasks import SUBTASKS, Item, Subtask

Articles = Mapping[str, Document]

# The scorer takes a file with these, but they cost score.
_DROPPED = "the scorer drops duplicate and overlapping items"
_ILLEGAL = "the schema has no such relation"
_UNANSWERED = "an article has no record, so its items count as missed"
_WARNINGS = {_DROPPED, _ILLEGAL, _UNANSWERED}
_CLASSES = TRIPLES | {(subject, object_) for subject, _, object_ in TRIPLES}


@dataclass(frozen=True)
class Finding:
    where: str
    message: str
    #: A warning leaves the submission valid.
    is_warning: bool = False

    def __str__(self) -> str:
        """One printable line, whatever the names in a stranger's zip hold."""
        line = f"{self.where}: {self.message}"
        return "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)


def check_meta(where: str, data: bytes, name: RunName | None) -> Iterator[Finding]:
    try:
        answers = read_meta(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        yield Finding(where, "not UTF-8 text; save it as UTF-8")
        return
    for heading in HEADINGS:
        if heading not in answers:
            yield Finding(where, f"the heading '- {heading}' is missing")
        elif not answers[heading]:
            yield Finding(where, f"nothing stands under '- {heading}'")
    if name:
        for heading, expected in zip(HEADINGS, name.meta_ids, strict=False):
            accepted = (expected, name.task) if heading == "Task ID" else (expected,)
            if (found := answers.get(heading)) and found not in accepted:
                yield Finding(where, f"{heading} is {found!r:.60}, but the name says {expected!r}")


def check_predictions(
    where: str, data: bytes, subtask: Subtask | None, articles: Articles | None, edition: int | None
) -> Iterator[Finding]:
    """Each broken rule once, with its first example. With no `subtask`, the file's key decides."""
    try:
        records = decode(data)
    except ValueError as error:
        yield Finding(where, str(error))
        return
    if not records or not isinstance(records, dict):
        yield Finding(where, "it must be an object with a record for each PMID")
        return
    subtask = subtask or _subtask_in(records)
    if subtask is None:
        yield Finding(where, "no record has the key of any subtask")
        return
    if edition and edition not in subtask.ids:
        yield Finding(where, f"it answers {subtask.name}, which {edition} does not have")
    examples: dict[str, str] = {}
    times: Counter[str] = Counter()
    for rule, example in _file_faults(records, subtask, articles):
        examples.setdefault(rule, example)
        times[rule] += 1
    for rule, example in examples.items():
        more = f"; and {times[rule] - 1} more" if times[rule] > 1 else ""
        yield Finding(where, f"{rule} ({example}{more})", rule in _WARNINGS)


def _subtask_in(records: dict[str, Any]) -> Subtask | None:
    for record in records.values():
        for subtask in SUBTASKS.values():
            if isinstance(record, dict) and subtask.key in record:
                linked = subtask.is_entities and any(map(_has_uri, records.values()))
                return SUBTASKS["nerd"] if linked else subtask
    return None


def _has_uri(record: Any) -> bool:
    items = record.get("entities") if isinstance(record, dict) else None
    return isinstance(items, list) and any(isinstance(i, dict) and "uri" in i for i in items)


def _file_faults(
    records: dict[str, Any], subtask: Subtask, articles: Articles | None
) -> Iterator[tuple[str, str]]:
    for pmid, record in records.items():
        article = (articles or {}).get(pmid)
        if not (pmid.isascii() and pmid.isdigit()):
            yield "a PMID must be digits", f"found {pmid!r:.60}"
        elif articles is not None and article is None:
            yield "the articles do not have this PMID", f"PMID {pmid}"
        for rule, detail in _record_faults(record, subtask, article):
            yield rule, f"PMID {pmid:.20}{detail}"
    yield from ((_UNANSWERED, f"PMID {pmid}") for pmid in articles or () if pmid not in records)


def _record_faults(
    record: Any, subtask: Subtask, article: Document | None
) -> Iterator[tuple[str, str]]:
    if not isinstance(record, dict):
        yield "a record must be an object", ""
        return
    if others := [key for key in record if key != subtask.key]:
        yield f"a run of {subtask.name} holds only {subtask.key}", f": found {', '.join(others)}"
    if not isinstance(record.get(subtask.key), list):
        yield f"each record must have the list {subtask.key}", ""
        return
    items = []
    for number, fields in enumerate(record[subtask.key], 1):
        broken = list(faults(fields, subtask.fields))
        if not broken:
            items.append(tuple(fields[field] for field in subtask.fields))
            broken += _item_faults(items[-1], subtask, article)
        if isinstance(fields, dict):
            extra = [field for field in fields if field not in subtask.fields]
            broken += [(f"{subtask.name} has no field {field!r}", "") for field in extra]
        for rule, found in broken:
            yield rule, f", item {number}: {found}".removesuffix(": ")
    for _ in range(len(items) - len(counted(subtask, items))):
        yield _DROPPED, ""


def _item_faults(
    item: Item, subtask: Subtask, article: Document | None
) -> Iterator[tuple[str, str]]:
    if not subtask.is_entities:
        if subtask.class_of(item) not in _CLASSES:
            yield _ILLEGAL, " | ".join(subtask.class_of(item))
        return
    start, end, location, text = item[:4]
    if end - start + 1 != len(text):
        found = f"{start} to {end} for {text!r:.60}"
        yield "start_idx to end_idx, inclusive, must be as long as text_span", found
    elif article and (there := article.text(location)[start : end + 1]) != text:
        yield "text_span must be the text at its offsets", f"{text!r:.60}, but {there!r:.60} there"
