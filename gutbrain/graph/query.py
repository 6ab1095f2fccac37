"""Evidence and claims, read from a store."""

import sqlite3
from collections.abc import Iterator
from typing import Any, Literal

from gutbrain.graph.filters import Filter, conditions

Row = dict[str, Any]
Kind = Literal["evidence", "claims"]

_ENDS = ("subject", "object")
_TRIPLE = {
    "subject": ("s.name", str),
    "predicate": ("c.predicate", str),
    "object": ("o.name", str),
}
_CONCEPTS = {
    f"{end}_{field}": (f"{end[0]}.{field}", str)
    for end in _ENDS
    for field in ("label", "uri", "id")
} | {"claim": ("c.id", str)}
_EVIDENCE_STANCE = """CASE WHEN r.retracted THEN 'retracted' WHEN r.hedged THEN 'uncertain'
    WHEN r.negated THEN 'against' ELSE 'for' END"""
_CLAIM_STANCE = """CASE WHEN pro AND contra THEN 'disputed' WHEN pro THEN 'for'
    WHEN contra THEN 'against' WHEN standing THEN 'uncertain' ELSE 'retracted' END"""

#: For each kind of row, its columns in order: the SQL that gives each, and its type.
COLUMNS: dict[Kind, dict[str, tuple[str, type]]] = {
    "evidence": {
        **_TRIPLE,
        "stance": (_EVIDENCE_STANCE, str),
        "confidence": ("r.confidence", float),
        **{flag: (f"r.{flag}", bool) for flag in ("negated", "hedged", "review", "retracted")},
        "pmid": ("r.pmid", str),
        "year": ("r.year", int),
        "sentence": ("r.sentence", str),
        **{field: (f"p.{field}", str) for field in ("title", "journal", "source")},
        **_CONCEPTS,
        **{
            f"{end}_{field}": (f"{end[0]}m.{field}", kind)
            for end in _ENDS
            for field, kind in (("text", str), ("location", str), ("start", int), ("end", int))
        },
    },
    "claims": {
        **_TRIPLE,
        "stance": (_CLAIM_STANCE, str),
        "papers_for": ("pro", int),
        "papers_against": ("contra", int),
        "papers_uncertain": ("standing - pro - contra", int),
        "papers_retracted": ("total - standing", int),
        "reviews": ("reviews", int),
        "confidence": ("best", float),
        **_CONCEPTS,
    },
}

_NAMED = "CROSS JOIN concepts s ON s.id = c.subject CROSS JOIN concepts o ON o.id = c.object"
_MENTION = """CROSS JOIN mentions {0}m ON ({0}m.pmid, {0}m.location, {0}m.start, {0}m.end)
    = (r.pmid, r.{1}_location, r.{1}_start, r.{1}_end)"""
# Each ranks within an index, in that index's order, and reads the long columns only of the rows
# that it keeps. CROSS JOIN fixes the order of the tables, which SQLite would have to guess.
_QUERIES: dict[Kind, str] = {
    "evidence": f"""
        SELECT {{columns}} FROM (
            SELECT rowid AS kept, confidence, pmid FROM evidence WHERE {{conditions}}
            ORDER BY confidence DESC, pmid, year, review, rowid LIMIT :limit
        ) AS top CROSS JOIN evidence r ON r.rowid = kept CROSS JOIN claims c ON c.id = r.claim
        CROSS JOIN papers p ON p.pmid = r.pmid {_NAMED}
        {_MENTION.format("s", "subject")} {_MENTION.format("o", "object")}
        ORDER BY top.confidence DESC, top.pmid, kept
    """,
    # A paper that both affirms and denies a claim is uncertain, so that each paper counts once.
    "claims": f"""
        SELECT {{columns}} FROM (
            SELECT claim AS kept, count(*) AS total, max(confidence) AS best,
                sum(NOT retracted) AS standing, sum(review AND NOT retracted) AS reviews,
                sum(affirmed >= :least AND denied < :least AND NOT retracted) AS pro,
                sum(denied >= :least AND affirmed < :least AND NOT retracted) AS contra
            FROM votes WHERE {{conditions}} GROUP BY claim
        ) CROSS JOIN claims c ON c.id = kept {_NAMED}
        ORDER BY pro DESC, standing DESC, best DESC, c.id LIMIT :limit
    """,
}


def rows(database: sqlite3.Connection, kind: Kind, chosen: Filter) -> Iterator[Row]:
    """Evidence comes surest first, and claims with the most papers for them first."""
    where, values = conditions(database, chosen)
    columns = COLUMNS[kind]
    query = _QUERIES[kind].format(
        columns=", ".join(sql for sql, _ in columns.values()), conditions=where
    )
    flags = [name for name, (_, type_) in columns.items() if type_ is bool]
    found = (dict(zip(columns, r, strict=True)) for r in database.execute(query, values))
    return (row | {flag: bool(row[flag]) for flag in flags} for row in found)
