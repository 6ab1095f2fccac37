"""The page that annotates a pasted abstract or a dropped export."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.datastructures import FormData, UploadFile

from gutbrain.document import Document
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.formats.reading import collected
from gutbrain.graph import exports, findings, query
from gutbrain.web.api import MOST_DOCUMENTS, download
from gutbrain.web.guards import MAX_REQUEST_BYTES
from gutbrain.web.rendering import context, render, templates
from gutbrain.web.site import Site, ThisSite

#: On one page. A browser labours under more, and `graph build` is made for them.
MOST_ARTICLES = 1_000

_LIMITS = {
    "most_articles": MOST_ARTICLES,
    "most_in_csv": MOST_DOCUMENTS,
    "most_bytes": MAX_REQUEST_BYTES,
}
_TABLES: dict[str, Iterable[str]] = {
    "evidence": query.COLUMNS["evidence"],
    "findings": findings.COLUMNS,
}
#: Pieces of a template's output that are sent together.
_BUFFER = 500

router = APIRouter(include_in_schema=False)


@router.get("/annotate")
def box(request: Request) -> Response:
    return render(request, "annotate", **_LIMITS)


@router.post("/annotate")
async def annotate(request: Request, site: ThisSite) -> Response:
    async with request.form(max_part_size=MAX_REQUEST_BYTES) as form:
        return await run_in_threadpool(_answer, request, site, form)


def _answer(request: Request, site: Site, form: FormData) -> Response:
    """The page arrives an abstract at a time, so the first can be read while the rest wait."""
    typed = {name: value for name, value in form.items() if isinstance(value, str)}
    files = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
    shown = _LIMITS | {name: typed.get(name, "") for name in ("title", "text")}
    table = typed.get("table", "")
    most = MOST_DOCUMENTS if table in _TABLES else MOST_ARTICLES
    try:
        documents, summary = _read(typed, [file for file in files if file.filename], most)
    except GutbrainError as error:
        return render(request, "annotate", 400, problem=str(error), **shown)
    results = site.preview(documents)
    if table in _TABLES:
        rows = (row for article in results for row in getattr(article, table))
        return download(table, exports.csv_chunks(rows, _TABLES[table]))
    values = context(request, results=results, summary=summary, **shown)
    stream = templates.get_template("annotate.html").stream(values)
    stream.enable_buffering(_BUFFER)
    return StreamingResponse(stream, media_type="text/html")


def _read(
    typed: dict[str, str], files: Sequence[UploadFile], most: int
) -> tuple[list[tuple[Document, bool]], str]:
    """Pasted text is read as a file is, so it may be an export too."""
    title, text = typed.get("title", "").strip(), typed.get("text", "").strip()
    if not (text or files):
        raise UsageError("paste an abstract, or choose a file")
    with TemporaryDirectory() as folder:
        try:
            with collected([*_saved(text, files, Path(folder))]) as library:
                if len(library) > most:
                    raise UsageError(
                        f"that is {len(library):,} articles, but a page takes {MOST_ARTICLES:,} "
                        f"and a CSV {MOST_DOCUMENTS:,}; `gutbrain graph build` takes any number"
                    )
                documents = [(held.document, held.has_pmid) for held in library.held()]
                summary = library.summary()
        except GutbrainError as error:
            raise UsageError(re.sub(rf"{re.escape(folder)}.\d+.", "", str(error))) from error
    if text and documents and not documents[0][0].title:
        documents[0] = replace(documents[0][0], title=title), documents[0][1]
    return documents, summary


def _saved(text: str, files: Sequence[UploadFile], folder: Path) -> Iterator[Path]:
    """A file keeps its name, whose suffix tells its format, but no part of a path."""

    def place(number: int, name: str) -> Path:
        (folder / str(number)).mkdir()
        return folder / str(number) / (re.sub(r"[^\w.-]", "_", name)[-60:].lstrip(".") or "file")

    if text:
        (path := place(0, "pasted.txt")).write_bytes(text.encode())
        yield path
    for number, file in enumerate(files, 1):
        with (path := place(number, file.filename or "")).open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        yield path
