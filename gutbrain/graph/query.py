"""Evidence and claims, read from a store."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from gutbrain.graph import sifting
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
        "piece": (sifting.PIECES["evidence"], str),
        "verdict": (sifting.verdict_of("evidence"), str),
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
# Each reads only an index, in that index's order.
_MATCHES: dict[Kind, str] = {
    "evidence": f"""
        SELECT rowid AS kept FROM evidence r
        WHERE {{conditions}} AND (:stance IS NULL OR {_EVIDENCE_STANCE} = :stance)
    """,
    # A paper that both affirms and denies a claim is uncertain, so that each paper counts once.
    "claims": f"""
        SELECT claim AS kept, count(*) AS total, max(confidence) AS best,
            sum(NOT retracted) AS standing, sum(review AND NOT retracted) AS reviews,
            sum(affirmed >= :least AND denied < :least AND NOT retracted) AS pro,
            sum(denied >= :least AND affirmed < :least AND NOT retracted) AS contra
        FROM votes WHERE {{conditions}}
        GROUP BY claim HAVING :stance IS NULL OR {_CLAIM_STANCE} = :stance
    """,
}
_WINDOW = "LIMIT :limit OFFSET :offset"
_BEST_SUPPORTED = "ORDER BY pro DESC, standing DESC, best DESC, kept"
# Each reads the long columns only of the rows that it keeps. CROSS JOIN fixes the order of the
# tables, which SQLite would have to guess, and so keeps the ranking: sorting whole rows of
# evidence again would take seconds before the first one came.
_QUERIES: dict[Kind, str] = {
    "evidence": f"""
        SELECT {{columns}} FROM (
            {_MATCHES["evidence"]} ORDER BY confidence DESC, pmid, year, review, rowid {_WINDOW}
        ) CROSS JOIN evidence r ON r.rowid = kept CROSS JOIN claims c ON c.id = r.claim
        CROSS JOIN papers p ON p.pmid = r.pmid {_NAMED} {sifting.MENTIONS}
    """,
    "claims": f"""
        SELECT {{columns}} FROM (
            SELECT *, count(*) OVER () AS matches FROM ({_MATCHES["claims"]})
            {_BEST_SUPPORTED} {_WINDOW}
        ) CROSS JOIN claims c ON c.id = kept {_NAMED}
    """,
}


def rows(database: sqlite3.Connection, kind: Kind, chosen: Filter) -> Iterator[Row]:
    """Evidence comes surest first, and claims with the most papers for them first."""
    return _rows(database, kind, chosen, COLUMNS[kind])


def page(database: sqlite3.Connection, kind: Kind, chosen: Filter) -> tuple[list[Row], int]:
    """The rows, and how many there are without the limit and the offset."""
    # Ranking claims counts them on the way, which saves a second pass over their votes.
    counted = {"matches": ("matches" if kind == "claims" else "NULL", int)}
    found = list(_rows(database, kind, chosen, COLUMNS[kind] | counted))
    totals = {row.pop("matches") for row in found} - {None}
    query = f"SELECT count(*) FROM ({_MATCHES[kind]})"
    return found, totals.pop() if totals else _select(database, query, chosen).fetchone()[0]


def _rows(
    database: sqlite3.Connection, kind: Kind, chosen: Filter, columns: dict[str, tuple[str, type]]
) -> Iterator[Row]:
    query = _QUERIES[kind].replace("{columns}", ", ".join(sql for sql, _ in columns.values()))
    flags = [name for name, (_, type_) in columns.items() if type_ is bool]
    return named(_select(database, query, chosen), [*columns], flags)


def named(found: sqlite3.Cursor, columns: Sequence[str], flags: Sequence[str]) -> Iterator[Row]:
    for values in found:
        row = dict(zip(columns, values, strict=True))
        for flag in flags:
            row[flag] = bool(row[flag])
        yield row


def _select(database: sqlite3.Connection, query: str, chosen: Filter) -> sqlite3.Cursor:
    where, values = conditions(database, chosen)
    return database.execute(sifting.only(chosen.verdict) + query.format(conditions=where), values)
