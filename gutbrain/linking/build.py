"""The concept index, from the inventories and the training abstracts that have links."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from gutbrain.document import Document
from gutbrain.linking.index import EDITIONS, Alias, Entry, Index, Sense
from gutbrain.linking.inventory import LICENSED, Listed
from gutbrain.linking.taxonomy import Taxonomy
from gutbrain.linking.terms import is_acronym, normalised, signature
from gutbrain.text.abbreviations import Glossary, plain

#: Where several sources have one name, the graph uses the first of these.
_SOURCES = ("NCIT_", "CHEBI_", "/obo/", "/mesh/", "/umls/", "")
#: These list narrower and merely related things among a concept's names.
_LOOSE = re.compile(r"/mesh/|OMIT_")

#: By URI, the spellings that the training tiers link to it.
Spellings = Mapping[str, Counter[str]]


def build_index(
    listed: Mapping[str, Listed], documents: Iterable[Document], taxonomy: Taxonomy
) -> Index:
    aliases: Counter[tuple[str, str, str]] = Counter()
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        glossary = Glossary(document)
        # Counted once an abstract, so that one annotator's choice does not win by repetition.
        seen = {
            (term, mention.label, mention.uri)
            for mention in document.mentions
            for term in (plain(mention.text), glossary.expand(mention.text))
            if mention.uri in listed and normalised(term)
        }
        aliases.update({(normalised(term), label, uri) for term, label, uri in seen})
        for term, label, uri in sorted(seen):
            spellings[uri][term] += 1
            labels[uri][label] += 1
    usable = [concept for uri, concept in sorted(listed.items()) if concept.names or spellings[uri]]
    entries = [_entry(c, spellings[c.uri], labels[c.uri], taxonomy) for c in usable]
    senses = _senses(entries, listed, spellings)
    _add_counterparts(entries, senses)
    return Index(entries, [Alias(*alias, n) for alias, n in sorted(aliases.items())], senses)


def _entry(
    concept: Listed, spellings: Counter[str], labels: Counter[str], taxonomy: Taxonomy
) -> Entry:
    used = Counter[str]()
    for term, count in spellings.items():
        used[normalised(term)] += 0 if is_acronym(term) else count
    names = concept.names
    if not names:
        name = max(spellings, key=lambda term: used[normalised(term)])
    elif concept.preferred:
        name = concept.preferred
    else:
        name = max([concept.likeliest_name(), *names], key=lambda n: used[normalised(n)])
    if names and LICENSED.search(concept.uri):
        names = [name]
    elif taxon := taxonomy.by_uri(concept.uri):
        names = [*names, *taxonomy.former_names(taxon)]
    by_key = {normalised(n): n for n in sorted(names, key=lambda n: (n == name, not n.isupper()))}
    by_key.pop("", None)
    return Entry(concept.uri, name, concept.editions, by_key, dict(labels), {})


def _senses(
    entries: list[Entry], listed: Mapping[str, Listed], spellings: Spellings
) -> dict[str, list[Sense]]:
    """The terms that the graph may trust: own names, and aliases that those names bear out."""
    ranked: defaultdict[str, list[tuple[tuple[object, ...], Sense]]] = defaultdict(list)
    for entry in entries:
        if not entry.names:
            continue
        main = signature(normalised(entry.name))
        own = {signature(normalised(name)) for name in listed[entry.uri].names}
        attested = {signature(normalised(term)): term for term in spellings[entry.uri]}
        terms = {key: (term, "alias") for key, term in attested.items() if key in own}
        for key, name in entry.names.items():
            key = signature(key)
            trusted = key in attested or not (is_acronym(name) or _LOOSE.search(entry.uri))
            if key == main or trusted:
                terms[key] = name, "name" if key == main else "synonym"
        source = next(n for n, mark in enumerate(_SOURCES) if mark in entry.uri)
        for key, (term, reason) in terms.items():
            rank = (key != main and source > 1, source, key != main, key not in attested, entry.uri)
            ranked[key].append((rank, Sense(entry.uri, term, reason)))
    return {
        key: [sense for _, sense in sorted(senses, key=lambda pair: pair[0])]
        for key, senses in sorted(ranked.items())
    }


def _add_counterparts(entries: list[Entry], senses: Mapping[str, list[Sense]]) -> None:
    """The aliases are linked to one inventory. A shared name carries them over to the other."""
    editions = {entry.uri: entry.editions for entry in entries}
    for entry in entries:
        same = senses.get(signature(normalised(entry.name)), [])
        for edition in EDITIONS:
            uris = [sense.uri for sense in same if edition in editions[sense.uri]]
            if uris and edition not in entry.editions:
                entry.counterparts[edition] = uris[0]
