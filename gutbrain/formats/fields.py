"""An article's fields: the names that files give them, and their values in a document."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from gutbrain.document import Document
from gutbrain.formats.source import Malformed

#: Of one record's title and abstract together.
MAX_CHARACTERS = 2_000_000

#: A record as a reader found it, under the keys of `_NAMES`.
Fields = dict[str, Any]

# Best first, in lower case and without punctuation. They cover the exports of PubMed, Scopus,
# Web of Science, Zotero and the screening tools.
_NAMES = {
    "pmid": ("pmid", "pubmedid", "medlinepmid"),
    "id": ("id", "docid", "documentid", "articleid", "recordid"),
    "title": ("title", "articletitle", "documenttitle", "primarytitle", "ti"),
    "abstract": ("abstract", "abstractnote", "abstracttext", "ab", "text"),
    "author": ("author", "authors"),
    "journal": ("journal", "journalbook", "journaltitle", "sourcetitle", "publicationtitle"),
    "year": ("year", "publicationyear", "pubyear"),
    "doi": ("doi",),
    "mesh_terms": ("meshterms", "mesh"),
    "publication_types": ("publicationtypes", "publicationtype", "documenttype"),
    "retracted": ("retracted",),
}
#: The fields that the organisers' files lack.
EXTRAS = ("doi", "mesh_terms", "publication_types", "retracted")

# A spreadsheet may add a decimal point, or group the digits.
_PMID = re.compile(r"(?:PMID:?\s*)?(\d+|\d{1,3}(?:[,.'’\s]\d{3})+)(?:[.,]00?)?", re.I)
_EXPONENT = re.compile(r"(\d)[.,](\d+)E\+(\d\d?)", re.I)
_DOI = re.compile(r"10\.[\d.]+/\S+")
_BLANKS = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "none", "null"})


@lru_cache(maxsize=256)
def positions(names: tuple[str, ...]) -> dict[str, int]:
    """Where each field is among a table's columns or an object's keys."""
    plain = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    found = {}
    for field, known in _NAMES.items():
        if name := next((name for name in known if name in plain), None):
            found[field] = plain.index(name)
    return found


def recognised(record: Mapping[str, Any]) -> Fields:
    values = list(record.values())
    return {field: values[place] for field, place in positions(tuple(record)).items()}


def parse_pmid(value: object) -> str:
    """The PMID that a value spells, or "" if it is something else."""
    text = unicodedata.normalize("NFKC", str(value)).strip()
    if short := _EXPONENT.fullmatch(text):
        if len(short[2]) != int(short[3]):
            raise Malformed(f"a spreadsheet has rounded the PMID {text}; format the column as text")
        return short[1] + short[2]
    match = _PMID.fullmatch(text)
    return re.sub(r"\D", "", match[1]) if match else ""


def parse_doi(text: str) -> str:
    """The DOI in a link or a citation, or ""."""
    match = _DOI.search(text)
    return match[0] if match else ""


def is_blank(value: object) -> bool:
    return str(value).strip().lower() in _BLANKS


def to_document(fields: Fields) -> Document:
    title, abstract = _text(fields, "title"), _text(fields, "abstract")
    doi = parse_doi(_text(fields, "doi"))
    given = (_text(fields, field).strip() for field in ("pmid", "id"))
    year = re.search(r"\d{4}", _text(fields, "year"))
    types = _list(fields, "publication_types")
    return Document(
        parse_pmid(fields.get("pmid"))
        or next(filter(None, given), "")
        or (f"doi-{digest(doi.lower())}" if doi else f"text-{digest(title, abstract)}"),
        title,
        abstract,
        authors=_list(fields, "author"),
        journal=_text(fields, "journal").strip(),
        year=year[0] if year else "",
        doi=doi,
        mesh_terms=_list(fields, "mesh_terms"),
        publication_types=types,
        retracted=_text(fields, "retracted").strip().lower() in ("true", "yes", "y", "1", "1.0")
        or "Retracted Publication" in types,
    )


def metadata(document: Document) -> Fields:
    """The organisers' five fields, and those of `EXTRAS` that have a value."""
    return {
        "title": document.title,
        "author": "; ".join(document.authors),
        "journal": document.journal,
        "year": document.year,
        "abstract": document.abstract,
    } | {field: value for field in EXTRAS if (value := getattr(document, field))}


def flat_metadata(document: Document) -> dict[str, str]:
    """For the formats that hold only strings."""
    return {
        field: "true" if value is True else "; ".join(value) if isinstance(value, tuple) else value
        for field, value in metadata(document).items()
    }


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]


def _text(fields: Fields, field: str) -> str:
    value = fields.get(field)
    if isinstance(value, list | dict):
        raise Malformed(f"a record's {field} is not text: {str(value)[:40]}")
    return "" if value is None else str(value)


def _list(fields: Fields, field: str) -> tuple[str, ...]:
    value = fields.get(field)
    parts: Sequence[Any] = value if isinstance(value, list) else _text(fields, field).split(";")
    return tuple(text for part in parts if isinstance(part, str) and (text := part.strip()))
