import shutil
from functools import cache

import msgspec
import pytest

from gutbrain.pipeline.train import train
from gutbrain.training.recipe import load_recipe
from tests.models import tiny

#: Copies of the training abstracts, so a model that has overfitted scores 1 on them.
VALIDATION = ["101", "102", "103", "104"]


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    tiny.write_tier(folder, "gold", tiny.abstracts() + tiny.salads() + tiny.abstracts(101))
    (folder / "validation.txt").write_text("\n".join(VALIDATION))
    return folder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    pytest.importorskip("transformers", reason="needs the train extra")
    return cache(lambda *kind: tiny.write_encoder(tmp_path_factory.mktemp("encoder"), *kind))


@pytest.fixture(scope="session")
def quick(encoder):
    """A packaged recipe, cut down to overfit the tiny corpus in seconds."""

    def recipe(name, *assignments, family="wordpiece", epochs=60):
        if name.startswith(("biobert", "electra")):
            pytest.importorskip("scispacy", reason="scispaCy needs Python below 3.13")
        stages = f"stages=[{{epochs={epochs}, tiers=['gold']}}]"
        rates = ["batch_size=4", "learning_rate=3e-3", "head_learning_rate=3e-3"]
        # GLiNER cannot tell the labels in its prompt apart if all weights start near zero.
        folder = encoder(family, 0.2) if name == "gliner" else encoder(family)
        return load_recipe(name, [stages, *rates, *assignments], encoder=str(folder))

    return recipe


@pytest.fixture(scope="session")
def trained(quick, tiny_corpus, tmp_path_factory):
    """A trained folder that has been moved, and whose encoder's folder is gone."""

    @cache
    def model(name, *assignments, family="wordpiece", init_from=None):
        epochs = 120 if name == "gliner" else 80
        home = tmp_path_factory.mktemp(name)
        recipe = quick(name, *assignments, family=family, epochs=epochs)
        copy = shutil.copytree(recipe.encoder, home / "encoder")
        recipe = msgspec.structs.replace(recipe, encoder=str(copy))
        train(recipe, tiny_corpus, home / "first", validation=VALIDATION, init_from=init_from)
        shutil.rmtree(copy)
        return (home / "first").rename(home / name)

    return model
