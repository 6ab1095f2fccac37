"""The concept index, from the inventories and the training abstracts that have links."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from gutbrain.document import Document
from gutbrain.linking.index import EDITIONS, Alias, Entry, Index, Sense
from gutbrain.linking.inventory import LICENSED, Listed
from gutbrain.linking.senses import sure_senses
from gutbrain.linking.taxonomy import Taxonomy
from gutbrain.linking.terms import is_acronym, normalised, signature
from gutbrain.text.abbreviations import Glossary, plain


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
            if mention.uri and mention.uri in listed and normalised(term)
        }
        aliases.update({(normalised(term), label, uri) for term, label, uri in seen})
        for term, label, uri in sorted(seen):
            spellings[uri][term] += 1
            labels[uri][label] += 1
    usable = [concept for uri, concept in sorted(listed.items()) if concept.names or spellings[uri]]
    entries = [_entry(c, spellings[c.uri], labels[c.uri], taxonomy) for c in usable]
    senses = sure_senses(entries, listed, spellings)
    _add_counterparts(entries, senses)
    usual = _usual_names(spellings, senses)
    entries = [replace(entry, name=usual.get(entry.uri, entry.name)) for entry in entries]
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
    is_gene = name.lower().endswith((" gene", " allele"))
    return Entry(concept.uri, name, concept.editions, by_key, dict(labels), is_gene, {})


def _usual_names(
    spellings: Mapping[str, Counter[str]], senses: Mapping[str, list[Sense]]
) -> dict[str, str]:
    """By URI, its commonest sure term: readers know "gut microbiota", not "Intestinal Flora"."""
    terms = Counter(term for used in spellings.values() for term in used.elements())
    names: dict[str, str] = {}
    for term, count in sorted(terms.items(), key=lambda pair: (-pair[1], pair[0])):
        if count > 2 and not is_acronym(term) and (sure := senses.get(signature(normalised(term)))):
            names.setdefault(sure[0].uri, term)
    return names


def _add_counterparts(entries: list[Entry], senses: Mapping[str, list[Sense]]) -> None:
    """The aliases are linked to one inventory. A shared name carries them over to the other."""
    editions = {entry.uri: entry.editions for entry in entries}
    for entry in entries:
        same = senses.get(signature(normalised(entry.name)), [])
        for edition in EDITIONS:
            uris = [sense.uri for sense in same if edition in editions[sense.uri]]
            if uris and edition not in entry.editions:
                entry.counterparts[edition] = uris[0]
