"""`gutbrain link`, with the packaged head, and what becomes of its hypotheses."""

import csv
import io
import json
import shutil
import subprocess
import sys
from functools import cache

import pytest

from gutbrain.crossdoc import ranking
from gutbrain.crossdoc.bags import Verdict
from gutbrain.crossdoc.clear import PACKAGED_HEAD, Clear
from gutbrain.errors import GutbrainError
from gutbrain.graph import Graph, build, building, store, tables
from gutbrain.linking.strict import StrictLinker
from tests.crossdoc.library import PAPERS
from tests.graph.papers import paper, save

linker, packaged = cache(StrictLinker), cache(Clear)


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Build these records into the one store, and return its path."""
    monkeypatch.setattr(building, "StrictLinker", lambda *_: linker())

    def add(records, **options):
        build(save(tmp_path / "in.json", records), tmp_path / "graph.db", **options)
        return tmp_path / "graph.db"

    return add


def link(path, *arguments, **options):
    return ranking.link(path, *arguments, clear=packaged(), **options)


def pairs(hypotheses):
    return {frozenset((h.subject.lower(), h.object.lower())) for h in hypotheses}


ONE = {frozenset(("roseburia", "migraine"))}


def test_json_has_the_abstracts_bridges_and_sentences_and_needs_no_torch(add):
    code = "import sys; sys.modules['torch'] = None; from gutbrain.cli import main; main()"
    command = [sys.executable, "-c", code, "link", add(PAPERS), "--predicate", "Influence"]
    (found,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (found["subject"], found["predicate"]) == ("Roseburia", "influence")
    assert found["status"] == "hypothesis" and 0 < found["score"] < 1
    (path,) = found["paths"]
    assert (path["head_pmid"], path["tail_pmid"], path["bridges"]) == ("1", "2", ["butyrate"])
    assert path["head_sentences"] == ["<i>Roseburia</i> makes butyrate."]
    assert path["tail_sentences"] == ["Butyrate eased migraine."]


def test_hypotheses_are_stored_apart_from_claims_and_survive_a_build(add):
    path = add(PAPERS)
    claims = Graph(path).claims()
    assert pairs(link(path, save=False)) == ONE and not ranking.stored(path)
    found = link(path)
    assert link(path) == ranking.stored(path) == found
    assert Graph(path).claims().equals(claims)
    add(PAPERS, min_confidence=0.9)  # Every paper's rows are made anew.
    assert ranking.stored(path) == found


@pytest.mark.parametrize(
    "change",
    [
        {"4": paper("[Roseburia|bacteria] and [migraine|DDF].")},
        {"2": PAPERS["2"] | {"metadata": PAPERS["2"]["metadata"] | {"retracted": True}}},
        {"2": paper("[Migraine|DDF] is common, as a correction says.")},
    ],
    ids=["stated", "retracted", "reworded"],
)
def test_a_hypothesis_falls_with_what_it_rests_on(add, change):
    assert link(add(PAPERS))
    path = add(change)
    assert ranking.stored(path) == link(path) == []


def test_a_hypothesis_that_loses_one_path_is_stale(add):
    path = add(PAPERS | {"4": paper("[Migraine|DDF] lowers [butyrate|chemical].")})
    assert [(len(h.paths), h.stale) for h in link(path)] == [(2, False)]
    with store.changing(path) as database:
        tables.delete(database, "4")
    assert [(len(h.paths), h.stale) for h in ranking.stored(path)] == [(1, True)]


@pytest.mark.parametrize(
    "text",
    [
        "Roseburia eased migraines, which the extractor missed.",
        "[Roseburia intestinalis|bacteria] eased [chronic migraine|DDF].",
    ],
)
def test_a_pair_that_a_paper_has_in_other_words_is_not_new(add, text):
    assert not ONE & pairs(link(add(PAPERS | {"4": paper(text, retracted=False)})))
    assert ONE & pairs(link(add({"4": paper(text, retracted=True)})))


@pytest.mark.parametrize(
    ("one", "other", "proposed"),
    [
        ("Roseburia|bacteria", "Akkermansia|bacteria", True),
        ("Roseburia|bacteria", "Lachnospiraceae|bacteria", False),
        ("depression|DDF", "major depressive disorder|DDF", False),
        ("Roseburia|bacteria", "neurological disorders|DDF", False),
        ("Roseburia|bacteria", "gut microbiota|microbiome", False),
        ("Roseburia|bacteria", "PCR|biomedical technique", False),
    ],
)
def test_ends_are_specific_unlike_and_legal(add, one, other, proposed):
    records = {
        str(n): paper(f"[{end}] and [butyrate|chemical].") for n, end in enumerate((one, other), 1)
    }
    assert bool(link(add(records))) == proposed


def test_a_run_around_a_concept_replaces_only_its_own(add):
    others = {
        "4": paper("[Blautia|bacteria] makes [serotonin|chemical]."),
        "5": paper("[Serotonin|chemical] eased [epilepsy|DDF]."),
    }
    path = add(PAPERS | others)
    assert len(link(path, limit=1)) == 1
    assert pairs(link(path, "MIGRAINE")) == pairs(ranking.stored(path, "roseburia")) == ONE
    assert len(ranking.stored(path)) == 2
    with pytest.raises(GutbrainError, match="did you mean"):
        link(path, "migrane")


def test_a_second_method_keeps_its_own_and_only_those_that_it_affirms(add):
    class Judge:
        fingerprint, value = "judge", 0.9

        def score(self, bags):
            return [Verdict(bag.legal[0], self.value) for bag in bags]

    path, judge = add(PAPERS), Judge()
    link(path)
    assert [(h.method, h.model, h.score) for h in link(path, hcre=judge)] == [
        ("hcre", "judge", 0.9)
    ]
    judge.value = 0.4
    assert link(path, hcre=judge) == []
    assert [h.method for h in ranking.stored(path)] == ["clear"]


def test_exports_keep_text_as_text(add, cli, tmp_path):
    path = add(PAPERS | {"2": paper("=1+1, [butyrate|chemical] eased [migraine|DDF] \x1b(2J.")})
    link(path)
    cli("link", path, "--stored", "-o", tmp_path / "out.CSV")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "out.CSV").read_text()))
    assert (row["status"], row["bridges"]) == ("hypothesis", "butyrate")
    assert "'=1+1" in (row["head_sentences"][:5], row["tail_sentences"][:5])
    table = cli("link", path, "--stored", "--format", "table").stdout
    assert "by way of butyrate" in table and "\x1b" not in table


def test_a_small_store_says_so(add, cli):
    result = cli("link", add({"1": PAPERS["1"]}))
    assert json.loads(result.stdout) == [] and "too small" in result.stderr


def test_wrong_calls(add, cli):
    path = add(PAPERS)
    assert "also an input" in cli("link", path, "--json", "-o", path, code=2).stderr
    assert "--method hcre" in cli("link", path, "--llm", "any", code=2).stderr
    assert "unknown predicate" in cli("link", path, "--predicate", "cures", code=2).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"encoder_hash": "0"}, "another encoder"),
        ({"network_hash": "0"}, "damaged"),
        ({"format_version": 2}, "upgrade gutbrain"),
    ],
)
def test_a_head_runs_only_whole_and_on_its_own_encoder(tmp_path, change, message):
    card = shutil.copytree(PACKAGED_HEAD, tmp_path / "head") / "head.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(GutbrainError, match=message):
        Clear(card.parent)


def test_the_packaged_head_is_small():
    assert sum(path.stat().st_size for path in PACKAGED_HEAD.iterdir()) < 3e6
