"""JSON, read and written one record at a time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TextIO

import ijson
import msgspec

from gutbrain.formats.source import Malformed, Source

# The parser rescans a string at each refill, so long abstracts need a large buffer.
_OPTIONS = {"use_float": True, "multiple_values": True, "buf_size": 2**19}


def first_keys(source: Source) -> dict[str, str]:
    """The keys of the first object, as far as the head shows them, and each one's kind of value."""
    kinds: dict[str, str] = {}
    with suppress(ijson.JSONError, UnicodeDecodeError):  # The head may end anywhere.
        events = ijson.parse(source.start)
        for prefix, event, value in events:
            if (prefix, event) == ("", "map_key"):
                kinds[value] = "unseen"
                kinds[value] = next(events)[1]
            elif (prefix, event) == ("", "end_map"):
                break
    return kinds


def pairs(source: Source) -> Iterator[tuple[str, Any]]:
    """The keys and values of an object."""
    return _checked(ijson.kvitems(source.binary(), "", **_OPTIONS))


def values(source: Source, prefix: str) -> Iterator[Any]:
    return _checked(ijson.items(source.binary(), prefix, **_OPTIONS))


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
