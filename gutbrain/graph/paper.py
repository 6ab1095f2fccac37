"""An annotated article as the store keeps it, and the flags of a whole paper."""

import re
import sqlite3
from dataclasses import dataclass, replace

import msgspec

from gutbrain.document import Document, Location, Relation

_MENTIONS = msgspec.json.Decoder(list[tuple[Location, int, int, str, float]])
_RELATIONS = msgspec.json.Decoder(list[tuple[int, str, int, float]])
# A notice of retraction repeats the title, and so the claim, of the paper that it withdraws.
_RETRACTED_TITLE = re.compile(
    r"\W*(retracted( article)?|retraction( notice| note)?( to| of)?|withdrawn)\s*[:\]]", re.I
)


@dataclass(frozen=True)
class Paper:
    #: With every mention that counts, and the relations among them at any score.
    document: Document
    has_pmid: bool
    #: Where the annotations came from, in words.
    source: str
    #: The fingerprint of the model that made them, if known.
    model: str | None


def is_retracted(document: Document) -> bool:
    return (
        document.retracted
        or any(kind.lower().startswith("retract") for kind in document.publication_types)
        or bool(_RETRACTED_TITLE.match(document.title))
    )


def encoded(document: Document) -> tuple[str, ...]:
    """The columns of the `annotations` table. The text is in `papers`."""
    places = {mention.position: place for place, mention in enumerate(document.mentions)}
    columns = (
        replace(document, title="", abstract="", mentions=(), relations=()),
        [(m.location, m.start, m.end, m.label, m.score) for m in document.mentions],
        [
            (places[r.subject.position], r.predicate, places[r.object.position], r.score)
            for r in document.relations
        ],
    )
    return tuple(msgspec.json.encode(column).decode() for column in columns)


def stored(database: sqlite3.Connection, pmid: str) -> Paper | None:
    row = database.execute(
        "SELECT * FROM papers JOIN annotations USING (pmid) WHERE pmid = ?", (pmid,)
    ).fetchone()
    if row is None:
        return None
    bare = msgspec.json.decode(row["metadata"], type=Document)
    bare = replace(bare, title=row["title"], abstract=row["abstract"])
    mentions = tuple(bare.mention(*fields) for fields in _MENTIONS.decode(row["mentions"]))
    relations = tuple(
        Relation(mentions[subject], predicate, mentions[object_], score)
        for subject, predicate, object_, score in _RELATIONS.decode(row["relations"])
    )
    document = replace(bare, mentions=mentions, relations=relations)
    return Paper(document, bool(row["has_pmid"]), row["source"], row["model"])


def tidied(document: Document) -> Document:
    """One mention for each span and one relation for each key: the surest, or else the first.

    The corpus repeats some, and has relations whose ends are missing from its entities.
    """
    ends = (end for r in document.relations for end in (r.subject, r.object))
    mentions = {}
    for m in (*sorted(document.mentions, key=lambda m: -m.score), *ends):
        if m.position not in mentions:
            mentions[m.position] = document.mention(m.location, m.start, m.end, m.label, m.score)
    scores = {
        (r.subject.position, r.object.position, r.predicate): r.score
        for r in sorted(document.relations, key=lambda r: r.score)
    }
    return replace(
        document,
        mentions=tuple(mentions[position] for position in sorted(mentions)),
        relations=tuple(
            Relation(mentions[subject], predicate, mentions[object_], score)
            for (subject, object_, predicate), score in sorted(scores.items())
        ),
    )
