"""ATLOP, ECRG and REBEL learn a few abstracts, survive a move, and take entities from anywhere."""

import json
import logging
from dataclasses import replace
from zipfile import ZipFile

import msgspec
import pytest

import gutbrain
from gutbrain.document import Document
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.formats.organisers import write_annotated, write_articles
from gutbrain.model import Manifest
from gutbrain.pipeline.fit import fit_ensemble
from gutbrain.pipeline.kinds import new_learner, open_model
from gutbrain.pipeline.train import train
from gutbrain.schema import LABELS, TRIPLES
from gutbrain.text.words import Words
from tests.models import tiny
from tests.models.conftest import VALIDATION

ATLOP = ("atlop", "settings.head_size=32", "settings.block_size=8")
ECRG = ("ecrg", "settings.head_size=32", "settings.dropout=0.1")
REBEL = ("rebel", "settings.most_generated=48", "settings.dropout=0", "batch_size=2")
RELATION_SUBTASKS = ["bt-re", "tt-re", "tm-re", "m-re"]
LAST = "Then [Akkermansia muciniphila|bacteria] eased [anxiety|DDF]."


@pytest.fixture(scope="module")
def tagger(trained):
    return trained("biobert")


@pytest.fixture(scope="module")
def atlop(trained, tagger):
    return trained(*ATLOP, init_from=tagger)


@pytest.fixture(scope="module")
def ecrg(trained, tagger):
    return trained(*ECRG, init_from=tagger)


@pytest.fixture(scope="module")
def t5(trained):
    return trained(*REBEL, family="t5")


@pytest.fixture(scope="module")
def bart(trained):
    return trained(*REBEL, family="bart")


def opened(folder):
    return open_model(Manifest.load(folder).recipe["model"], "torch", folder, "cpu")


def stated(document, least=0.5):
    relations = (r for r in document.relations if r.score >= least)
    return {(r.subject.position, r.predicate, r.object.position) for r in relations}


def written(path, write, documents):
    with path.open("w", encoding="utf-8") as stream:
        write(documents, stream)
    return path


@pytest.fixture(params=["atlop", "ecrg", "t5", "bart"])
def folder(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module", params=[ATLOP, ECRG], ids=["atlop", "ecrg"])
def classifier(request, quick, tmp_path_factory):
    """Untrained and without its prior, so it gives every candidate pair about an even chance."""
    folder = tmp_path_factory.mktemp("untrained")
    learner = new_learner(quick(*request.param), [], None)
    for name, parameter in learner.network.named_parameters():
        if name.endswith("bias"):
            parameter.data.zero_()
    learner.save(folder)
    return open_model(request.param[0], "torch", folder, "cpu")


def test_a_moved_model_gives_back_what_it_was_trained_on(folder):
    model = opened(folder)
    for document in tiny.abstracts():
        assert stated(model.relate(replace(document, relations=()))) == stated(document)
    assert [Manifest.load(folder).scores[name] for name in RELATION_SUBTASKS] == [1.0] * 4
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}


def test_no_entities_one_entity_and_no_legal_pair_give_no_relations(folder):
    texts = ["", " ", "<i></i>", "Then it eased.", "[Blautia|bacteria] eased it."]
    texts.append("[Mice|animal] and [Rats|animal].")
    model = opened(folder)
    assert [model.relate(tiny.marked("1", "", text)).relations for text in texts] == [()] * 6


def test_every_relation_fits_the_domain_range_table(folder):
    model, document, found = opened(folder), tiny.abstracts()[0], set()
    for shift in range(len(LABELS)):
        mentions = (
            replace(m, label=LABELS[(LABELS.index(m.label) + shift) % len(LABELS)])
            for m in document.mentions
        )
        related = model.relate(replace(document, mentions=tuple(mentions)))
        found |= {(r.subject.label, r.predicate, r.object.label) for r in related.relations}
    assert set() < found <= TRIPLES


@pytest.mark.parametrize("sentences", [45, 60, 300])
def test_entities_far_into_a_text_are_related_once(classifier, sentences):
    document = tiny.marked("1", "", " ".join([*[tiny.FILLER] * sentences, LAST]))
    taxon, disorder = document.mentions
    found = [(r.subject, r.predicate, r.object) for r in classifier.relate(document).relations]
    assert found == [(taxon, "influence", disorder), (disorder, "change abundance", taxon)]


