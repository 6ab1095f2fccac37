"""Excel workbooks, whose sheets are tables of articles."""

import io
import logging
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from gutbrain.formats import table
from gutbrain.formats.fields import Fields
from gutbrain.formats.source import MAX_RECORD_BYTES, Malformed, Source

log = logging.getLogger(__name__)

MAX_UNPACKED_BYTES = 10**9
# What openpyxl raises on a damaged workbook. It has no error of its own for that.
_DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, TypeError, ValueError)


def read(source: Source) -> Iterator[Fields]:
    found, others = False, []
    for name, rows in sheets(source):
        header, body = table.under_header(rows)
        if header:
            found = True
            yield from table.articles(header, body, source)
        elif first := next(body, None):
            if len(table.header_fields(first[1][0].split("|"))) > 1:
                raise Malformed(
                    f"sheet {name!r} is a `|`-separated file that a spreadsheet has split in the "
                    "wrong places; use the CSV or JSON original"
                )
            others.append(name)
    if not found:
        raise Malformed("no sheet has a column headed title or abstract")
    for name in others:
        log.warning("%s: skipped sheet %r, with no title or abstract column", source.name, name)


def sheets(source: Source) -> Iterator[tuple[str, Iterator[table.Row]]]:
    import openpyxl

    try:
        packed = io.BytesIO(source.readall())
    except Malformed as error:
        raise Malformed(f"the workbook is over {MAX_RECORD_BYTES // 10**6} MB") from error
    try:
        with zipfile.ZipFile(packed) as archive:
            if not any(name.startswith("xl/") for name in archive.namelist()):
                raise Malformed("a zip archive or an office document, but not an xlsx workbook")
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise Malformed(f"the workbook unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB")
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            workbook = openpyxl.load_workbook(packed, read_only=True, data_only=True)
    except _DAMAGE as error:
        raise Malformed(f"the workbook is damaged: {error}") from error
    for sheet in workbook.worksheets:
        yield sheet.title, _rows(sheet)


def _rows(sheet: Any) -> Iterator[table.Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state too few rows, and the rest would be lost.
    try:
        for number, values in enumerate(sheet.values, 1):
            cells = ("" if value is None else unescape(str(value)) for value in values)
            yield number, [cell.replace("\r\n", "\n") for cell in cells]
    except _DAMAGE as error:
        raise Malformed(f"sheet {sheet.title!r} is damaged: {error}") from error
