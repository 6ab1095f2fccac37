"""Invented papers with annotations, in the organisers' JSON."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import gutbrain.graph

_MENTION = re.compile(r"\[([^]|]+)\|([^]]+)\]")


def paper(abstract, *relations, title="A trial.", **metadata):
    """Mentions are written `[text|label]`. A relation is (place, predicate, place[, score])."""
    entities, texts = [], {}
    for location, marked in (("title", title), ("abstract", abstract)):
        texts[location] = _MENTION.sub(r"\1", marked)
        for found in _MENTION.finditer(marked):
            start = len(_MENTION.sub(r"\1", marked[: found.start()]))
            entities.append(
                {
                    "start_idx": start,
                    "end_idx": start + len(found[1]) - 1,
                    "location": location,
                    "text_span": found[1],
                    "label": found[2],
                }
            )

    def relation(subject, predicate, object_, score=1.0):
        ends = {"subject": entities[subject], "object": entities[object_]}
        fields = {f"{end}_{k}": v for end, entity in ends.items() for k, v in entity.items()}
        return fields | {"predicate": predicate, "score": score}

    return {
        "metadata": texts | metadata,
        "entities": entities,
        "relations": [relation(*fields) for fields in relations],
    }


INFLUENCES = (0, "influence", 1)
PAPERS = {
    "101": paper(
        "[Inulin|dietary supplement] eased [constipation|DDF]. "
        "Again, [inulin|dietary supplement] relieved [constipation|DDF].",
        (0, "influence", 1, 0.9),
        (2, "influence", 3, 0.6),
        year="2019",
    ),
    "102": paper(
        "We tested whether [inulin|dietary supplement] eases [constipation|DDF]. "
        "[Inulin|dietary supplement] did not ease [constipation|DDF].",
        INFLUENCES,
        (2, "influence", 3, 0.7),
        year="2021",
    ),
    "103": paper(
        "In this review, [inulin|dietary supplement] may ease [constipation|DDF].",
        INFLUENCES,
        year="2022",
    ),
    "104": paper(
        "[Inulin|dietary supplement] cured [constipation|DDF].", INFLUENCES, retracted=True
    ),
    "105": paper(
        "[Inulin|dietary supplement] eased [constipation|DDF] in women. "
        "[Inulin|dietary supplement] did not ease [constipation|DDF] in men.",
        (0, "influence", 1, 0.9),
        (2, "influence", 3, 0.65),
    ),
    "106": paper(
        "[Parkinson's disease|DDF] ([PD|DDF]) is common. IL-6 was measured. "
        "<i>[Akkermansia muciniphila|bacteria]</i> was enriched in [PD|DDF] patients compared with "
        "healthy controls. [Firmicutes|bacteria] fell. [Zorbulin|chemical] is new.",
        (3, "change abundance", 2, 0.8),
        (0, "change abundance", 4, 0.75),
        (5, "influence", 3, 0.05),
        year="2023",
    ),
}


def save(path, records):
    path.write_text(json.dumps(records), encoding="utf-8")
    return path


def contents(store):
    """Every table but the order of arrival, and the name of the file."""
    with closing(sqlite3.connect(store)) as database:
        database.row_factory = sqlite3.Row
        assert database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE '%_text_%'"
        return {
            table: sorted(
                repr([v for k, v in dict(row).items() if k not in ("place", "source")])
                for row in database.execute(f"SELECT * FROM {table}")
            )
            for (table,) in database.execute(query).fetchall()
        }


def as_version_1(store, path):
    """The same papers, in a file with just the tables and indexes of format version 1."""
    schema = (Path(gutbrain.graph.__file__).parent / "schema.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(schema)
        query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE '%_text%'"
        tables = [name for (name,) in database.execute(query)]
        database.execute("ATTACH ? AS new", (str(store),))
        for table in tables:
            database.execute(f"INSERT INTO {table} SELECT * FROM new.{table}")
        database.executescript(
            "INSERT INTO paper_text (rowid, title, abstract) SELECT rowid, * FROM new.paper_text;"
            f"DETACH new; PRAGMA application_id = {int.from_bytes(b'gutb')};"
            "PRAGMA user_version = 1; PRAGMA journal_mode = WAL;"
        )
    return path
