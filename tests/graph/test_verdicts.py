"""Accepting and rejecting, as Python and the command line see it."""

import csv
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gutbrain.errors import UsageError
from gutbrain.graph import Filter, Graph, build
from gutbrain.graph.errors import NotFound
from gutbrain.graph.findings import FindingFilter, read_findings
from tests.graph.papers import INFLUENCES, PAPERS, contents, paper

DENIAL = "102", "abstract:45-51 influence abstract:65-77"
FINDING = "106", "abstract:58-81 increased in Parkinson's disease"


@pytest.fixture
def mine(graph, db):
    return Graph(shutil.copy(graph.path, db))


def sides(graph, **filters):
    [claim] = graph.rows("claims", Filter(concept="inulin", **filters))
    return claim["papers_for"], claim["papers_against"], claim["papers_uncertain"]


def keys(rows):
    return [(row["pmid"], row["piece"]) for row in rows]


def test_a_rejection_leaves_counts_and_exports(mine, tmp_path):
    before = mine.counts()
    assert sides(mine) == (1, 1, 2)
    mine.judge(*DENIAL, "rejected")
    assert sides(mine) == (1, 0, 3)  # The paper's aim is still there.
    assert mine.counts() == before | {"evidence": before["evidence"] - 1}
    for suffix in ("csv", "json", "graphml", "ttl"):
        mine.export(path := tmp_path / f"out.{suffix}", pmid="102")
        assert "We tested" in path.read_text("utf-8") and "not ease" not in path.read_text("utf-8")
    assert keys(mine.rows("evidence", Filter(verdict="rejected"))) == [DENIAL]
    assert sides(mine, verdict="rejected") == (0, 1, 0)


def test_only_what_was_accepted_can_be_counted(mine):
    before = mine.rows("claims", Filter())
    mine.judge(*DENIAL, "accepted")
    mine.judge(*FINDING, "accepted")
    assert mine.rows("claims", Filter()) == before
    assert sides(mine, verdict="accepted") == (0, 1, 0)
    assert keys(row for row in mine.rows("evidence", Filter()) if row["verdict"]) == [DENIAL]
    assert keys(read_findings(mine.path, FindingFilter(verdict="accepted"))) == [FINDING]


def test_a_claim_goes_with_its_last_evidence(mine):
    [row] = mine.rows("evidence", Filter(concept="Firmicutes"))
    claims = mine.counts()["claims"]
    mine.judge(row["pmid"], row["piece"], "rejected")
    assert mine.rows("claims", Filter(concept="Firmicutes")) == []
    assert mine.counts()["claims"] == claims - 1
    assert mine.rows("evidence", Filter(verdict="rejected")) == [row | {"verdict": "rejected"}]


def test_a_rejected_finding_leaves_the_counts_of_the_command(mine, call):
    assert "Akkermansia" in call("graph", "findings", mine.path, "--counts")
    call("graph", "verdicts", mine.path, "--reject", *FINDING)
    assert "Akkermansia" not in call("graph", "findings", mine.path, "--counts")
    rejected = call("graph", "findings", mine.path, "--disorder", "PD", "--verdict", "rejected")
    assert keys(json.loads(rejected)) == [FINDING]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 99), st.sampled_from(["accepted", "rejected", None]))))
def test_undoing_any_verdicts_restores_the_store(graph, tmp_path_factory, steps):
    mine = Graph(shutil.copy(graph.path, tmp_path_factory.mktemp("undo")))
    pieces = keys(graph.rows("evidence", Filter()) + read_findings(graph.path))
    final = {}
    for number, verdict in steps:
        mine.judge(*pieces[number % len(pieces)], verdict)
        final[pieces[number % len(pieces)]] = verdict
    left = keys(mine.rows("evidence", Filter()) + read_findings(mine.path))
    assert left == [piece for piece in pieces if final.get(piece) != "rejected"]
    for key in keys(mine.verdicts()):
        mine.judge(*key, None)
    assert contents(mine.path) == contents(graph.path)


def test_verdicts_hold_while_their_evidence_goes_and_comes_back(mine, add):
    mine.judge(*DENIAL, "rejected")
    mine.judge(*FINDING, "rejected")
    judged = contents(mine.path)
    build([], mine.path, min_confidence=0.95)
    assert {row["pmid"]: row["applies"] for row in mine.verdicts()} == {"102": False, "106": True}
    assert mine.rows("evidence", Filter(verdict="rejected")) == []
    add(PAPERS, min_confidence=0.5)
    assert contents(mine.path) == judged


def test_verdicts_survive_reannotation(add, db, extractor):
    text = "[Lactobacillus rhamnosus|bacteria] reduced [anxiety|DDF] in mice."
    add({"1": paper(text, INFLUENCES)}, min_confidence=0)
    graph = Graph(db)
    [key] = keys(graph.rows("evidence", Filter()))
    graph.judge(*key, "rejected")
    assert build([], db, extractor=extractor, reannotate=True).annotated == 1
    [row] = graph.rows("evidence", Filter(verdict="rejected"))
    assert row["source"].startswith("model") and key not in keys(graph.rows("evidence", Filter()))


def test_a_paper_that_gets_its_pmid_keeps_its_verdicts(add, db, tmp_path):
    record = PAPERS["102"] | {"metadata": PAPERS["102"]["metadata"] | {"doi": "10.1/x"}}
    add({"draft": record})
    Graph(db).judge("draft", DENIAL[1], "rejected")
    add({"102": record})
    assert keys(Graph(db).rows("evidence", Filter(verdict="rejected"))) == [DENIAL]


def test_a_new_store_takes_over_verdicts_and_the_later_one_stays(graph, mine, call, tmp_path):
    other = Graph(shutil.copy(graph.path, tmp_path / "other.db"))
    other.judge(*FINDING, "rejected")
    mine.judge(*DENIAL, "accepted")
    other.judge(*DENIAL, "rejected")
    mine.judge(*FINDING, "accepted")
    call("graph", "verdicts", mine.path, "--copy-from", other.path)
    assert [row["verdict"] for row in mine.verdicts()] == ["accepted", "rejected"]
    assert sides(mine) == (1, 0, 3) and mine.copy_verdicts(other.path) == 0


def test_the_command_lists_and_undoes(mine, call, tmp_path):
    call("graph", "verdicts", mine.path, "--accept", *DENIAL)
    call("graph", "verdicts", mine.path, "-o", table := tmp_path / "verdicts.csv")
    [row] = csv.DictReader(table.read_text("utf-8").splitlines())
    assert (row["verdict"], row["statement"]) == ("accepted", "Inulin > influence > constipation")
    call("graph", "verdicts", mine.path, "--undo", *DENIAL)
    assert json.loads(call("graph", "verdicts", mine.path)) == []


def test_a_wrong_verdict_changes_nothing(mine):
    mine.judge(*DENIAL, "rejected")
    before = contents(mine.path)
    for verdict in ("rejected", None):
        with pytest.raises(NotFound, match="paper 101 has no evidence"):
            mine.judge("101", DENIAL[1], verdict)
    with pytest.raises(UsageError, match="accepted or rejected"):
        mine.judge(*DENIAL, "maybe")
    assert contents(mine.path) == before
