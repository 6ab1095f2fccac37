import pickle

import pytest

import gutbrain

spacy = pytest.importorskip("spacy", reason="needs spaCy, from the train extra")

TEXT = (
    "In short, <i>Lactobacillus rhamnosus</i> reduced anxiety in mice. It raised IL-6/TNF-α levels."
)


@pytest.fixture(scope="module")
def nlp():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    pipeline.add_pipe("gutbrain")
    return pipeline


def relations(doc):
    return [(r.subject.text, r.predicate, r.object.text, r.score) for r in doc._.relations]


def test_the_doc_holds_exactly_the_extractors_result(nlp):
    doc, result = nlp(TEXT), gutbrain.load()(TEXT)
    assert doc.text == TEXT
    assert [(e.text, e.label_, e._.score) for e in doc.ents] == [
        (m.text, m.label, m.score) for m in result.entities
    ]
    assert relations(doc) == [
        (r.subject.text, r.predicate, r.object.text, r.score) for r in result.relations
    ]
    assert ("Lactobacillus rhamnosus", "influence", "anxiety") in [r[:3] for r in relations(doc)]
    assert len(list(doc.sents)) == 2


def test_docs_stream_and_survive_serialisation(nlp):
    empty, doc = nlp.pipe(["", TEXT])
    assert (empty.ents, empty._.relations) == ((), [])
    copy = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert relations(copy) == relations(pickle.loads(pickle.dumps(nlp))(TEXT)) != []
