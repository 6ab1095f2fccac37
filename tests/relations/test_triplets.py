"""REBEL's linearisation, its parser, and grounding."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.document import Document
from gutbrain.relations.grounding import Grounder
from gutbrain.relations.mentions import place
from gutbrain.relations.triplets import MARKERS, Triplet, linearise, parse, squeezed
from gutbrain.schema import LABELS, PREDICATES
from gutbrain.text.words import Words
from tests.models import tiny

GOOD = "<triplet> butyrate %chemical% <subj> influence <rel> IBS %DDF%"
PARSED = Triplet("butyrate", "chemical", "influence", "ibs", "DDF")

strings = st.text("aB5%<>- α", min_size=1).filter(str.strip)
labels = st.sampled_from(LABELS)
triplets = st.builds(Triplet, strings, labels, st.sampled_from(PREDICATES), strings, labels)


def test_the_linearisation_is_the_papers():
    assert linearise([PARSED._replace(tail="IBS")] * 2) == f"{GOOD} {GOOD}"


@given(st.lists(triplets, max_size=4))
def test_parsing_undoes_linearising(some):
    expected = (t._replace(head=squeezed(t.head), tail=squeezed(t.tail)) for t in some)
    assert parse(linearise(some)) == list(dict.fromkeys(expected))


@pytest.mark.parametrize(
    "broken",
    [
        "",
        "<triplet>",
        "<triplet> mice %animal% <subj> used",
        "<triplet> zinc %metal% <subj> influence <rel> IBS %DDF%",
        "<triplet> zinc %chemical% <subj> cures <rel> IBS %DDF%",
        "<triplet> %chemical% <subj> influence <rel> IBS %DDF%",
        "<triplet> zinc <subj> influence <rel> IBS",
        "<triplet> zinc %chemical% <rel> IBS %DDF% <subj> influence",
        "<triplet> zinc %chemical% <subj> influence <rel> pain %DDF% <rel> IBS %DDF%",
    ],
)
def test_a_malformed_triplet_costs_only_itself(broken):
    assert parse(f"{broken} {GOOD}") == parse(f"{GOOD} {broken}") == [PARSED]


@given(st.lists(st.sampled_from([*MARKERS, *GOOD.split(), "%", "\n"])))
def test_any_jumble_parses_to_known_labels_and_predicates(tokens):
    found = parse(" ".join([*tokens, GOOD]))
    assert PARSED in found
    assert all({t.head_label, t.tail_label} <= {*LABELS} for t in found)
    assert all(t.predicate in PREDICATES for t in found)


def ground(text, triplet=PARSED, given=False):
    document = tiny.marked("1", "", text)
    words = Words(document)
    spellings = [squeezed(word) if word.isascii() else "<unk>" for word in words.texts]
    mentions = place(words, document.mentions) if given else None
    relation = Grounder(words, spellings, range(len(words)), mentions)(triplet)
    return relation and [(m.start, m.text) for m in (relation.subject, relation.object)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IBS-D differs from IBS. Butyrate eased IBS.", [(24, "Butyrate"), (39, "IBS")]),
        ("Butyrate eased IBS-D and also IBS.", [(0, "Butyrate"), (30, "IBS")]),
        ("Butyrate eased IBS-like pain.", [(0, "Butyrate"), (15, "IBS")]),
        ("<i>Butyrate</i> eased IBS.\n", [(3, "Butyrate"), (22, "IBS")]),
        ("Butyrate eased ribs and IBSD.", None),
        ("Acetate eased IBS.", None),
    ],
)
def test_a_string_becomes_the_right_mention_or_none(text, expected):
    assert ground(text) == expected


def test_a_letter_that_the_model_cannot_write_is_recovered():
    assert ground("TNF-α worsened IBS.", PARSED._replace(head="tnf-<unk>"))[0] == (0, "TNF-α")


def test_an_illegal_triplet_and_a_mention_related_to_itself_are_dropped():
    assert ground("Butyrate eased IBS.", PARSED._replace(predicate="strike")) is None
    assert ground("It was IBS.", Triplet("ibs", "DDF", "affect", "ibs", "DDF")) is None


def test_given_entities_are_the_only_candidates_and_keep_their_labels():
    assert ground("Butyrate eased IBS, [IBS|DDF]. [Butyrate|food].", given=True) == [
        (25, "Butyrate"),
        (20, "IBS"),
    ]
    assert ground("[Butyrate|human] eased [IBS|DDF].", given=True) is None


def test_no_mention_runs_from_the_title_into_the_abstract():
    words = Words(Document("1", "Butyrate in major", "depression"))
    grounder = Grounder(words, list(map(squeezed, words.texts)), range(len(words)))
    assert grounder(PARSED._replace(tail="depression"))
    assert grounder(PARSED._replace(tail="majordepression")) is None
