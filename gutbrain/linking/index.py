"""The concept index: both editions' inventories, and the training tiers' aliases."""

from pathlib import Path

import msgspec

from gutbrain.errors import UsageError
from gutbrain.linking import storage

EDITIONS = (2025, 2026)


class Entry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    uri: str
    name: str
    #: The inventories that list it.
    editions: list[int]
    #: The concept's own names, by their normalised form.
    names: dict[str, str]
    #: How often the training tiers gave it each label.
    labels: dict[str, int]
    #: A gene as against its product, which shares its symbol.
    is_gene: bool
    #: The concept that stands for it in each inventory that does not list it, if one does.
    counterparts: dict[int, str]


class Alias(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A normalised term that the training tiers link to a concept."""

    key: str
    label: str
    uri: str
    abstracts: int


class Sense(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A concept that a term surely names."""

    uri: str
    term: str
    reason: str


class Index(msgspec.Struct, frozen=True):
    entries: list[Entry]
    aliases: list[Alias]
    #: For the graph: by a term's signature, best first.
    senses: dict[str, list[Sense]]

    @classmethod
    def load(cls, folder: Path = storage.FOLDER) -> "Index":
        return storage.read(folder / storage.CONCEPTS, cls)


def check_edition(edition: int) -> None:
    if edition not in EDITIONS:
        raise UsageError(f"unknown edition {edition}; choose from 2025, 2026")
