"""Papers, read from a store: lists of them, and one with all that it gave."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from operator import eq
from typing import Any

from gutbrain.document import Document
from gutbrain.formats.fields import parse_doi
from gutbrain.graph import findings, names, query
from gutbrain.graph.errors import NotFound
from gutbrain.graph.filters import Filter, paper_id, search_terms, window
from gutbrain.graph.paper import stored
from gutbrain.graph.query import Row

COLUMNS = ("pmid", "year", "title", "journal", "review", "retracted")

_ENTITIES = """
    SELECT location, start, end, text, m.label, score, c.name AS concept, id AS concept_id, uri
    FROM mentions m JOIN concepts c ON id = m.concept WHERE pmid = ? ORDER BY location DESC, start
"""
#: Characters on either side that tell a mention from its repetitions in a sentence.
_CONTEXT = 500


@dataclass(frozen=True)
class Article:
    document: Document
    has_pmid: bool
    review: bool
    retracted: bool
    #: Where the annotations came from, in words.
    source: str
    entities: list[Row]
    evidence: list[Row]
    findings: list[Row]


def read(database: sqlite3.Connection, pmid: str) -> Article:
    pmid = paper_id(database, pmid)
    if (paper := stored(database, pmid)) is None:
        raise NotFound(f"the store has no paper {pmid}")
    flags = database.execute("SELECT review, retracted FROM papers WHERE pmid = ?", (pmid,))
    review, retracted = map(bool, flags.fetchone())
    return Article(
        paper.document,
        paper.has_pmid,
        review,
        retracted,
        paper.source,
        [*map(dict, database.execute(_ENTITIES, (pmid,)))],
        [*query.rows(database, "evidence", Filter(pmid=pmid))],
        [*findings.rows(database, findings.FindingFilter(pmid=pmid))],
    )


def identified(database: sqlite3.Connection, given: str) -> str | None:
    """The id of the stored paper with this PMID or DOI."""
    query = "SELECT pmid FROM papers WHERE pmid = ? OR doi = ?"
    row = database.execute(query, (paper_id(database, given), parse_doi(given))).fetchone()
    return str(row[0]) if row else None


def rows(
    database: sqlite3.Connection,
    concept: str | None,
    text: str | None,
    limit: int | None = None,
    offset: int = 0,
) -> Iterator[Row]:
    """Those that mention a concept and have some words, the last to be added first."""
    matches, values = _matches(database, concept, text)
    found = database.execute(
        f"""SELECT {", ".join(COLUMNS)} FROM papers WHERE place IN (
            {matches} ORDER BY 1 DESC LIMIT :limit OFFSET :offset
        ) ORDER BY place DESC""",
        values | window(limit, offset),
    )
    return query.named(found, COLUMNS, ("review", "retracted"))


def count(database: sqlite3.Connection, concept: str | None, text: str | None) -> int:
    matches, values = _matches(database, concept, text)
    return int(database.execute(f"SELECT count(*) FROM ({matches})", values).fetchone()[0])


def _matches(
    database: sqlite3.Connection, concept: str | None, text: str | None
) -> tuple[str, dict[str, Any]]:
    selections, values = [], {}
    if concept is not None:
        values["concept"] = names.resolve(database, concept)[0]
        selections.append(
            "SELECT place FROM (SELECT DISTINCT pmid FROM mentions WHERE concept = :concept) "
            "CROSS JOIN papers USING (pmid)"
        )
    if text is not None:
        values["text"] = search_terms(text)
        selections.append("SELECT rowid FROM paper_text(:text)")
    return " INTERSECT ".join(selections) or "SELECT place FROM papers", values


def quoted(database: sqlite3.Connection, found: Iterable[Row]) -> list[Row]:
    """Rows of evidence or findings, each with `has_pmid`, and the `marks` in its sentence."""

    @cache
    def paper(pmid: str) -> tuple[Document, bool]:
        select = "SELECT title, abstract, has_pmid FROM papers WHERE pmid = ?"
        title, abstract, has_pmid = database.execute(select, (pmid,)).fetchone()
        return Document(pmid, title, abstract), bool(has_pmid)

    papers = ((row, *paper(row["pmid"])) for row in found)
    return [with_marks(row, text) | {"has_pmid": has_pmid} for row, text, has_pmid in papers]


def with_marks(row: Row, paper: Document) -> Row:
    """A mark is the start and end of a mention in the row's sentence, and its role."""
    prefixes = {"taxon": ""} if "taxon" in row else {"subject": "subject_", "object": "object_"}
    marks = []
    for role, prefix in prefixes.items():
        location, start, end = (row[prefix + part] for part in ("location", "start", "end"))
        if (at := _place(row["sentence"], paper.text(location), start, end)) is not None:
            marks.append((at, at + end - start, role))
    return row | {"marks": sorted(marks)}


def with_concepts(
    database: sqlite3.Connection, pmid: str, sentences: Iterable[str], roles: Mapping[str, str]
) -> list[tuple[str, list[tuple[int, int, str]]]]:
    """Sentences of a paper, each with a mark for every mention of a concept that has a role."""
    texts = database.execute(
        "SELECT title, abstract FROM papers WHERE pmid = ?", (pmid,)
    ).fetchone()
    select = "SELECT location, start, end, concept FROM mentions WHERE pmid = ?"
    mentions = [row for row in database.execute(select, (pmid,)) if row["concept"] in roles]

    def marks(sentence: str) -> Iterator[tuple[int, int, str]]:
        for location, start, end, concept in mentions:
            if 0 <= (at := texts[location].find(sentence)) <= start and end <= at + len(sentence):
                yield start - at, end - at, roles[concept]

    return [(sentence, [*marks(sentence)]) for sentence in sentences]


def _place(sentence: str, text: str, start: int, end: int) -> int | None:
    """Of the places where a sentence has these words, the one with the same words around it."""
    words = text[start:end]
    before, after = text[max(0, start - _CONTEXT) : start][::-1], text[start : end + _CONTEXT]
    agreement, at = {}, -1
    while (at := sentence.find(words, at + 1)) >= 0:
        sides = (before, sentence[:at][::-1]), (after, sentence[at:])
        agreement[at] = sum(sum(takewhile(bool, map(eq, *side))) for side in sides)
    return max(agreement, key=agreement.__getitem__, default=None)
