"""The model in the package, through the Python interface."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gutbrain
from gutbrain.corpus.splits import official_splits, validation_pmids
from gutbrain.files import resource
from gutbrain.model import Manifest
from gutbrain.pipeline.loading import PACKAGED_FOLDER
from gutbrain.schema import TRIPLES

extractor = cache(gutbrain.load)
DEMO = list(gutbrain.read(resource("corpora/demo.json")))
BASELINE_ON_DEV = {"ner": 0.7901, "bt-re": 0.5625, "tt-re": 0.5482, "tm-re": 0.3531}


def test_it_beats_the_tasks_baseline_on_dev(cli, corpus, tmp_path):
    cli("run", corpus / "Articles/json_format/articles_dev.json", "-o", tmp_path / "dev.json")
    gold = corpus / "Annotations/Dev/json_format/dev.json"
    scores = json.loads(cli("evaluate", tmp_path / "dev.json", "--gold", gold, "--json").stdout)
    for subtask, baseline in BASELINE_ON_DEV.items():
        assert scores[subtask]["micro_f1"] > baseline + 0.02


def test_it_saw_no_dev_or_test_abstract_and_can_be_judged_on_the_validation_split():
    manifest, splits = Manifest.load(PACKAGED_FOLDER), official_splits()
    seen = set().union(*manifest.training_pmids.values())
    assert len(seen) > 1000
    assert seen.isdisjoint([*splits["dev"], *splits["test"]])
    assert sorted(manifest.validation_pmids) == validation_pmids()
    assert (
        sorted(json.loads((PACKAGED_FOLDER / "held_out.json").read_bytes())) == validation_pmids()
    )


def test_a_result_is_the_same_alone_or_in_any_batch():
    alone = [extractor()(document) for document in DEMO]
    batch = list(gutbrain.load(workers=3)([*DEMO[::-1], "Other text.", *DEMO]))
    assert batch[-len(DEMO) :] == batch[len(DEMO) - 1 :: -1] == alone


def test_a_stream_is_read_as_results_are_wanted():
    texts = (f"Text {n}." for n in range(10_000))
    assert next(gutbrain.load(workers=1)(texts)).document.abstract == "Text 0."
    assert len(list(texts)) > 9_900


def test_results_turn_into_frames():
    result = extractor()("Lactobacillus rhamnosus reduced anxiety in mice.")
    assert result.frame()[["text_span", "label"]].to_numpy().tolist() == [
        ["Lactobacillus rhamnosus", "bacteria"],
        ["anxiety", "DDF"],
        ["mice", "animal"],
    ]
    relations = gutbrain.frame(extractor()(DEMO), "tm-re")
    assert set(relations["pmid"]) == {document.id for document in DEMO}
    assert relations["score"].between(result.thresholds["tm-re"], 1).all()


def test_annotations_in_the_input_have_no_effect():
    fresh = extractor()(DEMO[0])
    assert extractor()(replace(fresh.document, mentions=fresh.entities[:1])) == fresh


FRAGMENTS = [
    "Blautia",
    "<i>",
    "</i>",
    "gut microbiota",
    "depression",
    "mice",
    "\ud800",
    " ",
    " ",
    ". ",
    ", ",
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=30).map("".join)


@settings(max_examples=40)
@given(texts, texts)
def test_any_text_gives_true_slices_and_legal_relations(title, abstract):
    document = extractor()(gutbrain.Document("1", title, abstract)).document
    for mention in document.mentions:
        assert mention.text == document.text(mention.location)[mention.start : mention.end] != ""
    for relation in document.relations:
        assert (relation.subject.label, relation.predicate, relation.object.label) in TRIPLES
        assert 0 < relation.score <= min(relation.subject.score, relation.object.score) + 1e-4


@pytest.mark.parametrize(
    ("missing", "version", "advice"),
    [("torch", (3, 11), 'pip install ".[train]"'), ("scispacy.x", (3, 13), "Python 3.11 or 3.12")],
)
def test_a_missing_extra_says_what_to_install(missing, version, advice, monkeypatch):
    from gutbrain.pipeline.kinds import train_extra

    monkeypatch.setattr(sys, "version_info", version)
    with pytest.raises(gutbrain.GutbrainError) as caught, train_extra("training"):
        raise ModuleNotFoundError(name=missing)
    assert advice in str(caught.value)


def test_the_default_path_imports_nothing_heavy():
    code = "import gutbrain, sys; gutbrain.load()('Mice.'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onnxruntime" in loaded
    assert {"torch", "spacy", "transformers", "pandas"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    "wrong", [{"1": "Mice."}, pandas.DataFrame({"abstract": ["Mice."]}), [None]]
)
def test_what_is_not_texts_is_refused(wrong):
    with pytest.raises(TypeError, match="Document"):
        list(extractor()(wrong))
