"""What a mention stands for in the graph."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Concept:
    #: The node's key: the URI, or for an unlinked term its label and its normalised words.
    id: str
    uri: str | None
    name: str
    label: str
    #: A taxon's rank, such as "genus".
    rank: str | None
    score: float
    #: Why the mention matched, or "unlinked".
    reason: str