@pytest.mark.parametrize("recipe", [ATLOP, ECRG], ids=["atlop", "ecrg"])
def test_an_entity_past_token_1024_has_its_own_vector(recipe, quick):
    network = new_learner(quick(*recipe), [], None).network.pairs.eval()

    def log_odds(taxon):
        last = f"[{taxon}|bacteria] eased [anxiety|DDF]."
        words = Words(tiny.marked("1", "", " ".join([*[tiny.FILLER] * 60, last])))
        assert words.texts.index(taxon) > 1200
        return network.log_odds(list(network.excerpts(words))[-1]).tolist()

    assert log_odds("Blautia") == log_odds("Blautia") != log_odds("Roseburia")


def test_a_relations_score_falls_with_its_mentions(classifier):
    sure = tiny.marked("1", "", LAST)
    unsure = replace(sure, mentions=tuple(replace(m, score=0.5) for m in sure.mentions))
    high, low = (classifier.relate(d).relations[0].score for d in (sure, unsure))
    assert low == pytest.approx(high / 4, abs=1e-4)


def test_ecrgs_relations_carry_their_evidence_sentences(ecrg, tagger):
    document = gutbrain.load(ecrg, entities=tagger)(tiny.abstracts()[2]).document
    quoted = {
        r.predicate: [document.text(at)[start:end].strip() for at, start, end in r.evidence]
        for r in document.relations
        if r.score > 0.5
    }
    assert quoted == {
        "administered": ["Rats given butyrate improved."],
        "influence": ["Then <i>Prevotella copri</i> eased autism."],
    }


@pytest.mark.parametrize("family", ["t5", "bart"])
def test_rebel_needs_no_entities_and_minds_no_final_newline(family, request):
    extractor, document = gutbrain.load(request.getfixturevalue(family)), tiny.abstracts()[0]
    bare = Document("1", document.title, document.abstract)
    result = extractor(bare)
    assert stated(result.accepted("tm-re"), 0) == stated(document)
    assert [m.text for m in result.entities] == [m.text for m in document.mentions[1:]]
    ended = extractor(replace(bare, abstract=bare.abstract + "\n")).document
    assert (ended.mentions, ended.relations) == (
        result.document.mentions,
        result.document.relations,
    )
    # The overfitted model writes what it has learned, which these texts do not hold.
    for text in ("", "<i></i>", tiny.FILLER, "\udc80 🦠 " + "ACGT" * 2000):
        assert extractor(text).document.mentions == ()


def test_rebel_reads_past_token_1024(t5):
    document = tiny.abstracts()[0]
    model = opened(t5)
    # Sentences that fill a window each, so that the last window is the text that it has learned.
    filler = ("The " + "small " * 506).strip() + "."
    text = " ".join([filler] * 3 + [document.title, document.abstract])
    found = model.annotate(Document("1", abstract=text)).relations
    assert text.index("Akkermansia") in [relation.subject.start for relation in found]


def test_rebel_says_when_its_output_is_cut_off(quick, t5, tiny_corpus, tmp_path, caplog):
    recipe = quick("rebel", "settings.most_generated=20", "settings.beams=1", family="t5", epochs=1)
    recipe = msgspec.structs.replace(recipe, learning_rate=1e-9)
    manifest = train(recipe, tiny_corpus, tmp_path / "m", validation=VALIDATION, init_from=t5)
    assert manifest.dropped == {"relation is past the longest output": 4}
    assert "was cut off" in caplog.text


