import json
import shutil
import subprocess
import sys
import time

import pytest

import gutbrain
from gutbrain.corpus.division import held_out_documents
from gutbrain.corpus.splits import official_splits, validation_pmids
from gutbrain.ensemble.routing import Routing
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.model import Manifest
from gutbrain.pipeline.fit import fit_ensemble
from gutbrain.pipeline.kinds import new_learner
from gutbrain.pipeline.train import train
from gutbrain.training.recipe import PACKAGED, load_recipe
from tests.models import tiny
from tests.models.conftest import VALIDATION

SMALL = "settings.head_size=32"


@pytest.fixture
def run(quick, tiny_corpus, tmp_path):
    def train_joint(name, *assignments, corpus=tiny_corpus, epochs=1, **options):
        recipe = quick("joint", SMALL, *assignments, epochs=epochs)
        return train(recipe, corpus, tmp_path / name, validation=VALIDATION, **options)

    return train_joint


def test_a_killed_run_resumes_to_the_same_weights(cli, encoder, tiny_corpus, tmp_path):
    def arguments(name, seed=5):
        changes = [SMALL, "checkpoint_seconds=0", "stages=[{epochs=40, tiers=['gold']}]"]
        return [
            *("train", "joint", "-o", tmp_path / name, "--encoder", encoder("wordpiece")),
            *("--corpus", tiny_corpus, "--validation", tiny_corpus / "validation.txt"),
            *("--seed", seed, *(f"--set={change}" for change in changes)),
        ]

    process = subprocess.Popen([sys.executable, "-m", "gutbrain", *map(str, arguments("killed"))])
    while not (tmp_path / "killed/unfinished/checkpoint.safetensors").exists():
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert "unfinished run with other settings" in cli(*arguments("killed", 6), code=1).stderr
    assert "Resuming at step" in cli(*arguments("killed")).stderr
    assert "tm-re" in cli(*arguments("whole")).stdout
    assert Manifest.load(tmp_path / "killed").files == Manifest.load(tmp_path / "whole").files
    assert not (tmp_path / "killed/unfinished").exists()


def test_the_seed_decides_the_weights(run):
    assert run("a", "seed=1").files == run("b", "seed=1").files != run("c", "seed=2").files


def test_init_from_starts_where_another_model_ended(run, trained):
    parent = trained("joint", SMALL)
    still = ("learning_rate=1e-9", "head_learning_rate=1e-9")
    child = run("child", *still, init_from=parent)
    assert child.scores["tm-re"] == 1.0 > run("bare", *still).scores["tm-re"]
    assert child.init_from == Manifest.load(parent).fingerprint


def test_the_2026_tiers_are_found_and_held_out_abstracts_never_trained_on(run, tmp_path):
    corpus, splits = tmp_path / "corpus", official_splits()
    barred = [
        tiny.marked(splits[name][0], "A [gut|anatomical location].", "") for name in ("dev", "test")
    ]
    tiny.write_tier(corpus, "gold", tiny.abstracts() + tiny.abstracts(101))
    tiny.write_tier(corpus, "silver", tiny.abstracts(3) + barred)
    tiny.write_tier(corpus, "silver_2025", tiny.abstracts(21)[:1])
    tiny.write_tier(corpus, "bronze", tiny.abstracts(104)[:2])
    fetched = tiny.write_tier(tmp_path / "elsewhere", "bronze_pubmed", tiny.abstracts(31)[:1])
    stage = f"stages=[{{epochs=1, tiers={list(load_recipe('joint').stages[0].tiers)}}}]"
    manifest = run("model", stage, corpus=corpus, extra_tiers={"bronze_pubmed": fetched})
    assert manifest.training_pmids == {
        "gold": ["1", "2", "3", "4"],
        "silver": ["5", "6"],
        "silver_2025": ["21"],
        "bronze": ["105"],
        "bronze_pubmed": ["31"],
    }


def test_what_cannot_be_encoded_is_counted_by_reason(run, tmp_path):
    abstract = (
        "[Anx|DDF]iety and [a b c d e f g h i j k l m|DDF] in [mice. Rats|animal] too. "
        "It is. It is. It is. So [Blautia|bacteria] and [butyrate|chemical]."
    )
    odd = tiny.marked("9", "", abstract, [(3, "influence", 0), (3, "strike", 4)])
    tiny.write_tier(tmp_path / "corpus", "gold", [odd, *tiny.abstracts(101)])
    assert run("model", corpus=tmp_path / "corpus").dropped == {
        "entity does not end at word boundaries": 1,
        "entity has over 12 words": 1,
        "entity crosses a sentence end": 1,
        "relation's entities are too far apart": 1,
        "relation is outside the schema": 1,
    }


