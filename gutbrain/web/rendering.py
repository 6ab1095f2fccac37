"""Filling the templates. All is escaped, but for the inline tags that `rich` lets through."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from gutbrain.findings.finding import HOSTS, SITES
from gutbrain.formats.page import marked
from gutbrain.graph import store
from gutbrain.graph.articles import with_marks
from gutbrain.graph.filters import STANCES
from gutbrain.graph.findings import KINDS, RANKS
from gutbrain.graph.query import Row
from gutbrain.schema import LABELS, PREDICATES
from gutbrain.text.words import INLINE_TAG


def link(path: str, query: Mapping[str, Any] | None = None, /, **changes: Any) -> str:
    """None leaves a parameter out."""
    given = {**(query or {}), **changes}
    values = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in given.items()
        if value is not None
    }
    return f"{path}?{urlencode(values, doseq=True)}".removesuffix("?")


def context(request: Request, **values: Any) -> dict[str, Any]:
    """`query` holds the URL's parameters, and `here` changes some of them."""
    site, given = request.app.state.site, request.query_params
    query = {name: given.getlist(name) for name in given}
    return {
        "site": site,
        "path": request.url.path,
        "query": query,
        "here": partial(link, request.url.path, query),
        "writable": store.is_writable(site.graph.path),
        **values,
    }


def render(request: Request, name: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    page = templates.get_template(f"{name}.html").render(context(request, **values))
    return HTMLResponse(page, status)


def _rich(text: str, marks: Iterable[tuple[int, int, str]] = ()) -> Markup:
    attributes = Markup('class="{}"')
    return Markup(marked(text, ((a, b, str(attributes.format(role))) for a, b, role in marks)))


def _with_entities(text: str, entities: Iterable[Row]) -> Markup:
    attributes = Markup('class="l{0}" title="{label}: {concept}"')
    marks = (
        (e["start"], e["end"], str(attributes.format(LABELS.index(e["label"]), **e)))
        for e in entities
    )
    return Markup(marked(text, marks))


def _counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {
    "rich": _rich,
    "with_marks": with_marks,
    "with_entities": _with_entities,
    "plain": partial(INLINE_TAG.sub, ""),
    "counted": _counted,
    "number": "{:,}".format,
    "kind": lambda label: "disease or finding" if label == "DDF" else label,
}
templates.globals |= {
    "link": link,
    "choices": {
        "host": HOSTS,
        "site": SITES,
        "kind": KINDS,
        "rank": RANKS,
        "label": LABELS,
        "predicate": PREDICATES,
        "stance": STANCES,
    },
}