def test_entities_come_from_the_packaged_model_another_model_an_ensemble_or_a_file(
    cli, atlop, tagger, tmp_path
):
    document = tiny.abstracts()[0]
    by_default, packaged = gutbrain.load(atlop), gutbrain.load()
    assert by_default(document).entities == packaged(document).entities
    assert set(by_default.thresholds) == set(packaged.thresholds)

    ensemble = tmp_path / "e.toml"
    ensemble.write_text(
        f"format_version = 1\nmembers.a.model = '{tagger}'\n"
        "routes.default = { how = 'route', members = ['a'] }"
    )
    file = written(tmp_path / "entities.json", write_annotated, [document])
    extractors = [gutbrain.load(atlop, entities=source) for source in (tagger, ensemble, file)]
    for extractor in extractors:
        assert stated(extractor(document).accepted("tm-re"), 0) == stated(document)
    assert len({extractor.fingerprint for extractor in (by_default, *extractors)}) == 4

    articles = written(tmp_path / "articles.json", write_articles, [document])
    models = ("--model", atlop, "--entities", tagger, "--subtask", "tt-re")
    cli("submit", articles, *models, "--team", "T", "--run", "a", "-o", tmp_path)
    with ZipFile(tmp_path / "T_GutBrainIE_2025.zip") as runs:
        answer = json.loads(runs.read("T_T622_a/T_T622_a.json"))["1"]
        assert b"Entities: gutbrain's tagger model" in runs.read("T_T622_a/T_T622_a.meta")
    predicates = {r["predicate"] for r in answer["ternary_tag_based_relations"]}
    assert predicates == {"administered", "influence"}


def test_router_then_atlop_runs_from_one_fitted_file(atlop, tagger, t5, tiny_corpus, tmp_path):
    path, members = tmp_path / "e.toml", [str(tagger), str(t5)]
    fit_ensemble(members, tiny_corpus, path, relations=str(atlop), validation=VALIDATION)
    extractor, document = gutbrain.load(path), tiny.abstracts()[3]
    assert stated(extractor(document).accepted("tm-re"), 0) == stated(document)
    assert "atlop model, fine-tuned from" in extractor.description.training


def test_a_model_that_finds_only_relations_cannot_give_entities(atlop, tiny_corpus, tmp_path):
    path = tmp_path / "e.toml"
    path.write_text(
        f"format_version = 1\nmembers.a.model = '{atlop}'\n"
        "routes.default = { how = 'route', members = ['a'] }"
    )
    members, given = [str(atlop)], {"relations": str(atlop), "validation": VALIDATION}
    for attempt in (
        lambda: gutbrain.load(path),
        lambda: gutbrain.load(entities=atlop),
        lambda: fit_ensemble(members, tiny_corpus, path, **given),
    ):
        with pytest.raises(UsageError, match="finds only relations"):
            attempt()


@pytest.fixture
def still(quick, tiny_corpus, tmp_path):
    """Training that changes next to nothing."""

    def run(*recipe, init_from=None):
        slow = quick(*recipe, "learning_rate=1e-9", "head_learning_rate=1e-9", epochs=1)
        train(slow, tiny_corpus, tmp_path / "still", validation=VALIDATION, init_from=init_from)
        return tmp_path / "still"

    return run


def test_init_from_a_tagger_takes_its_encoder_and_its_entities(still, tagger, caplog):
    from safetensors.numpy import load_file

    with caplog.at_level(logging.INFO, "gutbrain"):
        child = load_file(still(*ATLOP, init_from=tagger) / "model.safetensors")
    name = "encoder.layer.0.attention.self.query.weight"
    parent = load_file(tagger / "model.safetensors")
    assert child[name] == pytest.approx(parent[f"bert.{name}"], abs=1e-6)
    assert f"entities of {tagger}" in caplog.text


def test_init_from_its_own_kind_keeps_the_head(still, atlop, ecrg):
    with pytest.raises(UsageError, match="another shape"):
        still(*ATLOP, "settings.head_size=16", init_from=atlop)
    with pytest.raises(GutbrainError, match="needs a torch atlop or tagger model"):
        still(*ATLOP, init_from=ecrg)
    document = tiny.abstracts()[0]
    assert stated(opened(still(*ATLOP, init_from=atlop)).relate(document)) == stated(document)


def test_thresholds_are_not_chosen_with_a_model_that_has_learned_the_split(
    still, tagger, tmp_path, monkeypatch, caplog
):
    learned = msgspec.structs.replace(Manifest.load(tagger), training_pmids={"gold": VALIDATION})
    learned.save(tmp_path)
    monkeypatch.setattr("gutbrain.pipeline.train.PACKAGED_FOLDER", tmp_path)
    still(*ATLOP)
    assert "with the true entities" in caplog.text


