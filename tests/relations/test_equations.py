"""Losses and pooling, against values worked out on paper or by plain loops."""

from math import exp, log

import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from gutbrain.relations import atlop, ecrg  # noqa: E402
from gutbrain.relations.excerpts import excerpts  # noqa: E402
from gutbrain.schema import PREDICATES  # noqa: E402
from gutbrain.text.words import Words  # noqa: E402
from gutbrain.training.encoders import load_encoder  # noqa: E402
from tests.models import tiny  # noqa: E402

TEXT = tiny.marked(
    "1",
    "A short report.",
    "[Blautia|bacteria] eased [autism|DDF]. The effect was small. "
    "Then [autism|DDF] in [Mice|animal] improved.",
)
SIZES = {"window": 512, "head_size": 4, "pool_repeats": True, "most_relations": 100}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tiny.write_encoder(tmp_path_factory.mktemp("encoder"), "wordpiece", 0.3)
    return lambda: load_encoder(str(folder))


@pytest.fixture
def graph_network(encoder):
    settings = ecrg.EcrgSettings(**SIZES, layers=2, dropout=0.0, negatives=1)
    return ecrg.Ecrg(*encoder(), settings).eval()


def test_logsumexp_pooling():
    markers = torch.tensor([[log(1), 1000.0], [5.0, -5.0], [log(3), 1000.0]])
    pooled = atlop.logsumexp_pooling(markers, [[0, 2], [1]])
    assert pooled.flatten().tolist() == pytest.approx([log(4), 1000 + log(2), 5, -5])


def test_localized_context():
    subject = torch.tensor([[[0.5, 0.5, 0.0], [0.2, 0.2, 0.6]], [[1, 0, 0], [1, 0, 0]]])
    object_ = torch.tensor([[[0.2, 0.4, 0.4], [0.5, 0.0, 0.5]], [[0, 1, 0], [0, 0, 1.0]]])
    states = torch.tensor([[7.0, 0.0], [0.0, 7.0], [14.0, 14.0]])
    # The products sum over the heads to (.2, .2, .3), so the weights are (2, 2, 3) / 7.
    context = atlop.localized_context(subject, object_, states)
    assert context.flatten().tolist() == pytest.approx([8, 8, 0, 0])


def test_adaptive_threshold_loss():
    logits = torch.tensor([[2.0, 1, 3, 4, 100]]).log().repeat(3, 1).requires_grad_()
    truth = torch.tensor([[0, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0, 0]]).bool()
    legal = torch.tensor([[1, 1, 1, 0]] * 3).bool()
    losses = atlop.adaptive_threshold_loss(logits, truth, legal)
    chances = [2 / 10, 3 / 5 * 2 / 7, 1 / 6 * 3 / 6 * 2 / 6]
    assert losses.tolist() == pytest.approx([-log(chance) for chance in chances])
    losses.sum().backward()
    assert logits.grad.isfinite().all() and not logits.grad[:, 4].any()


def test_atlop_from_markers_to_log_odds(encoder):
    network = atlop.Atlop(*encoder(), atlop.AtlopSettings(**SIZES, block_size=2)).eval()
    (excerpt,) = network.excerpts(Words(TEXT))
    marked = "A short report. * Blautia * eased * autism *. The effect was small. Then * autism * "
    ids = network.tokenizer(marked + "in * Mice * improved.").input_ids
    assert excerpt.ids == ids[1:-1]

    output = network.encoder(torch.tensor([ids]), output_attentions=True)
    # The closing token is left out. "Blautia" opens at 5, and "autism" at 9 and 19.
    states, weights = output.last_hidden_state[0, :-1], output.attentions[-1][0, :, :, :-1]
    weights = weights / weights.sum(-1, True)
    both = (weights[:, 5] * (weights[:, 9] + weights[:, 19]) / 2).mean(0)
    context = (both / both.sum()) @ states
    s = network.subject(torch.cat([states[5], context])).tanh()
    o = network.object(torch.cat([(states[9].exp() + states[19].exp()).log(), context])).tanh()
    blocks = network.bilinear.weight.view(-1, 2, 2, 2)
    logits = [s[:2] @ w[0] @ o[:2] + s[2:] @ w[1] @ o[2:] for w in blocks]
    logits = torch.stack(logits) + network.bilinear.bias
    found = network.log_odds(excerpt)[excerpt.pairs.index((0, 1))]
    torch.testing.assert_close(found, logits[1:] - logits[0])


def test_a_new_head_expects_few_relations(encoder, graph_network):
    for network in (
        graph_network,
        atlop.Atlop(*encoder(), atlop.AtlopSettings(**SIZES, block_size=2)),
    ):
        (excerpt,) = network.excerpts(Words(TEXT))
        assert 0.005 < network.log_odds(excerpt).sigmoid().mean() < 0.1


