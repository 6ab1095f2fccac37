"""MEDLINE: the website's "PubMed" format, and `.nbib`."""

import re
from collections.abc import Iterator

from gutbrain.formats.fields import Fields
from gutbrain.formats.source import Malformed, Source
from gutbrain.formats.tagged import descriptors, first, forename_first, records

# Files that were joined end to end have a byte-order mark before a record.
_TAG = re.compile(r"\ufeff?(?=.{4}-(?: |$))([A-Z]{2,4}) *-")


def read(source: Source) -> Iterator[Fields]:
    for tags in records(source.text(), _TAG, "PMID"):
        pmid = first(tags, "PMID")
        if not pmid.isdigit():
            raise Malformed(f"{pmid[:40]!r} is not a PMID")
        links = (link for link in tags["AID"] + tags["LID"] if link.endswith("[doi]"))
        yield {
            "pmid": pmid,
            "title": first(tags, "TI", "TT", "BTI"),
            "abstract": " ".join(tags["AB"]),
            "author": ([forename_first(name) for name in tags["FAU"]] or tags["AU"]) + tags["CN"],
            "journal": first(tags, "JT", "TA", "BTI"),
            "year": first(tags, "DP"),
            "doi": next(links, "").removesuffix("[doi]"),
            "mesh_terms": descriptors(tags["MH"]),
            "publication_types": tags["PT"],
            "retracted": bool(tags["RIN"]),
        }