@pytest.mark.parametrize("recipe", [ATLOP, ECRG], ids=["atlop", "ecrg"])
def test_what_a_classifier_cannot_learn_is_counted_by_reason(recipe, quick):
    learner = new_learner(quick(*recipe, "settings.most_relations=4"), [], None)
    text = f"[autism|DDF] [Autism|DDF] [Mice|animal]. {(tiny.FILLER + ' ') * 90}So [Rats|animal]."
    relations = [(0, "is a", 1), (0, "strike", 2), (0, "target", 3), (1, "target", 2)]
    (example,) = learner.examples(tiny.marked("1", "", text, relations), 1.0)
    assert example.truth.sum() == 1
    assert learner.examples(tiny.marked("2", "", text, relations * 2), 1.0) == []
    assert learner.examples(tiny.marked("3", "", text), 1.0) == []
    assert learner.dropped == {
        "relation joins an entity to itself": 1,
        "relation is outside the schema": 1,
        "relation's entities are missing or too far apart": 1,
        "relation is in an abstract with too many": 8,
    }


@pytest.mark.parametrize(
    ("recipe", "family"), [(ATLOP, "bpe"), (ECRG, "sentencepiece"), (REBEL, "t5")]
)
def test_each_abstracts_loss_counts_by_its_weight(recipe, family, quick):
    learner = new_learner(quick(*recipe, family=family), [], None)
    learner.network.eval()

    def loss(*weights):
        examples = map(learner.examples, tiny.abstracts(), weights)
        return learner.network([example for some in examples for example in some]).item()

    assert loss(1, 1) > loss(1, 0.5) > loss(0.5, 0.5) == pytest.approx(loss(1, 1) / 2, rel=0.01)


@pytest.mark.parametrize("family", ["t5", "bart"])
def test_rebels_loss_is_that_of_the_library(family, quick):
    import torch

    learner = new_learner(quick(*REBEL, family=family), [], None)
    short = tiny.marked("9", "", LAST, [(0, "influence", 1)])
    batch = [learner.examples(document, 1.0)[0] for document in (short, tiny.abstracts()[2])]
    total = sum(
        len(e.target) * learner.encoder(torch.tensor([e.ids]), labels=torch.tensor([e.target])).loss
        for e in batch
    )
    expected = total.item() / sum(len(e.target) for e in batch)
    assert learner.network(batch).item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("family", ["wordpiece", "bpe", "sentencepiece"])
def test_overlapping_windows_average_the_states_and_attention_of_plain_passes(family, quick):
    import torch
    import transformers

    recipe = quick(*ATLOP, "settings.window=10", family=family)
    config = transformers.AutoConfig.from_pretrained(recipe.encoder)
    config.update({"num_hidden_layers": 3, "initializer_range": 0.3})
    plain = transformers.AutoModel.from_config(config, attn_implementation="eager").eval()
    fused = transformers.AutoModel.from_config(type(config).from_dict(config.to_dict()))
    fused.load_state_dict(plain.state_dict())
    like = new_learner(recipe, [], None).network.pairs
    network = type(like)(fused, like.tokenizer, like.settings).eval()

    ids = list(range(10, 24))
    left, right = (
        plain(torch.tensor([[0, *part, 2]]), output_attentions=True) for part in (ids[:8], ids[6:])
    )
    states, attention = network.read(ids, [1, 7])
    a, b = left.last_hidden_state[0], right.last_hidden_state[0]
    expected = torch.cat([a[1:7], (a[7:9] + b[1:3]) / 2, b[3:9], (a[:1] + b[:1]) / 2])
    torch.testing.assert_close(states, expected, atol=1e-4, rtol=1e-4)
    a, b = left.attentions[-1][0, :, 8], right.attentions[-1][0, :, 2]
    summed = torch.cat([a[:, 1:7], a[:, 7:9] + b[:, 1:3], b[:, 3:9], a[:, :1] + b[:, :1]], 1)
    torch.testing.assert_close(attention[1], summed / summed.sum(1, True), atol=1e-4, rtol=1e-4)
    assert attention[0, :, 8:14].sum() == 0
