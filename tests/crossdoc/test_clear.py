"""CLEAR's filter, network and loss, and training it on a corpus with a rule in its text."""

import math
import shutil
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

from gutbrain.crossdoc import distant
from gutbrain.crossdoc.bags import Abstract, Bag, Node, Path
from gutbrain.crossdoc.benchmark import run_benchmark
from gutbrain.crossdoc.clear import Clear
from gutbrain.crossdoc.context import Sentence, bridge_scores, contexts
from gutbrain.crossdoc.descriptions import DESCRIPTIONS
from gutbrain.crossdoc.encoding import Encoder, Vectors
from gutbrain.crossdoc.metrics import measure
from gutbrain.crossdoc.train import train
from gutbrain.errors import GutbrainError
from gutbrain.model import Manifest
from gutbrain.pipeline.loading import PACKAGED_FOLDER
from gutbrain.schema import PREDICATES
from gutbrain.training.recipe import load_recipe
from tests.crossdoc.library import write_corpus
from tests.models.tiny import marked

torch = pytest.importorskip("torch", reason="needs the train extra")

QUICK = ["settings.rounds=3", "settings.size=16", "head_learning_rate=1e-2", "batch_size=16"]


def test_every_predicate_is_described():
    assert set(DESCRIPTIONS) == set(PREDICATES)


def test_the_four_scores_of_a_bridge():
    rows = [("head", "x"), ("x", "y"), ("z",), ("tail",)]
    sentences = [Sentence(0, 0, frozenset(row), n / 10) for n, row in enumerate(rows)]
    assert bridge_scores(sentences, {"head", "tail"}, Counter("xyzzz")) == pytest.approx(
        {"x": 0.1 + 0.05 * 0.1, "y": 0.01 + 0.05 * 0.1, "z": 0.002 + 0.05 * 0.2}
    )


def test_the_filter_keeps_both_ends_prefers_relevance_and_chains_like_sentences():
    texts = "One. Two. Then [h|bacteria]. So [x|chemical].", "As [t|DDF]. Six. So [x|chemical]."
    documents = (marked(str(n), "", text) for n, text in enumerate(texts))
    ends = [Abstract(d, {m: m.text for m in d.mentions}) for d in documents]
    path = Path(*ends, (Node("x", "x", "chemical"),))
    bag = Bag(Node("h", "h", "bacteria"), Node("t", "t", "DDF"), (path,))
    table, relevance = np.eye(7), np.zeros((7, len(PREDICATES)))
    table[6] = table[2]
    relevance[5, PREDICATES.index("influence")] = 0.5
    relevance[1, PREDICATES.index("strike")] = 0.9  # Not between these labels.
    vectors = SimpleNamespace(first={"0": 0, "1": 4}, table=table, relevance=relevance)

    def rows(most, aware):
        return [s.row for s in next(contexts(bag, vectors, most, aware)).sentences]

    assert rows(2, True) == [2, 4]
    assert rows(5, True) == [2, 6, 5, 3, 4]
    assert rows(5, False) == [2, 6, 3, 0, 4]


def test_the_loss_lifts_wanted_scores_and_ignores_illegal_ones():
    from gutbrain.crossdoc.network import threshold_loss

    wanted, legal = torch.tensor([[True, False, False]]), torch.tensor([[True, True, False]])
    loss = threshold_loss(torch.tensor([[2.0, -1.0, 9.0]]), wanted, legal)
    assert loss.item() == pytest.approx(math.log(1 + math.exp(-1)) + math.log(1 + math.exp(-2)))


@pytest.fixture(scope="module")
def ruled(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="module")
def learned(ruled):
    from gutbrain.crossdoc.learning import learn

    early, later = distant.by_year(distant.read_articles(ruled), 2022)
    vectors = Vectors(Encoder(PACKAGED_FOLDER), (article.abstract for article in early))
    recipe = load_recipe("clear", [*QUICK, "last_year=2022", "settings.graph_features=false"])
    network, head = learn(recipe, *distant.lessons(early, 3, 0), vectors)
    bags = distant.future_bags(early, later)
    return SimpleNamespace(recipe=recipe, network=network, head=head, bags=bags, vectors=vectors)


def scores(verdicts):
    return [verdict.score for verdict in verdicts]


def test_the_text_alone_teaches_the_rule_and_onnx_agrees(learned, ruled, tmp_path):
    verdicts = list(learned.head.verdicts(learned.bags, learned.vectors))
    assert measure(learned.bags, verdicts)["roc_auc"].value > 0.62  # The rule gives about .75.
    train(learned.recipe, ruled, tmp_path / "head")
    with pytest.raises(GutbrainError, match="not empty"):
        train(learned.recipe, ruled, tmp_path / "head")
    clear = Clear((tmp_path / "head").rename(tmp_path / "moved"))
    assert scores(clear.score(learned.bags)) == pytest.approx(scores(verdicts), abs=1e-4)
    assert scores(clear.score(learned.bags[:1])) == pytest.approx(scores(verdicts[:1]), abs=1e-4)


def test_paths_inform_each_other_but_padding_does_not(learned):
    bag = next(bag for bag in learned.bags if len(bag.paths) > 1)
    bags = [bag, replace(bag, paths=bag.paths[:1])]
    inputs = learned.head.inputs(bags, learned.vectors)
    whole, alone = learned.head.network(inputs)
    assert not np.allclose(whole[0], alone[0], atol=1e-5)
    inputs["entities"][1, 1:] = inputs["sentences"][1, 1:] = 0.5
    assert np.allclose(learned.head.network(inputs)[1], alone, atol=1e-5)


def test_similar_paths_weigh_more_and_the_selection_learns(learned):
    network, size = learned.network, learned.network.settings.size
    text = torch.eye(size)[[0, 0, 1]][None, :, None].repeat(1, 1, 2, 1)
    weights = network.closeness(torch.zeros(1, 3, size), text, torch.zeros(1, 3, 2))[0, 0]
    assert weights[0] == weights[1] > weights[2] and weights.norm().item() == pytest.approx(1)
    inputs = learned.head.inputs(learned.bags, learned.vectors)
    try:
        network.train()(**{k: torch.as_tensor(v) for k, v in inputs.items()})[:, 0].sum().backward()
    finally:
        network.eval()
    assert network.select.weight.grad.abs().sum() > 0


def test_the_benchmark_takes_only_an_encoder_that_has_not_seen_the_future(ruled, tmp_path):
    folder = shutil.copytree(PACKAGED_FOLDER, tmp_path / "encoder")
    recipe = load_recipe("clear", [*QUICK, "settings.rounds=1"], encoder=str(folder))

    def trained_on(*pmids):
        manifest = Manifest.load(folder)
        msgspec.structs.replace(manifest, training_pmids={"gold": pmids}).save(folder)

    trained_on("1000", "1259")
    with pytest.raises(GutbrainError, match="trained on 1 abstracts that are not known to date"):
        run_benchmark(recipe, ruled)
    trained_on("1000")
    report = run_benchmark(recipe, ruled, test=True)
    assert report["test"]["earlier_abstracts"] + report["test"]["later_abstracts"] == 260
    areas = {name: row["roc_auc"].value for name, row in report["test"]["methods"].items()}
    assert areas["label prior"] == 0.5 and areas["CLEAR with graph features"] > 0.62
    assert {"text alone, no relation-aware filter", "text alone, no distance weighting"} < {*areas}
