"""Writing papers into the tables, and keeping the concepts in step. Call in a transaction."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from gutbrain.graph import names, sifting
from gutbrain.graph.derivation import Derived, Rules
from gutbrain.graph.paper import encoded
from gutbrain.graph.versions import YEARS
from gutbrain.linking.concept import Concept
from gutbrain.linking.strict import StrictLinker
from gutbrain.model import combined
from gutbrain.text.words import INLINE_TAG

_USES = "SELECT pmid, concept, name, label, text FROM mentions" + "".join(
    f" UNION ALL SELECT pmid, {end}, {end}_name, '{label}', {end}_name FROM {table}"
    for table in ("findings", "rejected_findings")
    for end, label in (("taxon", "bacteria"), ("disorder", "DDF"))
)


def delete(database: sqlite3.Connection, pmid: str) -> int:
    """Remove the paper with this PMID, and return how many that was."""
    return _remove(database, "pmid = ? AND has_pmid", pmid)


def put(database: sqlite3.Connection, derived: Derived, rules: Rules) -> None:
    """Store a paper and all that it gives, in place of any earlier copy."""
    pmid, doi = derived.paper.document.id, derived.paper.document.doi
    database.execute(  # A paper that gets its PMID takes its verdicts along.
        "UPDATE OR IGNORE verdicts SET pmid = ? "
        "WHERE pmid IN (SELECT pmid FROM papers WHERE doi = ? AND NOT has_pmid)",
        (pmid, doi),
    )
    _remove(database, "pmid = ? OR (doi = ? AND NOT has_pmid)", pmid, doi)
    _put_paper(database, derived, rules.fingerprint)
    mentions = [
        (
            pmid,
            m.location,
            m.start,
            m.end,
            m.text,
            m.label,
            m.score,
            c.id,
            c.name,
            c.score,
            c.reason,
        )
        for m, c in derived.concepts.items()
    ]
    _insert(database, "INTO mentions", mentions)
    _put_evidence(database, derived)
    _put_findings(database, derived)
    sifting.sift(database, pmid)
    concepts = [*derived.concepts.values()]
    concepts += [concept for f, _ in derived.findings for concept in (f.taxon, f.disorder)]
    for concept in {concept.id: concept for concept in concepts}.values():
        _introduce(database, concept, rules.linker)
    _unsettle(database, pmid)


def settle(database: sqlite3.Connection, linker: StrictLinker, most: int) -> bool:
    """Bring some of the concepts whose papers changed up to date. False once none is left."""
    some = database.execute("SELECT concept FROM unsettled LIMIT ?", (most,)).fetchall()
    database.executemany("DELETE FROM unsettled WHERE concept = ?", some)
    for (concept,) in some:
        _describe(database, concept, linker)
    return bool(some)


def _remove(database: sqlite3.Connection, condition: str, *values: str) -> int:
    found = database.execute(f"SELECT place, pmid FROM papers WHERE {condition}", values).fetchall()
    for place, pmid in found:
        _unsettle(database, pmid)
        sifting.withdraw(database, pmid)
        for table in sifting.PIECES:
            database.execute(f"DELETE FROM rejected_{table} WHERE pmid = ?", (pmid,))
        database.execute("DELETE FROM paper_text WHERE rowid = ?", (place,))
        database.execute("DELETE FROM papers WHERE place = ?", (place,))
    return len(found)


def _insert(database: sqlite3.Connection, where: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        database.executemany(f"INSERT {where} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def _unsettle(database: sqlite3.Connection, pmid: str) -> None:
    query = f"INSERT OR IGNORE INTO unsettled SELECT concept FROM ({_USES}) WHERE pmid = ?"
    database.execute(query, (pmid,))


def _flags(derived: Derived) -> tuple[int | None, bool, bool]:
    year = derived.paper.document.year
    return int(year) if year else None, derived.review, derived.retracted


def _put_paper(database: sqlite3.Connection, derived: Derived, rules: str) -> None:
    paper, document = derived.paper, derived.paper.document
    texts = document.title, document.abstract
    identity = None, document.id, paper.has_pmid, document.doi or None
    row = *identity, *_flags(derived), paper.source, paper.model, rules, document.journal, *texts
    _insert(database, "INTO papers", [row])
    database.execute(
        "INSERT INTO paper_text (rowid, title, abstract) VALUES (last_insert_rowid(), ?, ?)",
        [INLINE_TAG.sub("", text) for text in texts],
    )
    _insert(database, "INTO annotations", [(document.id, *encoded(document))])


def _put_evidence(database: sqlite3.Connection, derived: Derived) -> None:
    pmid = derived.paper.document.id
    rows = []
    for piece in derived.evidence:
        s, predicate, o = piece.relation.subject, piece.relation.predicate, piece.relation.object
        claim = combined(derived.concepts[s].id, predicate, derived.concepts[o].id)[:16]
        key = pmid, s.location, s.start, s.end, predicate, o.location, o.start, o.end
        flags = *piece.stance, *_flags(derived)
        rows.append((*key, claim, piece.relation.score, *flags, piece.sentence))
    _insert(database, "INTO evidence", rows)


def _put_findings(database: sqlite3.Connection, derived: Derived) -> None:
    rows = [
        (
            *(derived.paper.document.id, *f.span),
            *(f.taxon.id, f.taxon.name, f.disorder.id, f.disorder.name),
            *(f.direction, f.kind, f.host, f.site, f.secondhand, json.dumps(f.sentences), sentence),
        )
        for f, sentence in derived.findings
    ]
    _insert(database, "INTO findings", rows)


def _introduce(database: sqlite3.Connection, concept: Concept, linker: StrictLinker) -> None:
    """Add a new concept, so that it can be looked up at once, or follow a taxon's revision."""
    changed = database.execute(
        "INSERT INTO concepts VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT (id) DO UPDATE "
        "SET (name, rank) = (excluded.name, excluded.rank) "
        "WHERE excluded.rank NOT NULL AND (name, rank) IS NOT (excluded.name, excluded.rank)",
        (concept.id, concept.uri, concept.name, concept.label, concept.rank),
    )
    if changed.rowcount:
        _describe(database, concept.id, linker)


