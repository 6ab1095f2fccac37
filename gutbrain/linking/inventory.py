"""The organisers' concept inventories, reduced to what are the concepts' own names."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from gutbrain.errors import GutbrainError
from gutbrain.linking.terms import is_acronym

#: The organisers coined these concepts, and named them after mentions, dev's among them.
COINED = re.compile(r"https?://w3id\.org/")
#: The synonym lists of these sources are not ours to pass on.
LICENSED = re.compile(r"/umls/|snomed\.info")

_TAG = re.compile(
    r" \((substance|disorder|finding|procedure|diagnosis|organism|treatment|medication)\)$|,? NOS$"
)


@dataclass
class Listed:
    uri: str
    editions: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    #: Only the 2026 file says which name the ontology prefers.
    preferred: str | None = None

    def likeliest_name(self) -> str:
        counts = Counter(name.lower() for name in self.names)
        return self.preferred or min(
            self.names, key=lambda n: (is_acronym(n), -counts[n.lower()], n.isupper(), len(n))
        )


def read_inventories(folders: dict[int, Path]) -> dict[str, Listed]:
    """By URI. Each edition's folder holds, at any depth, `uris.csv` and the definitions."""
    listed: dict[str, Listed] = {}
    for edition, folder in sorted(folders.items()):
        path = _find(folder, "uri_*definitions.json")
        try:
            definitions = msgspec.json.decode(
                path.read_bytes(), type=dict[str, list[str] | dict[str, Any]]
            )
        except msgspec.DecodeError as error:
            raise GutbrainError(f"{path}: {error}") from error
        for uri in sorted(set(_find(folder, "uris.csv").read_text("utf-8-sig").split()) - {"uri"}):
            concept = listed.setdefault(uri, Listed(uri))
            concept.editions.append(edition)
            record = [] if COINED.match(uri) else definitions.get(uri, [])
            names = record if isinstance(record, list) else record.get("names", [])
            names = [_natural(name) for name in names if name.strip()]
            concept.names += names
            if names and isinstance(record, dict) and "/umls/" not in uri:
                concept.preferred = names[0]
    return listed


def _find(folder: Path, pattern: str) -> Path:
    if found := sorted(folder.rglob(pattern)):
        return found[0]
    raise GutbrainError(f"{folder}: no {pattern} here")


def _natural(name: str) -> str:
    """A thesaurus's "Depressive Disorder, Major" as an abstract would write it."""
    name = _TAG.sub("", name.strip())
    inverted = re.fullmatch(r"([A-Za-z' -]+), ([A-Z][A-Za-z' -]+)", name)
    return f"{inverted[2]} {inverted[1]}" if inverted else name
