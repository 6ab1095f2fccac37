"""One concept of a store: what it is called, where it stands, and when it was written about."""

import sqlite3

from gutbrain.graph import names
from gutbrain.graph.query import Row


def profile(database: sqlite3.Connection, name: str) -> Row:
    """The concept with this id, or the most mentioned one of this name."""
    id = names.resolve(database, name)[0]
    concept = dict(database.execute("SELECT * FROM concepts WHERE id = ?", (id,)).fetchone())
    written = database.execute("SELECT key, name FROM names WHERE concept = ?", (id,))
    own = names.key(concept["name"])
    ancestors = database.execute(
        "SELECT id, name FROM lineage JOIN concepts ON id = ancestor "
        "WHERE concept = ? ORDER BY distance DESC",
        (id,),
    )
    return concept | {
        "synonyms": sorted((name for key, name in written if key != own), key=len),
        "lineage": [*map(dict, ancestors)],
    }


def years(database: sqlite3.Connection, name: str) -> list[Row]:
    """The papers that mention it, for each year that has any. Those with no year come first."""
    query = "SELECT year, papers FROM years WHERE concept = ? ORDER BY year"
    return [*map(dict, database.execute(query, names.resolve(database, name)[:1]))]
