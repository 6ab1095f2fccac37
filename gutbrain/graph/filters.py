"""What a query asks for, and the SQL that selects it."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from gutbrain.errors import UsageError
from gutbrain.formats.fields import parse_pmid
from gutbrain.formats.source import Malformed
from gutbrain.graph import names
from gutbrain.schema import LABELS, PREDICATES

STANCES = ("for", "against", "disputed", "uncertain", "retracted")

_MAX_INTEGER = 2**62 - 1  # So that SQLite can add a limit to an offset.
_WORD = re.compile(r"[^\W_]+")
_OF_CLAIMS = {
    "predicate": "predicate = :predicate",
    "claim": "id = :claim",
    "pmid": "id IN (SELECT claim FROM votes WHERE pmid = :pmid)",
}
_OF_ROWS = {
    "year_from": "year >= :year_from",
    "year_to": "year <= :year_to",
    "pmid": "pmid = :pmid",
    # The + keeps SQLite from trying every paper found against every claim.
    "text": "+pmid IN (SELECT pmid FROM paper_text(:text) t JOIN papers ON place = t.rowid)",
}


@dataclass(frozen=True, kw_only=True)
class Filter:
    """A row must meet every condition that is given. A concept is a name, a synonym or an id."""

    #: At either end. Of two, one at each end.
    concept: str | Sequence[str] = ()
    subject: str | None = None
    object: str | None = None
    #: A taxon also stands for the taxa below it.
    descendants: bool = False
    #: At either end, or at the other end from `concept`, `subject` or `object`.
    label: str | None = None
    predicate: str | None = None
    year_from: int | None = None
    year_to: int | None = None
    min_confidence: float = 0.0
    reviews: bool = True
    #: Words, or phrases in double quotes, that the title or the abstract must all have.
    text: str | None = None
    pmid: str | None = None
    #: A claim's id.
    claim: str | None = None
    #: The row's own, so `disputed` keeps only claims.
    stance: str | None = None
    #: Only the evidence that is `accepted`, or only the `rejected`, which is otherwise left out.
    verdict: str | None = None
    limit: int | None = None
    #: Rows to skip.
    offset: int = 0


def conditions(database: sqlite3.Connection, chosen: Filter) -> tuple[str, dict[str, Any]]:
    """A condition on a row of evidence or of votes, and its named values."""
    _check(chosen)
    values = vars(chosen) | {
        **window(chosen.limit, chosen.offset),
        "least": chosen.min_confidence,
        "stance": one_of(STANCES, "stance", chosen.stance),
        "label": one_of(LABELS, "label", chosen.label),
        "predicate": one_of(PREDICATES, "predicate", chosen.predicate),
        "text": None if chosen.text is None else search_terms(chosen.text),
        "pmid": None if chosen.pmid is None else paper_id(database, chosen.pmid),
    }

    def given(tests: dict[str, str]) -> list[str]:
        return [sql for name, sql in tests.items() if values[name] is not None]

    parts = ["confidence >= :least"]
    if of_claims := " AND ".join([*_ends(database, chosen, values), *given(_OF_CLAIMS)]):
        parts.append(f"claim IN (SELECT id FROM claims c WHERE {of_claims})")
    parts += given(_OF_ROWS) + ([] if chosen.reviews else ["NOT review"])
    return " AND ".join(parts), values


def _check(chosen: Filter) -> None:
    check_confidence(chosen.min_confidence)
    years = [year for year in (chosen.year_from, chosen.year_to) if year is not None]
    if years != sorted(years) or not all(0 <= year <= 9999 for year in years):
        raise UsageError(f"not a period of years: {' to '.join(map(str, years))}")


def window(limit: int | None, offset: int) -> dict[str, int]:
    """The values for `LIMIT :limit OFFSET :offset`."""
    for name, number in (("a limit", limit or 0), ("an offset", offset)):
        if number < 0:
            raise UsageError(f"{name} cannot be negative, as {number} is")
    most = -1 if limit is None else min(limit, _MAX_INTEGER)
    return {"limit": most, "offset": min(offset, _MAX_INTEGER)}


def paper_id(database: sqlite3.Connection, given: str) -> str:
    """A stored id as it is, and otherwise the PMID that it spells, as in "PMID: 123"."""
    if database.execute("SELECT 1 FROM papers WHERE pmid = ?", (given,)).fetchone():
        return given
    try:
        return parse_pmid(given) or given
    except Malformed as error:
        raise UsageError(str(error)) from error


def check_confidence(confidence: float) -> None:
    if not 0 <= confidence <= 1:
        raise UsageError(f"a confidence lies between 0 and 1, which {confidence} does not")


def _ends(database: sqlite3.Connection, chosen: Filter, values: dict[str, Any]) -> Iterator[str]:
    """Conditions on the claim's subject and object. Their ids are added to `values`."""

    def among(name: str) -> str:
        ids = names.resolve(database, name)
        ids += names.descendants(database, ids) if chosen.descendants else []
        key = f"ids{len(values)}"
        values[key] = json.dumps(ids)
        return f"{{}} IN (SELECT value FROM json_each(:{key}))"

    wanted = [chosen.concept] if isinstance(chosen.concept, str) else chosen.concept
    fixed = {"c.subject": chosen.subject, "c.object": chosen.object}
    loose = [*map(among, wanted)]
    if chosen.label is not None:
        loose.append("(SELECT label FROM concepts WHERE id = {}) = :label")
    free = [end for end, name in fixed.items() if name is None]
    if len(loose) > len(free):
        raise UsageError("a claim has two ends, so give at most two concepts and labels in all")
    yield from (among(name).format(end) for end, name in fixed.items() if name is not None)
    if loose:
        ways = (" AND ".join(map(str.format, loose, ends)) for ends in permutations(free))
        yield f"({' OR '.join(ways)})"


def one_of(known: Sequence[str], what: str, given: str | None) -> str | None:
    if given is None:
        return None
    for name in known:
        if names.key(name) == names.key(given):
            return name
    raise UsageError(f"unknown {what} {given!r}; choose from {', '.join(known)}")


def search_terms(text: str) -> str:
    """Each term in quotes, since FTS5 would read `IL-6` or `NOT` as its own syntax."""
    terms = (phrase or word for phrase, word in re.findall(r'"([^"]*)"|([^\s"]+)', text))
    if quoted := [f'"{" ".join(words)}"' for term in terms if (words := _WORD.findall(term))]:
        return " ".join(quoted)
    raise UsageError(f"there is no word to search for in {text!r}")
