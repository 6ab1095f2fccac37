"""Every PMID that a query matches, although PubMed lists at most 9,999 at a time."""

import calendar
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from xml.etree import ElementTree

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.pubmed.transport import BadReply, Transport

log = logging.getLogger(__name__)

CAP = 9_999
MAX_PMIDS = 1_000_000
# Wider than PubMed, for the open end of a range.
_FIRST_DAY, _LAST_DAY = date(1700, 1, 1), date(2200, 12, 31)
_LAST_PMID = 999_999_999
_DROPPED = ("PhraseNotFound", "FieldNotFound", "PhraseIgnored", "QuotedPhraseNotFound")


@dataclass(frozen=True)
class Period:
    """Publication dates, both included."""

    start: date = _FIRST_DAY
    end: date = _LAST_DAY

    @classmethod
    def parse(cls, start: str | None, end: str | None) -> "Period":
        """From a year, a month or a day. A period runs to the last day of its end."""
        period = cls(_days(start)[0] if start else _FIRST_DAY, _days(end)[1] if end else _LAST_DAY)
        if period.start > period.end:
            raise UsageError(f"the period from {period.start} to {period.end} is empty")
        return period


@dataclass(frozen=True)
class Hits:
    #: As PubMed counted them.
    count: int
    pmids: list[str]
    #: The query as PubMed understood it.
    translation: str
    dropped_terms: list[str]
    #: Hits that PubMed counted and never listed, unless a limit ended the search.
    shortfall: int = 0


def search(
    transport: Transport, query: str, period: Period | None = None, limit: int | None = None
) -> Hits:
    """Each hit once. With a limit, the first that PubMed lists."""
    _check_query(query)
    size = min(limit or CAP, CAP)
    first = _page(transport, query, period, size)
    if first.dropped_terms:
        terms = ", ".join(first.dropped_terms)
        log.warning("PubMed dropped %s, and searched for: %s", terms, first.translation)
    wanted = min(limit or first.count, first.count)
    if wanted > MAX_PMIDS:
        raise GutbrainError(
            f"{first.count:,} hits, and the most in one job is {MAX_PMIDS:,}; "
            "narrow the query or the dates, or give --limit"
        )
    pmids = dict.fromkeys(first.pmids)
    if len(pmids) < wanted:
        log.info("%d hits: listing them in parts", first.count)
        days = range(_FIRST_DAY.toordinal(), _LAST_DAY.toordinal() + 1)
        for part in _halves(transport, query, period, days, range(1, _LAST_PMID + 1)):
            pmids |= dict.fromkeys(part)
            if limit and len(pmids) >= limit:
                break
    shortfall = max(0, wanted - len(pmids))
    return Hits(first.count, list(pmids)[:limit], first.translation, first.dropped_terms, shortfall)


def _halves(
    transport: Transport, query: str, period: Period | None, days: range, uids: range
) -> Iterator[list[str]]:
    """Halve the days on which records were created, and then one day's PMIDs; newest first.

    Publication dates would not do: a paper has two, and 1 January alone is over the cap.
    """
    if len(days) > 1:
        parts = [(half, uids) for half in _split(days)]
    elif len(uids) > 1:
        parts = [(days, half) for half in _split(uids)]
    else:
        raise GutbrainError(f"PubMed does not list every hit of {query}, however it is split")
    for days, uids in parts:
        start, end = (_written(date.fromordinal(day)) for day in (days[0], days[-1]))
        term = f'({query}) AND ("{start}"[crdt] : "{end}"[crdt])'
        if len(uids) < _LAST_PMID:
            term += f" AND {uids[0]}:{uids[-1]}[UID]"
        page = _page(transport, term, period, CAP)
        if len(page.pmids) >= page.count:
            yield page.pmids
        else:
            yield from _halves(transport, query, period, days, uids)


def _split(values: range) -> tuple[range, range]:
    middle = len(values) // 2
    return values[middle:], values[:middle]


def _page(transport: Transport, term: str, period: Period | None, size: int) -> Hits:
    def parse(body: bytes) -> Hits:
        # Not Entrez.read, which downloads any DTD that it lacks.
        try:
            root = ElementTree.fromstring(body)
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise BadReply(f"the reply is cut off or is not XML ({error})") from None
        count = root.findtext("Count", "").strip()
        if root.tag != "eSearchResult" or not count.isdecimal():
            raise BadReply(f"the reply, <{root.tag}>, is not a search result")
        pmids = [(pmid.text or "").strip() for pmid in root.iterfind("IdList/Id")]
        if int(count) and not "".join(pmids).isdecimal():
            raise BadReply(f"the reply counts {count} hits, but has no list of PMIDs")
        dropped = [note.text or "" for note in root.iterfind("*/*") if note.tag in _DROPPED]
        translation = transport.quote(root.findtext("QueryTranslation", ""))
        return Hits(int(count), pmids, translation, list(map(transport.quote, dropped)))

    dates = {}
    if period:
        dates = {
            "datetype": "pdat",
            "mindate": _written(period.start),
            "maxdate": _written(period.end),
        }
    return transport.call("esearch", parse, term=term, retmax=size, **dates)


def _check_query(query: str) -> None:
    """An open bracket or quote would swallow the ranges that `_halves` adds."""
    if not query.strip():
        raise UsageError("the query is empty")
    bare = re.sub(r'"[^"]*"', "", query)
    depths = [0, *accumulate((c == "(") - (c == ")") for c in bare)]
    if '"' in bare or depths[-1] or min(depths) < 0:
        raise UsageError(f"the query has an unmatched parenthesis or quotation mark: {query}")


def _days(text: str) -> tuple[date, date]:
    """The first and last day of a year, a month or a day."""
    if match := re.fullmatch(r"(\d{4})(?:[/-](\d\d?)(?:[/-](\d\d?))?)?", text.strip()):
        year, month, day = match.groups()
        with suppress(ValueError):
            first = date(int(year), int(month or 1), int(day or 1))
            last_month = int(month or 12)
            last_day = int(day or calendar.monthrange(first.year, last_month)[1])
            return first, date(first.year, last_month, last_day)
    raise UsageError(f"{text!r} is not a date: write YYYY, YYYY/MM or YYYY/MM/DD")


def _written(day: date) -> str:
    return day.isoformat().replace("-", "/")
