import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.cli import graph as commands
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.graph import Filter, Graph
from tests.graph.papers import INFLUENCES, PAPERS, paper, save

COUNTS = ["papers_for", "papers_against", "papers_uncertain", "papers_retracted", "reviews"]
INULIN = {"101", "102", "103", "104", "105"}


def test_each_paper_counts_once_and_only_plain_statements_support(graph):
    assert graph.claims("inulin")[[*COUNTS, "stance"]].values.tolist() == [
        [1, 1, 2, 1, 1, "disputed"]
    ]


def test_claims_are_counted_from_the_evidence_that_passes_the_filter(graph):
    assert graph.claims("inulin", min_confidence=0.8)[COUNTS].values.tolist() == [[2, 0, 2, 1, 1]]
    recent = graph.claims("inulin", year_from=2020, reviews=False)
    assert recent[[*COUNTS, "stance"]].values.tolist() == [[0, 1, 0, 0, 0, "against"]]


@pytest.mark.parametrize(
    ("filters", "pmids"),
    [
        ({}, INULIN | {"106"}),
        ({"concept": "PARKINSON’S  disease"}, {"106"}),
        ({"concept": "pd"}, {"106"}),
        ({"concept": "Bacillota"}, {"106"}),
        ({"concept": "http://purl.obolibrary.org/obo/NCBITaxon_239935"}, {"106"}),
        ({"concept": ["constipation", "inulin"]}, INULIN),
        ({"concept": ["constipation", "PD"]}, set()),
        ({"concept": "Akkermansia"}, set()),
        ({"concept": "Akkermansia", "descendants": True}, {"106"}),
        ({"subject": "constipation"}, set()),
        ({"object": "constipation", "label": "Dietary_Supplement"}, INULIN),
        ({"concept": "constipation", "label": "ddf"}, set()),
        ({"label": "bacteria"}, {"106"}),
        ({"predicate": "change-abundance"}, {"106"}),
        ({"year_from": 2021, "year_to": 2022}, {"102", "103"}),
        ({"min_confidence": 0.95}, {"102", "103", "104"}),
        ({"text": "IL-6 measuring"}, {"106"}),
        ({"text": '"muciniphila was enriched"'}, {"106"}),
        ({"text": "NOT women"}, {"105"}),
        ({"pmid": "PMID: 104"}, {"104"}),
        ({"limit": 1}, {"102"}),
    ],
)
def test_filters(graph, filters, pmids):
    assert set(graph.evidence(**filters).pmid) == pmids
    assert graph.claims(**filters).empty == (not pmids)


def test_a_claim_leads_to_its_evidence(graph):
    [claim] = graph.claims("firmicutes").claim
    [row] = graph.evidence(claim=claim).itertuples()
    assert row.sentence == "Parkinson's disease (PD) is common. … Firmicutes fell."
    assert graph.document("106").abstract[row.object_start : row.object_end] == "Firmicutes"


def test_a_sentence_keeps_the_tag_that_opens_it(graph):
    [sentence] = graph.evidence("Akkermansia muciniphila").sentence
    assert sentence.startswith("<i>Akkermansia muciniphila</i> was")


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("constipaton", "did you mean 'constipation'"),
        ("parkins", "mean .parkinson"),
        ("%", "--text"),
    ],
)
def test_an_unknown_name_gets_suggestions(graph, name, hint):
    with pytest.raises(GutbrainError, match=f"(?i){hint}"):
        graph.evidence(name)


@pytest.mark.parametrize(
    "filters",
    [
        {"label": "disease"},
        {"predicate": "cures"},
        {"min_confidence": float("nan")},
        {"year_from": 2022, "year_to": 2020},
        {"text": "*"},
        {"subject": "PD", "object": "PD", "concept": "PD"},
    ],
)
def test_a_wrong_filter_is_a_wrong_call(graph, filters):
    with pytest.raises(UsageError):
        graph.claims(**filters)


@given(st.text(), st.sampled_from(["concept", "text", "pmid", "claim"]))
def test_any_text_is_only_text(graph, text, field):
    with suppress(UsageError):
        try:
            assert len(graph.rows("evidence", Filter(**{field: text}))) <= 10
        except GutbrainError as error:
            assert str(graph.path) not in str(error)  # As it would be for an error of SQLite's.


def test_an_empty_frame_has_the_same_columns_and_flags(graph):
    empty, full = graph.evidence(year_from=2050), graph.evidence()
    assert list(empty) == list(full)
    assert empty.negated.dtype == full.negated.dtype == bool and full.year.dtype == "Int64"


def test_the_commands_print_every_stored_row_as_json(cli, tmp_path, db):
    built = cli("graph", "build", save(tmp_path / "p.json", PAPERS), "-o", db)
    assert "6 with their file's annotations" in built.stderr and not built.stdout
    rows = json.loads(cli("graph", "query", db, "--json").stdout)
    assert len(rows) == Graph(db).counts()["evidence"] == 10
    contract = "subject subject_uri predicate object object_uri pmid sentence confidence"
    assert rows[0].keys() >= set(contract.split())
    assert {(r["negated"], r["hedged"]) for r in rows if r["pmid"] == "102"} == {
        (False, True),
        (True, False),
    }
    assert "did you mean" in cli("graph", "query", db, "inuln", code=1).stderr


def test_a_terminal_gets_claims_and_no_control_characters(call, add, db, monkeypatch):
    monkeypatch.setattr(commands, "wants_tables", lambda *_: True)
    odd = paper("[Kefir\x1b[2J|food] did not ease [tremor|DDF] [red].", INFLUENCES)
    add(PAPERS | {"1": odd})
    table = call("graph", "query", db, "--concept", "inulin")
    assert " 1 1 2 1 1 1.00 " in " ".join(table.split()) and "constipation" in table.lower()
    sentences = call("graph", "query", db, "tremor", "--evidence")
    assert "NEGATED" in sentences and "[red]" in sentences and "\x1b" not in sentences
    assert "No evidence" in call("graph", "query", db, "--from", 2050)
