from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.errors import GutbrainError
from gutbrain.task.mistakes import mistakes
from gutbrain.task.scoring import counted, score
from gutbrain.task.significance import compare, intervals
from gutbrain.task.subtasks import SUBTASKS

NER, NERD, BT, TT, TM, C_RE = (
    SUBTASKS[name] for name in ("ner", "nerd", "bt-re", "tt-re", "tm-re", "c-re")
)


def entity(start, end, label="DDF", location="abstract"):
    return (start, end, location, "x" * (end - start + 1), label)


entities = st.builds(
    lambda start, width, label, location: entity(start, start + width, label, location),
    st.integers(0, 20),
    st.integers(0, 5),
    st.sampled_from(["DDF", "gene", "drug"]),
    st.sampled_from(["title", "abstract"]),
)
answers = st.fixed_dictionaries({pmid: st.lists(entities, max_size=8) for pmid in "123"})


def test_a_class_that_the_gold_lacks_counts_only_in_the_strict_figure():
    gold = {"1": [("DDF", "DDF"), ("drug", "DDF")], "2": [("DDF", "DDF")]}
    predicted = {"1": [("DDF", "DDF"), ("food", "gene")], "2": [("drug", "DDF")]}
    scores = score(BT, predicted, gold)
    assert (scores.micro_precision, scores.micro_recall) == (1 / 2, 1 / 3)
    assert scores.micro_f1 == pytest.approx(2 / 5)
    assert (scores.macro_precision, scores.macro_recall) == (1 / 2, 1 / 4)
    assert scores.macro_f1 == pytest.approx(1 / 3)
    assert scores.strict_f1 == pytest.approx(1 / 3)


def test_a_missing_pmid_is_missed_and_an_unknown_one_is_an_error():
    gold = {"1": [entity(0, 3)], "2": [entity(0, 3)]}
    assert score(NER, {"1": [entity(0, 3)]}, gold).micro_recall == 0.5
    with pytest.raises(GutbrainError, match="such as 3"):
        score(NER, {"3": []}, gold)


def test_nothing_scores_zero():
    assert score(NER, {}, {"1": []}).macro_f1 == score(NER, {}, {}).micro_f1 == 0


@pytest.mark.parametrize(
    ("items", "kept"),
    [
        ([entity(0, 3, "gene"), entity(0, 3)], [entity(0, 3, "gene")]),
        ([entity(8, 12), entity(0, 4), entity(3, 9)], [entity(3, 9)]),
        ([entity(0, 20), entity(2, 3), entity(10, 12)], [entity(0, 20)]),
        ([entity(0, 4), entity(4, 9)], [entity(0, 4), entity(4, 9)]),
        ([entity(0, 4), entity(0, 9, location="title")], None),
    ],
    ids=["first duplicate", "chain", "nested", "shared end", "two locations"],
)
def test_the_organisers_clean_up(items, kept):
    assert counted(NER, items) == (kept or items)


@given(answers, answers)
def test_duplicates_change_nothing(predicted, gold):
    once = score(NER, predicted, gold)
    twice = score(NER, {pmid: items * 2 for pmid, items in predicted.items()}, gold)
    assert twice.classes == once.classes
    assert 0 <= once.strict_f1 <= once.micro_f1 <= 1


@given(answers, answers)
def test_mistakes_account_for_every_wrong_and_missed_item(predicted, gold):
    classes = score(NER, predicted, gold).classes.values()
    found = list(mistakes(NER, predicted, gold))
    assert sum(m.gold is not None for m in found) == sum(c.gold - c.correct for c in classes)
    assert sum(m.predicted is not None for m in found) == sum(
        c.predicted - c.correct for c in classes
    )


IBS = ("IBS", "DDF", "target", "adult patients", "human")
CONCEPTS = ("a", "DDF", "affect", "b", "DDF")


@pytest.mark.parametrize(
    ("subtask", "gold", "predicted", "kinds"),
    [
        (NER, entity(0, 4), entity(0, 4, "gene"), ["wrong_label"]),
        (NER, entity(0, 4), entity(4, 8), ["wrong_boundary"]),
        (NER, entity(0, 4), entity(2, 8, "gene"), ["wrong_boundary"]),
        (NER, entity(0, 4), entity(5, 8), ["missed", "spurious"]),
        (NER, entity(0, 4), entity(0, 4, location="title"), ["missed", "spurious"]),
        (NERD, (*entity(0, 4), "a"), (*entity(0, 4), "b"), ["wrong_link"]),
        (BT, ("DDF", "DDF"), ("DDF", "human"), ["missed", "spurious"]),
        (TT, ("DDF", "affect", "DDF"), ("DDF", "is a", "DDF"), ["wrong_label"]),
        (TM, IBS, (*IBS[:4], "animal"), ["wrong_label"]),
        (TM, IBS, (*IBS[:3], "patients", "human"), ["wrong_boundary"]),
        (TM, IBS, (*IBS[:3], "children", "human"), ["missed", "spurious"]),
        (C_RE, CONCEPTS, ("c", *CONCEPTS[1:]), ["wrong_link"]),
        (C_RE, CONCEPTS, ("a", "DDF", "is a", "b", "DDF"), ["wrong_label"]),
    ],
)
def test_kinds_of_mistake(subtask, gold, predicted, kinds):
    assert [m.kind for m in mistakes(subtask, {"1": [predicted]}, {"1": [gold]})] == kinds


def system(right):
    """One item an abstract, which is right or wrong as listed."""
    gold = {str(n): [entity(0, 3)] for n in range(len(right))}
    return score(NER, {str(n): [entity(0, 3 if ok else 5)] for n, ok in enumerate(right)}, gold)


def test_the_interval_is_the_binomial_one_where_that_applies():
    scores = system([n % 2 for n in range(400)])
    assert intervals(scores)["micro_f1"] == pytest.approx((0.451, 0.549), abs=0.004)


def test_the_seed_fixes_the_draws():
    ours, theirs = system([1, 1, 0, 1, 0, 1]), system([0, 1, 1, 0, 0, 0])
    assert compare(ours, theirs, 1) == compare(ours, theirs, 1) != compare(ours, theirs, 2)


def test_the_p_value_is_the_exact_one():
    wins, losses, ties = 7, 1, 12
    ours = system([1] * wins + [0] * losses + [1] * ties)
    theirs = system([0] * wins + [1] * losses + [1] * ties)
    gaps = Counter(abs(sum(signs)) >= wins - losses for signs in product((1, -1), repeat=8))
    result = compare(ours, theirs)
    assert result.difference == pytest.approx(0.3)
    assert result.p_value == pytest.approx(gaps[True] / gaps.total(), abs=0.01)


def test_a_system_does_not_differ_from_itself():
    result = compare(system([1, 0, 1, 0]), system([1, 0, 1, 0]))
    assert (result.difference, result.interval, result.p_value) == (0, (0, 0), 1)
