"""The pages that show what a store holds."""

from dataclasses import replace
from sqlite3 import Connection
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from gutbrain.graph import articles, concepts, findings, findings_map, names, query, store
from gutbrain.graph.errors import NotFound
from gutbrain.graph.filters import Filter
from gutbrain.web import listings, parameters
from gutbrain.web.listings import Listing, Page
from gutbrain.web.rendering import render
from gutbrain.web.site import ThisSite

_ROWS, _SENTENCES, _DISORDERS = 30, 15, 9
_MAP_DEFAULTS = {"kind": "case-control", "host": "human", "site": "gut"}
#: The filters that a link to a claim carries along.
_OF_PAPERS = {"year_from", "year_to", "min_confidence", "reviews", "text", "pmid", "verdict"}

router = APIRouter(include_in_schema=False)


class _Cells(parameters.Findings):
    source: Literal["primary", "reviews"] = "primary"
    columns: int = Field(default=0, ge=0)

    def chosen(self) -> parameters.Findings:
        """With "any" for a switch, a URL overrides the default, which a blank would not."""
        given = self.model_dump(exclude={"source", "columns"})
        given |= {name: None for name in _MAP_DEFAULTS if given[name] == "any"}
        given |= {"primary": self.source == "primary", "reviews": self.source == "reviews"}
        return parameters.Findings.model_construct(**given)


class _Profile(parameters.Statements):
    id: str

    def chosen(self, **changes: Any) -> parameters.Statements:
        return parameters.Statements.model_construct(**self.model_dump(exclude={"id"}) | changes)


@router.get("/")
def front(request: Request, asked: Annotated[_Cells, Query()], site: ThisSite) -> Response:
    defaults = {name: getattr(asked, name) or value for name, value in _MAP_DEFAULTS.items()}
    asked = asked.model_copy(update=defaults | {"descendants": bool(asked.taxon)})
    chosen, size = asked.chosen(), asked.limit or _ROWS
    rows, columns = _span(asked.offset, size), _span(asked.columns, _DISORDERS)
    with store.reading(site.graph.path) as database:
        taxa, disorders = _named(database, asked)
        grid = findings_map.grid(database, chosen.filter(), rows, columns)
        papers = articles.count(database, None, None)
    return render(
        request,
        "map",
        asked=asked,
        filters=_filters(chosen),
        grid=grid,
        named={"taxon": taxa, "disorder": disorders},
        papers=papers,
        taxa=_page(grid.taxa, rows, grid.all_taxa),
        disorders=_page(grid.disorders, columns, len(grid.papers)),
    )


@router.get("/findings")
def cell(request: Request, asked: Annotated[_Cells, Query()], site: ThisSite) -> Response:
    chosen = asked.chosen()
    with store.reading(site.graph.path) as database:
        taxa, disorders = _named(database, asked)
        groups = _groups(database, listings.FINDINGS, chosen, "direction", findings.DIRECTIONS)
        shown: dict[str, Any] = {"taxa": taxa, "disorders": disorders, "groups": groups}
        if len(taxa) == len(disorders) == 1 and disorders[0]["id"] and not asked.descendants:
            whole = replace(chosen.filter(), direction=None, verdict=None)
            shown["cells"] = {
                source: findings_map.cells(database, replace(whole, primary=own, reviews=not own))
                for source, own in (("primary", True), ("reviews", False))
            }
            both = parameters.Statements(concept=[taxa[0]["id"], disorders[0]["id"]])
            shown |= {"claims": listings.CLAIMS.page(database, both, _ROWS), "both": _filters(both)}
    return render(request, "findings", asked=asked, filters=_filters(chosen), **shown)


@router.get("/search")
def search(
    request: Request, asked: Annotated[parameters.Names, Query()], site: ThisSite
) -> Response:
    with store.reading(site.graph.path) as database:
        found = listings.SEARCH.page(database, asked, _SENTENCES)
        words = parameters.Papers(text=asked.q)
        has_words = any(map(str.isalnum, asked.q))
        papers = listings.PAPERS.page(database, words, _SENTENCES) if has_words else None
        if (pmid := articles.identified(database, asked.q)) is not None:
            return RedirectResponse(str(request.url_for("paper").include_query_params(pmid=pmid)))
        close = [] if found.rows else names.alike(database, asked.q)
    return render(request, "search", q=asked.q, found=found, papers=papers, close=close)


@router.get("/papers")
def papers(
    request: Request, asked: Annotated[parameters.Papers, Query()], site: ThisSite
) -> Response:
    with store.reading(site.graph.path) as database:
        concept = concepts.profile(database, asked.concept) if asked.concept else None
        found = listings.PAPERS.page(database, asked, _ROWS)
    return render(request, "papers", asked=asked, concept=concept, papers=found)


