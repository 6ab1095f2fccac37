"""Setting a paper's rejected rows aside, and counting the rest. Call in a transaction."""

import sqlite3
from typing import Literal, get_args

from gutbrain.errors import UsageError

Verdict = Literal["accepted", "rejected"]

#: For each table that can be judged, the SQL that names its row `r` within the paper.
PIECES = {
    "evidence": """printf('%s:%d-%d %s %s:%d-%d', r.subject_location, r.subject_start,
        r.subject_end, r.predicate, r.object_location, r.object_start, r.object_end)""",
    "findings": """printf('%s:%d-%d %s in %s', r.location, r.start, r.end,
        coalesce(r.direction, r.kind), r.disorder_name)""",
}
_READING_ORDER = {
    "evidence": """subject_location DESC, subject_start, subject_end,
        object_location DESC, object_start, object_end, predicate""",
    "findings": "location DESC, start, disorder_name",
}
#: Joins the two mentions of the evidence `r`, as `sm` and `om`.
MENTIONS = " ".join(
    f"""CROSS JOIN mentions {end[0]}m
    ON ({end[0]}m.pmid, {end[0]}m.location, {end[0]}m.start, {end[0]}m.end)
        = (r.pmid, r.{end}_location, r.{end}_start, r.{end}_end)"""
    for end in ("subject", "object")
)
_CLAIMS = f"SELECT claim, sm.concept, predicate, om.concept FROM evidence r {MENTIONS}"
_VOTES = """
    SELECT claim, pmid, max(confidence), max(iif(hedged OR negated, -1, confidence)),
        max(iif(hedged OR NOT negated, -1, confidence)), year, review, retracted
    FROM evidence WHERE {} GROUP BY pmid, claim
"""


def verdict_of(table: str) -> str:
    """The SQL that gives the verdict on the row `r`, or null."""
    return f"(SELECT verdict FROM verdicts v WHERE v.pmid = r.pmid AND v.piece = {PIECES[table]})"


def with_rejected(table: str) -> str:
    return f"(SELECT * FROM {table} UNION ALL SELECT * FROM rejected_{table})"


def only(verdict: str | None) -> str:
    """A WITH clause under which the tables hold just what has this verdict, if one is given."""
    if verdict is None:
        return ""
    check(verdict)
    tables = (
        f"{table} AS (SELECT rowid, * FROM rejected_{table})"
        if verdict == "rejected"
        else f"""{table} AS MATERIALIZED (SELECT r.rowid, r.* FROM verdicts v
            CROSS JOIN main.{table} r ON r.pmid = v.pmid AND {piece} = v.piece)"""
        for table, piece in PIECES.items()
    )
    return f"""WITH {", ".join(tables)},
        claims (id, subject, predicate, object) AS ({_CLAIMS} GROUP BY claim),
        votes (claim, pmid, confidence, affirmed, denied, year, review, retracted)
            AS ({_VOTES.format("true")})
    """


def check(verdict: str) -> None:
    if verdict not in get_args(Verdict):
        raise UsageError(f"a verdict is accepted or rejected, not {verdict!r}")


def sift(database: sqlite3.Connection, pmid: str) -> None:
    """Put each of the paper's rows where its verdict says, and take the paper's votes again."""
    for table in PIECES:
        _sort(database, table, pmid)
    withdraw(database, pmid)
    database.execute(f"INSERT OR IGNORE INTO claims {_CLAIMS} WHERE r.pmid = ?", (pmid,))
    database.execute(f"INSERT INTO votes {_VOTES.format('pmid = ?')}", (pmid,))


def withdraw(database: sqlite3.Connection, pmid: str) -> None:
    """Remove the paper's votes, and the claims that no other paper has."""
    claims = database.execute("SELECT claim FROM votes WHERE pmid = ?", (pmid,)).fetchall()
    database.execute("DELETE FROM votes WHERE pmid = ?", (pmid,))
    database.executemany(
        "DELETE FROM claims WHERE id = ? AND NOT EXISTS (SELECT 1 FROM votes WHERE claim = id)",
        claims,
    )


def _sort(database: sqlite3.Connection, table: str, pmid: str) -> None:
    """All rows are written again, so that one that comes back has its old place among equals."""
    query = f"""SELECT 1 FROM verdicts WHERE pmid = :pmid
        UNION ALL SELECT 1 FROM rejected_{table} WHERE pmid = :pmid"""
    if not database.execute(query, {"pmid": pmid}).fetchone():
        return
    query = f"""SELECT {verdict_of(table)}, * FROM {with_rejected(table)} r
        WHERE pmid = ? ORDER BY {_READING_ORDER[table]}"""
    rows = database.execute(query, (pmid,)).fetchall()
    for place in (table, f"rejected_{table}"):
        database.execute(f"DELETE FROM {place} WHERE pmid = ?", (pmid,))
    for verdict, *row in rows:
        place = f"rejected_{table}" if verdict == "rejected" else table
        database.execute(f"INSERT INTO {place} VALUES ({', '.join('?' * len(row))})", row)
