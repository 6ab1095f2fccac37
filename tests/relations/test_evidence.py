import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.relations.evidence import EvidenceRules


@pytest.mark.parametrize(
    ("entities", "rule", "sentences"),
    [
        ([{1, 2, 5}, {2, 5, 6}, {1, 6}], "intra-sentence", (2, 5)),
        ([{1, 8}, {4, 7}, {1, 4}], "bridge", (1, 4)),
        ([{1, 8}, {4, 7}, {1, 5}], "adjacent", (7, 8)),
        ([{1, 9}, {6}, {2, 6}], "combine", (1, 2, 6)),
        ([{2}, {8}, {5}, {5, 6}, {5}], "center", (0, 5)),
        ([{0}, {8}, {0}], "center", (0,)),
    ],
)
def test_the_first_rule_that_applies_gives_the_evidence(entities, rule, sentences):
    assert EvidenceRules(entities)(0, 1) == (rule, sentences)


@given(st.lists(st.sets(st.integers(0, 9), min_size=1, max_size=3), min_size=2, max_size=6))
def test_evidence_is_symmetric_and_mentions_both_entities_unless_central(entities):
    rules = EvidenceRules(entities)
    rule, sentences = rules(0, 1)
    assert rules(1, 0) == (rule, sentences)
    if rule == "center":
        assert sentences[0] == 0
    else:
        assert entities[0] & {*sentences} and entities[1] & {*sentences}
