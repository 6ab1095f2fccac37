"""The frozen records that every reader, model and writer shares."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Location = Literal["title", "abstract"]
LOCATIONS: tuple[Location, ...] = ("title", "abstract")
#: A location, a start and an exclusive end.
Stretch = tuple[Location, int, int]


@dataclass(frozen=True, slots=True)
class Link:
    """What a linker says of the concept that it chose: its name, how well it matched, and why."""

    name: str
    score: float
    reason: str


@dataclass(frozen=True, slots=True)
class Mention:
    """`text` is `source[start:end]`. Only the task's files count the end inclusively."""

    location: Location
    start: int
    end: int
    text: str
    label: str
    score: float = 1.0
    uri: str | None = None
    link: Link | None = None

    @property
    def position(self) -> tuple[int, int, int]:
        """Sorts in reading order, and identifies the span within its document."""
        return LOCATIONS.index(self.location), self.start, self.end


@dataclass(frozen=True, slots=True)
class Relation:
    subject: Mention
    predicate: str
    object: Mention
    score: float = 1.0
    #: The sentences that the model took as evidence, if it names any.
    evidence: tuple[Stretch, ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    """One article. `id` is its PMID where it has one."""

    id: str
    title: str = ""
    abstract: str = ""
    authors: tuple[str, ...] = ()
    journal: str = ""
    year: str = ""
    doi: str = ""
    mesh_terms: tuple[str, ...] = ()
    publication_types: tuple[str, ...] = ()
    retracted: bool = False
    annotator: str = ""
    mentions: tuple[Mention, ...] = ()
    relations: tuple[Relation, ...] = ()

    def text(self, location: Location) -> str:
        return self.title if location == "title" else self.abstract

    def mention(
        self, location: Location, start: int, end: int, label: str, score: float = 1.0
    ) -> Mention:
        return Mention(location, start, end, self.text(location)[start:end], label, score)


def without_overlaps(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    """In reading order. Of two that overlap the higher score stays, then the longer one."""
    taken: dict[Location, set[int]] = {location: set() for location in LOCATIONS}
    kept = []
    for mention in sorted(mentions, key=lambda m: (-m.score, m.start - m.end, m.position, m.label)):
        characters = range(mention.start, mention.end)
        if taken[mention.location].isdisjoint(characters):
            taken[mention.location].update(characters)
            kept.append(mention)
    return tuple(sorted(kept, key=lambda mention: mention.position))
