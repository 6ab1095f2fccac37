"""Plain text: one file is one abstract."""

import re
from collections.abc import Iterator

from gutbrain.formats.fields import MAX_CHARACTERS, Fields
from gutbrain.formats.source import STDIN, Malformed, Source
from gutbrain.formats.table import no_abstracts

#: Where the website's "Abstract (text)" and "Summary (text)" files give a record's PMID.
CITED_PMID = re.compile(r"(?:^|(?<=\. ))PMID:\s+(\d+)", re.M)


def read(source: Source) -> Iterator[Fields]:
    """Offsets count from the file's start, with each line end as one character."""
    _refuse_lists(source)
    text = source.text().read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise Malformed(f"the text is over the limit of {MAX_CHARACTERS:,} characters; split it")
    # A pipe's path, such as /dev/fd/63, says nothing about its text.
    named = source.path != STDIN and source.path.is_file()
    name = source.path.name.removesuffix(".gz").rsplit(".", 1)[0] if named else ""
    yield {"id": name.encode(errors="replace").decode(), "abstract": text.rstrip()}


def is_citation_list(source: Source) -> bool:
    return bool(re.match(r"\s*1[.:] ", source.head) and CITED_PMID.search(source.head))


def _refuse_lists(source: Source) -> None:
    """Many articles in a layout that we cannot split must not pass for one abstract."""
    if re.fullmatch(r"\s*(?:PMID\s+)?\d[\d\s,;]*", source.head, re.I):
        raise no_abstracts("a list of PMIDs", source)
    if is_citation_list(source):
        raise Malformed(
            "PubMed's text listing does not mark where an abstract starts; save the search in the "
            f"PubMed format, or run: gutbrain fetch-pubmed --pmids {source.quoted}"
        )
    if re.search(r"^(@[A-Za-z]+\{[^,\s]*,|FN .*\nVR \d|%0 [A-Z])", source.head, re.M):
        raise Malformed("BibTeX, EndNote and Web of Science tags are not read; export RIS instead")
