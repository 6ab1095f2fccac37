"""From what a user types to the concepts of a store."""

import difflib
import logging
import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from typing import Any

from gutbrain.graph.errors import NotFound
from gutbrain.text.words import INLINE_TAG

log = logging.getLogger(__name__)

_SUGGESTIONS = 5
# With min(), SQLite takes the other columns from the row that has the least value.
_STARTING = """
    SELECT id, c.name, label, rank, uri, papers, matched FROM (
        SELECT concept, name AS matched, min(length(key)) AS letters, key = :key AS exact
        FROM names WHERE instr(' ' || key, ' ' || :key) GROUP BY +concept
    ) CROSS JOIN concepts c ON id = concept
    ORDER BY exact AND papers DESC, papers DESC, letters, id LIMIT :limit OFFSET :offset
"""


def key(name: str) -> str:
    """Letter case, accents, punctuation and inline tags do not tell names apart."""
    plain = unicodedata.normalize("NFKD", INLINE_TAG.sub("", name)).casefold()
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"['’\u0300-\u036f]", "", plain)))


def resolve(database: sqlite3.Connection, name: str) -> list[str]:
    """The ids of the concepts with this id, name or synonym, the most mentioned first."""
    found = database.execute(
        "SELECT id, name, papers FROM concepts "
        "WHERE id = ? OR id IN (SELECT concept FROM names WHERE key = ?) ORDER BY papers DESC, id",
        (name, key(name)),
    ).fetchall()
    if not found:
        close = ", ".join(map(repr, suggestions(database, name)))
        hint = f"did you mean {close}?" if close else "--text searches the abstracts for any words"
        raise NotFound(f"no concept in this store is called {name!r}; {hint}")
    if len(mentioned := [row for row in found if row["papers"]]) > 1:
        meanings = ", ".join(f"{row['name']!r} ({row['id']})" for row in mentioned)
        log.info("%r stands for %d concepts: %s.", name, len(mentioned), meanings)
    return [row["id"] for row in found]


def descendants(database: sqlite3.Connection, ids: Iterable[str]) -> list[str]:
    """The taxa in the store that lie below any of these."""
    query = "SELECT concept FROM lineage WHERE ancestor = ?"
    return [row[0] for id in ids for row in database.execute(query, (id,))]


def search(
    database: sqlite3.Connection, start: str, limit: int | None = None, offset: int = 0
) -> list[dict[str, Any]]:
    """The concepts with a name or synonym, `matched`, in which a word starts so.

    Those with just this name come first, and then the most mentioned.
    """
    values = {"key": key(start), "limit": -1 if limit is None else limit, "offset": offset}
    found = [*map(dict, database.execute(_STARTING, values))] if values["key"] else []
    for row in found:
        if f" {values['key']}" in f" {key(row['name'])}":
            row["matched"] = row["name"]
    return found


def suggestions(database: sqlite3.Connection, name: str) -> list[str]:
    """Names that are spelled much like this one, and then names with a word that starts so."""
    if not (wanted := key(name)):
        return []
    query = "SELECT key, n.name, concept, papers FROM names n JOIN concepts ON id = concept WHERE "
    alike = database.execute(
        query + "length(key) BETWEEN ? AND ?", (len(wanted) - 2, len(wanted) + 2)
    ).fetchall()
    close = set(difflib.get_close_matches(wanted, {row["key"] for row in alike}, 3, 0.8))
    rows = sorted((row for row in alike if row["key"] in close), key=lambda row: -row["papers"])
    rows += database.execute(
        query + "instr(' ' || key, ?) ORDER BY papers DESC, length(key) LIMIT 200", (f" {wanted}",)
    )
    by_concept: dict[str, str] = {}
    for row in rows:
        by_concept.setdefault(row["concept"], row["name"])
    return list(dict.fromkeys(by_concept.values()))[:_SUGGESTIONS]
