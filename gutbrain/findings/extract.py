"""From a document's mentions to its findings."""

from collections.abc import Mapping, Sequence

from gutbrain.document import Document, Mention
from gutbrain.findings.finding import Finding, Span
from gutbrain.linking.concept import Concept
from gutbrain.linking.strict import StrictLinker
from gutbrain.text.words import Words


def find(
    document: Document, concepts: Mapping[Mention, Concept], linker: StrictLinker
) -> Sequence[Finding]:
    """Each taxon with the first disorder of its sentence."""
    words = Words(document)
    bounds: dict[int, Span] = {}
    for number, sentence in enumerate(words.sentences):
        start = bounds[sentence].start if sentence in bounds else words.starts[number]
        bounds[sentence] = Span(words.locations[number], start, words.ends[number])
    places = {m: words.sentences[words.span(m)[0]] for m in document.mentions}
    disorders = {places[m]: concepts[m] for m in reversed(document.mentions) if m.label == "DDF"}
    return [
        Finding(
            concepts[m],
            disorders[place],
            None,
            "other",
            None,
            None,
            False,
            Span(m.location, m.start, m.end),
            (bounds[place],),
        )
        for m, place in places.items()
        if m.label == "bacteria" and concepts[m].rank and place in disorders
    ]
