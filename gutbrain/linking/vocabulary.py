"""A user's own concepts, from TSV or OBO files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

from gutbrain.formats.source import Malformed, opened
from gutbrain.linking.terms import is_acronym, normalised, signature
from gutbrain.model import combined
from gutbrain.schema import LABELS

_URI = re.compile(r"[A-Za-z][\w+.-]*:[^\s<>\"{}|\\^`]+")
_HEADINGS = {
    **dict.fromkeys(("uri", "iri", "id", "curie", "class id"), "uri"),
    **dict.fromkeys(("name", "term", "preferred label"), "name"),
    **dict.fromkeys(("synonyms", "synonym", "aliases"), "synonyms"),
    **dict.fromkeys(("label", "category"), "label"),
}
_LABELS = {label.lower(): label for label in LABELS}
_EXACT_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s+EXACT\b')


@dataclass(frozen=True, slots=True)
class Term:
    uri: str
    name: str
    synonyms: tuple[str, ...] = ()
    #: The only label whose mentions may link to it, if any.
    label: str | None = None


class Vocabulary:
    """Terms match whole, in their normal form. An earlier file comes before a later one."""

    def __init__(self, paths: Sequence[str | Path] = ()) -> None:
        files = [read_vocabulary(Path(path)) for path in paths]
        self.fingerprint = combined(files)
        self._names: dict[str, list[str]] = {}
        self._matches: dict[str, list[tuple[tuple[int, bool], str, Term]]] = {}
        for number, terms in enumerate(files):
            for term in terms:
                for name in (term.name, *term.synonyms):
                    self._names.setdefault(term.uri, []).append(name)
                    if key := signature(normalised(name)):
                        rank = number, name != term.name
                        self._matches.setdefault(key, []).append((rank, name, term))

    def names(self, uri: str) -> Sequence[str]:
        return self._names.get(uri, ())

    def find(self, text: str, label: str) -> Term | None:
        """A name comes before a synonym. What fits two concepts equally well matches neither."""
        fitting = [
            (rank, term)
            for rank, name, term in self._matches.get(signature(normalised(text)), ())
            if term.label in (None, label) and (is_acronym(text) or not is_acronym(name))
        ]
        best = min((rank for rank, _ in fitting), default=None)
        terms = [term for rank, term in fitting if rank == best]
        return terms[0] if len({term.uri for term in terms}) == 1 else None


def read_vocabulary(path: Path) -> list[Term]:
    with opened(path) as source:
        lines = []
        for line in source.text():
            source.end_record()
            lines.append(line)
        is_obo = source.suffix == ".obo" or any(line.strip() == "[Term]" for line in lines)
        if terms := list(_obo(lines) if is_obo else _table(lines)):
            return terms
        raise Malformed("no concepts here; a vocabulary is OBO, or a table of uri and name")


def _table(lines: list[str]) -> Iterator[Term]:
    def uris(separator: str) -> int:
        cells = (
            cell for line in lines[:100] if separator in line for cell in line.split(separator)
        )
        return sum(bool(_URI.fullmatch(cell.strip().strip('"'))) for cell in cells)

    columns = {"uri": 0, "name": 1, "synonyms": 2, "label": 3}
    rows = list(_rows(lines, max("\t;,", key=uris)))
    header = next((cells for _, cells in rows[:30] if _columns(cells)), None)
    if header:
        columns = _columns(header)
        rows = [row for row in dropwhile(lambda row: row[1] != header, rows) if row[1] != header]
    for number, cells in rows:
        if any(cells[len(header or columns) :]):
            raise Malformed(f"line {number} has too many cells; separate synonyms with |")
        row = {field: cells[place] for field, place in columns.items() if place < len(cells)}
        label = row.get("label", "")
        if label and label.lower() not in _LABELS:
            raise Malformed(f"line {number}: the label {label!r} is none of {', '.join(LABELS)}")
        synonyms = filter(None, map(str.strip, row.get("synonyms", "").split("|")))
        yield _term(number, row.get("uri"), row.get("name"), synonyms, _LABELS.get(label.lower()))


def _rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with the number of its first line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            if any(cells := [" ".join(cell.split()) for cell in row]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise Malformed(f"line {number}: a quotation mark is not paired ({error})") from error


def _columns(cells: list[str]) -> dict[str, int]:
    """The places of the fields, if these cells are a header."""
    columns = {_HEADINGS[c.lower()]: n for n, c in enumerate(cells) if c.lower() in _HEADINGS}
    if "name" not in columns and "label" in columns:  # An ontology calls a name a label.
        columns["name"] = columns.pop("label")
    return columns if {"uri", "name"} <= columns.keys() else {}


def _obo(lines: list[str]) -> Iterator[Term]:
    """The terms that are not obsolete, with their exact synonyms."""
    starts = [number for number, line in enumerate(lines) if line.lstrip().startswith("[")]
    prefixes: dict[str, str] = {}
    for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
        tags: dict[str, list[str]] = {}
        for line in lines[start:end]:
            tag, _, value = line.partition(":")
            tags.setdefault(tag.strip(), []).append(value.strip())
        prefixes.update(re.findall(r"(?m)^(\S+) +(\S+)", "\n".join(tags.get("idspace", ()))))
        if "[Term]" not in tags or _value(tags, "is_obsolete") == "true":
            continue
        uri = _value(tags, "id")
        prefix, _, local = uri.partition(":")
        if local and not local.startswith("//"):
            uri = prefixes.get(prefix, f"http://purl.obolibrary.org/obo/{prefix}_") + local
        exact = filter(None, map(_EXACT_SYNONYM.match, tags.get("synonym", ())))
        # Ontologies list the terms that they import by id alone.
        if name := _value(tags, "name"):
            yield _term(start + 1, uri, name, (_unescaped(synonym[1]) for synonym in exact))


def _value(tags: dict[str, list[str]], tag: str) -> str:
    """Without its trailing comment or modifiers."""
    return _unescaped(re.split(r" !| \{\S+=", tags.get(tag, [""])[0])[0].strip())


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _term(
    line: int, uri: str | None, name: str | None, synonyms: Iterable[str], label: str | None = None
) -> Term:
    if not uri or not _URI.fullmatch(uri):
        raise Malformed(f"line {line}: {(uri or '')[:60]!r} is not a URI or a PREFIX:ID")
    if not name:
        raise Malformed(f"line {line}: {uri} has no name")
    return Term(uri, name, tuple(synonyms), label)
