import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.files import resource
from gutbrain.formats import jsonl, organisers, read
from gutbrain.graph import Graph, build, building, store
from gutbrain.graph.building import Summary
from tests.graph.papers import INFLUENCES, PAPERS, contents, paper, save

DEMO = resource("corpora/demo.json")
BARE = {"title": "Probiotics and mood.", "abstract": "Lactobacillus reduced anxiety in mice."}
DELETION = "<PubmedArticleSet><DeleteCitation><PMID>{}</PMID></DeleteCitation></PubmedArticleSet>"


def test_an_abstract_is_read_again_only_for_a_new_text_or_model(add, db, extractor):
    assert add({"1": BARE}, extractor=extractor) == Summary(annotated=1)
    assert add({"1": BARE}, extractor=extractor) == Summary(unchanged=1)
    assert add({"1": BARE | {"year": "2020"}}, extractor=extractor) == Summary(updated=1)
    edited = BARE | {"abstract": "Butyrate reduced depression in rats."}
    assert add({"1": edited}, extractor=extractor) == Summary(annotated=1)
    assert add({"1": edited}, extractor=replace(extractor, fingerprint="new")) == Summary(1)
    document = Graph(db).document("1")
    assert (document.abstract, document.year) == (edited["abstract"], "2020")
    assert "Lactobacillus" not in str(contents(db))


def test_a_later_retraction_ends_support_and_a_poorer_record_does_not_undo_it(add, db):
    add({"101": PAPERS["101"]})
    assert Graph(db).claims().papers_for.tolist() == [1]
    metadata = PAPERS["101"]["metadata"]
    assert add({"101": metadata | {"publication_types": ["Retracted Publication"]}}).updated == 1
    assert add({"101": metadata}).unchanged == 1
    [claim] = Graph(db).claims().itertuples()
    assert (claim.papers_for, claim.papers_retracted, claim.stance) == (0, 1, "retracted")


def test_a_deletion_in_a_later_build_leaves_no_trace(add, db, tmp_path):
    add(PAPERS)
    (update := tmp_path / "update.xml").write_text(DELETION.format(106))
    assert build(update, db) == Summary(deleted=1)
    rest = {pmid: record for pmid, record in PAPERS.items() if pmid != "106"}
    build(save(tmp_path / "rest.json", rest), tmp_path / "fresh.db")
    assert contents(db) == contents(tmp_path / "fresh.db")
    build([update, save(tmp_path / "all.json", PAPERS)], db)
    assert Graph(db).counts()["papers"] == len(PAPERS)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(list(PAPERS)), st.permutations(list(PAPERS)), st.integers(0, len(PAPERS)))
def test_any_history_gives_the_store_of_a_fresh_build(graph, tmp_path, texts, order, cut):
    (db := tmp_path / "history.db").unlink(missing_ok=True)
    texts_only = {"year": "", "retracted": False}  # Or these would rightly stay with the PMID.
    mixed = {
        pmid: PAPERS[other] | {"metadata": PAPERS[other]["metadata"] | texts_only}
        for pmid, other in zip(PAPERS, texts, strict=True)
    }
    build(save(tmp_path / "a.json", mixed), db, min_confidence=0)
    for part in (order[:cut], order[cut:]):
        build(save(tmp_path / "a.json", {p: PAPERS[p] for p in part}), db, min_confidence=0.5)
    assert contents(db) == contents(graph.path)


def test_settings_apply_to_the_whole_store_and_stay(add, db, tmp_path, monkeypatch):
    monkeypatch.setattr(building, "load", lambda **_: pytest.fail("the model is not needed"))
    add(PAPERS)
    (terms := tmp_path / "terms.tsv").write_text("uri\tname\tsynonyms\nex:1\tZ-factor\tzorbulin\n")
    assert build([], db, min_confidence=0, vocabularies=[terms]) == Summary(derived_again=6)
    assert add(PAPERS) == Summary(unchanged=6)
    assert Graph(db).evidence("z factor").subject_uri.tolist() == ["ex:1"]
    terms.unlink()
    with pytest.raises(GutbrainError, match=r"terms\.tsv, which is gone"):
        add(PAPERS)
    build([], db, vocabularies=[])
    assert Graph(db).evidence("zorbulin").subject_uri.isna().all()


def test_runs_own_output_gives_the_same_evidence_as_the_model(extractor, tmp_path):
    results = list(extractor(read(DEMO)))
    with (tmp_path / "r.json").open("w") as one, (tmp_path / "r.jsonl").open("w") as other:
        organisers.write_results(results, "all", one)
        jsonl.write_results(results, "ner", other, model=extractor.fingerprint)
    frames = {}
    for path in (DEMO, tmp_path / "r.json", tmp_path / "r.jsonl"):
        db = tmp_path / f"{path.name}.db"
        assert build(path, db, extractor=extractor).imported == (0 if path == DEMO else 3)
        frames[path.name] = Graph(db).evidence()
    direct = frames.pop("demo.json")
    assert direct.confidence.between(0.2, 0.9999).all() and len(direct)
    for name, frame in frames.items():
        assert frame.source.str.startswith(name).all()
        assert frame.drop(columns="source").equals(direct.drop(columns="source"))


def test_abstracts_that_run_has_read_are_not_read_again(call, db, tmp_path, extractor):
    call("run", DEMO, "-o", tmp_path / "r.jsonl")
    build(tmp_path / "r.jsonl", db)
    assert build(DEMO, db, extractor=extractor) == Summary(unchanged=3)


