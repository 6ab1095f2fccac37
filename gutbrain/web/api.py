"""The JSON API, and each listing as CSV."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from gutbrain.document import Document
from gutbrain.errors import UsageError
from gutbrain.formats.fields import MAX_CHARACTERS
from gutbrain.graph import articles, store
from gutbrain.graph.articles import Article
from gutbrain.graph.sifting import Verdict
from gutbrain.web import listings, shapes
from gutbrain.web.listings import Listing
from gutbrain.web.parameters import USUAL_ROWS
from gutbrain.web.site import ThisSite

#: In one request to annotate.
MOST_DOCUMENTS = 10_000


class Problem(BaseModel):
    detail: str


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Abstract(_Body):
    id: str = Field(default="", max_length=1_000, description="By default its place, from 1.")
    title: str = Field(default="", max_length=MAX_CHARACTERS)
    abstract: str = Field(default="", max_length=MAX_CHARACTERS)


class Texts(_Body):
    text: str | None = Field(default=None, max_length=MAX_CHARACTERS, description="One abstract.")
    documents: list[Abstract] | None = Field(
        default=None,
        max_length=MOST_DOCUMENTS,
        description="Or many, each with an id, title and abstract.",
    )


class Judgement(_Body):
    pmid: str = Field(min_length=1)
    piece: str = Field(min_length=1, description="As in a row of evidence or of findings.")
    verdict: Verdict | None = Field(description="`accepted`, `rejected`, or null to undo.")


router = APIRouter(prefix="/api", responses={"4XX": {"model": Problem}})


@router.post(
    "/annotate",
    summary="Entities, relations and findings in new text, which is not stored",
    response_model=shapes.model("Annotated", {"documents": shapes.list_of("Text", shapes.ARTICLE)}),
)
def annotate(texts: Texts, site: ThisSite) -> Response:
    if (texts.text is None) == (texts.documents is None):
        raise UsageError("give either text or documents")
    given = [Abstract(abstract=texts.text)] if texts.text is not None else texts.documents or []
    documents = (Document(d.id or str(n), d.title, d.abstract) for n, d in enumerate(given, 1))
    results = site.preview((document, False) for document in documents)
    return _json({"documents": [*map(_record, results)]})


def _offer(listing: Listing[Any]) -> None:
    def paged(asked: Any, site: ThisSite) -> Response:
        with store.reading(site.graph.path) as database:
            return _json(listing.page(database, asked, USUAL_ROWS))

    def whole(asked: Any, site: ThisSite) -> Response:
        def chunks() -> Iterator[str]:
            with store.reading(site.graph.path) as database:
                yield from listing.csv(database, asked)

        return download(listing.name, chunks())

    for endpoint in (paged, whole):
        endpoint.__annotations__["asked"] = Annotated[listing.parameters, Query()]
    name = listing.name.title()
    rows = {"rows": shapes.list_of(f"{name}Row", listing.shape)}
    page = shapes.model(f"{name}Page", listings.Page.__annotations__ | rows)
    router.get(f"/{listing.name}", name=listing.name, summary=listing.summary, response_model=page)(
        paged
    )
    router.get(
        f"/{listing.name}.csv",
        name=f"{listing.name}_csv",
        summary="The same as CSV, whole",
        response_class=Response,
        responses={200: {"content": {"text/csv": {}}}},
    )(whole)


for _listing in listings.ALL:
    _offer(_listing)


@router.get(
    "/paper",
    summary="A stored paper, with its entities, relations and findings",
    response_model=shapes.model("Paper", shapes.ARTICLE),
)
def paper(pmid: str, site: ThisSite) -> Response:
    with store.reading(site.graph.path) as database:
        return _json(_record(articles.read(database, pmid)))


@router.post("/verdicts", summary="Accept or reject a piece, or undo that", status_code=204)
def judge(judgement: Judgement, site: ThisSite) -> None:
    site.graph.judge(judgement.pmid, judgement.piece, judgement.verdict)


def download(name: str, chunks: Iterator[str]) -> Response:
    first = next(chunks)  # A wrong filter shows now, while the status can still tell of it.
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return StreamingResponse(chain([first], chunks), media_type="text/csv", headers=headers)


def _record(article: Article) -> dict[str, Any]:
    document = article.document
    return {
        "id": document.id,
        "title": document.title,
        "abstract": document.abstract,
        "review": article.review,
        "retracted": article.retracted,
        "entities": article.entities,
        "relations": article.evidence,
        "findings": article.findings,
    }


def _json(value: object) -> Response:
    """The rows are plain data already. FastAPI would check and copy each before it wrote it."""
    return Response(msgspec.json.encode(value), media_type="application/json")
