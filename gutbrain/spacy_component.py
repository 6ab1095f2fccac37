"""`nlp.add_pipe("gutbrain")`. spaCy finds this module through an entry point."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, tee
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

import gutbrain

_RELATIONS = "gutbrain.relations"
_SCORES = "gutbrain.scores"


class SpanRelation(NamedTuple):
    subject: Span
    predicate: str
    object: Span
    score: float


class Component:
    """Sets `doc.ents`, `span._.score` and `doc._.relations`."""

    def __init__(self, model: str | None, device: str) -> None:
        self._settings = model, device
        self._extractor = gutbrain.load(model, device=device)
        # Getters over plain values in `user_data`, so that a Doc can still be serialised.
        Doc.set_extension("relations", getter=_relations, force=True)
        Span.set_extension("score", getter=_score, force=True)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process of `nlp.pipe` loads the model for itself."""
        return Component, self._settings

    def __call__(self, doc: Doc) -> Doc:
        return _annotated(doc, self._extractor(doc.text))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        docs, ahead = tee(docs)
        return map(_annotated, docs, self._extractor(doc.text for doc in ahead))


@Language.factory("gutbrain", assigns=["doc.ents"], default_config={"model": None, "device": "cpu"})
def make_component(nlp: Language, name: str, model: str | None, device: str) -> Component:
    return Component(model, device)


def _annotated(doc: Doc, result: "gutbrain.Extraction") -> Doc:
    entities = result.entities
    _split_tokens(doc, {offset for entity in entities for offset in (entity.start, entity.end)})
    doc.set_ents([_span(doc, entity.start, entity.end, entity.label) for entity in entities])
    doc.user_data[_SCORES] = {f"{entity.start}:{entity.end}": entity.score for entity in entities}
    doc.user_data[_RELATIONS] = [
        (*((m.start, m.end, m.label) for m in (r.subject, r.object)), r.predicate, r.score)
        for r in result.relations
    ]
    return doc


def _split_tokens(doc: Doc, offsets: set[int]) -> None:
    """Entities are whole tokens, so cut those such as `reuteri</i>` where a mention ends."""
    unparsed = not doc.has_annotation("DEP")
    sentence_starts = {token.idx: token.is_sent_start for token in doc}
    with doc.retokenize() as retokenizer:
        for token in doc:
            if cuts := [i for i in range(1, len(token)) if token.idx + i in offsets]:
                pieces = [token.text[a:b] for a, b in pairwise([0, *cuts, len(token)])]
                head = (token, 0) if token.head == token else token.head
                retokenizer.split(token, pieces, [head, *[(token, 0)] * len(cuts)])
    if unparsed:  # Splitting works sentences out from the parse, even where there is none.
        for token in doc:
            token.is_sent_start = sentence_starts.get(token.idx)


def _span(doc: Doc, start: int, end: int, label: str) -> Any:
    return doc.char_span(start, end, label, alignment_mode="expand")


def _relations(doc: Doc) -> list[SpanRelation]:
    return [
        SpanRelation(_span(doc, *subject), predicate, _span(doc, *object_), score)
        for subject, object_, predicate, score in doc.user_data.get(_RELATIONS, ())
    ]


def _score(span: Span) -> Any:
    return span.doc.user_data.get(_SCORES, {}).get(f"{span.start_char}:{span.end_char}")
