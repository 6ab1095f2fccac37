"""The task's policy, and the index behind it."""

import gzip
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain import Extraction, Relation
from gutbrain.corpus.division import training_tiers
from gutbrain.corpus.layout import tier_files
from gutbrain.errors import GutbrainError
from gutbrain.formats.organisers import read_json
from gutbrain.linking import storage
from gutbrain.linking.build import build_index
from gutbrain.linking.guess import TaskLinker
from gutbrain.linking.index import Index
from gutbrain.linking.inventory import COINED, LICENSED, Listed, read_inventories
from gutbrain.linking.taxonomy import Taxa, Taxonomy
from gutbrain.schema import LABELS


@pytest.fixture(scope="module")
def linker(index):
    return TaskLinker(index, 2025)


@pytest.fixture(scope="module")
def small(marked):
    """Linkers over a few concepts, from abstracts that link rats to the mouse."""
    listed = [
        Listed("x:mouse", [2025], ["Mouse"]),
        Listed("x:mouse2", [2026], ["mouse"]),
        Listed("x:reuteri", [2025], ["Lactobacillus reuteri"]),
        Listed("x:colitis", [2025, 2026], ["Ulcerative Colitis"]),
        Listed("x:cat", [2025], ["cat"]),
        Listed("x:catalase", [2025], ["CAT"]),
    ]
    training = [("rats", "animal", "x:mouse")] * 3 + [
        ("rats", "animal", "x:cat"),
        ("catalase", "chemical", "x:catalase"),
    ]
    documents = []
    for term, label, uri in training:
        document = marked(term, label)
        documents.append(replace(document, mentions=(replace(document.mentions[0], uri=uri),)))
    index = build_index({c.uri: c for c in listed}, documents, Taxonomy(Taxa([], {})))
    return {edition: TaskLinker(index, edition) for edition in (2025, 2026)}


@pytest.mark.parametrize(
    ("term", "label", "context", "uri", "reason"),
    [
        ("Rat", "animal", "", "x:mouse", "alias"),
        ("ulcerative colitis", "DDF", "", "x:colitis", "name"),
        ("UC", "DDF", "In ulcerative colitis (UC).", "x:colitis", "name of the long form"),
        ("L. reuteri", "bacteria", "Lactobacillus reuteri", "x:reuteri", "name of the long form"),
        ("severe colitis", "DDF", "", "x:colitis", "similar"),
        ("CAT", "chemical", "", "x:catalase", "name"),
        ("cats", "animal", "", "x:cat", "name"),
    ],
)
def test_each_way_to_match(small, marked, term, label, context, uri, reason):
    (mention,) = small[2025].link(marked(term, label, context)).mentions
    assert (mention.uri, mention.link.reason) == (uri, reason)
    assert (mention.link.score == 1) == reason.startswith("name")


def test_an_alias_scores_its_share_and_carries_over_to_the_other_inventory(small, marked):
    assert small[2025].link(marked("rats", "animal")).mentions[0].link.score == 0.75
    assert small[2026].link(marked("rats", "animal")).mentions[0].uri == "x:mouse2"


def test_a_doubtful_link_lowers_a_concept_relation_but_not_a_mention_relation(small, marked):
    document = marked("rats", "animal", "Ulcerative colitis.")
    colitis = document.mention("abstract", 0, 18, "DDF")
    mentions = colitis, document.mentions[0]
    relations = (Relation(colitis, "target", mentions[1], 0.6),)
    linked = small[2025].link(replace(document, mentions=mentions, relations=relations))
    result = Extraction(linked, {"ner": 0.5, "tm-re": 0.5, "c-re": 0.4})
    assert result.items("c-re") == {("x:colitis", "DDF", "target", "x:mouse", "animal"): 0.45}
    result = Extraction(linked, {"ner": 0.5, "tm-re": 0.5, "c-re": 0.5})
    assert result.relations and not result.items("c-re") and not result.accepted("c-re").relations


@given(st.text(min_size=1, max_size=30), st.sampled_from(LABELS))
def test_any_text_gets_a_guess(linker, marked, term, label):
    (mention,) = linker.link(marked(term, label)).mentions
    assert mention.uri.startswith("http") and mention.link.name and 0 <= mention.link.score <= 1


def test_accuracy_on_devs_true_spans(linker, corpus):
    right = [
        guess.uri == true.uri
        for document in read_json(corpus / "Annotations/Dev/json_format/dev.json")
        for guess, true in zip(linker.link(document).mentions, document.mentions, strict=True)
    ]
    assert sum(right) / len(right) >= 0.84


def test_the_packaged_index_is_what_the_training_tiers_give(shared, corpus, tmp_path):
    listed = read_inventories({2025: corpus, 2026: shared / "gutbrainie/clef2026"})
    documents = [d for tier in training_tiers(tier_files(corpus), ()).values() for d in tier]
    storage.save(build_index(listed, documents, Taxonomy.load()), tmp_path / "new")
    new, packaged = (p.read_bytes() for p in (tmp_path / "new", storage.FOLDER / storage.CONCEPTS))
    assert gzip.decompress(new) == gzip.decompress(packaged)


def test_it_has_no_licensed_synonyms_and_no_names_coined_from_dev(index):
    assert {len(e.names) for e in index.entries if LICENSED.search(e.uri)} == {1}
    coined = [entry for entry in index.entries if COINED.match(entry.uri)]
    assert coined and not any(entry.names for entry in coined)
    assert {entry.uri for entry in coined} <= {alias.uri for alias in index.aliases}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b'{"format_version": 2, "content": 0}'), "format version 2"),
        (gzip.compress(b'{"format_version": 1, "content": 0}')[:-9], "damaged"),
    ],
    ids=["newer", "cut"],
)
def test_an_unreadable_index_is_named(tmp_path, content, message):
    (tmp_path / storage.CONCEPTS).write_bytes(content)
    with pytest.raises(GutbrainError, match=f"{storage.CONCEPTS}: {message}"):
        Index.load(tmp_path)
