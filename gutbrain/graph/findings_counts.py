"""How many studies found each taxon up, down or unchanged."""

from collections import defaultdict
from collections.abc import Iterable

from gutbrain.graph.query import Row

_NAMED = ("taxon", "rank", "disorder", "host", "site")
_IDS = ("taxon_uri", "taxon_id", "disorder_id")
VOTES = {"increased": "up", "decreased": "down", "unchanged": "unchanged"}
OUTCOMES = (*VOTES.values(), "mixed")
_TALLIES = (*OUTCOMES, *(f"reviews_{name}" for name in OUTCOMES))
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
            said.add(VOTES[row["direction"]])
    counted = [_count(first[key], papers) for key, papers in votes.items()]
    counted.sort(key=lambda r: (-r["studies"], -reviews(r), *(r[name] or "" for name in _NAMED)))
    return [row for row in counted if row["studies"] >= min_studies]


def outcome(said: set[str]) -> str:
    """One paper's. No change in one comparison does not undo a change in another."""
    changes = said - {"unchanged"} or said
    return "mixed" if len(changes) > 1 else min(changes)


def is_conflict(count: Row) -> bool:
    return bool(count["mixed"] or (count["up"] and count["down"]))


def reviews(count: Row) -> int:
    return sum(count[f"reviews_{name}"] for name in OUTCOMES)


def setting(count: Row) -> tuple[str, str, str]:
    """The disorder, host and site that a count is for."""
    return count["disorder"], count["host"] or "unknown host", count["site"] or "unknown site"


def _count(finding: Row, papers: dict[tuple[str, bool], set[str]]) -> Row:
    pmids: dict[str, list[str]] = {tally: [] for tally in _TALLIES}
    for (pmid, secondhand), said in sorted(papers.items()):
        pmids["reviews_" * secondhand + outcome(said)].append(pmid)
    row = finding | {tally: len(found) for tally, found in pmids.items()}
    row |= {f"pmids_{tally}": found for tally, found in pmids.items()}
    row["studies"] = sum(row[name] for name in OUTCOMES)
    row["conflict"] = is_conflict(row)
    return {column: row[column] for column in COLUMNS}
