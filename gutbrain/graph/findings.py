"""Findings, read from a store."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from gutbrain.errors import UsageError
from gutbrain.findings.disorders import group_named
from gutbrain.findings.finding import HOSTS, SITES, Kind
from gutbrain.graph import names, store
from gutbrain.graph.query import Row

RANKS = ("phylum", "class", "order", "family", "genus", "species")

#: Each column of a row, and the SQL that gives it.
COLUMNS = {
    "taxon": "t.name",
    "rank": "t.rank",
    "disorder": "f.disorder_name",
    **{name: f"f.{name}" for name in ("direction", "kind", "host", "site", "pmid")},
    "year": "p.year",
    "secondhand": "f.secondhand",
    "review": "p.review",
    "retracted": "p.retracted",
    "sentence": "f.sentence",
    "title": "p.title",
    "taxon_uri": "t.uri",
    "disorder_uri": "d.uri",
    "taxon_id": "t.id",
    "disorder_id": "d.id",
    "taxon_text": "substr(iif(location = 'title', title, abstract), start + 1, f.end - start)",
    **{name: f"f.{name}" for name in ("location", "start", "end")},
}
_FLAGS = ("secondhand", "review", "retracted")
_QUERY = f"""
    SELECT {", ".join(COLUMNS.values())} FROM findings f JOIN papers p ON p.pmid = f.pmid
    JOIN concepts t ON t.id = f.taxon JOIN concepts d ON d.id = f.disorder WHERE {{}}
    ORDER BY f.pmid, location DESC, start, f.disorder_name
"""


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


def read_findings(path: str | Path, chosen: FindingFilter | None = None) -> list[Row]:
    """By paper, in reading order. Those of retracted papers are among them, and flagged."""
    with store.reading(path) as database:
        allowed = dict(_allowed(database, chosen or FindingFilter()))
        tests = (f"{column} IN (SELECT value FROM json_each(?))" for column in allowed)
        query = _QUERY.format(" AND ".join(["true", *tests]))
        found = database.execute(query, [*map(json.dumps, allowed.values())])
        rows = (dict(zip(COLUMNS, row, strict=True)) for row in found)
        return [row | {flag: bool(row[flag]) for flag in _FLAGS} for row in rows]


def _allowed(
    database: sqlite3.Connection, chosen: FindingFilter
) -> Iterator[tuple[str, Sequence[object]]]:
    """Columns, and the values that each may have."""
    for name, known in (
        ("rank", RANKS),
        ("host", HOSTS),
        ("site", SITES),
        ("kind", get_args(Kind)),
    ):
        if (given := getattr(chosen, name)) is not None:
            values = [value for value in known if names.key(value) == names.key(given)]
            if not values:
                raise UsageError(f"unknown {name} {given!r}; choose from {', '.join(known)}")
            yield COLUMNS[name], values
    if disorders := _listed(chosen.disorder):
        yield "f.disorder", [id for name in disorders for id in _disorders(database, name)]
    if taxa := [id for name in _listed(chosen.taxon) for id in names.resolve(database, name)]:
        yield "f.taxon", taxa + (names.descendants(database, taxa) if chosen.descendants else [])
    if not chosen.reviews:
        yield COLUMNS["secondhand"], [0]


def _listed(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def _disorders(database: sqlite3.Connection, name: str) -> list[str]:
    """A variant, such as "MDD", stands for its whole group."""
    if group := group_named(name):
        query = "SELECT DISTINCT disorder FROM findings WHERE disorder_name = ?"
        return [row[0] for row in database.execute(query, (group.name,))]
    return names.resolve(database, name)