def test_atlops_optional_distances(encoder):
    settings = atlop.AtlopSettings(**SIZES, block_size=2, distances=True)
    network = atlop.Atlop(*encoder(), settings).eval()
    (excerpt,) = network.excerpts(Words(TEXT))
    classes = {pair: atlop.distance_class(excerpt, pair) for pair in excerpt.pairs}
    # One word apart, either way round; and Blautia two sentences before the mice.
    assert classes == {(0, 1): 2, (1, 0): 3, (1, 2): 2, (0, 2): 16}
    before = network.log_odds(excerpt)
    network.distances.weight.data[16] += 1
    changed = (network.log_odds(excerpt) != before).any(-1).tolist()
    assert changed == [pair == (0, 2) for pair in excerpt.pairs]


@pytest.mark.parametrize(("pooled", "entities"), [(True, 3), (False, 4)])
def test_repeats_are_one_entity_or_each_their_own(graph_network, pooled, entities):
    (excerpt,) = excerpts(Words(TEXT), graph_network.subwords, marked=False, pooled=pooled)
    assert len(excerpt.entities) == entities


def test_a_text_full_of_mentions_is_cut_so_that_neighbours_meet(graph_network):
    words = Words(tiny.marked("1", "", "[autism|DDF] " * 700))
    found = list(excerpts(words, graph_network.subwords, marked=True, pooled=False))
    assert max(len(excerpt.mentions) for excerpt in found) <= 128
    pairs = {(e.mentions[s].first, e.mentions[o].first) for e in found for s, o in e.pairs}
    assert pairs >= {(i, i + gap) for gap in (1, 20) for i in range(700 - gap)}


def test_the_evidence_graph_has_its_three_kinds_of_edge(graph_network):
    (excerpt,) = graph_network.excerpts(Words(TEXT))
    graph = ecrg.evidence_graph(excerpt, graph_network.evidence(excerpt))
    # Nodes 0 to 3 are Blautia, autism, autism and Mice. Autism bridges the first and the last.
    assert graph.sentences == [(1,), (1, 3), (3,), [1, 3]]
    assert graph.edges.equal(graph.edges.transpose(1, 2))
    assert [kind.triu().nonzero().tolist() for kind in graph.edges] == [
        [[1, 2]],
        [[0, 4], [0, 5], [1, 4], [2, 6], [3, 5], [3, 6]],
        [[0, 7], [1, 7], [2, 7], [3, 7]],
    ]


def test_graph_convolution():
    layer = ecrg.GraphConvolution(1)
    layer.weights.weight.data = torch.tensor([[1.0, 10, 100, -1000]])
    layer.weights.bias.data.fill_(0.5)
    edges = torch.zeros(3, 3, 3)
    edges[0, 0, 1] = edges[0, 0, 2] = edges[1, 1, 0] = edges[2, 2, 0] = 1
    nodes = layer(torch.tensor([[1.0], [2.0], [4.0]]), edges)
    assert nodes.flatten().tolist() == [1 + 10 * 3 + 0.5, 2 + 100 + 0.5, 0]


def test_attention_over_paths():
    torch.manual_seed(0)
    reasoning, entities = ecrg.PathReasoning(3, 4), torch.randn(5, 3) * 3
    linked = torch.eye(5, dtype=torch.bool)
    for a, b in [(0, 1), (1, 2), (0, 3), (3, 2), (1, 3)]:
        linked[a, b] = linked[b, a] = True

    def edge(a, b):
        if a == b:
            return reasoning.stay
        return (reasoning.source(entities[a]) + reasoning.target(entities[b])).relu()

    def expected(h, t, steps):
        paths = [torch.cat([edge(h, o), edge(o, h), edge(t, o), edge(o, t)]) for o in steps]
        query = reasoning.query(torch.cat([entities[h], entities[t]]))
        odds = [exp((query @ path).item() / 4) for path in paths]
        return sum(path * odd / sum(odds) for path, odd in zip(paths, odds, strict=True))

    found = reasoning(entities, linked, torch.tensor([[0, 2], [0, 1], [0, 4]]))
    torch.testing.assert_close(found[0], expected(0, 2, [1, 3]))
    torch.testing.assert_close(found[1], expected(0, 1, [1, 3]))
    assert not found[2].any()


def test_ecrgs_loss_is_on_the_legal_predicates_of_positives_and_sampled_negatives(graph_network):
    (excerpt,) = graph_network.excerpts(Words(TEXT))
    graph_network.classify[-1].weight.data.zero_()
    graph_network.classify[-1].bias.data.fill_(log(3))
    truth = torch.zeros(len(excerpt.pairs), len(PREDICATES), dtype=torch.bool)
    truth[excerpt.pairs.index((0, 1)), PREDICATES.index("influence")] = True
    assert list(map(sum, excerpt.legal)) == [1] * 4
    # Each of the four pairs has one legal predicate, whose chance is now 3/4.
    assert graph_network.losses(excerpt, truth).tolist() == pytest.approx([-log(3 / 4), log(4)])
