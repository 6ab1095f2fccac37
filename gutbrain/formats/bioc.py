"""BioC, as XML and as JSON."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, TextIO
from xml.etree import ElementTree

from gutbrain.document import LOCATIONS, Document
from gutbrain.formats.answers import answer, link_record, without_nulls
from gutbrain.formats.fields import Fields, flat_metadata, parse_doi, recognised
from gutbrain.formats.json_stream import encode
from gutbrain.formats.pubtator import offset
from gutbrain.formats.source import Malformed, Source
from gutbrain.task.extraction import Extraction

#: The keys under which a JSON collection lists its documents.
COLLECTION_KEYS = ("documents", "PubTator3")


def read_xml(source: Source) -> Iterator[Fields]:
    try:
        events = ElementTree.iterparse(source.binary(), ("start", "end"))
        _, root = next(events)
        for event, element in events:
            if (event, element.tag) == ("end", "document"):
                yield article(_as_json(element))
                root.clear()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise Malformed(f"not well-formed XML: {error}") from error


def _as_json(element: ElementTree.Element) -> dict[str, Any]:
    return {
        "id": element.findtext("id"),
        "infons": {infon.get("key", ""): infon.text for infon in element.iterfind("infon")},
        "text": "".join(part for text in element.iterfind("text") for part in text.itertext()),
        "passages": [_as_json(passage) for passage in element.iterfind("passage")],
        "sentences": [_as_json(sentence) for sentence in element.iterfind("sentence")],
    }


def article(document: dict[str, Any]) -> Fields:
    """Every passage but the title joins the abstract, so that a full text loses nothing."""
    try:
        passages = document["passages"]
        texts = [_text(passage) for passage in passages]
        front = (passages[0].get("infons") or {}) if passages else {}
        kind = str(front.get("type") or front.get("section") or "").lower()
        title = texts.pop(0) if kind in ("title", "front") else ""
        fields = recognised(front) | recognised(document.get("infons") or {})
        citation = str(fields.get("journal") or "")  # PubTator 3 has the DOI only there.
        fields.setdefault("doi", front.get("article-id_doi") or parse_doi(citation).rstrip("."))
        fields |= {key: value for key, value in recognised(document).items() if value}
        fields["pmid"] = fields.get("pmid") or front.get("article-id_pmid") or document.get("id")
        return fields | {"title": title, "abstract": " ".join(filter(None, texts))}
    except (AttributeError, KeyError, TypeError) as error:
        raise Malformed(f"a document does not follow BioC: {error}") from error


def _text(passage: dict[str, Any]) -> str:
    sentences = (sentence["text"] for sentence in passage.get("sentences") or ())
    return (passage.get("text") or " ".join(sentences)).rstrip("\n")


def write_results(results: Iterable[Extraction], subtask: str, stream: TextIO) -> None:
    collection = {"source": "gutbrain", "date": f"{date.today():%Y%m%d}", "key": "", "infons": {}}
    stream.write(encode(collection)[:-1] + ',"documents":[')
    for number, result in enumerate(results):
        stream.write((",\n" if number else "\n") + encode(_document(answer(result, subtask))))
        stream.flush()
    stream.write("\n]}\n")


def _document(document: Document) -> dict[str, Any]:
    names = {mention: f"T{number}" for number, mention in enumerate(document.mentions, 1)}
    infons = flat_metadata(document)
    passages = [
        {
            "offset": 0 if location == "title" else len(document.title) + 1,
            "infons": {"type": location},
            "text": infons.pop(location),
            "sentences": [],
            "annotations": [
                {
                    "id": name,
                    "infons": without_nulls(
                        {"type": m.label, "score": str(m.score), "identifier": m.uri}
                        | {field: str(value) for field, value in link_record(m).items()}
                    ),
                    "text": m.text,
                    "locations": [{"offset": offset(document, m), "length": len(m.text)}],
                }
                for m, name in names.items()
                if m.location == location
            ],
            "relations": [],
        }
        for location in LOCATIONS
    ]
    relations = [
        {
            "id": f"R{number}",
            "infons": {"type": relation.predicate, "score": str(relation.score)},
            "nodes": [
                {"refid": names[relation.subject], "role": "subject"},
                {"refid": names[relation.object], "role": "object"},
            ],
        }
        for number, relation in enumerate(document.relations, 1)
    ]
    return {
        "id": document.id,
        "infons": infons,
        "passages": passages,
        "annotations": [],
        "relations": relations,
    }
