import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gutbrain
from gutbrain.document import Document, Relation
from gutbrain.errors import GutbrainError
from gutbrain.joint import model as decoding
from gutbrain.joint.arrays import VALUES
from gutbrain.joint.lexicon import LexiconBuilder
from gutbrain.joint.pairs import candidate_pairs
from gutbrain.joint.swapping import Swapper
from gutbrain.model import Manifest
from gutbrain.pipeline.export import export
from gutbrain.schema import LABELS, TRIPLES
from gutbrain.text.words import Words
from tests.models import tiny


def scores(result):
    return {key: s for name in ("ner", "tm-re") for key, s in result.items(name).items()}


def test_the_lexicon_leaves_the_abstract_at_hand_out():
    first = Words(tiny.marked("1", "", "[Blautia|bacteria] and [sleep|DDF]."))
    second = Words(tiny.marked("2", "", "[Blautia|bacteria] in sleep."))
    builder = LexiconBuilder([(first, 1.0), (second, 0.6)], widest=5)
    assert set(builder.without(first, {"1"}).matches(first)) == {(0, 1)}
    assert not builder.without(first, {"1", "2"}).matches(first)
    whole = builder.lexicon().entries
    assert LABELS[whole["sleep"].label] == "DDF"
    assert whole["sleep"].rate < whole["blautia"].rate


def test_listed_mentions_form_one_group_and_share_their_gap():
    text = "[Blautia|bacteria], [Dorea|bacteria] and [Roseburia|bacteria] may ease [pain|DDF]."
    words = Words(tiny.marked("1", "", text))
    spans = np.array([words.span(m) for m in words.document.mentions])
    labels = np.array([LABELS.index(m.label) for m in words.document.mentions])
    mentions, pairs = candidate_pairs(words, spans, labels)
    assert mentions["lists"].tolist() == [[0, 3], [0, 3], [0, 3], [3, 4]]
    to_pain = pairs["gaps"][pairs["ends"][:, 1] == 3]
    assert [words.texts[a:b] for a, b in to_pain] == [["may", "ease"]] * 3


@given(
    st.lists(
        st.tuples(st.sampled_from(LABELS), st.sampled_from([" ", ", ", ". ", " (", ") "])),
        min_size=1,
        max_size=60,
    )
)
def test_pairs_are_legal_and_each_feature_keeps_to_its_rows(items):
    words = Words(tiny.marked("1", "", "".join(f"[Ab|{label}]{gap}" for label, gap in items)))
    spans = np.array([words.span(m) for m in words.document.mentions])
    mentions, pairs = candidate_pairs(words, spans, np.array([LABELS.index(x) for x, _ in items]))
    assert {(items[s][0], items[o][0]) for s, o in pairs["ends"]} <= {t[::2] for t in TRIPLES}
    for rows in (mentions["mention_features"], pairs["features"]):
        assert (rows // VALUES == np.arange(rows.shape[1])).all()


def test_cutting_the_heads_work_into_chunks_changes_nothing(trained, monkeypatch):
    extractor = gutbrain.load(trained("joint", "settings.head_size=32"))
    text = " ".join(document.abstract for document in tiny.abstracts())
    whole = scores(extractor(text))
    monkeypatch.setattr(decoding, "_BLOCK", 3)
    assert scores(extractor(text)) == pytest.approx(whole, abs=1e-3)
    assert len(whole) > 20


@pytest.mark.parametrize("family", ["wordpiece", "bpe"])
def test_the_int8_export_agrees_with_torch(family, trained, tiny_corpus, tmp_path):
    source = trained("joint", "settings.head_size=32", family=family)
    assert export(source, tmp_path / "int8", tiny_corpus, 0.01).runtime == "onnx"
    exact, small = gutbrain.load(source), gutbrain.load(tmp_path / "int8")
    for document in [*tiny.abstracts(), Document("9", abstract="Blautia")]:
        assert scores(small(document)) == pytest.approx(scores(exact(document)), abs=0.05)
    for path in (tmp_path / "int8").glob("*.onnx"):
        assert b"site-packages" not in path.read_bytes()


def test_an_export_that_loses_accuracy_is_refused(trained, tiny_corpus, tmp_path):
    source = shutil.copytree(trained("joint", "settings.head_size=32"), tmp_path / "source")
    manifest = json.loads((source / "manifest.json").read_text())
    manifest["thresholds"]["tm-re"] = 2.0
    (source / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(GutbrainError, match=r"int8 lowers tm-re F1 from 1\.0 to 0"):
        export(source, tmp_path / "int8", tiny_corpus, 0.01)
    assert [path.name for path in tmp_path.iterdir()] == ["source"]


def test_a_damaged_or_newer_model_is_refused(trained, tmp_path):
    folder = shutil.copytree(trained("joint", "settings.head_size=32"), tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"half a copy")
    with pytest.raises(GutbrainError, match=r"model\.safetensors: damaged"):
        gutbrain.load(folder)
    (folder / "manifest.json").write_text('{"format_version": 2}')
    with pytest.raises(GutbrainError, match="format version 2"):
        Manifest.load(folder)
    with pytest.raises(GutbrainError, match="does not exist"):
        gutbrain.load(tmp_path / "nowhere")


@given(st.floats(0, 1))
def test_swapped_terms_keep_their_labels_places_and_relations(share):
    ours = tiny.marked("1", "[Dorea|bacteria]", "[Dorea|bacteria] eased <i>[pain|DDF]</i> a bit.")
    ours = replace(ours, relations=(Relation(ours.mentions[1], "influence", ours.mentions[2]),))
    donor = tiny.marked("2", "", "[Blautia obeum|bacteria] in [low mood|DDF] and [IBS|DDF].")
    retold, donors = Swapper([(donor, 1.0)]).swap(ours, share)
    title, taxon, disorder = (m.text for m in retold.mentions)
    assert retold.title == title == taxon in {"Dorea", "Blautia obeum"}
    assert disorder in {"pain", "low mood"}
    assert retold.abstract == f"{taxon} eased <i>{disorder}</i> a bit."
    assert all(retold.text(m.location)[m.start : m.end] == m.text for m in retold.mentions)
    assert retold.relations == (Relation(retold.mentions[1], "influence", retold.mentions[2]),)
    assert donors == ({"2"} if retold != ours else set())
    assert share < 1 or (taxon, disorder) == ("Blautia obeum", "low mood")


def test_a_text_spread_over_cores_gives_the_same_result(monkeypatch):
    extractor = gutbrain.load(links=False)
    text = " ".join(f"In week {n}, Blautia eased depression in mice." for n in range(80))
    alone = extractor(text).document
    monkeypatch.setattr(decoding, "_WORDS_PER_CORE", 100)
    monkeypatch.setattr(decoding, "allowed_cores", lambda: 3)
    assert extractor(text).document == alone
    assert alone.relations