def test_a_files_annotations_stay_until_reannotation_and_its_uris_are_ignored(add, db, extractor):
    record = paper(
        "[Kefir|food] was given to [rats|animal].", (0, "administered", 1), annotator="A"
    )
    mouse = "http://purl.obolibrary.org/obo/NCBITaxon_10090"
    record["entities"][1]["uri"] = record["relations"][0]["object_uri"] = mouse
    add({"1": record})
    assert add({"1": record["metadata"]}, extractor=extractor) == Summary(unchanged=1)
    [row] = Graph(db).evidence().itertuples()
    assert row.source == "in.json (A)" and row.object_uri != mouse
    assert build([], db, extractor=extractor, reannotate=True) == Summary(annotated=1)


def test_annotations_are_not_laid_over_another_text(db, tmp_path, extractor):
    files = save(tmp_path / "a.json", {"101": BARE}), save(tmp_path / "b.json", PAPERS)
    assert build(files, db, extractor=extractor) == Summary(annotated=1, imported=5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"subject_start_idx": 3}, "is not what"), ({"score": 7}, "<= 1"), ({"predicate": 1}, "unkn")],
)
def test_a_bad_annotation_stops_the_build_before_it_makes_a_store(add, db, change, cause):
    record = PAPERS["101"] | {"relations": [PAPERS["101"]["relations"][0] | change]}
    with pytest.raises(GutbrainError, match=f"in.json: record 101: .*{cause}"):
        add({"101": record})
    assert not db.exists()


def test_row_numbers_of_two_files_do_not_overwrite_each_other(add, db):
    first, second = (PAPERS[pmid] | {"id": "1", "title": pmid} for pmid in ("101", "106"))
    add([first])
    add([second])
    assert add([second]).unchanged == 1 and Graph(db).counts()["papers"] == 2


@pytest.mark.parametrize("order", [1, -1])
def test_one_doi_is_one_paper_under_its_pmid(add, db, order):
    record = PAPERS["101"] | {"doi": "10.1/x"}
    for each in [record, record | {"pmid": "101"}][::order]:
        add([each])
    assert set(Graph(db).evidence().pmid) == {"101"}


def test_findings_are_stored_with_their_paper(graph):
    with store.reading(graph.path) as database:
        rows = database.execute("SELECT * FROM findings WHERE direction = 'increased'").fetchall()
    assert [(row["pmid"], row["taxon_name"]) for row in rows] == [
        ("106", "Akkermansia muciniphila")
    ]


def test_a_text_with_no_full_stop_is_not_quoted_whole_by_every_relation(add, db):
    add({"1": paper("[kefir|food] eased [tremor|DDF] " + "and so on " * 5000, INFLUENCES)})
    [sentence] = Graph(db).evidence().sentence
    assert sentence.startswith("kefir eased tremor") and len(sentence) <= 2000


def test_a_failure_halfway_through_a_paper_leaves_its_old_copy(add, db, monkeypatch):
    add(PAPERS)
    before = contents(db)
    monkeypatch.setattr(building.tables, "_put_findings", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        add({"101": PAPERS["106"]})
    assert contents(db) == before


def test_a_build_can_be_read_while_it_runs_and_resumed_after_a_kill(db, tmp_path, extractor):
    articles = {n: BARE | {"title": f"Trial {n}."} for n in range(1, 2001)}
    command = "-m", "gutbrain", "graph", "build", save(tmp_path / "many.json", articles), "-o", db
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL) as process:
        seen = 0
        while not seen and process.poll() is None:
            time.sleep(0.05)
            with suppress(GutbrainError):  # Until the store has been made.
                seen = Graph(db).counts()["papers"]
        process.kill()
    kept = Graph(db).counts()["papers"]
    assert 0 < seen <= kept < len(articles)
    assert len(Graph(db).evidence("lactobacillus")) > 0
    some = save(tmp_path / "some.json", {n: articles[n] for n in range(1, kept + 4)})
    assert build(some, db, extractor=extractor) == Summary(annotated=3, unchanged=kept)
    build(some, tmp_path / "fresh.db", extractor=extractor)
    assert contents(db) == contents(tmp_path / "fresh.db")


def test_a_reader_keeps_its_view_and_does_not_block_a_build(add, db):
    add({"101": PAPERS["101"]})
    with store.reading(db) as database:
        add(PAPERS)
        assert database.execute("SELECT count(*) FROM papers").fetchone()[0] == 1
    assert Graph(db).counts()["papers"] == 6
    assert {path.name for path in db.parent.iterdir()} == {db.name, "in.json"}


@pytest.mark.parametrize("kind", ["text", "sqlite", "newer"])
def test_another_file_is_refused_and_left_as_it_is(add, db, kind):
    if kind == "text":
        db.write_text(json.dumps(PAPERS))
    else:
        if kind == "newer":
            add(PAPERS)
        with closing(sqlite3.connect(db)) as database:
            database.executescript("CREATE TABLE mine (x); PRAGMA user_version = 3")
    before = db.read_bytes()
    for use in (lambda: Graph(db), lambda: add(PAPERS)):
        with pytest.raises(GutbrainError, match="version 3" if kind == "newer" else "not a graph"):
            use()
    assert db.read_bytes() == before


def test_a_missing_store_is_not_made_by_a_query_or_an_empty_build(db):
    with pytest.raises(GutbrainError, match="no such file"):
        Graph(db)
    with pytest.raises(UsageError, match="no store yet"):
        build([], db)
    assert not db.exists()


def test_a_real_tier_and_a_real_retraction(corpus, shared, db, extractor):
    [tier] = corpus.rglob("train_platinum.json")
    retracted = shared / "pubmed" / "efetch_retracted_9500320.xml"
    assert build([tier, retracted], db, extractor=extractor) == Summary(annotated=1, imported=111)
    graph = Graph(db)
    assert graph.document("9500320").retracted
    evidence = graph.evidence()
    assert len(evidence) > 1400
    for row in evidence.itertuples():
        assert row.subject_text in row.sentence and row.object_text in row.sentence
