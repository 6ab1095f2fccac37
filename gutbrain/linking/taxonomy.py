"""Bacteria and archaea by name, in the NCBI Taxonomy."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

import msgspec

from gutbrain.linking import storage
from gutbrain.text.abbreviations import plain

URI = "http://purl.obolibrary.org/obo/NCBITaxon_"

_RANKS = r"phylum|phyla|class|order|family|families|genus|genera|species|strains?|taxon"
_BEFORE = re.compile(
    r"(?:(?:the|gut|oral|fa?ecal|intestinal|live|viable|heat-\w+|pasteuri[sz]ed|probiotics?|"
    r"psychobiotic|commensal|bacterial?|bacterium|archaeon|\w+-(?:producing|degrading)|"
    rf"{_RANKS}) |[pcofgs]_+ ?)+(?=\S)",
    re.IGNORECASE,
)
_AFTER = re.compile(rf" (?:spp?\.?|bacteria|{_RANKS})$", re.IGNORECASE)
_GENERIC = re.compile(r"(bacteri(a|um)|archaea)\b", re.IGNORECASE)
_SHORT = re.compile(r"([a-z]{1,2})\. ([a-z]+)")
_BELOW_SPECIES = re.compile(r"(?:subsp|ssp|subspecies|serovar|var)\.? [A-Za-z]+ ?")
_CODE = r"\(?(?:\S*\d\S*|[A-Z][A-Za-z-]*[A-Z][a-z]?|[A-Z]|Shirota|Typhimurium)[®™)]*"
_STRAIN = re.compile(rf"(?:(?:strain|str\.) [A-Z\d]\S* |strain |(?:[A-Z][a-z]+ (?=\d))?{_CODE} )*")
_SPECIES_AND_CODE = re.compile(
    r"\b[A-Z](?:[a-z]+|\.) [a-z]{3,}(?: s(?:ub)?sp\.? [a-z]+)?(?: strain)? ([A-Z][\w-]*[A-Z\d])\b"
)


class Taxon(msgspec.Struct, array_like=True, frozen=True, gc=False):
    id: int
    #: The nearest ancestor of a main rank; 0 above a domain.
    parent: int
    rank: str
    name: str

    @property
    def uri(self) -> str:
        return f"{URI}{self.id}"


class Taxa(msgspec.Struct, frozen=True):
    taxa: list[Taxon]
    #: Former and informal names.
    former: dict[str, int]


def taxon_key(name: str) -> str:
    return name.replace("[", "").replace("]", "").lower().removeprefix("candidatus ")


class Taxonomy:
    """Names match exactly or not at all, since one letter can separate two species."""

    def __init__(self, content: Taxa) -> None:
        self._by_id = {taxon.id: taxon for taxon in content.taxa}
        self._former = content.former
        self._by_key = {taxon_key(taxon.name): taxon.id for taxon in content.taxa}
        self._by_key |= {taxon_key(name): id_ for name, id_ in content.former.items()}

    @classmethod
    def load(cls, folder: Path = storage.FOLDER) -> "Taxonomy":
        return cls(storage.read(folder / storage.TAXONOMY, Taxa))

    def by_uri(self, uri: str) -> Taxon | None:
        number = uri.removeprefix(URI)
        return self._by_id.get(int(number)) if uri.startswith(URI) and number.isdecimal() else None

    def ancestors(self, taxon: Taxon) -> Iterator[Taxon]:
        while taxon.parent:
            yield (taxon := self._by_id[taxon.parent])

    def former_names(self, taxon: Taxon) -> list[str]:
        return self._former_by_id.get(taxon.id, [])

    def find(self, name: str, context: Collection[str] = ()) -> tuple[Taxon, str] | None:
        """The taxon and the reason. `context` has the lower-case words around the name."""
        name = plain(re.sub(r"(?<=\b[A-Z]\.)(?=[a-z])", " ", plain(name)))
        if before := _BEFORE.match(name):
            name = name[before.end() :]
            if _GENERIC.match(name):  # "Gut bacteria" are not all Bacteria.
                return None
        words = _AFTER.sub("", name.replace("_", " ")).split()
        for length in range(min(len(words), 4), 0, -1):
            if found := self._named(" ".join(words[:length]), context):
                if length == len(words):
                    return found
                is_strain = found[0].rank == "species" and self._is_strain(words[length:])
                return (found[0], "strain") if is_strain else None
        return None

    def strains(self, text: str, context: Collection[str]) -> dict[str, str]:
        """The full name of each strain whose code follows its species in the text."""
        found = _SPECIES_AND_CODE.finditer(text)
        return {strain[1]: strain[0] for strain in found if self.find(strain[0], context)}

    def _named(self, name: str, context: Collection[str]) -> tuple[Taxon, str] | None:
        key = taxon_key(name)
        if short := _SHORT.fullmatch(key):
            initial, epithet = short.groups()
            genera = [g for g in self._genera.get(epithet, ()) if g.startswith(initial)]
            named = [genus for genus in genera if genus in context]
            # The abstract's own genus comes first, then custom (E. coli), then the only candidate.
            customary = [key] if key in self._by_key else []
            keys = [f"{genus} {epithet}" for genus in named or ([] if customary else genera)]
            ids = {self._by_key[key] for key in keys or customary}
            return (self._by_id[ids.pop()], "abbreviated genus") if len(ids) == 1 else None
        if key not in self._by_key:
            return None
        taxon = self._by_id[self._by_key[key]]
        return taxon, "name" if taxon_key(taxon.name) == key else "former name"

    def _is_strain(self, words: list[str]) -> bool:
        """Whether the words after a species only narrow it, and name no second taxon."""
        rest = _BELOW_SPECIES.sub("", " ".join(words)).split()
        return (
            len(rest) < 8
            and bool(_STRAIN.fullmatch("".join(f"{word} " for word in rest)))
            and not any(taxon_key(word.strip("(),")) in self._by_key for word in rest)
        )

    @cached_property
    def _genera(self) -> dict[str, list[str]]:
        """By species epithet."""
        genera: dict[str, list[str]] = {}
        for key in self._by_key:
            genus, _, epithet = key.partition(" ")
            if epithet and not genus.endswith("."):
                genera.setdefault(epithet, []).append(genus)
        return genera

    @cached_property
    def _former_by_id(self) -> dict[int, list[str]]:
        names: dict[int, list[str]] = {}
        for name, id_ in self._former.items():
            names.setdefault(id_, []).append(name)
        return names
