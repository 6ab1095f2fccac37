import math
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gutbrain.crossdoc.bags import Abstract, Bag, Node, Path
from gutbrain.crossdoc.hcre import prompts
from gutbrain.crossdoc.hcre.scorer import Hcre, open_hcre
from gutbrain.crossdoc.hcre.tree import Branch, first_level, load_tree, tree_text
from gutbrain.errors import GutbrainError
from gutbrain.llm import Reply, Settings
from gutbrain.schema import PREDICATES, TRIPLES
from tests.llm.servers import answer_schema, answers, says
from tests.models.tiny import marked

TREE = load_tree()


def bag(labels=("DDF", "DDF"), studies=("one",), predicates=(), filler=""):
    head, tail = Node("h", "colitis", labels[0]), Node("t", "anxiety", labels[1])

    def abstract(study, node):
        text = f"In {study}, {filler}<i>[{node.name}|x]</i> came with [IL-6|x] {filler}."
        document = marked(study, "A title.", text)
        return Abstract(document, dict(zip(document.mentions, [node.id, "b"], strict=True)))

    bridges = (Node("b", "IL-6", "chemical"),)
    paths = tuple(Path(abstract(s, head), abstract(s, tail), bridges) for s in studies)
    return Bag(head, tail, paths, frozenset(predicates))


class Oracle:
    """An LLM that answers `choose(prompt, options)`, with a name or a name and its chance."""

    def __init__(self, choose):
        self.choose, self.asked = choose, []

    def fits(self, _):
        return True

    def ask(self, question):
        options = question.form.shapes[0][0].options
        self.asked += [] if options in self.asked else [options]
        answer = self.choose(question.text, options)
        name, chance = (answer, 1) if isinstance(answer, str) else answer
        return Reply(((name,),), math.log(chance))


def preferring(*names):
    return Oracle(lambda _, options: next(name for name in [*names, *options] if name in options))


def verdict(llm, strategy, bag):
    (result,) = Hcre(llm, TREE, strategy).score([bag])
    return result


def test_the_tree_asks_level_by_level_and_takes_a_sole_option():
    llm = preferring("related", "kind or origin", "is a")
    assert verdict(llm, "tree", bag()).predicate == "is a"
    assert llm.asked == [("unrelated", "related"), ("causal effect", "kind or origin")]
    llm.asked.clear()
    assert verdict(llm, "flat", bag()).predicate == "is a"
    assert llm.asked == [("unrelated", "affect", "is a")]


def test_verification_overturns_a_choice_that_its_children_do_not_bear_out():
    llm = preferring("related", "unrelated")
    assert verdict(llm, "tree", bag()).score > 0.5 > verdict(llm, "verified", bag()).score
    llm = preferring("causal effect", "affect", "unrelated")
    assert verdict(llm, "tree", bag()).score < 0.5 < verdict(llm, "verified", bag()).score


@pytest.mark.parametrize(
    ("views", "leaf"),
    [(("a1", "a", "b1"), "a1"), (("b", "a", "a1"), "a1"), (("a1", "b1", "b1"), "b1")],
)
def test_two_views_of_three_decide(views, leaf):
    level = [Branch(name, (Branch(f"{name}1"),)) for name in "ab"]
    replies = dict(zip([("a1", "b"), ("a", "b1"), ("a1", "b1")], views, strict=True))
    llm = Oracle(lambda _, options: replies.get(options, "a"))
    assert Hcre(llm, TREE).descend("", level).branch.name == leaf
    assert llm.asked == [("a", "b"), *replies]


def test_the_fourth_choice_stands_even_if_rejected():
    level = [Branch(name, (Branch(f"{name}1"),)) for name in "abcdefg"]
    llm = Oracle(lambda _, options: options[-1 if any("1" in o for o in options) else 0])
    assert Hcre(llm, TREE).descend("", level).branch.name == "d1"


