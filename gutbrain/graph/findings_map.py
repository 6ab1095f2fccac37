"""The map of microbes against disorders: the papers behind each cell, and which cells to show."""

import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, partial

from gutbrain.graph import findings
from gutbrain.graph.findings_counts import OUTCOMES, VOTES, is_conflict, outcome
from gutbrain.graph.query import Row

#: The last counts papers whose findings give no direction.
TALLIES = (*OUTCOMES, "undirected")
COLUMNS = ("taxon", "rank", "disorder", "papers", *TALLIES, "conflict", "taxon_id", "disorder_id")

# One pass over an index, in its order. Grouping by paper too would make SQLite sort every row.
_APART = "\x1f"
_PMIDS = f"group_concat(pmid, '{_APART}')"
_QUERY = f"""
    SELECT name, rank, cell.* FROM (
        SELECT taxon, disorder, {_PMIDS},
            {", ".join(f"{_PMIDS} FILTER (WHERE direction = '{name}')" for name in VOTES)}
        FROM findings WHERE {{}} AND +pmid NOT IN (SELECT pmid FROM papers WHERE retracted)
        GROUP BY taxon, disorder
    ) AS cell CROSS JOIN concepts ON id = taxon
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
    return _counted(database, chosen)[0]


def grid(
    database: sqlite3.Connection, chosen: findings.FindingFilter, rows: slice, columns: slice
) -> Grid:
    """Disorders are ranked by their papers, and taxa by the directions that they have in those."""
    found, papers = _counted(database, chosen)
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


def _counted(
    database: sqlite3.Connection, chosen: findings.FindingFilter
) -> tuple[list[Row], dict[str, int]]:
    """The cells, and each disorder's papers."""
    found, papers = [], defaultdict[str, set[str]](set)
    called = cache(partial(findings.disorder_name, database))
    blank: Row = dict.fromkeys(COLUMNS, 0)
    for name, rank, taxon, disorder, every, *voters in findings.select(database, _QUERY, chosen):
        papers[disorder] |= (pmids := set(every.split(_APART)))
        said = defaultdict(set)
        for vote, joined in zip(VOTES.values(), voters, strict=True):
            for pmid in joined.split(_APART) if joined else ():
                said[pmid].add(vote)
        cell = blank.copy()
        cell.update(taxon=name, rank=rank, taxon_id=taxon, disorder_id=disorder)
        cell.update(disorder=called(disorder), papers=len(pmids), undirected=len(pmids) - len(said))
        for votes in said.values():
            cell[outcome(votes)] += 1
        cell["conflict"] = is_conflict(cell)
        found.append(cell)
    found.sort(key=lambda cell: (-cell["papers"], cell["taxon"], cell["disorder"]))
    return found, {id: len(pmids) for id, pmids in papers.items()}
