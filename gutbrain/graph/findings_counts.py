"""How many studies found each taxon up, down or unchanged."""

from collections import defaultdict
from collections.abc import Iterable

from gutbrain.graph.query import Row

_NAMED = ("taxon", "rank", "disorder", "host", "site")
_IDS = ("taxon_uri", "taxon_id", "disorder_id")
_VOTES = {"increased": "up", "decreased": "down", "unchanged": "unchanged"}
_OUTCOMES = (*_VOTES.values(), "mixed")
_TALLIES = (*_OUTCOMES, *(f"reviews_{outcome}" for outcome in _OUTCOMES))
COLUMNS = (*_NAMED, "studies", *_TALLIES, "conflict", *(f"pmids_{t}" for t in _TALLIES), *_IDS)


def count_findings(findings: Iterable[Row], min_studies: int = 0) -> list[Row]:
    """A row for each taxon, disorder, host and site, with the most primary studies first.

    Only findings with a direction count, and never those of a retracted paper. A paper counts
    once: as `mixed` if it has the taxon both up and down. What it restates from others counts
    among the reviews.
    """
    votes: dict[tuple[object, ...], dict[tuple[str, bool], set[str]]] = defaultdict(dict)
    first: dict[tuple[object, ...], Row] = {}
    for row in findings:
        if row["direction"] and not row["retracted"]:
            key = row["taxon_id"], row["disorder_id"], row["host"], row["site"]
            first.setdefault(key, row)
            said = votes[key].setdefault((row["pmid"], row["secondhand"]), set())
            said.add(_VOTES[row["direction"]])
    counted = [_count(first[key], papers) for key, papers in votes.items()]
    counted.sort(key=lambda r: (-r["studies"], -reviews(r), *(r[name] or "" for name in _NAMED)))
    return [row for row in counted if row["studies"] >= min_studies]


def reviews(count: Row) -> int:
    return sum(count[f"reviews_{outcome}"] for outcome in _OUTCOMES)


def setting(count: Row) -> tuple[str, str, str]:
    """The disorder, host and site that a count is for."""
    return count["disorder"], count["host"] or "unknown host", count["site"] or "unknown site"


def _count(finding: Row, papers: dict[tuple[str, bool], set[str]]) -> Row:
    pmids: dict[str, list[str]] = {tally: [] for tally in _TALLIES}
    for (pmid, secondhand), said in sorted(papers.items()):
        # No change in one comparison does not undo a change in another.
        changes = said - {"unchanged"} or said
        outcome = "mixed" if len(changes) > 1 else min(changes)
        pmids[f"reviews_{outcome}" if secondhand else outcome].append(pmid)
    row = finding | {tally: len(found) for tally, found in pmids.items()}
    row |= {f"pmids_{tally}": found for tally, found in pmids.items()}
    row["studies"] = sum(row[outcome] for outcome in _OUTCOMES)
    row["conflict"] = bool(row["mixed"] or (row["up"] and row["down"]))
    return {column: row[column] for column in COLUMNS}
