"""Lists of PMIDs."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gutbrain.formats import detection, plain, table, xlsx
from gutbrain.formats.fields import is_blank, parse_pmid
from gutbrain.formats.source import Malformed, Source, opened

log = logging.getLogger(__name__)

_LINK = re.compile(r"https?://\S*(?:pubmed\.ncbi\.nlm\.nih\.gov|/pubmed)/(\d+)/?")


def read_pmids(path: str | Path) -> list[str]:
    """Each PMID once, in order, from a plain list or from a table with a PMID column."""
    with opened(Path(path)) as source:
        pmids: dict[str, None] = {}
        blank = 0
        for number, value in _values(source):
            link = _LINK.fullmatch(value)
            if pmid := (link[1] if link else parse_pmid(value)).lstrip("0"):
                pmids[pmid] = None
            elif is_blank(value):
                blank += 1
            else:
                raise Malformed(f"line {number}: {value[:40]!r} is not a PMID")
        if not pmids:
            raise Malformed("no PMID in it")
        if blank:
            log.warning("%s: rows with no PMID, skipped: %d", source.name, blank)
        return list(pmids)


def _values(source: Source) -> Iterator[tuple[int, str]]:
    if detection.is_workbook(source):
        return _column(rows for _, rows in xlsx.sheets(source))
    detection.refuse_binary(source)
    if plain.is_citation_list(source):
        return ((0, pmid) for pmid in plain.CITED_PMID.findall(source.text().read()))
    if table.delimiter(source):
        return _column([table.rows(source)])
    return _listed(enumerate(source.text(), 1))


def _column(tables: Iterable[Iterator[table.Row]]) -> Iterator[tuple[int, str]]:
    headless: list[tuple[int, str]] = []
    found = False
    for rows in tables:
        header, body = table.under_header(rows)
        if (place := table.header_fields(header).get("pmid")) is not None:
            found = True
            yield from ((number, "".join(cells[place : place + 1])) for number, cells in body)
        elif not header:
            headless += ((number, " ".join(cells)) for number, cells in body)
    if not found and not headless:
        raise Malformed("no column is headed PMID")
    if not found:
        yield from _listed(headless)


def _listed(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Separated by spaces, commas or line ends. `#` starts a comment."""
    for number, line in lines:
        text = re.sub(r"#.*|\bPMIDs?:?", " ", line, flags=re.I)
        if grouped := re.search(r"\b\d{1,3}([, ]\d{3}){2}\b", text):
            raise Malformed(f"line {number}: {grouped[0]!r} may be one PMID or three")
        yield from ((number, word) for word in re.findall(r"""[^\s,;"']+""", text))
