"""The record of one finding."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from gutbrain.document import Location
from gutbrain.linking.concept import Concept

Direction = Literal["increased", "decreased", "unchanged"]
Kind = Literal["case-control", "correlation", "intervention", "genetic", "other"]
HOSTS = ("human", "mouse", "rat", "other animal")
SITES = ("gut", "oral", "other")


def is_animal(host: str | None) -> bool:
    return host not in ("human", None)


class Span(NamedTuple):
    location: Location
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Finding:
    """What one sentence says of one taxon in one disorder."""

    taxon: Concept
    #: Close variants of a disorder share one concept.
    disorder: Concept
    #: The taxon's abundance in cases against controls, and None for anything else.
    direction: Direction | None
    kind: Kind
    #: One of `HOSTS`, or None if the abstract does not tell.
    host: str | None
    #: One of `SITES`, likewise.
    site: str | None
    #: It restates others' results: in a review or a meta-analysis, or as a study's background.
    secondhand: bool
    #: Where the taxon is named.
    span: Span
    #: The sentence that states it and then, if that does not name the disorder, one that does.
    sentences: tuple[Span, ...]
