"""The choices that a store was built with. A later build keeps those that it does not repeat."""

import sqlite3

import msgspec

#: The least confidence of stored evidence: the lowest tenth at which experts confirm two rows in
#: three, on the validation split (`benchmarks/reliability.py`).
DEFAULT_CONFIDENCE = 0.5


class Settings(msgspec.Struct, frozen=True):
    min_confidence: float = DEFAULT_CONFIDENCE
    edition: int | None = None
    #: Absolute paths.
    vocabularies: tuple[str, ...] = ()

    @classmethod
    def load(cls, database: sqlite3.Connection) -> "Settings":
        rows = database.execute("SELECT name, value FROM settings")
        return msgspec.convert({name: msgspec.json.decode(value) for name, value in rows}, cls)

    def save(self, database: sqlite3.Connection) -> None:
        fields = msgspec.structs.asdict(self)
        rows = [(name, msgspec.json.encode(value).decode()) for name, value in fields.items()]
        database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)