@pytest.mark.parametrize(
    ("said", "predicate", "related"),
    [
        ([("is a", 0.4), ("is a", 0.4), ("affect", 0.99)], "is a", True),
        ([("is a", 0.6), ("affect", 0.5)], "is a", True),
        ([("is a", 0.5), ("affect", 0.6)], "affect", True),
        ([("unrelated", 0.9), ("unrelated", 0.9), ("affect", 0.4)], "affect", True),
        ([("unrelated", 0.4), ("unrelated", 0.4)], "is a", False),
    ],
)
def test_the_paths_vote(said, predicate, related):
    def choose(text, options):
        return said[int(re.search(r"In (\d)", text)[1])] if "unrelated" in options else "is a"

    result = verdict(Oracle(choose), "flat", bag(studies=map(str, range(len(said)))))
    assert (result.predicate, result.score > 0.5) == (predicate, related)
    assert [p > 0.5 for p in result.paths] == [name == predicate for name, _ in said]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(sorted(TRIPLES)), st.sampled_from(["flat", "tree", "verified"]), st.randoms()
)
def test_any_answers_give_a_legal_verdict(triple, strategy, chance):
    llm = Oracle(lambda _, options: (chance.choice(options), chance.choice([1e-9, 0.5, 1])))
    result = verdict(llm, strategy, bag(triple[::2], studies="ab"))
    assert (triple[0], result.predicate, triple[2]) in TRIPLES
    assert 0 <= result.score <= 1
    assert result.score != 0.5


def test_a_long_sentence_is_excerpted_around_its_concept():
    long, level = bag(filler="word " * 180), first_level(TREE, ["affect"])
    text = prompts.context(long, long.paths[0], level, lambda question: len(question.text) < 800)
    assert re.search(r"First study: \.\.\. .* colitis came with IL-6 .* \.\.\.\n", text)
    with pytest.raises(GutbrainError, match="too short"):
        prompts.context(long, long.paths[0], level, lambda _: False)


def test_a_failed_reply_is_not_no_relation(server):
    server.otherwise = lambda _: says("I cannot say.")
    with pytest.raises(GutbrainError, match="unusable"):
        list(open_hcre(Settings("m", server.url)).score([bag()]))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"used by"', '"uses"', "unknown predicate: uses"),
        (', "target"', "", "no group holds: target"),
        ("source", '"Is a"', "name of its own: is a"),
        ('"used by",', "", "needs a name, and a list"),
        ("format_version = 1", "format_version = 2", "format_version"),
    ],
)
def test_a_mistake_in_a_tree_is_named(tmp_path, old, new, cause):
    path = tmp_path / "tree.toml"
    path.write_text(tree_text(TREE), encoding="utf-8-sig", newline="\r\n")
    assert load_tree(path) == TREE
    path.write_text(re.sub(r',\s*(?=")', ", ", tree_text(TREE)).replace(old, new))
    with pytest.raises(GutbrainError, match=cause):
        load_tree(path)


def test_the_command_builds_a_tree(cli, server, tmp_path):
    names = [["Kind", "Place"], ["A", "B", "Empty", "is a"], ["A", "C", "D"], ["E"]]

    def reply(request):
        if not (groups := answer_schema(request)["items"].get("enum")):
            return answers(names.pop(0))
        number = PREDICATES.index(
            re.search('relation "(.+?)"', request["messages"][0]["content"])[1]
        )
        return answers(
            groups[:2]
            if number == 0
            else [groups[number // 2 % 2 if "c" in groups else number % 2]]
        )

    server.otherwise = reply
    call = ["build-tree", "--llm", "m", "--llm-url", server.url, "-o", tmp_path / "tree.toml"]
    cli(*call)
    a, b = sorted(load_tree(tmp_path / "tree.toml").children, key=lambda group: group.name)
    assert [branch.name for branch in (a, *a.children, b)] == ["a", "c", "d", "b"]
    assert [leaf.name for leaf in b.children] == [PREDICATES[0], *PREDICATES[1::2]]
    assert set(a.leaves) == set(PREDICATES[::2])

    server.otherwise = lambda _: answers(["same"])
    assert "did not divide" in cli(*call, "--llm", "dull", code=1).stderr
    assert "--llm-context" in cli(*call, "--llm-context", 5, code=2).stderr
    assert "--llm" in cli("build-tree", code=2).stderr
