"""From a document's mentions to its findings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from gutbrain.document import Document, Mention
from gutbrain.findings import disorders
from gutbrain.findings.claims import claims
from gutbrain.findings.finding import Finding
from gutbrain.findings.passage import Passage
from gutbrain.findings.roles import TAXON, Token
from gutbrain.findings.sentence import Sentence
from gutbrain.findings.study import Study
from gutbrain.findings.taxa import named_taxa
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
    terms = Terms(passage, concepts)
    named = [Token(TAXON, *taxon) for taxon in taxa]
    covered = {offset for token in named for offset in range(token.start, token.end)}
    named += [t for t in terms.tokens if covered.isdisjoint(range(t.start, t.end))]
    known: dict[int, list[Token]] = defaultdict(list)
    for token in sorted(named, key=lambda token: token.start):
        known[passage.sentence_at(token.start)].append(token)
    return tuple(_findings(passage, known, terms.disorders[:1], cache(partial(_link, linker))))


def _link(linker: StrictLinker, disorder: str) -> Concept:
    """The graph's own concept, under the group's name."""
    document = Document("", disorder)
    mention = document.mention("title", 0, len(disorder), "DDF")
    return replace(linker.concepts(replace(document, mentions=(mention,)))[mention], name=disorder)


def _findings(
    passage: Passage,
    known: Mapping[int, list[Token]],
    topic: Sequence[Concept],
    link: Callable[[str], Concept],
) -> Iterator[Finding]:
    study = Study(passage)
    first_named: dict[Concept | None, int] = {}
    for number, tokens in known.items():
        for token in tokens:
            first_named.setdefault(token.concept, number)

    for number, tokens in known.items():
        start, end = passage.sentences[number]
        if all(token.role != TAXON for token in tokens) or study.is_background(number):
            continue
        here = {token.concept for token in tokens}
        host = study.host(start, end)
        animal = host not in ("human", None)
        sentence = Sentence(passage.text, start, end, tokens, animal)
        for claim in claims(sentence, study, animal):
            extent = claim.clause.extent
            first = sentence.tokens[max(claim.clause.part.start, extent.start - 2)]
            stretch = first.start, sentence.tokens[extent.stop - 1].end
            site = study.site(stretch, (start, end))
            for disorder in claim.disorders or topic:
                numbers = [number] if disorder in here else [number, first_named.get(disorder, 0)]
                name = disorders.IN_ANIMALS.get(disorder.name) if animal else None
                for token in (sentence.tokens[place] for place in claim.clause.taxa):
                    if token.role == TAXON and token.concept:
                        yield Finding(
                            taxon=token.concept,
                            disorder=link(name or disorder.name),
                            direction=claim.direction,
                            kind=claim.kind,
                            host=host,
                            site=site,
                            secondhand=study.review,
                            span=passage.span(token.start, token.end),
                            sentences=tuple(passage.span(*passage.sentences[n]) for n in numbers),
                        )
