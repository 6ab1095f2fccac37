"""From a document's mentions to its findings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from gutbrain.document import Document, Mention
from gutbrain.findings.claims import claims
from gutbrain.findings.comparison import Comparison
from gutbrain.findings.disorders import IN_ANIMALS
from gutbrain.findings.finding import Finding, is_animal
from gutbrain.findings.passage import Passage
from gutbrain.findings.roles import TAXON, Token
from gutbrain.findings.sentence import Sentence
from gutbrain.findings.study import Study
from gutbrain.findings.taxa import Taxon, named_taxa
from gutbrain.findings.terms import Terms
from gutbrain.linking.concept import Concept
from gutbrain.linking.strict import StrictLinker


def find(
    document: Document, concepts: Mapping[Mention, Concept], linker: StrictLinker
) -> Sequence[Finding]:
    """In reading order. `concepts` is `linker.concepts(document)`; relations play no part."""
    passage = Passage(document)
    taxa = named_taxa(passage, concepts, linker)
    if not taxa:
        return ()
    paper = _Paper(passage, taxa, Terms(passage, concepts), linker)
    numbers = dict.fromkeys(passage.sentence_at(taxon.start) for taxon in taxa)
    return tuple(finding for number in numbers for finding in paper.findings(number))


class _Paper:
    def __init__(
        self, passage: Passage, taxa: list[Taxon], terms: Terms, linker: StrictLinker
    ) -> None:
        self._passage = passage
        self._study = Study(passage)
        self._terms = terms
        #: By sentence, the comparison that it ends with.
        self._compared: dict[int, Comparison] = {}
        self._linker = linker
        self._linked: dict[str, Concept] = {}
        named = [Token(TAXON, *taxon) for taxon in taxa]
        covered = {offset for token in named for offset in range(token.start, token.end)}
        named += [t for t in terms.tokens if covered.isdisjoint(range(t.start, t.end))]
        self._known: dict[int, list[Token]] = defaultdict(list)
        for token in sorted(named, key=lambda token: token.start):
            self._known[passage.sentence_at(token.start)].append(token)
        self._first_named = {t.concept: passage.sentence_at(t.start) for t in terms.tokens[::-1]}

    def findings(self, number: int) -> Iterator[Finding]:
        passage, bounds = self._passage, self._passage.sentences[number]
        background = self._study.is_background(number)
        study = self._study.cited() if background else self._study
        here = {token.concept for token in self._known[number]}
        sentence = Sentence(
            passage.text, *bounds, self._known[number], is_animal(study.host(bounds))
        )
        for claim in claims(sentence, study, self._compared.get(number - 1, Comparison())):
            if not background and claim.kind != "correlation" and claim.clause.cue is not None:
                self._compared[number] = claim.comparison
            # Background may be about anything, so it counts only where it leaves nothing unsaid.
            if background and not (claim.direction and claim.disorders):
                continue
            extent, part = claim.clause.extent, claim.clause.part
            first = sentence.tokens[max(part.start, extent.start - 2)]
            stretch = first.start, sentence.tokens[extent.stop - 1].end
            host, site = study.host(stretch, bounds), study.site(stretch, bounds)
            doubtful = self._terms.several and not claim.disorders
            for disorder in claim.disorders or filter(None, [self._terms.topic]):
                numbers = [number] if disorder in here else [number, self._first_named[disorder]]
                sentences = tuple(passage.span(*passage.sentences[n]) for n in numbers)
                yield from (
                    Finding(
                        taxon=taxon.concept,
                        disorder=self._link(disorder.name, host),
                        direction=None if doubtful else claim.direction,
                        kind=claim.kind,
                        host=host,
                        site=site,
                        secondhand=background or study.is_pooled(number),
                        span=passage.span(taxon.start, taxon.end),
                        sentences=sentences,
                    )
                    for taxon in _distinct(sentence, claim.clause.taxa)
                )

    def _link(self, name: str, host: str | None) -> Concept:
        """The graph's own concept for a disorder, under its group's name."""
        name = IN_ANIMALS.get(name, name) if is_animal(host) else name
        if name not in self._linked:
            mention = Mention("title", 0, len(name), name, "DDF")
            concepts = self._linker.concepts(Document("", name, mentions=(mention,)))
            self._linked[name] = replace(concepts[mention], name=name)
        return self._linked[name]


def _distinct(sentence: Sentence, places: range) -> list[Taxon]:
    """A list may name a taxon twice, as in "Dorea longicatena (D. longicatena)"."""
    taxa: dict[str, Taxon] = {}
    for role, start, end, concept in sentence.tokens[places.start : places.stop]:
        if role == TAXON and concept:
            taxa.setdefault(concept.id, Taxon(start, end, concept))
    return list(taxa.values())
