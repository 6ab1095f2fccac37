import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain import Document, Relation
from gutbrain.graph.derivation import evidence
from gutbrain.graph.paper import is_retracted
from gutbrain.text.genre import is_review
from gutbrain.text.sentences import Sentences
from gutbrain.text.stance import stance

CASES = """
N influence: [Kefir] did not alter [tremor].
N influence: [Kefir] eased pain but had no effect on [tremor].
N influence: [Kefir] eased pain but not [tremor].
N influence: Milk, but not [kefir], eased [tremor].
N influence: Neither [kefir] nor milk eased [tremor].
N influence: We found no association between [kefir] and [tremor].
N influence: The effect of [kefir] on [tremor] was not significant.
N influence: [Kefir] failed to ease <i>[tremor]</i> (p = 0.4).
N is linked to: The [microbiota] was similar in [migraine] and controls.
N target: We enrolled [adults] without [ataxia].
N located in: [Dorea] was not detected in [infants].
N influence: [Tremor] did not differ between the [kefir] and placebo groups.
N influence: After [kefir] treatment, [tremor] did not improve.
N influence: [Kefir] eased pain; however, there was no change in [tremor].
N influence: [Kefir] eased pain, whereas [tremor] was not affected.
N influence: [Kefir] eased pain and failed to ease [tremor].
N influence: [Kefir] eased [tremor], but this did not reach statistical significance.
N influence: [Kefir] was associated with pain, but not fatigue, sleep or [tremor].
N influence: Milk eased [tremor], whereas [kefir] did not.
N influence: Levels of salt, [sugar], and fat did not differ in [ataxia].
N influence: We found no link between [diet], [tremor], and pain.
N is linked to: The [microbiota] of patients with [ataxia] was similar to that of controls.
N target: None of the [patients] developed [ataxia].
N target: Rotenone failed to induce [ataxia] in germ-free [mice].
N target: Rotenone caused [ataxia] in rats but not in [mice].
N administered: [Patients] who had not received [kefir] were controls.
- target: We enrolled [adults] with or without [ataxia].
- target: [Stress] caused tremor in rats but not in [mice].
- administered: [Kefir] did not cause tremor in [mice].
- influence: [Kefir] did not alter weight and significantly eased [tremor].
- influence: Compared with [milk], kefir did not ease [tremor].
- affect: Kefir eased pain but not [tremor] in [ataxia].
- influence: [Kefir] eased [tremor] but not pain.
- influence: Although it did not alter weight, [kefir] eased [tremor].
- influence: [Kefir] not only eased [tremor] but also pain.
- influence: [Kefir] raised NO and eased [tremor].
- influence: [Kefir] eased [tremor], while milk did not alter pain.
- influence: [Kefir] eased [not otherwise specified tremor].
- administered: [Kefir] did not alter tremor in [patients] with ataxia.
- is a: [Ataxia] is a [disorder] with no cure.
- affect: Kefir did not alter [pain] or [tremor].
H influence: [Kefir] may ease [tremor].
H influence: Our data suggest that [kefir] eases [tremor].
H influence: We aimed to test whether [kefir] eases [tremor].
H influence: We examined the effect of [kefir] on [tremor].
H influence: The effect of [kefir] on [tremor] has not been studied.
H influence: [Kefir] is a promising remedy for [tremor].
H influence: Does [kefir] ease [tremor]?
H influence: The role of [kefir] in [tremor] is not well understood.
H influence: [Kefir]: a potential remedy for [tremor].
H influence: [Kefir] tended to ease [tremor].
H influence: Our data suggest that [kefir] and milk ease [tremor].
H influence: Kefir may ease [tremor] through [butyrate].
H strike: Our data suggest that [ataxia] begins in the [gut].
- is linked to: We examined the effect of kefir on the [microbiota] in [ataxia].
- affect: Our data suggest that kefir eases [pain] and [tremor].
- influence: Effects of [kefir] on [tremor]: a trial.
- influence: [Kefir] eased pain, possibly via the vagus nerve, and [tremor].
- influence: [Kefir] can ease [tremor].
- influence: We showed that [kefir] could ease [tremor].
- influence: How [kefir] eases [tremor] is unclear.
- influence: [Kefir] eased [tremor], which may help clinicians.
- target: Kefir may help [patients] with [ataxia].
NH influence: [Kefir] may not ease [tremor].
N influence: We gave [kefir]. It did not alter [tremor].
H influence: [Tremor] is common. [Kefir] may help.
- influence: We gave [kefir]. Weight did not change. [Tremor] eased.
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_the_flags_belong_to_the_relation(case):
    head, _, marked = case.partition(": ")
    expected, predicate = head.split(" ", 1)
    document = Document("1", abstract=marked.replace("[", "").replace("]", ""))
    edges = [n for n, character in enumerate(marked) if character in "[]"]
    a, b, c, d = (offset - before for before, offset in enumerate(edges))
    ends = document.mention("abstract", a, b, "food"), document.mention("abstract", c, d, "DDF")
    for subject, object_ in (ends, ends[::-1]):
        found = evidence(Sentences(document), Relation(subject, predicate, object_)).stance
        assert found == ("N" in expected, "H" in expected)


@given(st.text("ab ,;.()[]İ\ue001", min_size=1, max_size=40), st.data())
def test_no_cue_means_no_flag_whatever_the_spans(text, data):
    span = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted).map(tuple)
    assert stance(text, data.draw(span), data.draw(st.none() | span)) == (False, False)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"publication_types": ("Systematic Review",)}, True),
        ({"title": "Kefir and tremor: a meta-analysis."}, True),
        ({"abstract": "In this narrative review, kefir comes first."}, True),
        ({"abstract": "Here, we summarize the evidence."}, True),
        ({"abstract": "We reviewed the medical records of 40 adults."}, False),
        ({"abstract": "A recent meta-analysis found no effect, so we ran a trial."}, False),
        ({"title": "Kefir and tremor: a retrospective chart review."}, False),
    ],
)
def test_a_review_is_told_by_type_or_by_text(fields, expected):
    assert is_review(Document("1", **fields)) == expected


def test_a_retraction_is_also_told_by_the_title():
    assert is_retracted(Document("1", "RETRACTED: Kefir cures tremor."))
    assert not is_retracted(Document("1", "Retraction of the eyelid in ataxia."))
