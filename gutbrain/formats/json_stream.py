"""JSON, read and written one record at a time."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TextIO

import ijson
import msgspec

from gutbrain.formats.source import Malformed, Source

# The parser keeps a path for each level, so its memory grows with the square of the depth.
_MAX_DEPTH = 100
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def first_keys(source: Source) -> dict[str, str]:
    """The keys of the first object, as far as the head shows them, and each one's kind of value."""
    kinds: dict[str, str] = {}
    key = None
    with suppress(ijson.JSONError, UnicodeDecodeError):  # The head may end anywhere.
        for prefix, event, value in _events(io.BytesIO(source.start)):
            if key is not None:
                kinds[key], key = event, None
            elif (prefix, event) == ("", "map_key"):
                key, kinds[value] = value, "unseen"
            elif not prefix and event != "start_map":
                break
    return kinds


def pairs(source: Source) -> Iterator[tuple[str, Any]]:
    """The keys and values of an object."""
    return _checked(ijson.kvitems(_events(source.binary()), ""))


def values(source: Source, prefix: str) -> Iterator[Any]:
    return _checked(ijson.items(_events(source.binary()), prefix))


def _events(stream: io.BufferedIOBase) -> Iterator[tuple[str, str, Any]]:
    def shallow() -> Iterator[tuple[str, Any]]:
        depth = 0
        # The parser rescans a string at each refill, so long abstracts need a large buffer.
        for event in ijson.basic_parse(
            stream, use_float=True, multiple_values=True, buf_size=2**19
        ):
            depth += _STEPS.get(event[0], 0)
            if depth > _MAX_DEPTH:
                raise Malformed(f"the JSON is nested more than {_MAX_DEPTH} deep")
            yield event

    events: Iterator[tuple[str, str, Any]] = ijson.parse(shallow())
    return events


def _checked(parsed: Iterator[Any]) -> Iterator[Any]:
    count = 0
    try:
        for value in parsed:
            count += 1
            yield value
    except ijson.JSONError as error:
        message = error.args[0]
        text = message.decode(errors="replace") if isinstance(message, bytes) else str(message)
        if "UTF8" in text:
            raise Malformed("the text is not UTF-8; save it as UTF-8") from error
        cause = text.splitlines()[0].rstrip(".")
        raise Malformed(f"not valid JSON, after {count} records: {cause}") from error


def encode(value: object, indent: int = -1) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()


def write_object(entries: Iterable[tuple[str, object]], stream: TextIO) -> None:
    """The opening brace waits for the first entry, so that an early failure writes nothing."""
    empty = True
    for key, value in entries:
        stream.write(("{" if empty else ",") + encode({key: value}, indent=2)[1:-2])
        stream.flush()
        empty = False
    stream.write("{}\n" if empty else "\n}\n")
