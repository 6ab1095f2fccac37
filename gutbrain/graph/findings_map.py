"""The map of microbes against disorders: the papers behind each cell, and which cells to show."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from gutbrain.graph import findings
from gutbrain.graph.findings_counts import OUTCOMES, VOTES, is_conflict, outcome
from gutbrain.graph.query import Row

#: The last counts papers whose findings give no direction.
TALLIES = (*OUTCOMES, "undirected")
COLUMNS = ("taxon", "rank", "disorder", "papers", *TALLIES, "conflict", "taxon_id", "disorder_id")

# Papers are grouped by the directions that they give, so that few rows reach Python.
_SAID = ", ".join(f"max(direction IS '{direction}') AS {vote}" for direction, vote in VOTES.items())
_QUERY = f"""
    SELECT taxon, name, rank, disorder, count, {", ".join(VOTES.values())} FROM (
        SELECT *, count(*) AS count FROM (
            SELECT taxon, disorder, {_SAID} FROM findings
            WHERE {{}} AND +pmid NOT IN (SELECT pmid FROM papers WHERE retracted)
            GROUP BY taxon, disorder, pmid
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
    #: The taxa that these disorders have, and the disorders that there are.
    all_taxa: int
    all_disorders: int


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


def grid(found: Sequence[Row], rows: slice, columns: slice) -> Grid:
    """Taxa and disorders are ranked by their papers: first those that give a direction."""
    disorders = _ranked(found, "disorder_id")
    shown = {cell["disorder_id"] for cell in disorders[columns]}
    found = [cell for cell in found if cell["disorder_id"] in shown]
    taxa = _ranked(found, "taxon_id")
    by_ids = {(cell["taxon_id"], cell["disorder_id"]): cell for cell in found}
    return Grid(taxa[rows], disorders[columns], by_ids, len(taxa), len(disorders))


def _ranked(found: Sequence[Row], key: str) -> list[Row]:
    papers, undirected = Counter[str](), Counter[str]()
    for cell in found:
        papers[cell[key]] += cell["papers"]
        undirected[cell[key]] += cell["undirected"]
    distinct = {cell[key]: cell for cell in found}
    ids = sorted(distinct, key=lambda id: (undirected[id] - papers[id], -papers[id]))
    return [distinct[id] for id in ids]
