"""The whole application, and how its failures read."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.formats.fields import MAX_CHARACTERS
from gutbrain.graph import Graph
from gutbrain.graph.errors import NotFound, ReadOnly
from gutbrain.graph.preview import Preview
from gutbrain.pipeline.extractor import Extractor
from gutbrain.web import api, pages, pasting
from gutbrain.web.guards import MAX_REQUEST_BYTES, Guard
from gutbrain.web.rendering import render
from gutbrain.web.site import Site

_DESCRIPTION = (
    f"A request may hold {MAX_REQUEST_BYTES // 10**6} MB and {api.MOST_DOCUMENTS:,} documents, and "
    f"a text {MAX_CHARACTERS:,} characters. Offsets count characters, and an end is exclusive."
)
#: Any other failure is the store's: it is damaged, locked or gone.
_STATUSES: dict[type, int] = {UsageError: 400, ReadOnly: 403, NotFound: 404}


def create_app(
    path: str | Path, extractor: Extractor, *, names: Iterable[str] = (), demo: bool = False
) -> FastAPI:
    """`names` are the host names that it answers to, besides localhost and IP addresses."""
    # FastAPI's own pages of documentation load their scripts from the internet.
    app = FastAPI(
        title="gutbrain",
        version=version("gutbrain"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
    )
    graph = Graph(path)
    app.state.site = Site(graph, Preview(extractor, graph.settings), demo)
    for routes in (api, pages, pasting):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(Guard, names=names)
    for failure in (GutbrainError, HTTPException, RequestValidationError):
        app.add_exception_handler(failure, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    status, detail, headers = _STATUSES.get(type(error), 503), str(error), None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:] or first["loc"]))
        status, detail = 422, f"{where}: {first['msg']}"
    detail = detail.encode(errors="replace").decode()  # It may quote half a surrogate pair.
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": detail}, status, headers)
    page = render(request, "error", status, problem=detail, missing=status == 404)
    page.headers.update(headers or {})
    return page
