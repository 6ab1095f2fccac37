"""RIS, as reference managers and databases export it."""

import re
from collections.abc import Iterator

from gutbrain.formats.fields import Fields
from gutbrain.formats.source import Malformed, Source
from gutbrain.formats.tagged import Tags, descriptors, first, forename_first, records

_TAG = re.compile(r"\ufeff?([A-Z][A-Z0-9])  -")
_PUBMED = re.compile(r"pubmed|medline|nlm", re.I)
_CITED_PMID = re.compile(r"(?:PMID:? ?|pubmed\.ncbi\.nlm\.nih\.gov/|nih\.gov/pubmed/)(\d+)")


def read(source: Source) -> Iterator[Fields]:
    for number, tags in enumerate(records(source.text(), _TAG, "TY"), 1):
        if not tags["ER"]:
            raise Malformed(f"record {number} is cut off: it has no ER line")
        database = first(tags, "DB", "DP")
        yield {
            "pmid": _pmid(tags, database),
            "title": first(tags, "TI", "T1", "CT", "BT"),
            "abstract": " ".join(tags["AB"] or tags["N2"]),
            "author": [forename_first(name) for name in tags["AU"] or tags["A1"]],
            "journal": first(tags, "JF", "T2", "JO", "JA", "J2"),
            "year": first(tags, "PY", "Y1", "DA"),
            "doi": first(tags, "DO"),
            "mesh_terms": descriptors(tags["KW"]) if _PUBMED.search(database) else [],
            "publication_types": "; ".join(tags["M3"]),
        }


def _pmid(tags: Tags, database: str) -> str:
    """Other databases put numbers of their own in AN, and those must not pass for PMIDs."""
    numbers = [first(tags, "PM")]
    if not database or _PUBMED.search(database):
        numbers.append(first(tags, "AN"))
    if database == "Scopus":
        numbers.append(first(tags, "C2"))
    numbers += _CITED_PMID.findall(" ".join(tags["AN"] + tags["UR"] + tags["L2"]))
    numbers += (cited[1] for note in tags["N1"] if (cited := _CITED_PMID.match(note)))
    return next((number for number in numbers if re.fullmatch(r"[1-9]\d{0,7}", number)), "")
