"""The taxa that a text names, one at a time."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from gutbrain.document import Mention
from gutbrain.findings.passage import Passage
from gutbrain.linking.concept import Concept
from gutbrain.linking.strict import StrictLinker

_LATIN = r"[A-Z][a-z]{3,}(?:us|um|a|ter|es|ae|io|as|is|ix|ax|ans|ens|li|ci|or)"
# What makes "Lachnospiraceae UCG-004" or "Prevotella 9" something else than its first word.
_CODE = (
    r"(?: {1,5}(?:(?:UCG|CAG)[- :]?\d+|[A-Za-z]{0,7}[A-Z]-?\d[\w-]*|[IVX]+[ab]?|Xl[IV]+[ab]?"
    r"|\d{1,2}(?![\d%]|[.,]\d)|sensu stricto|[Ii]ncertae [Ss]edis|(?:gut )?group|cluster)\b){0,4}"
)
_NAME = re.compile(rf"\b({_LATIN})\b\]?(?: {{1,5}}([a-z]{{4,}})\b)?")
_SUFFIX = re.compile(_CODE)
_SEPARATOR = re.compile(r",|;|[()]| (?:and|or|including|such as) ")
# "Lachnospiraceae Blautia" is Blautia.
_FAMILY_OF = re.compile(rf"\w+aceae (?!Incertae){_LATIN}\b")
_WORD = re.compile(
    rf"\[?\b(?!{_FAMILY_OF.pattern})(?:Candidatus )?(?:{_LATIN}\b|[A-Z][a-z]?\. ?[a-z]{{3}})"
)
_GENERIC = re.compile(
    r"(?:Bacteria|Archaea|Eubacteria|Microb\w+|Genus|Genera|Species|Phylum|Phyla|Taxa|Families"
    r"|Anaerobes|Pathogens|Strains|Flora|Microflora|Candidatus"
    # Fungi, parasites and hosts, which the model takes for bacteria.
    r"|Candida|Saccharomyces|Aspergillus|Malassezia|Penicillium|\w+mycota|Blastocystis|Toxoplasma"
    r"|Caenorhabditis|Drosophila)\b"
)
_SURELY = re.compile(r"(?:aceae|bacter|bacterium|coccus|bacillus|monas|vibrio|spira)$")


class Taxon(NamedTuple):
    start: int
    end: int
    concept: Concept


def named_taxa(
    passage: Passage, concepts: Mapping[Mention, Concept], linker: StrictLinker
) -> list[Taxon]:
    """In reading order: the bacteria mentions, and the known names that the model passed over."""
    known = {passage.offsets(m): c for m, c in concepts.items() if m.label == "bacteria"}
    spans = [part for span in known for part in _parts(passage.text, span, known[span])]
    covered = {offset for span in spans for offset in range(*span)}
    spans += [span for span in _names(passage.text, linker) if span[0] not in covered]
    spans = [span for span in spans if not _FAMILY_OF.match(passage.text, span[0])]
    spans = [_with_code(passage.text, span) for span in sorted(spans)]

    document = passage.document
    new = tuple(document.mention(*passage.span(*s), "bacteria") for s in spans if s not in known)
    if new:
        linked = linker.concepts(replace(document, mentions=new, relations=()))
        known |= {passage.offsets(mention): concept for mention, concept in linked.items()}
    taxa: list[Taxon] = []
    for start, end in spans:
        concept = known[start, end]
        if not concept.rank:
            concept = replace(concept, name=" ".join(concept.name.replace("_", " ").split()))
        if (not taxa or taxa[-1].end <= start) and (
            concept.rank or not _GENERIC.match(concept.name)
        ):
            taxa.append(Taxon(start, end, concept))
    return taxa


def _parts(text: str, span: tuple[int, int], concept: Concept) -> Iterator[tuple[int, int]]:
    """A mention can hold several taxa, or none, as "butyrate producers" does."""
    start, end = span
    cuts = [cut.span() for cut in _SEPARATOR.finditer(text, start, end)]
    if concept.rank and not cuts and not _FAMILY_OF.match(text, start):
        if concept.rank not in ("domain", "superkingdom", "kingdom"):
            yield span
        return
    for stop, resume in (*cuts, (end, end)):
        names = (w for w in _WORD.finditer(text, start, stop) if not _GENERIC.match(w[0]))
        if name := next(names, None):
            yield name.start(), name.start() + len(text[name.start() : stop].rstrip())
        start = resume


def _names(text: str, linker: StrictLinker) -> Iterator[tuple[int, int]]:
    for name in _NAME.finditer(text):
        if _GENERIC.match(name[1]) or not (_SURELY.search(name[1]) or linker.taxon(name[1])):
            continue
        species = linker.taxon(f"{name[1]} {name[2]}") if name[2] else None
        yield name.span(0 if species and species.rank == "species" else 1)


def _with_code(text: str, span: tuple[int, int]) -> tuple[int, int]:
    code = _SUFFIX.match(text, span[1])
    return span[0], code.end() if code else span[1]
