import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain import Document
from gutbrain.text.abbreviations import Glossary, abbreviations

MPTP = "1-methyl-4-phenyl-1,2,3,6-tetrahydropyridine"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "vagus nerve (VN) and enteric nervous system (ENS) (Smith et al., 2019)",
            {"VN": "vagus nerve", "ENS": "enteric nervous system"},
        ),
        ("Mice under social stress (SS) ate less.", {"SS": "social stress"}),
        ("We measured short-chain fatty acids (SCFAs).", {"SCFAs": "short-chain fatty acids"}),
        ("in Parkinson's disease (PD; n = 20)", {"PD": "Parkinson's disease"}),
        ("Patients had AD (alcohol dependence).", {"AD": "alcohol dependence"}),
        ("given <i>Lactobacillus</i> <i>reuteri</i> [LR]", {"LR": "Lactobacillus reuteri"}),
        (f"given {MPTP} (MPTP)", {"MPTP": MPTP}),
        ("It fell in patients (P < 0.05), as seen in Japan (Jones, 2019) (n=12).", {}),
        ("Mice were anxious. Diet (AD) did not help, nor did poly(PL).", {}),
        ("An odd one (XYZ) and an open bracket (AOB", {}),
    ],
)
def test_definitions(text, expected):
    assert abbreviations(Document("1", abstract=text)) == expected


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("PD patients", "Parkinson's disease patients"),
        ("Parkinson's disease (PD)-related pain", "Parkinson's disease-related pain"),
        ("SCFA-producing bacteria", "short-chain fatty acids-producing bacteria"),
        ("<i>L.</i> reuteri", "Lactobacillus reuteri"),
        ("L. casei", "L. casei"),
        ("PDE4 and pd", "PDE4 and pd"),
    ],
)
def test_a_term_is_spelled_out_by_its_title_and_abstract(term, expected):
    text = "<i>Lactobacillus reuteri</i> makes short-chain fatty acids (SCFAs)."
    assert Glossary(Document("1", "Parkinson's disease (PD)", text)).expand(term) == expected


@given(st.lists(st.sampled_from([*"()[] ;,.-İ", " (AB)", "alpha beta", " (A1)", "AB", "a b 1"])))
def test_a_long_form_is_always_a_longer_piece_of_the_text(pieces):
    text = " ".join("".join(["gut barrier (GB) ", *pieces]).split())
    found = abbreviations(Document("1", abstract=text))
    assert found["GB"] == "gut barrier"
    assert all(long in text and len(long) > len(short) for short, long in found.items())