def test_training_overwrites_nothing(run, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/config.json").write_text("mine")
    with pytest.raises(GutbrainError, match="not empty"):
        run("notes")
    run("model")
    with pytest.raises(GutbrainError, match="already holds a trained model"):
        run("model")


@pytest.mark.parametrize("recipe", [("joint", "settings.masking=0"), ("biobert",), ("gliner",)])
def test_each_abstracts_loss_counts_by_its_weight(recipe, quick):
    documents = [*tiny.abstracts()[:1], tiny.marked("2", "A short report.", "")]
    learner = new_learner(quick(*recipe), [(document, 0.01) for document in documents], None)
    learner.network.eval()

    def loss(*weights):
        examples = map(learner.examples, documents, weights)
        return learner.network([example for some in examples for example in some]).item()

    assert loss(1, 1) > loss(1, 0.5) > loss(0.5, 0.5) == pytest.approx(loss(1, 1) / 2, rel=0.01)


def test_gliner_runs_zero_shot_and_fine_tunes_from_a_checkpoint(
    trained, encoder, tiny_corpus, tmp_path
):
    checkpoint = str(trained(*tiny.GLINER))
    zero_shot = load_recipe("gliner-zero-shot", ["settings={window=24}"], encoder=checkpoint)
    manifest = train(zero_shot, tiny_corpus, tmp_path / "zero", validation=VALIDATION)
    assert (manifest.training_pmids, manifest.scores) == ({}, {"ner": 1.0})
    tuned = load_recipe("gliner", ["stages.0.steps=2", "settings.window=24"], encoder=checkpoint)
    assert train(tuned, tiny_corpus, tmp_path / "tuned", validation=VALIDATION).scores["ner"] == 1.0
    bare = load_recipe("gliner-zero-shot", encoder=str(encoder("wordpiece")))
    with pytest.raises(GutbrainError, match="as a GLiNER checkpoint"):
        train(bare, tiny_corpus, tmp_path / "bare", validation=VALIDATION)


def test_gliner_runs_no_code_that_comes_with_an_encoder(encoder, tiny_corpus, tmp_path):
    folder = shutil.copytree(encoder("wordpiece"), tmp_path / "encoder")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"auto_map": {"AutoModel": "x.Y"}}))
    with pytest.raises(GutbrainError, match="code of its own"):
        train(
            load_recipe("gliner", encoder=str(folder)),
            tiny_corpus,
            tmp_path / "m",
            validation=VALIDATION,
        )


@pytest.mark.parametrize("name", ["joint", "gliner"])
def test_a_checkpoint_that_cannot_be_fetched_gets_one_line(
    name, cli, encoder, tiny_corpus, tmp_path
):
    result = cli(
        *("train", name, "--encoder", "nobody/nothing", "-o", tmp_path / "model"),
        *("--corpus", tiny_corpus, "--validation", tiny_corpus / "validation.txt"),
        env={"HF_HUB_OFFLINE": "1"},
        code=1,
    )
    assert result.stderr.splitlines()[-1].startswith("gutbrain: cannot load the checkpoint nobody/")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("learning_rat=1", "unknown field `learning_rat`"),
        ("batch_size=0", "batch_size"),
        ("stages.9.epochs=1", "has no stages.9.epochs"),
        ("stages.0.tiers=['copper']", "no weight for copper"),
        ("seed", "expected key=value"),
    ],
)
def test_a_wrong_setting_is_named(assignment, cause):
    with pytest.raises(UsageError, match=cause):
        load_recipe("joint", [assignment])


def test_help_lists_every_recipe_and_each_is_valid(cli):
    listed = "".join(cli("train", "--help").stdout.split())
    assert ",".join(PACKAGED) in listed
    kinds = {"joint", "tagger", "gliner", "atlop", "ecrg", "rebel", "clear", "hcre"}
    assert {load_recipe(name).model for name in PACKAGED} == kinds


def test_the_validation_split_is_expert_training_data():
    splits = official_splits()
    assert set() < set(validation_pmids()) < {*splits["platinum"], *splits["gold"]}


def test_a_refit_learns_the_validation_split_but_is_judged_as_before(
    trained, quick, tiny_corpus, tmp_path
):
    parent, folder = trained("joint", "settings.head_size=32"), tmp_path / "refit"
    # A rate that wrecks the model, so that its own entities cannot pass for the earlier ones.
    recipe = quick("joint-refit", "learning_rate=0.5", "head_learning_rate=0.5", epochs=3)
    with pytest.raises(GutbrainError, match="needs --init-from"):
        train(recipe, tiny_corpus, folder, validation=VALIDATION)
    manifest = train(recipe, tiny_corpus, folder, validation=VALIDATION, init_from=parent)
    before = Manifest.load(parent)
    assert set(manifest.training_pmids["gold"]) == {*before.training_pmids["gold"], *VALIDATION}
    assert (manifest.thresholds, manifest.scores) == (before.thresholds, before.scores)
    held_out = held_out_documents(tiny_corpus, VALIDATION)[0]
    assert gutbrain.load(folder)(held_out).items("ner") != gutbrain.load(parent)(held_out).items(
        "ner"
    )

    ensemble = tmp_path / "ensemble.toml"
    options = {"relations": str(folder), "validation": VALIDATION}
    table = fit_ensemble([str(folder)], tiny_corpus, ensemble, **options)
    assert table[-1].ensemble_f1 == before.scores["ner"] > 0.9
    assert Routing.load(ensemble).thresholds["tm-re"] == before.thresholds["tm-re"]


def test_averaging_keeps_a_share_of_the_starting_weights(trained, quick, tiny_corpus, tmp_path):
    from safetensors.numpy import load_file

    folders = [trained("joint", "settings.head_size=32"), tmp_path / "0", tmp_path / "0.25"]
    for folder in folders[1:]:
        recipe = quick("joint", f"settings.averaging={folder.name}", epochs=2)
        train(recipe, tiny_corpus, folder, validation=VALIDATION, init_from=folders[0])
    start, end, mean = (load_file(f / "model.safetensors")["tags.weight"] for f in folders)
    assert abs(start - end).max() > 1e-3
    assert mean == pytest.approx(0.25 * start + 0.75 * end, abs=1e-6)
