"""What the task's JSON must look like. The readers and the validator share these checks."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from gutbrain.document import LOCATIONS
from gutbrain.schema import LABELS, PREDICATES
from gutbrain.task.scoring import Answers
from gutbrain.task.subtasks import SUBTASKS

#: Prediction files are read whole. The largest training tier has 8 MB.
MAX_BYTES = 2**30
TOO_LARGE = f"larger than the limit of {MAX_BYTES // 2**30} GiB"

_VOCABULARIES = {"label": LABELS, "predicate": PREDICATES, "location": LOCATIONS}


def decode(data: bytes) -> Any:
    """JSON, or a ValueError that says why not."""
    try:
        text = data.decode("utf-8-sig")
        if not text.strip():
            raise ValueError("it is empty")
        return json.loads(text, object_pairs_hook=_unrepeated)
    except UnicodeDecodeError as error:
        raise ValueError(f"not UTF-8 text (byte {error.start}); save it as UTF-8") from error
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"not valid JSON: {error}") from error


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON parser would keep the last of two records for one PMID, and say nothing."""
    result = dict(pairs)
    if len(result) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} occurs twice in one object")
    return result


def encode(answers: Mapping[str, Answers]) -> str:
    """A prediction file of answers by subtask: ASCII, so that it reads alike in any locale."""
    records: dict[str, dict[str, Any]] = {}
    for name, by_pmid in answers.items():
        subtask = SUBTASKS[name]
        for pmid, items in by_pmid.items():
            records.setdefault(pmid, {})[subtask.key] = [subtask.record(item) for item in items]
    # With `indent`, json.dumps would use its Python encoder, which is slow and keeps every token.
    return msgspec.json.format(json.dumps(records), indent=1) + "\n"


def faults(item: Any, fields: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each rule that an item's fields break, with what stands there instead."""
    if not isinstance(item, dict):
        yield "an item must be an object", f"found {item!r:.60}"
        return
    for field in fields:
        if field not in item:
            yield f"{field} is missing", f"found {', '.join(item) or 'no fields':.100}"
        elif expected := _unmet(field.rpartition("_")[2], item[field]):
            yield f"{field} must be {expected}", f"found {item[field]!r:.60}"


def _unmet(kind: str, value: Any) -> str | None:
    if kind in _VOCABULARIES:
        return None if value in _VOCABULARIES[kind] else f"one of {', '.join(_VOCABULARIES[kind])}"
    if kind == "idx":
        return None if type(value) is int and value >= 0 else "a whole number, 0 or more"
    return None if isinstance(value, str) and value else "text that is not empty"
