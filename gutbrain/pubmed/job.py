"""A whole fetch: choose the PMIDs, get and label what is new, and account for the rest."""

import logging
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain, zip_longest
from pathlib import Path

import msgspec
from tqdm import tqdm

from gutbrain.document import Document
from gutbrain.errors import GutbrainError
from gutbrain.files import replacing
from gutbrain.pipeline.extractor import Extractor
from gutbrain.pubmed.records import fetch_records
from gutbrain.pubmed.search import MAX_PMIDS, Period, search
from gutbrain.pubmed.store import Store
from gutbrain.pubmed.transport import Transport

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Selection:
    """What to fetch: the listed PMIDs, and the hits of the named queries."""

    queries: Mapping[str, str] = field(default_factory=dict)
    pmids: Sequence[str] = ()
    period: Period | None = None
    limit: int | None = None
    leave_out: Set[str] = frozenset()


class Search(msgspec.Struct, frozen=True):
    query: str
    translation: str
    dropped_terms: list[str]
    hits: int
    #: Hits that PubMed counted and never listed.
    shortfall: int


class Report(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    date: datetime
    eutils_url: str
    period: Period | None
    limit: int | None
    #: The fingerprint of the model that gave the labels.
    model: str | None
    searches: dict[str, Search] = {}
    #: Records in the result.
    records: int = 0
    #: Those of them that this run fetched.
    fetched: int = 0
    left_out: list[str] = []
    missing: list[str] = []
    retracted: list[str] = []
    without_abstract: list[str] = []

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")


def fetch(
    selection: Selection,
    transport: Transport,
    store: Store,
    extractor: Extractor | None = None,
    *,
    refresh: bool = False,
) -> tuple[Iterator[Document], Report]:
    """Bring the store up to date. The documents stream from it, so it must stay open."""
    report = Report(
        date=datetime.now(UTC).replace(microsecond=0),
        eutils_url=transport.quote(transport.url),
        period=selection.period,
        limit=selection.limit,
        model=extractor.fingerprint if extractor else None,
    )
    pmids = _choose(selection, transport, report)
    if refresh:
        store.expire()
    _download(pmids, transport, store, report)
    for document in store.documents(pmids):
        report.records += 1
        if document.retracted:
            report.retracted.append(document.id)
        if not document.abstract:
            report.without_abstract.append(document.id)
    _announce(report)
    if report.missing and not report.records:
        raise GutbrainError("PubMed returned none of the records asked for")
    if extractor:
        _label(pmids, extractor, store, set(report.missing))
    return store.documents(pmids, report.model), report


def _choose(selection: Selection, transport: Transport, report: Report) -> list[str]:
    lists = [selection.pmids]
    # Enough that the limit is still met if every PMID to leave out is among the hits.
    enough = selection.limit and selection.limit + len(selection.leave_out)
    for name, query in selection.queries.items():
        hits = search(transport, query, selection.period, enough)
        log.info("%s: %d hits", name, hits.count)
        report.searches[name] = Search(
            query, hits.translation, hits.dropped_terms, hits.count, hits.shortfall
        )
        lists.append(hits.pmids)
    # One from each query in turn, so that a limit favours none.
    merged = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists))))
    report.left_out = [pmid for pmid in merged if pmid in selection.leave_out]
    pmids = [pmid for pmid in merged if pmid not in selection.leave_out][: selection.limit]
    if len(pmids) > MAX_PMIDS:
        raise GutbrainError(f"{len(pmids):,} PMIDs, and the most in one job is {MAX_PMIDS:,}")
    return pmids


def _download(pmids: list[str], transport: Transport, store: Store, report: Report) -> None:
    fresh = store.fresh()
    new = [pmid for pmid in pmids if pmid not in fresh]
    with tqdm(desc="Fetching", total=len(new), unit=" records", disable=None, leave=False) as bar:
        for batch in fetch_records(transport, new):
            store.save(batch)
            report.missing += [pmid for pmid, record in batch.items() if record is None]
            bar.update(len(batch))
    report.fetched = len(new) - len(report.missing)


def _label(pmids: list[str], extractor: Extractor, store: Store, missing: set[str]) -> None:
    done = store.labelled_by(extractor.fingerprint) | missing
    new = [pmid for pmid in pmids if pmid not in done]
    results = extractor(store.documents(new))
    for result in tqdm(results, "Labelling", len(new), unit=" records", disable=None, leave=False):
        store.save_labels(
            result.document.id, extractor.fingerprint, result.entities, result.relations
        )


def _announce(report: Report) -> None:
    log.info("%d records, of which %d were fetched now", report.records, report.fetched)
    if report.left_out:
        log.info("Left out, being in the official splits: %d", len(report.left_out))
    if report.without_abstract:
        log.info("Kept, with no abstract: %d", len(report.without_abstract))
    if report.retracted:
        log.warning("Kept, and marked as retracted: %s", ", ".join(report.retracted))
    if report.missing:
        log.warning("Missing, since PubMed returned no record: %s", ", ".join(report.missing))
