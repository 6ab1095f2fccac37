"""PubMed XML, from efetch or the FTP files, as a stream. No DTD is ever read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from gutbrain.document import Document
from gutbrain.errors import GutbrainError

MAX_RECORD_BYTES = 32 * 2**20
_CHUNK = 2**17

_RECORDS = ("PubmedArticle", "PubmedBookArticle")
_ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", *_RECORDS)
# By identifier, since NLM renames publication types.
_RETRACTED_PUBLICATION = "D016441"
_INLINE = frozenset(("i", "b", "u", "sub", "sup"))
_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_MATH_LAYOUTS = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "mfrac": "{}/{}",
    "msqrt": "√{}",
    "mfenced": "({})",
}
# Only XML's own white space: the corpus keeps no-break and thin spaces.
_LAYOUT_SPACE = re.compile(r"[ \t\r\n]+")


@dataclass(frozen=True, slots=True)
class Deletion:
    """An update file's order to drop a record that an earlier file holds."""

    pmid: str


def read(stream: BinaryIO, name: str) -> Iterator[Document | Deletion]:
    """The articles, books and deletions in file order. Errors begin with `name`."""
    try:
        for element in _elements(stream):
            if element.tag in ("DeleteCitation", "DeleteDocument"):
                yield from (Deletion(_text(pmid)) for pmid in element)
            else:
                yield _document(element)
    except (ParseError, expat.ExpatError) as error:
        raise GutbrainError(f"{name}: the XML is cut off or malformed ({error})") from error
    except RecursionError as error:
        raise GutbrainError(f"{name}: the markup is nested too deeply") from error
    except (ValueError, LookupError) as error:  # Ours, and expat's for an unknown encoding.
        raise GutbrainError(f"{name}: {error}") from error


def _elements(stream: BinaryIO) -> Iterator[Element]:
    """Each child of the root, let go of once it is complete."""
    # Opening an element around the document gives us the root while it grows, with no
    # Python call for each tag, as `iterparse` would need.
    builder = TreeBuilder()
    outer = builder.start("outer", {})
    parser = XMLParser(target=builder)
    prolog = expat.ParserCreate()
    prolog.StartDoctypeDeclHandler = _refuse_declarations
    pending = 0
    while chunk := stream.read(_CHUNK):
        if not len(outer):
            prolog.Parse(chunk)
        parser.feed(chunk)
        pending += len(chunk)
        if len(outer) and _checked(root := outer[0]).tag not in _RECORDS and len(root) > 1:
            yield from root[:-1]
            del root[:-1]
            pending = 0
        if pending > MAX_RECORD_BYTES:
            raise ValueError(f"a record is over the limit of {MAX_RECORD_BYTES >> 20} MB")
    parser.close()
    root = _checked(outer[0])
    yield from [root] if root.tag in _RECORDS else root


def _refuse_declarations(_name: str, _system: object, _public: object, has_subset: bool) -> None:
    if has_subset:
        raise ValueError("refused: its DOCTYPE declares entities or rules, as PubMed's never does")


def _checked(root: Element) -> Element:
    if root.tag in _ROOTS:
        return root
    if error := _text(root.find("ERROR")):
        raise ValueError(f"an error from PubMed, not records: {error}")
    raise ValueError(f"not PubMed records: the root element is <{root.tag}>")


def _document(record: Element) -> Document:
    # Exact paths throughout: references and comments have PMIDs and DOIs of their own.
    if (citation := record.find("MedlineCitation")) is not None:
        article = citation.find("Article")
        source, data = "Journal/Title", "PubmedData"
        dates = ("Journal/JournalIssue/PubDate", "ArticleDate")
    else:
        citation = article = record.find("BookDocument")
        source, data = "Book/BookTitle", "PubmedBookData"
        dates = ("ContributionDate", "Book/PubDate")
    if citation is None or article is None or not (pmid := _text(citation.find("PMID"))):
        raise ValueError(f"a <{record.tag}> is not an article or a book with a PMID")
    types = article.findall("PublicationType") + _children(article, "PublicationTypeList")
    year = re.search(r"\d{4}", _first(article, *dates, markup=False))
    return Document(
        pmid,
        title=_first(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle"),
        abstract=" ".join(filter(None, map(_text, article.iterfind("Abstract/AbstractText")))),
        authors=_authors(article),
        journal=_first(article, source, markup=False),
        year=year[0] if year else "",
        doi=_first(record, f"{data}/ArticleIdList/ArticleId[@IdType='doi']")
        or _first(article, "ELocationID[@EIdType='doi']"),
        mesh_terms=tuple(
            _text(heading.find("DescriptorName"))
            for heading in _children(citation, "MeshHeadingList")
        ),
        publication_types=tuple(map(_text, types)),
        retracted=any(kind.get("UI") == _RETRACTED_PUBLICATION for kind in types)
        or any(
            link.get("RefType") == "RetractionIn"
            for link in _children(citation, "CommentsCorrectionsList")
        ),
    )


def _authors(article: Element) -> tuple[str, ...]:
    names = (
        _first(author, "CollectiveName", markup=False)
        or f"{_text(author.find('ForeName'))} {_text(author.find('LastName'))}".strip()
        for author in _children(article, "AuthorList") or _children(article, "Book/AuthorList")
        if author.get("ValidYN") != "N"  # A misspelling, kept beside its correction.
    )
    return tuple(filter(None, names))


def _children(element: Element, path: str) -> list[Element]:
    return [child for parent in element.findall(path) for child in parent]


def _first(element: Element, *paths: str, markup: bool = True) -> str:
    """The text at the first of the paths that has any."""
    for path in paths:
        if text := _text(element.find(path), markup):
            return text
    return ""


def _text(element: Element | None, markup: bool = True) -> str:
    """As the corpus writes it: inline tags kept, entities decoded, on one line."""
    if element is None:
        return ""
    text = element.text or ""
    if len(element):
        text = _marked_up(element) if markup else "".join(element.itertext())
    if "  " in text or not text.isprintable():
        text = _LAYOUT_SPACE.sub(" ", text)
    return text.strip()


def _marked_up(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        inner = _math(child) if child.tag.startswith(_MATHML) else _marked_up(child)
        if inner and child.tag in _INLINE:
            inner = f"<{child.tag}>{inner}</{child.tag}>"
        parts += (inner, child.tail or "")
    return "".join(parts)


def _math(element: Element) -> str:
    """MathML as plain text, in which ten to the ninth is `10^9` and not `109`."""
    tags = [child.tag.removeprefix(_MATHML) for child in element]
    tag = element.tag.removeprefix(_MATHML)
    if tag in ("annotation", "annotation-xml"):  # The same formula again, in TeX.
        return ""
    if not tags:
        text = element.text or ""
        return " " if tag == "mspace" else text if tag == "mtext" else text.strip(" \t\r\n")
    parts = [_math(child) for child in element]
    if "mprescripts" in tags:  # An isotope: what follows the marker is written first.
        marker = tags.index("mprescripts")
        parts = parts[marker:] + parts[:marker]
    layout = _MATH_LAYOUTS.get(tag, "")
    return layout.format(*parts) if layout.count("{}") == len(parts) else "".join(parts)
