"""Telling formats apart. The content decides first, since several formats arrive as `.txt`."""

import re
from collections.abc import Iterator
from typing import Any

from gutbrain.formats import (
    bioc,
    json_stream,
    jsonl,
    medline,
    organisers,
    plain,
    pubtator,
    ris,
    table,
    xlsx,
)
from gutbrain.formats.fields import Fields, positions
from gutbrain.formats.source import Malformed, Source

_LINES = (".jsonl", ".ndjson")
_PLAIN = (".txt", ".text", "")
#: What is read from a folder.
SUFFIXES = (
    *(".json", *_LINES, ".xml", ".bioc", ".nbib", ".medline", ".ris", ".pubtator"),
    *(*table.SUFFIXES, ".xlsx", ".txt", ".text"),
)

# Only these openings: an abstract may well start with `<i>` or `[Translated title]`.
_XML = re.compile(r"\s*<(\?xml|!DOCTYPE|!--|Pubmed|collection\b|html\b)", re.I)
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*(\{\s*["}]|\]\s*$))')


def xml_root(source: Source) -> str | None:
    """The name of the root element, or "" if the head does not show it. None if it is not XML."""
    if not (_XML.match(source.head) or (source.suffix == ".xml" and "<" in source.head)):
        return None
    if "<!ENTITY" in source.head:
        raise Malformed("it declares XML entities, which are refused: they can expand without end")
    root = re.search(r"<([A-Za-z][\w:.-]*)", re.sub(r"(?s)<!--.*?(-->|$)", "", source.head))
    return root[1] if root else ""


def is_workbook(source: Source) -> bool:
    return source.start.startswith(b"PK\x03\x04")


def refuse_binary(source: Source) -> None:
    if source.start.startswith(b"%PDF-"):
        raise Malformed("PDF is not read; save its text as .txt")
    if source.start.startswith(b"\xd0\xcf\x11\xe0"):
        raise Malformed("an old or encrypted Office file; save it as .xlsx, .csv or .txt")
    if b"\0" in source.start:
        raise Malformed("not a UTF-8 text file: it holds NUL bytes")


def records(source: Source) -> Iterator[Fields]:
    """The records of any format but XML."""
    head, suffix = source.head, source.suffix
    if is_workbook(source):
        return xlsx.read(source)
    refuse_binary(source)
    if not head.strip() and suffix not in (*_PLAIN, *_LINES):
        raise Malformed("the file is empty")
    if _JSON.match(head) or suffix in (".json", *_LINES):
        return _json_records(source)
    # A quoted cell can hold any of the lines below, so a table's name and header come first.
    is_table = table.delimiter(source) is not None
    if is_table and suffix in table.SUFFIXES:
        return table.read(source)
    if re.search(r"^PMID- ", head, re.M):
        return medline.read(source)
    if re.search(r"^TY  -", head, re.M):
        return ris.read(source)
    if re.search(r"(\A[^|\t\n]+|^[^|\s]+)\|[ta]\|", head, re.M):
        return pubtator.read(source)
    if is_table or suffix in table.SUFFIXES:
        return table.read(source)
    if suffix in (".nbib", ".medline", ".ris", ".pubtator", ".xml", ".bioc", ".xlsx"):
        raise Malformed(f"it is named {suffix}, but holds no record in that format")
    return plain.read(source)


def _json_records(source: Source) -> Iterator[Fields]:
    keys = json_stream.first_keys(source)
    listed = next((key for key in bioc.COLLECTION_KEYS if keys.get(key) == "start_array"), None)
    # In the organisers' object the keys are ids, and one of those may be called "abstract".
    own = tuple(key for key, kind in keys.items() if kind != "start_map")
    is_record = bool(positions(own)) or "passages" in own
    first_line = source.head.lstrip().partition("\n")[0].rstrip()
    on_one_line = first_line.endswith("}") or first_line == source.head.strip()
    if source.head.lstrip().startswith("["):
        values = _numbered(json_stream.values(source, "item"))
    elif listed:
        values = _numbered(json_stream.values(source, f"{listed}.item"))
    elif is_record and source.suffix not in _LINES and not on_one_line:
        values = _numbered(json_stream.values(source, ""))
    elif is_record or (source.suffix in _LINES and (own or not keys)):
        values = jsonl.values(source)
    elif source.head.lstrip().startswith("{"):
        return organisers.read(source)
    else:
        raise Malformed("not valid JSON articles: it starts with neither `{` nor `[`")
    return (fields for name, value in values for fields in _json_articles(value, name))


def _numbered(values: Iterator[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"record {number}", value) for number, value in enumerate(values, 1))


def _json_articles(value: Any, name: str) -> Iterator[Fields]:
    if isinstance(value, dict) and isinstance(value.get("documents"), list):
        yield from map(bioc.article, value["documents"])
    elif isinstance(value, dict) and "passages" in value:
        yield bioc.article(value)
    else:
        yield organisers.article(value, name)