def _describe(database: sqlite3.Connection, id: str, linker: StrictLinker) -> None:
    """A concept takes its commonest name and label, so the order of the papers does not count."""
    uses = database.execute(
        f"SELECT name, label, json_group_array(DISTINCT text) FROM ({_USES}) WHERE concept = ? "
        "GROUP BY name, label ORDER BY count(*) DESC, name, label",
        (id,),
    ).fetchall()
    query = "SELECT name, label FROM concepts JOIN lineage ON ancestor = id WHERE id = ? LIMIT 1"
    called = uses[0] if uses else database.execute(query, (id,)).fetchone()
    _put_lineage(database, id, linker.lineage(id) if called else (), linker)
    database.execute("DELETE FROM years WHERE concept = ?", (id,))
    database.execute(f"INSERT INTO years {YEARS} WHERE concept = ?", (id,))
    if called is None:  # No paper has it any more, nor any taxon below it.
        database.execute("DELETE FROM concepts WHERE id = ?", (id,))
        return
    database.execute(
        "UPDATE concepts SET name = :name, label = :label, "
        "papers = (SELECT count(DISTINCT pmid) FROM mentions WHERE concept = :id) WHERE id = :id",
        {"id": id, "name": called["name"], "label": called["label"]},
    )
    written = sorted(INLINE_TAG.sub("", text) for use in uses for text in json.loads(use[2]))
    known = [called["name"], *linker.synonyms(id), *written]
    database.execute("DELETE FROM names WHERE concept = ?", (id,))
    _insert(database, "OR IGNORE INTO names", [(names.key(name), id, name) for name in known])


def _put_lineage(
    database: sqlite3.Connection, id: str, ancestors: Sequence[Concept], linker: StrictLinker
) -> None:
    former = database.execute("SELECT ancestor FROM lineage WHERE concept = ?", (id,)).fetchall()
    lost = {row[0] for row in former} - {ancestor.id for ancestor in ancestors}
    _insert(database, "OR IGNORE INTO unsettled", [(ancestor,) for ancestor in lost])
    database.execute("DELETE FROM lineage WHERE concept = ?", (id,))
    _insert(database, "INTO lineage", [(id, n, a.id) for n, a in enumerate(ancestors, 1)])
    for ancestor in ancestors:
        _introduce(database, ancestor, linker)
