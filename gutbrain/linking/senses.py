"""Which terms the graph may trust: a concept's own names, and the aliases that they bear out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from gutbrain.linking import storage
from gutbrain.linking.index import Entry, Sense
from gutbrain.linking.inventory import Listed
from gutbrain.linking.terms import canonical, is_acronym, normalised, signature

#: Where several sources have one name, the graph uses the first of these.
_SOURCES = ("NCIT_", "CHEBI_", "/obo/", "/mesh/D", "/mesh/", "/umls/", "")
#: These list narrower and merely related things among a concept's names.
_LOOSE = re.compile(r"/mesh/|OMIT_")
#: A concept about another thing, which lists that thing's names as its own.
_ABOUT = re.compile(r" (Measurement|Pathway|Sample|Specimen|positivity)$")
#: A synonym may add or drop these. With any other word it is broader or narrower than the name.
_HARMLESS = frozenset(
    "agent assay atom disease drug gene mellitus metal method of procedure protein "
    "staining technique test therapy".split()
)


def sure_senses(
    entries: Iterable[Entry], listed: Mapping[str, Listed], aliases: Mapping[str, Collection[str]]
) -> dict[str, list[Sense]]:
    """By signature, best first. The coined concepts have no names, and so no senses."""
    lines = (storage.FOLDER / "distrusted.txt").read_text("utf-8").splitlines()
    barred = {_signature(line) for line in lines if not line.startswith("#")}
    ranked: defaultdict[str, dict[tuple[object, ...], Sense]] = defaultdict(dict)
    for entry in (entry for entry in entries if entry.names and entry.uri not in lines):
        source = next(n for n, mark in enumerate(_SOURCES) if mark in entry.uri)
        main = _signature(entry.name)
        attested = {_signature(alias): alias for alias in aliases[entry.uri]}
        senses = {
            key: sense
            for sense in _other_names(entry, listed[entry.uri], attested)
            if (key := _signature(sense.term)) not in barred
        }
        for key, sense in (senses | {main: Sense(entry.uri, entry.name, "name")}).items():
            # The synonyms of the first two sources come before the names of the rest, which
            # keeps a concept's several names on one node.
            minor = key != main
            rank = entry.is_gene, minor and source > 1, source, minor, key not in attested
            ranked[key][*rank, entry.uri] = sense
    return {
        key: [senses[rank] for rank in sorted(senses)] for key, senses in sorted(ranked.items())
    }


def _other_names(entry: Entry, listed: Listed, attested: Mapping[str, str]) -> Iterator[Sense]:
    if _ABOUT.search(entry.name):
        return
    own = set(map(_signature, listed.names))
    senses = [Sense(entry.uri, alias, "alias") for key, alias in attested.items() if key in own]
    senses += [
        Sense(entry.uri, name, "synonym")
        for name in entry.names.values()
        if _signature(name) in attested or not (is_acronym(name) or _LOOSE.search(entry.uri))
    ]
    words = _words(entry.name)
    for sense in senses:
        other = _words(sense.term)
        if not (other < words or words < other) or (other ^ words) <= _HARMLESS:
            yield sense


def _signature(term: str) -> str:
    return signature(normalised(term))


def _words(term: str) -> set[str]:
    return set(canonical(normalised(term)).split())
