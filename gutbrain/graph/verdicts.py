"""The user's verdicts on pieces of evidence and on findings. See `verdicts.sql`."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from gutbrain.graph import sifting
from gutbrain.graph.errors import NotFound
from gutbrain.graph.filters import window
from gutbrain.graph.query import Row, named
from gutbrain.graph.sifting import Verdict

_STORED = ("pmid", "piece", "verdict", "given", "statement", "sentence")
#: `applies` is false while the store has no row with that PMID and piece.
COLUMNS = (*_STORED, "applies")

_STATEMENTS = {
    "evidence": ("printf('%s > %s > %s', sm.text, predicate, om.text)", sifting.MENTIONS),
    "findings": (
        "printf('%s > %s > %s', taxon_name, coalesce(direction, kind), disorder_name)",
        "",
    ),
}
#: The statement and the sentence of the row with the PMID and the piece of `v`.
_JUDGED = " UNION ALL ".join(
    f"""SELECT {statement}, sentence FROM {place} r {joins}
    WHERE r.pmid = {{0}}pmid AND {sifting.PIECES[table]} = {{0}}piece"""
    for table, (statement, joins) in _STATEMENTS.items()
    for place in (table, f"rejected_{table}")
)
_KEEP = f"INSERT OR REPLACE INTO verdicts VALUES ({', '.join('?' * len(_STORED))})"


def give(database: sqlite3.Connection, pmid: str, piece: str, verdict: Verdict | None) -> None:
    """None takes a verdict back. Call in a transaction."""
    key = {"pmid": pmid, "piece": piece}
    judged = database.execute(_JUDGED.format(":"), key).fetchone()
    earlier = database.execute("DELETE FROM verdicts WHERE pmid = :pmid AND piece = :piece", key)
    if not judged and (verdict or not earlier.rowcount):
        raise NotFound(f"paper {pmid} has no evidence or finding at {piece!r}")
    if verdict is not None:
        sifting.check(verdict)
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        database.execute(_KEEP, (pmid, piece, verdict, now, *judged))
    sifting.sift(database, pmid)


def adopt(database: sqlite3.Connection, others: Iterable[Row]) -> int:
    """Of two verdicts on one piece the later stays. Call in a transaction."""
    query = "SELECT 1 FROM verdicts WHERE pmid = :pmid AND piece = :piece AND given >= :given"
    new = [row for row in others if not database.execute(query, row).fetchone()]
    database.executemany(_KEEP, ([row[name] for name in _STORED] for row in new))
    for pmid in {row["pmid"] for row in new}:
        sifting.sift(database, pmid)
    return len(new)


def rows(database: sqlite3.Connection, limit: int | None = None, offset: int = 0) -> Iterator[Row]:
    """The latest first."""
    query = f"""SELECT *, EXISTS ({_JUDGED.format("v.")}) FROM (
        SELECT * FROM verdicts ORDER BY given DESC, pmid, piece LIMIT :limit OFFSET :offset
    ) v ORDER BY given DESC, pmid, piece"""
    return named(database.execute(query, window(limit, offset)), COLUMNS, ["applies"])


def count(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT count(*) FROM verdicts").fetchone()[0])
