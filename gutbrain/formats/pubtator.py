"""PubTator, and the organisers' articles TXT, which is PubTator with more kinds of line."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from gutbrain.document import Document, Mention
from gutbrain.formats.answers import answer
from gutbrain.formats.fields import Fields, flat_metadata
from gutbrain.formats.source import Malformed, Source
from gutbrain.task.extraction import Extraction

# The last four are ours.
_FIELDS = {
    "t": "title",
    "w": "author",
    "j": "journal",
    "y": "year",
    "a": "abstract",
    "d": "doi",
    "m": "mesh_terms",
    "p": "publication_types",
    "r": "retracted",
}
_LETTERS = {field: letter for letter, field in _FIELDS.items()}
_TEXT_LINE = re.compile(rf"\ufeff?([^|\t]+)\|([{''.join(_FIELDS)}])\|(.*)")
# Each becomes one space, so that offsets stay true.
_BREAKS = re.compile(r"[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")


def read(source: Source) -> Iterator[Fields]:
    fields: Fields = {}
    for number, line in enumerate(source.text(), 1):
        if match := _TEXT_LINE.match(line):
            pmid, field = match[1].strip(), _FIELDS[match[2]]
            if fields and (pmid != fields["pmid"] or field in fields):
                yield fields
                fields = {}
            fields |= {"pmid": pmid, field: match[3].rstrip()}
        elif line.strip() and not re.match(r"#|[^\t]+\t", line):
            raise Malformed(f"line {number} is neither `ID|t|title`, `ID|a|abstract` nor a mention")
    if fields:
        yield fields


def write_articles(documents: Iterable[Document], stream: TextIO) -> None:
    for document in documents:
        for field, value in flat_metadata(document).items():
            stream.write(f"{_id(document)}|{_LETTERS[field]}|{_one_line(value)}\n")
        stream.write("\n\n")


def write_results(results: Iterable[Extraction], subtask: str, stream: TextIO) -> None:
    """A mention's last column is its concept, or else a name by which relations refer to it."""
    for result in results:
        document = answer(result, subtask)
        pmid = _id(document)
        names = {m: m.uri or f"T{number}" for number, m in enumerate(document.mentions, 1)}
        lines = [f"{pmid}|t|{_one_line(document.title)}"]
        lines += [f"{pmid}|a|{_one_line(document.abstract)}"]
        for mention, name in names.items():
            start = offset(document, mention)
            span = f"{start}\t{start + len(mention.text)}\t{_one_line(mention.text)}"
            lines.append(f"{pmid}\t{span}\t{mention.label}\t{name}")
        lines += dict.fromkeys(
            f"{pmid}\t{r.predicate}\t{names[r.subject]}\t{names[r.object]}"
            for r in document.relations
        )
        stream.write("\n".join(lines) + "\n\n")
        stream.flush()


def offset(document: Document, mention: Mention) -> int:
    """PubTator and BioC count through the title, one separator, and then the abstract."""
    return mention.start + (0 if mention.location == "title" else len(document.title) + 1)


def _one_line(text: str) -> str:
    return _BREAKS.sub(" ", text)


def _id(document: Document) -> str:
    return _one_line(document.id).replace("|", "_")
