"""Paths, distant labels and metrics."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from gutbrain.crossdoc import distant
from gutbrain.crossdoc.bags import Abstract, Bag, Node, Verdict
from gutbrain.crossdoc.baselines import baselines
from gutbrain.crossdoc.literature import MOST_PATHS, Literature
from gutbrain.crossdoc.logistic import Logistic
from gutbrain.crossdoc.metrics import best_threshold, gain, measure
from gutbrain.errors import GutbrainError
from tests.models.tiny import marked, write_tier

PAIR = Bag(Node("a", "a", "bacteria"), Node("b", "b", "DDF"), ())


def abstract(pmid, text):
    document = marked(pmid, "", text)
    return Abstract(document, {mention: mention.text for mention in document.mentions})


def literature(papers, read=None, **labels):
    """Each paper is a list of concepts."""
    mentioned = {str(pmid): sorted(concepts) for pmid, concepts in enumerate(papers)}
    nodes = {c: Node(c, c, labels.get(c, "chemical")) for paper in papers for c in paper}

    def load(pmid):
        if read is not None:
            read.append(pmid)
        return abstract(pmid, " ".join(f"Then [{c}|chemical]." for c in mentioned[pmid]))

    return Literature(nodes, mentioned, (), load)


@given(st.lists(st.sets(st.sampled_from("abcdefghij"), min_size=1, max_size=4), max_size=10))
def test_paths_exist_exactly_where_two_abstracts_share_a_concept_and_none_has_both(papers):
    papers = [{"a"}, {"b"}, *papers]
    graph = literature(papers)
    ends = [[paper for paper in papers if end in paper] for end in "ab"]
    apart = not any("b" in paper for paper in ends[0])
    paths = graph.paths("a", "b")
    assert bool(paths) == (apart and any(h & t for h in ends[0] for t in ends[1]))
    assert len({(path.head.pmid, path.tail.pmid) for path in paths}) == len(paths) <= MOST_PATHS
    for path in paths:
        head, tail = papers[int(path.head.pmid)], papers[int(path.tail.pmid)]
        assert "a" in head - tail and "b" in tail - head
        assert {bridge.id for bridge in path.bridges} == head & tail


def test_hubs_and_hosts_are_no_bridges_and_the_rarest_bridge_leads():
    crowd = [{"hub"}] * 30 + [{"usual"}] * 3
    papers = [{"a", "hub", "mice"}, {"b", "hub", "mice"}, *crowd]
    assert not literature(papers, mice="animal").paths("a", "b")
    papers += [{"a", "usual"}, {"b", "usual"}, {"a", "rare"}, {"b", "rare"}]
    paths = literature(papers, mice="animal").paths("a", "b")
    assert [[bridge.id for bridge in path.bridges] for path in paths] == [["rare"], ["usual"]]


def test_a_pair_in_thousands_of_abstracts_reads_only_a_few():
    read = []
    papers = [{end, f"bridge{n % 40}"} for n in range(4000) for end in "ab"]
    assert len(literature(papers, read).paths("a", "b")) == MOST_PATHS
    assert len(set(read)) == len(read) == 2 * MOST_PATHS


def test_a_quote_names_the_concept_and_the_bridge():
    text = abstract("1", "First [a|chemical]. Nothing. Then [x|chemical]. Last [a|chemical].")
    a, x = (Node(name, name, "chemical") for name in "ax")
    assert text.on(a, [x], 2) == ("First a.", "Then x.")
    assert text.on(a, [x], 1) == ("First a.",)


@pytest.fixture(scope="module")
def real(corpus):
    early, later = distant.by_year(distant.read_articles(corpus), distant.LAST_YEAR)
    return early, later, distant.future_bags(early, later)


def test_no_bag_holds_the_future_or_an_abstract_with_both_ends(real):
    early, later, bags = real
    stated = {triple for article in later for triple in article.stated}
    related = {frozenset((head, tail)) for head, _, tail in stated}
    seen = distant.literature_of(early)
    assert len(bags) > 1000
    for bag in bags:
        head, tail = bag.head.id, bag.tail.id
        assert not seen.papers[head].keys() & seen.papers[tail].keys()
        assert all(int(one.document.year) <= distant.LAST_YEAR for one in bag.abstracts)
        assert bag.predicates == {p for p in bag.legal if (head, p, tail) in stated}
        assert bag.legal and bool(bag.predicates) == (frozenset((head, tail)) in related)


def test_labels_frequencies_and_paths_do_not_tell_the_class(real):
    early, _, bags = real
    positives, negatives = (
        Counter((bag.head.label, bag.tail.label) for bag in bags if bool(bag.predicates) == wanted)
        for wanted in (True, False)
    )
    assert positives == negatives
    methods = baselines(distant.training_bags(early, 1))
    for name in ("label prior", "popularity", "number of paths"):
        assert abs(measure(bags, methods[name](bags))["roc_auc"].value - 0.5) < 0.04, name


def test_a_corpus_without_paths_says_so(tmp_path):
    write_tier(tmp_path, "gold", [replace(marked("1", "", "[Blautia|bacteria]"), year="2020")])
    with pytest.raises(GutbrainError, match="too small"):
        distant.benchmark(tmp_path)


def labelled(rows):
    bags = [replace(PAIR, predicates=frozenset(["influence"] * label)) for label, _ in rows]
    return bags, [Verdict("influence", score) for _, score in rows]


@pytest.mark.parametrize("seed", range(3))
def test_areas_agree_with_scikit_learn_when_scores_tie(seed):
    chance = random.Random(seed)
    rows = [(n % 2, (chance.randrange(5) + n % 2) / 5) for n in range(150)]
    figures, columns = measure(*labelled(rows)), list(zip(*rows, strict=True))
    assert figures["roc_auc"].value == pytest.approx(roc_auc_score(*columns), abs=1e-4)
    assert figures["pr_auc"].value == pytest.approx(average_precision_score(*columns), abs=1e-4)
    assert all(low < value < high for value, low, high in figures.values())


def test_f1_needs_the_right_predicate_and_precision_shares_out_ties():
    bags, verdicts = labelled([(1, 0.9)] * 50 + [(1, 0.4)] * 25 + [(0, 0.4)] * 75 + [(0, 0)] * 75)
    assert measure(bags, verdicts)["p_at_100"].value == (50 + 50 * 0.25) / 100
    assert measure(bags, verdicts)["f1"].value == 0.8
    assert best_threshold(bags, verdicts) == 0.9
    assert measure(bags, [replace(v, predicate="affect") for v in verdicts])["f1"].value == 0
    assert gain(bags, verdicts, verdicts) == (0, 0, 0)


def test_copies_from_one_abstract_do_not_narrow_an_interval():
    bags, verdicts = labelled([(n % 2, (n * 7 % 11) / 11) for n in range(40)])
    bags = [replace(bag, source=str(n // 2)) for n, bag in enumerate(bags)]
    assert measure(bags * 5, verdicts * 5)["roc_auc"] == measure(bags, verdicts)["roc_auc"]


def test_the_graph_model_finds_the_telling_feature_and_stays_in_its_range():
    chance = np.random.default_rng(0)
    bags, _ = labelled([(n % 2, 0) for n in range(600)])
    bags = [
        replace(bag, features={"telling": len(bag.predicates) + a, "noise": b})
        for bag, (a, b) in zip(bags, chance.normal(size=(600, 2)), strict=True)
    ]
    model = Logistic.fit(bags)
    assert model.terms["telling"].weight > 4 * abs(model.terms["noise"].weight)
    far, edge = ({"telling": x, "noise": 0} for x in (1e6, model.terms["telling"].high))
    assert model.logit(replace(PAIR, features=far)) == model.logit(replace(PAIR, features=edge))
