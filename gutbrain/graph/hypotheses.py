"""Relations that no paper states, kept apart from the claims. See `hypotheses.sql`."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import islice

_AROUND = """(
    :ids IS NULL OR subject IN (SELECT value FROM json_each(:ids))
    OR object IN (SELECT value FROM json_each(:ids))
)"""
_OPEN = f"""
    SELECT h.*, s.name AS subject_name, s.label AS subject_label,
        o.name AS object_name, o.label AS object_label
    FROM hypotheses h JOIN concepts s ON s.id = subject JOIN concepts o ON o.id = object
    WHERE {_AROUND} AND (:method IS NULL OR method = :method)
    ORDER BY score DESC, subject, object, method
"""
_TOGETHER = """
    SELECT 1 FROM papers WHERE NOT retracted AND pmid IN (
        SELECT pmid FROM mentions WHERE concept = ?
        INTERSECT SELECT pmid FROM mentions WHERE concept = ?
    )
"""
_TEXT = """
    SELECT title, abstract FROM papers p WHERE pmid = ? AND NOT retracted
    AND EXISTS (SELECT 1 FROM mentions m WHERE m.pmid = p.pmid AND concept = ?)
"""


@dataclass(frozen=True)
class Support:
    """One path: an abstract on the subject, one on the object, and the concepts that they share."""

    head_pmid: str
    tail_pmid: str
    bridges: tuple[str, ...]
    bridge_ids: tuple[str, ...]
    #: As in the paper, with any inline tags.
    head_sentences: tuple[str, ...]
    tail_sentences: tuple[str, ...]


@dataclass(frozen=True)
class Hypothesis:
    subject: str
    subject_id: str
    subject_label: str
    predicate: str
    object: str
    object_id: str
    object_label: str
    #: From 0 to 1. It ranks the hypotheses of one method, and is not the chance of being true.
    score: float
    method: str
    model: str
    #: The best first.
    paths: tuple[Support, ...]
    #: The score also rested on paths whose papers have since been deleted, retracted or changed.
    stale: bool = False


def put(
    database: sqlite3.Connection,
    method: str,
    hypotheses: Iterable[Hypothesis],
    around: Sequence[str] | None = None,
) -> None:
    """Replace what `method` gave before: all, or for the ids `around`. Call in a transaction."""
    database.execute(
        f"DELETE FROM hypotheses WHERE method = :method AND {_AROUND}", _values(method, around)
    )
    for h in hypotheses:
        place = database.execute(
            "INSERT INTO hypotheses VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (h.subject_id, h.predicate, h.object_id, h.score, method, h.model),
        ).lastrowid
        database.executemany(
            "INSERT INTO hypothesis_paths VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (place, rank, head, tail, *map(json.dumps, lists))
                for rank, (head, tail, *lists) in enumerate(map(astuple, h.paths))
            ],
        )


def read(
    database: sqlite3.Connection,
    around: Sequence[str] | None = None,
    *,
    method: str | None = None,
    limit: int | None = None,
) -> list[Hypothesis]:
    """Those that still stand, the best first: all, or those with an end among the ids `around`.

    A path falls with either of its papers. A hypothesis falls with its last path, or once a paper
    mentions both of its ends.
    """
    return list(islice(_standing(database, _values(method, around)), limit))


def _values(method: str | None, around: Sequence[str] | None) -> dict[str, str | None]:
    return {"method": method, "ids": None if around is None else json.dumps(list(around))}


def _standing(database: sqlite3.Connection, values: dict[str, str | None]) -> Iterator[Hypothesis]:
    query = "SELECT * FROM hypothesis_paths WHERE hypothesis = ? ORDER BY rank"
    for row in database.execute(_OPEN, values).fetchall():
        subject, object_ = row["subject"], row["object"]
        stored = [
            Support(head, tail, *(tuple(json.loads(cell)) for cell in lists))
            for _, _, head, tail, *lists in database.execute(query, (row["place"],))
        ]
        paths = tuple(
            path
            for path in stored
            if _says(database, path.head_pmid, subject, path.head_sentences)
            and _says(database, path.tail_pmid, object_, path.tail_sentences)
        )
        if paths and not database.execute(_TOGETHER, (subject, object_)).fetchone():
            yield Hypothesis(
                subject=row["subject_name"],
                subject_id=subject,
                subject_label=row["subject_label"],
                object=row["object_name"],
                object_id=object_,
                object_label=row["object_label"],
                paths=paths,
                stale=len(paths) < len(stored),
                **{name: row[name] for name in ("predicate", "score", "method", "model")},
            )


def _says(database: sqlite3.Connection, pmid: str, concept: str, sentences: Sequence[str]) -> bool:
    texts = database.execute(_TEXT, (pmid, concept)).fetchone()
    return texts is not None and all(any(s in text for text in texts) for s in sentences)
