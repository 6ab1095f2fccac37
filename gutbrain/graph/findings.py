"""Findings, read from a store."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from gutbrain.findings.disorders import group_named
from gutbrain.findings.finding import HOSTS, SITES, Direction, Kind
from gutbrain.graph import names, sifting, store
from gutbrain.graph.filters import one_of, window
from gutbrain.graph.query import Row, named

RANKS = ("phylum", "class", "order", "family", "genus", "species")
KINDS = get_args(Kind)
#: The last stands for a finding that has none.
DIRECTIONS = (*get_args(Direction), "none")

#: Each column of a row, and the SQL that gives it.
COLUMNS = {
    "taxon": "t.name",
    "rank": "t.rank",
    "disorder": "r.disorder_name",
    **{name: f"r.{name}" for name in ("direction", "kind", "host", "site", "pmid")},
    "year": "p.year",
    "secondhand": "r.secondhand",
    "review": "p.review",
    "retracted": "p.retracted",
    "sentence": "r.sentence",
    "title": "p.title",
    "taxon_uri": "t.uri",
    "disorder_uri": "d.uri",
    "taxon_id": "t.id",
    "disorder_id": "d.id",
    "taxon_text": "substr(iif(location = 'title', title, abstract), start + 1, r.end - start)",
    **{name: f"r.{name}" for name in ("location", "start", "end")},
    "piece": sifting.PIECES["findings"],
    "verdict": sifting.verdict_of("findings"),
}
_FLAGS = ("secondhand", "review", "retracted")
# A page is chosen within an index, and only its rows are read.
_QUERY = f"""
    SELECT {", ".join(COLUMNS.values())} FROM (
        SELECT rowid AS kept FROM findings WHERE {{}}
        ORDER BY +pmid, rowid LIMIT :limit OFFSET :offset
    ) CROSS JOIN findings r ON r.rowid = kept CROSS JOIN papers p ON p.pmid = r.pmid
    CROSS JOIN concepts t ON t.id = r.taxon CROSS JOIN concepts d ON d.id = r.disorder
    ORDER BY r.pmid, location DESC, start, disorder_name
"""
_AMONG = "IN (SELECT value FROM json_each(:{}))"
_TESTS = {
    "disorder": f"disorder {_AMONG.format('disorder')}",
    "taxon": f"taxon {_AMONG.format('taxon')}",
    "rank": "+taxon IN (SELECT id FROM concepts WHERE rank = :rank)",
    "direction": "coalesce(direction, 'none') = :direction",
    **{name: f"{name} = :{name}" for name in ("host", "site", "kind", "pmid")},
}


@dataclass(frozen=True, kw_only=True)
class FindingFilter:
    """A row must meet every condition that is given. Of several names, any one will do."""

    disorder: str | Sequence[str] = ()
    taxon: str | Sequence[str] = ()
    #: A taxon also stands for the taxa below it.
    descendants: bool = False
    rank: str | None = None
    host: str | None = None
    site: str | None = None
    kind: str | None = None
    #: Also what reviews, meta-analyses and the background of studies restate.
    reviews: bool = True
    #: Also what studies report of their own.
    primary: bool = True
    direction: str | None = None
    pmid: str | None = None
    #: Only those that are `accepted`, or only the `rejected`, which are otherwise left out.
    verdict: str | None = None
    limit: int | None = None
    offset: int = 0


def read_findings(path: str | Path, chosen: FindingFilter | None = None) -> list[Row]:
    """By paper, in reading order. Those of retracted papers are among them, and flagged."""
    with store.reading(path) as database:
        return list(rows(database, chosen or FindingFilter()))


def rows(database: sqlite3.Connection, chosen: FindingFilter) -> Iterator[Row]:
    return named(select(database, _QUERY, chosen), [*COLUMNS], _FLAGS)


def count(database: sqlite3.Connection, chosen: FindingFilter) -> int:
    """The rows that there are, whatever the limit and the offset."""
    return int(select(database, "SELECT count(*) FROM findings WHERE {}", chosen).fetchone()[0])


def select(database: sqlite3.Connection, query: str, chosen: FindingFilter) -> sqlite3.Cursor:
    """Run a query of the table `findings`, with the filter's condition in place of its `{}`."""
    choices = {"rank": RANKS, "host": HOSTS, "site": SITES, "kind": KINDS, "direction": DIRECTIONS}
    values: dict[str, Any] = {"pmid": chosen.pmid, **window(chosen.limit, chosen.offset)}
    values |= {name: one_of(known, name, getattr(chosen, name)) for name, known in choices.items()}
    if disorders := _listed(chosen.disorder):
        values["disorder"] = json.dumps([id for d in disorders for id in _disorders(database, d)])
    if taxa := [id for name in _listed(chosen.taxon) for id in names.resolve(database, name)]:
        below = names.descendants(database, taxa) if chosen.descendants else []
        values["taxon"] = json.dumps(taxa + below)
    tests = [test for name, test in _TESTS.items() if values.get(name) is not None]
    tests += ["NOT secondhand"] * (not chosen.reviews) + ["secondhand"] * (not chosen.primary)
    where = " AND ".join(["true", *tests])
    return database.execute(sifting.only(chosen.verdict) + query.format(where), values)


def disorder(database: sqlite3.Connection, name: str) -> Row:
    """The id of the disorder that a name stands for, if any, and what the findings call it."""
    id = next(iter(_disorders(database, name)), None)
    return {"id": id, "name": (id and disorder_name(database, id)) or name}


def disorder_name(database: sqlite3.Connection, id: str) -> str:
    """That of its group, which may not be the name of its concept."""
    query = f"""SELECT disorder_name FROM {sifting.with_rejected("findings")} WHERE disorder = :id
        UNION ALL SELECT name FROM concepts WHERE id = :id LIMIT 1"""
    return str(database.execute(query, {"id": id}).fetchone()[0])


def role(database: sqlite3.Connection, id: str) -> str | None:
    """`taxon` or `disorder`, if any finding has the concept as that."""
    query = "SELECT 1 FROM findings WHERE {} = ?"
    roles = ("taxon", "disorder")
    return next((r for r in roles if database.execute(query.format(r), (id,)).fetchone()), None)


def _listed(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def _disorders(database: sqlite3.Connection, name: str) -> list[str]:
    """A variant, such as "MDD", stands for its whole group."""
    if group := group_named(name):
        every = sifting.with_rejected("findings")
        query = f"SELECT disorder FROM {every} WHERE disorder_name = ? LIMIT 1"
        return [row[0] for row in database.execute(query, (group.name,))]
    return names.resolve(database, name)
