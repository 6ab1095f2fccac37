"""Every kind of model learns a few abstracts, survives a move, and loses no text."""

import pytest

import gutbrain
from gutbrain.model import Manifest
from tests.models import tiny

MODELS = {
    "joint-wordpiece": (("joint", "settings.head_size=32"), "wordpiece"),
    "joint-bpe": (("joint", "settings.head_size=32"), "bpe"),
    "joint-sentencepiece": (("joint", "settings.head_size=32"), "sentencepiece"),
    "biobert-wordpiece": (("biobert",), "wordpiece"),
    "biobert-pubmed-bpe": (("biobert-pubmed",), "bpe"),
    "electra-sentencepiece": (("electra",), "sentencepiece"),
    "gliner": (tiny.GLINER, "wordpiece"),
    "gliner-word-by-word": ((*tiny.GLINER, "settings.max_width=1"), "wordpiece"),
}
LAST = "Then Akkermansia muciniphila eased anxiety."

pytestmark = pytest.mark.filterwarnings("error:.*truncated.*")


@pytest.fixture(scope="module", params=MODELS)
def folder(request, trained):
    arguments, family = MODELS[request.param]
    return trained(*arguments, family=family)


@pytest.fixture(scope="module")
def extractor(folder):
    return gutbrain.load(folder, links=False)


def taxa(result):
    return [(m.start, m.text) for m in result.entities if "muciniphila" in m.text]


def test_it_gives_back_what_it_was_trained_on(extractor, folder):
    for document in tiny.abstracts():
        result, truth = extractor(document), gutbrain.Extraction(document, extractor.thresholds)
        for subtask in extractor.thresholds:
            assert result.items(subtask).keys() == truth.items(subtask).keys()
    assert set(Manifest.load(folder).scores.values()) == {1.0}


def test_its_folder_holds_no_pickle(folder):
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}


def test_a_span_has_no_leading_space(extractor):
    found = extractor("Mice given butyrate improved.").entities
    assert (11, 19, "butyrate") in [(m.start, m.end, m.text) for m in found]


@pytest.mark.parametrize("joiner", [" ", " and "], ids=["sentences", "one sentence"])
def test_the_end_of_a_long_text_full_of_symbols_is_read(extractor, joiner):
    filler = tiny.FILLER if joiner == " " else tiny.FILLER.rstrip(".").replace("The ", "")
    text = joiner.join([filler] * 80) + " " + LAST
    assert len(text.split()) > 600
    assert taxa(extractor(text)) == [(text.index("Akker"), "Akkermansia muciniphila")]


def test_entities_across_window_edges_are_each_found_once(extractor):
    clause = "given Akkermansia muciniphila eased anxiety "
    found = taxa(extractor(clause * 150))
    assert found == [(6 + i * len(clause), "Akkermansia muciniphila") for i in range(150)]


def test_blank_and_strange_texts_do_not_spoil_a_batch(extractor):
    texts = ["", " ", "<i></i>", LAST, "\u200b " + LAST, "ACGT" * 2000 + " 🦠 " + LAST]
    results = list(extractor(texts))
    assert [result.entities for result in results[:3]] == [(), (), ()]
    for text, result in zip(texts[3:], results[3:], strict=True):
        assert taxa(result) == [(text.index("Akker"), "Akkermansia muciniphila")]


def test_gliner_is_given_no_more_than_384_of_its_own_words(quick):
    from gutbrain.pipeline.kinds import new_learner

    document = tiny.marked("1", "", "(p<0.05), IL-6/TNF-α " * 150 + "[gut microbiota|microbiome]")
    records = [e.record for e in new_learner(quick("gliner"), [], None).examples(document, 1.0)]
    assert 250 < max(len(record["tokenized_text"]) for record in records) <= 384
    ((first, last, label),) = records[-1]["ner"]
    assert (records[-1]["tokenized_text"][first : last + 1], label) == (
        ["gut", "microbiota"],
        "microbiome",
    )
