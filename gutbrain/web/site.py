"""What every request of one server shares."""

from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import Depends, Request

from gutbrain.graph import Graph
from gutbrain.graph.preview import Preview


@dataclass(frozen=True)
class Site:
    graph: Graph
    preview: Preview
    #: The store holds the invented demo abstracts, and goes when the server stops.
    demo: bool


async def _current(request: Request) -> Site:
    return cast(Site, request.app.state.site)


ThisSite = Annotated[Site, Depends(_current)]
