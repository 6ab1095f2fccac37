import random

import pytest

import gutbrain
from gutbrain.crossdoc import distant
from gutbrain.crossdoc.hcre.scorer import open_hcre
from gutbrain.errors import GutbrainError
from gutbrain.llm import Settings
from gutbrain.training.recipe import load_recipe
from tests.llm.test_hcre import TREE, bag
from tests.models import tiny

pytest.importorskip("transformers", reason="needs the train extra")


def test_examples_are_the_levels_and_their_views():
    from gutbrain.crossdoc.hcre.learner import examples

    def taught(bag):
        found = examples(bag, TREE, 1, lambda _: True, random.Random(0))
        return [(question.text.split("Options: ")[1], answer) for question, answer in found]

    assert taught(bag(studies="ab")) == [
        ("unrelated; related", "unrelated"),
        ("unrelated; causal effect; kind or origin", "unrelated"),
    ]
    assert taught(bag(predicates=["is a"])) == [
        ("unrelated; related", "related"),
        ("unrelated; causal effect; kind or origin", "kind or origin"),
        ("causal effect; kind or origin", "kind or origin"),
        ("causal effect; kind or part", "kind or part"),
        ("effect on a disorder; kind or origin", "kind or origin"),
        ("effect on a disorder; kind or part", "kind or part"),
    ]


@pytest.mark.parametrize("kind", ["seq2seq", "chat"])
def test_the_recipe_teaches_a_model_its_bags(tiny_llm, kind, tmp_path, monkeypatch):
    from gutbrain.crossdoc.hcre.train import train

    bags = [bag(("bacteria", "DDF"), predicates=["influence"]), bag(("DDF", "human"), ["two"])]
    monkeypatch.setattr(distant, "training_bags", lambda *_: bags)
    monkeypatch.setattr(distant, "future_bags", lambda *_: bags)
    monkeypatch.setattr(distant, "read_articles", lambda _: [])
    tiny.write_tier(tmp_path / "corpus", "gold", tiny.abstracts())
    changes = ["learning_rate=1e-2", "stages.0.epochs=80"]
    recipe, folder = load_recipe("hcre", changes, encoder=str(tiny_llm(kind))), tmp_path / "tuned"
    assert train(recipe, tmp_path / "corpus", folder).scores == {"link": 1.0}
    related, unrelated = open_hcre(Settings(str(folder))).score(bags)
    assert related.score > 0.5 > unrelated.score
    assert {path.suffix for path in folder.iterdir()} <= {
        ".json",
        ".safetensors",
        ".toml",
        ".jinja",
    }
    with pytest.raises(GutbrainError, match="already holds"):
        train(recipe, tmp_path / "corpus", folder)
    with pytest.raises(GutbrainError, match="as --llm"):
        gutbrain.load(folder)