@router.get("/concept")
def concept(request: Request, asked: Annotated[_Profile, Query()], site: ThisSite) -> Response:
    with store.reading(site.graph.path) as database:
        about = concepts.profile(database, asked.id)
        chosen = asked.chosen(concept=[about["id"], *asked.concept])
        claims = listings.CLAIMS.page(database, chosen, _ROWS)
        years = concepts.years(database, about["id"])
        role = findings.role(database, about["id"])
    carried = asked.model_dump(include=_OF_PAPERS, exclude_defaults=True)
    shown = {"about": about, "claims": claims, "years": years, "role": role, "carried": carried}
    return render(request, "concept", asked=asked, filters=_filters(chosen), **shown)


@router.get("/claim")
def claim(request: Request, asked: Annotated[_Profile, Query()], site: ThisSite) -> Response:
    chosen = asked.chosen(claim=asked.id)
    with store.reading(site.graph.path) as database:
        either = (Filter(claim=asked.id, verdict=v, limit=1) for v in (None, "rejected"))
        about = next((row for f in either for row in query.rows(database, "claims", f)), None)
        if about is None:
            raise NotFound(f"the store has no claim {asked.id}")
        whole = replace(chosen.filter(), stance=None, verdict=None, limit=None, offset=0)
        counts = next(query.rows(database, "claims", whole), None)
        stances = ("for", "against", "uncertain", "retracted")
        groups = _groups(database, listings.EVIDENCE, chosen, "stance", stances)
    shown = {"about": about, "counts": counts, "groups": groups}
    return render(request, "claim", asked=asked, filters=_filters(chosen), **shown)


@router.get("/paper")
def paper(request: Request, pmid: str, site: ThisSite) -> Response:
    with store.reading(site.graph.path) as database:
        article = articles.read(database, pmid)
        pmid = article.document.id
        rejected = [
            *findings.rows(database, findings.FindingFilter(pmid=pmid, verdict="rejected")),
            *query.rows(database, "evidence", Filter(pmid=pmid, verdict="rejected")),
        ]
    return render(request, "paper", article=article, rejected=rejected)


@router.get("/hypotheses")
def hypotheses(
    request: Request, asked: Annotated[parameters.Around, Query()], site: ThisSite
) -> Response:
    with store.reading(site.graph.path) as database:
        concept = concepts.profile(database, asked.concept) if asked.concept else None
        found = listings.HYPOTHESES.page(database, asked, _SENTENCES)
        for row in found.rows:
            row["paths"] = [_with_quotes(database, row, path) for path in row["paths"]]
    return render(request, "hypotheses", asked=asked, concept=concept, found=found)


@router.get("/verdicts")
def verdicts(
    request: Request, asked: Annotated[parameters.Window, Query()], site: ThisSite
) -> Response:
    with store.reading(site.graph.path) as database:
        found = listings.VERDICTS.page(database, asked, _ROWS)
    return render(request, "verdicts", found=found)


@router.post("/verdicts")
def judge(
    request: Request,
    site: ThisSite,
    pmid: Annotated[str, Form()],
    piece: Annotated[str, Form()],
    verdict: Annotated[Literal["accepted", "rejected", "none"], Form()],
) -> Response:
    site.graph.judge(pmid, piece, None if verdict == "none" else verdict)
    back = request.headers.get("referer", "")
    return RedirectResponse(back if back.startswith(str(request.base_url)) else "/verdicts", 303)


@router.get("/api")
def api(request: Request) -> Response:
    return render(request, "api", described=request.app.openapi())


def _with_quotes(database: Connection, hypothesis: query.Row, path: query.Row) -> query.Row:
    quotes = {}
    for side, end in (("head", "subject"), ("tail", "object")):
        roles = dict.fromkeys(path["bridge_ids"], "bridge") | {hypothesis[f"{end}_id"]: end}
        pmid, sentences = path[f"{side}_pmid"], path[f"{side}_sentences"]
        quotes[side] = articles.with_concepts(database, pmid, sentences, roles)
    return path | quotes


def _named(database: Connection, asked: _Cells) -> tuple[list[query.Row], list[query.Row]]:
    taxa = [concepts.profile(database, name) for name in asked.taxon]
    return taxa, [findings.disorder(database, name) for name in asked.disorder]


def _groups(
    database: Connection, listing: Listing[Any], asked: Any, field: str, values: tuple[str, ...]
) -> dict[str, Page]:
    """A page of sentences for each value of a field, and the rejected; or the one asked for."""
    groups = {value: {field: value} for value in values} | {"rejected": {"verdict": "rejected"}}
    if asked.verdict == "rejected":
        groups = {"rejected": {}}
    elif (given := getattr(asked, field)) is not None:
        groups = {given: {}}
    pages = {name: listing.page(database, asked, _SENTENCES, **f) for name, f in groups.items()}
    return {name: replace(p, rows=articles.quoted(database, p.rows)) for name, p in pages.items()}


def _filters(asked: parameters.Window) -> dict[str, Any]:
    """What the API needs to give the same rows, all of them."""
    return asked.model_dump(exclude_defaults=True, exclude={"limit", "offset"})


def _span(start: int, size: int) -> slice:
    return slice(start, start + size)


def _page(rows: list[query.Row], span: slice, total: int) -> Page:
    return Page(rows, span.start, span.stop - span.start, total, span.stop < total)
