"""The map of microbes against disorders: the papers behind each cell, and which cells to show."""

import sqlite3
from collections import Counter
from dataclasses import dataclass
from itertools import compress

from gutbrain.graph import findings
from gutbrain.graph.findings_counts import OUTCOMES, VOTES, is_conflict, outcome
from gutbrain.graph.query import Row

#: The last counts papers whose findings give no direction.
TALLIES = (*OUTCOMES, "undirected")
COLUMNS = ("taxon", "rank", "disorder", "papers", *TALLIES, "conflict", "taxon_id", "disorder_id")

_STANDING = "findings WHERE {} AND +pmid NOT IN (SELECT pmid FROM papers WHERE retracted)"
_PAPERS = f"SELECT disorder, count(DISTINCT pmid) FROM {_STANDING} GROUP BY disorder"
# Papers are grouped by the directions that they give, so that few rows reach Python.
_SAID = ", ".join(f"max(direction IS '{direction}') AS {vote}" for direction, vote in VOTES.items())
_QUERY = f"""
    SELECT taxon, name, rank, disorder, count, {", ".join(VOTES.values())} FROM (
        SELECT *, count(*) AS count FROM (
            SELECT taxon, disorder, {_SAID} FROM {_STANDING} GROUP BY taxon, disorder, pmid
        ) GROUP BY taxon, disorder, {", ".join(VOTES.values())}
    ) CROSS JOIN concepts ON id = taxon
"""


@dataclass(frozen=True)
class Grid:
    """Some of the taxa against some of the disorders. One of its cells stands for each."""

    taxa: list[Row]
    disorders: list[Row]
    #: By the ids of taxon and disorder.
    cells: dict[tuple[str, str], Row]
    #: Of every disorder that there is, by id.
    papers: dict[str, int]
    #: The taxa that these disorders have.
    all_taxa: int
    #: In the whole map.
    conflicts: int


def cells(database: sqlite3.Connection, chosen: findings.FindingFilter) -> list[Row]:
    """A row for each taxon and disorder, with the most papers first.

    Papers count as in `count_findings`, but once over all the hosts and sites that are chosen.
    """
    found: dict[tuple[str, str], Row] = {}
    called: dict[str, str] = {}
    for taxon, name, rank, disorder, count, *said in findings.select(database, _QUERY, chosen):
        if disorder not in called:
            called[disorder] = findings.disorder_name(database, disorder)
        if (taxon, disorder) not in found:
            names = {"taxon": name, "rank": rank, "disorder": called[disorder]}
            ids = {"taxon_id": taxon, "disorder_id": disorder}
            found[taxon, disorder] = dict.fromkeys(COLUMNS, 0) | names | ids
        cell, votes = found[taxon, disorder], set(compress(VOTES.values(), said))
        cell[outcome(votes) if votes else "undirected"] += count
        cell["papers"] += count
        cell["conflict"] = is_conflict(cell)
    return sorted(found.values(), key=lambda c: (-c["papers"], c["taxon"], c["disorder"]))


def grid(
    database: sqlite3.Connection, chosen: findings.FindingFilter, rows: slice, columns: slice
) -> Grid:
    """Disorders are ranked by their papers, and taxa by the directions that they have in those."""
    found = cells(database, chosen)
    papers = dict(map(tuple, findings.select(database, _PAPERS, chosen)))
    disorders = sorted(
        {cell["disorder_id"]: cell for cell in found}.values(),
        key=lambda cell: -papers[cell["disorder_id"]],
    )
    ids = {cell["disorder_id"] for cell in disorders[columns]}
    shown = {(c["taxon_id"], c["disorder_id"]): c for c in found if c["disorder_id"] in ids}
    directed = Counter[str]()
    for cell in shown.values():
        directed[cell["taxon_id"]] += cell["papers"] - cell["undirected"]
    by_taxon = {cell["taxon_id"]: cell for cell in shown.values()}
    taxa = [by_taxon[id] for id, _ in directed.most_common()]
    conflicts = sum(cell["conflict"] for cell in found)
    return Grid(taxa[rows], disorders[columns], shown, papers, len(taxa), conflicts)
