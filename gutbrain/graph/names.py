"""From what a user types to the concepts of a store."""

import difflib
import json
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
_ANY_WORD = "instr(key, :key) AND instr(' ' || key, ' ' || :key)"
#: For a start of one or two letters, which some word of most long names has.
_FIRST_WORD = "key BETWEEN :key AND :key || char(0x10FFFF)"
# With min(), SQLite takes the other columns from the row that has the least value.
_STARTING = """
    SELECT id, c.name, label, rank, uri, papers, matched FROM (
        SELECT concept, name AS matched, min(length(key)) AS letters, key = :key AS exact
        FROM names WHERE {} GROUP BY +concept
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
        hint = f"did you mean {close}?" if close else "the text filter (--text) finds any words"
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
    wanted = key(start)
    values = {"key": wanted, "limit": -1 if limit is None else limit, "offset": offset}
    query = _STARTING.format(_ANY_WORD if len(wanted) > 2 else _FIRST_WORD)
    found = [*map(dict, database.execute(query, values))] if wanted else []
    for row in found:
        if f" {wanted}" in f" {key(row['name'])}":
            row["matched"] = row["name"]
    return found


def suggestions(database: sqlite3.Connection, name: str) -> list[str]:
    """Names that are spelled much like this one, and then names with a word that starts so."""
    starting = (row["matched"] for row in search(database, name, _SUGGESTIONS))
    return list(dict.fromkeys([*alike(database, name), *starting]))[:_SUGGESTIONS]


def alike(database: sqlite3.Connection, name: str) -> list[str]:
    """Names that are spelled much like this one, those of the most mentioned concepts first."""
    wanted = key(name)
    third = len(wanted) // 3
    # Two slips leave one of the thirds whole.
    thirds = wanted[:third], wanted[third : 2 * third], wanted[2 * third :]
    keys = database.execute(
        "SELECT DISTINCT key FROM names WHERE length(key) BETWEEN ? AND ? "
        "AND (instr(key, ?) OR instr(key, ?) OR instr(key, ?))",
        (len(wanted) - 2, len(wanted) + 2, *thirds),
    )
    close = difflib.get_close_matches(wanted, [row[0] for row in keys], 3, 0.8)
    found = database.execute(
        "SELECT min(n.name) FROM names n JOIN concepts ON id = concept "
        "WHERE key IN (SELECT value FROM json_each(?)) GROUP BY concept ORDER BY papers DESC",
        (json.dumps(close),),
    )
    return list(dict.fromkeys(row[0] for row in found))
