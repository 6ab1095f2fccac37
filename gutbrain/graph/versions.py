"""The formats of a store: making the current one, and reading or upgrading the one before."""

import sqlite3
from pathlib import Path

FORMAT_VERSION = 2
#: The tables that version 2 adds to those of `schema.sql`. They start empty.
_ADDED = ("verdicts.sql", "hypotheses.sql")
#: The rows of the table `years`.
YEARS = """
    SELECT * FROM (
        SELECT concept, year, count(DISTINCT pmid) AS papers
        FROM mentions JOIN papers USING (pmid) GROUP BY concept, year
    )
"""


def version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def upgrade(database: sqlite3.Connection) -> None:
    """From an empty file, which is at version 0, or from version 1. Call in a transaction."""
    if version(database) == 0:
        _run(database, _script("schema.sql"))
    if version(database) < FORMAT_VERSION:
        _run(database, _script(*_ADDED, "summaries.sql"))
        database.execute(f"INSERT INTO years {YEARS}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def stand_in(database: sqlite3.Connection) -> None:
    """Let this connection read version 1 as if it were upgraded, with no change to the file."""
    _run(database, _script(*_ADDED).replace("CREATE TABLE", "CREATE TEMP TABLE"))
    database.execute(f"CREATE TEMP VIEW years AS {YEARS}")


def _script(*names: str) -> str:
    return "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


def _run(database: sqlite3.Connection, script: str) -> None:
    """Unlike `executescript`, this does not end the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            database.execute(statement)
            statement = ""
