"""From a paper's annotations to its concepts, evidence and findings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gutbrain.document import LOCATIONS, Mention, Relation
from gutbrain.findings.extract import find
from gutbrain.findings.finding import Finding
from gutbrain.graph.paper import Paper, is_retracted
from gutbrain.linking.concept import Concept
from gutbrain.linking.strict import StrictLinker
from gutbrain.model import combined, digest
from gutbrain.text.genre import is_review
from gutbrain.text.sentences import Sentences
from gutbrain.text.stance import Stance, stance

# A change to any of this code may change what is derived, with no version to remember to raise.
_RULES = ("text/*.py", "linking/*.py", "findings/*.py", "graph/derivation.py", "graph/paper.py")


@dataclass(frozen=True)
class Evidence:
    relation: Relation
    sentence: str
    stance: Stance


@dataclass(frozen=True)
class Derived:
    paper: Paper
    review: bool
    retracted: bool
    concepts: Mapping[Mention, Concept]
    evidence: Sequence[Evidence]
    #: Each with the text of its sentences.
    findings: Sequence[tuple[Finding, str]]


class Rules:
    def __init__(self, linker: StrictLinker, threshold: float) -> None:
        self.linker = linker
        self._threshold = threshold
        package = Path(__file__).parents[1]
        code = [digest(path) for pattern in _RULES for path in sorted(package.glob(pattern))]
        self.fingerprint = combined(linker.fingerprint, float(threshold), code)[:16]

    def derive(self, paper: Paper) -> Derived:
        document = paper.document
        sentences = Sentences(document)
        concepts = self.linker.concepts(document)
        return Derived(
            paper,
            is_review(document),
            is_retracted(document),
            concepts,
            [evidence(sentences, r) for r in document.relations if r.score >= self._threshold],
            [(f, sentences.quote(f.sentences)) for f in find(document, concepts, self.linker)],
        )


def evidence(sentences: Sentences, relation: Relation) -> Evidence:
    ends = relation.subject, relation.object
    places = [sentences.around(m.location, m.start, m.end) for m in ends]
    spans = [(m.start - at[1], m.end - at[1]) for m, at in zip(ends, places, strict=True)]
    subjects, objects = map(sentences.text, places)
    if places[0] == places[1]:
        found = stance(subjects, spans[0], spans[1], relation.predicate)
    else:  # Neither sentence states it alone, so a denial or a doubt in either one counts.
        one = stance(subjects, spans[0], None, relation.predicate)
        other = stance(objects, spans[1], None, relation.predicate)
        found = Stance(one.negated or other.negated, one.hedged or other.hedged)
    places.sort(key=lambda place: (LOCATIONS.index(place[0]), place[1]))
    return Evidence(relation, sentences.quote(places), found)
