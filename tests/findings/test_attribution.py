"""Whose change it is: subgroups, second disorders, other groups, and the sentence before."""

import pytest

from tests.findings.test_extract import MICE, SIGNS, STUDY, TREATED

PD = "Gut microbes in Parkinson's disease."
NESTED = "Gut microbes in Parkinson's disease patients with and without depression."
TWO = "Gut microbes in depression and schizophrenia."
SUBGROUPS = (
    "We studied Parkinson's disease (PD): PD with mild cognitive impairment (PD-MCI), "
    "PD with normal cognition (PD-NC), and healthy controls (HC). "
)
BOTH = "We studied patients with depression, patients with schizophrenia and controls. "


def rows(findings):
    return [
        f"{SIGNS[f.direction]}{f.taxon.name} {f.disorder.name}" for f in findings if f.direction
    ]


@pytest.mark.parametrize(
    ("title", "abstract"),
    [
        (PD, SUBGROUPS + "Dorea was lower in PD-MCI than in PD-NC."),
        (NESTED, STUDY + "Patients with depression had more Dorea."),
        (NESTED, STUDY + "Dorea was lower."),
        ("Depression in PD.", STUDY + "Among PD patients, those with depression had more Dorea."),
        (PD, STUDY + "Patients with falls had more Dorea."),
        (PD, STUDY + "Late-onset patients had more Dorea."),
        (PD, STUDY + "Smokers had more Dorea."),
        (PD, STUDY + "Dorea was higher in women."),
        (PD, STUDY + "Siblings of patients had more Dorea than controls."),
        (PD, STUDY + "Rothia was higher in early than in advanced PD. Dorea was lower."),
        (TWO, BOTH + "Dorea was lower."),
        (PD, "We review the field. More Dorea damages the barrier."),
        ("A mouse model of PD.", "We gave MPTP. Knockout mice had more Dorea than control mice."),
        (PD, "In a two-sample MR study with controls, PD was associated with more Dorea."),
    ],
)
def test_a_change_in_others_than_the_cases_has_no_direction(read, title, abstract):
    findings = read(abstract, title)
    assert "Dorea" in {f.taxon.name for f in findings}
    assert rows(findings) == []


@pytest.mark.parametrize(
    ("title", "abstract", "disorder"),
    [
        (PD, SUBGROUPS + "Dorea was lower in PD-MCI than in HC.", "Parkinson's disease"),
        (NESTED, STUDY + "Dorea was lower in PD than in HC.", "Parkinson's disease"),
        (
            PD,
            STUDY + "Comorbid IBS and anxiety had less Dorea than HC.",
            "irritable bowel syndrome",
        ),
        (
            "A cohort.",
            "We studied Alzheimer's disease (AD) and generalized anxiety disorder (GAD). "
            "Dorea was lower in GAD.",
            "anxiety",
        ),
        (
            "Rapid-eye-movement sleep behavior disorder.",
            STUDY + "Dorea was lower.",
            "REM sleep behaviour disorder",
        ),
        (
            "The R6/2 model of Huntington's disease.",
            "We saw less Dorea in R6/2 mice.",
            "Huntington's disease",
        ),
    ],
)
def test_the_disorder_of_a_group(read, title, abstract, disorder):
    assert rows(read(abstract, title)) == [f"-Dorea {disorder}"]


@pytest.mark.parametrize(
    "results",
    [
        "Depression was associated with less Dorea, and schizophrenia with more Rothia.",
        "Changes were seen in depression (with less Dorea) or schizophrenia (with more Rothia).",
        "Patients with depression had less Dorea, patients with schizophrenia had more Rothia.",
    ],
)
def test_each_disorder_keeps_its_own_taxa(read, results):
    assert rows(read(BOTH + results, TWO)) == ["-Dorea depression", "+Rothia schizophrenia"]


def test_a_sentence_with_no_group_goes_on_from_the_last(read):
    results = "Dorea was lower in schizophrenia than in controls. Rothia was higher."
    assert rows(read(BOTH + results, TWO)) == ["-Dorea schizophrenia", "+Rothia schizophrenia"]


def test_but_not_where_it_may_be_about_a_treatment(read):
    results = "PD mice had less Dorea than controls. Rothia was higher."
    assert rows(read(MICE + results, TREATED)) == ["-Dorea Parkinson's disease"]


def test_unnamed_animals_are_not_people(read):
    (finding,) = read(STUDY + "In animal models, Dorea was lower.")
    assert finding.host is None


def test_a_behaviour_can_be_what_all_the_cases_have(read):
    title = "Constipation in depression-like mice."
    findings = read("We saw less Dorea in the model group than in controls.", title)
    assert {f.disorder.name for f in findings} == {"depression-like behaviour"}
