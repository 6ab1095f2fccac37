import io
import json
import os
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from gutbrain.cli.fetch import _show
from gutbrain.corpus.layout import tier_files
from gutbrain.corpus.splits import official_splits
from gutbrain.document import Document
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.formats import organisers, read
from gutbrain.model import Description
from gutbrain.pipeline import loading
from gutbrain.pipeline.extractor import Extractor
from gutbrain.pubmed import bronze
from gutbrain.schema import LABELS
from tests.pubmed import eutils
from tests.pubmed.eutils import Paper, Reply, article, json_error, xml

BRONZE = Path("corpora/bronze/train_bronze_pubmed.json")
OUT = Path("out.json")
SEARCH = ("--query", "gut", "-o", OUT)
TOPIC = ("Brain-Gut Axis",)
RETRACTED = (
    '<PublicationTypeList><PublicationType UI="D016441">Retracted Publication</PublicationType>'
    "</PublicationTypeList>"
)


def saved(path=OUT):
    return json.loads(path.read_text(encoding="utf-8"))


def report(path=OUT):
    return saved(path.with_suffix(".fetch.json"))


class FirstLetters:
    """A model that is sure of a title's first letter and unsure of its second."""

    def __init__(self):
        self.seen = []
        self.fails_on = None

    def annotate(self, document):
        if document.id == self.fails_on:
            raise GutbrainError("the model broke")
        self.seen.append(document.id)
        scored = enumerate([0.9, 0.1])
        mentions = (document.mention("title", n, n + 1, "gene", score) for n, score in scored)
        return replace(document, mentions=tuple(mentions))


@pytest.fixture
def model(monkeypatch):
    """Stands in for any --model, whose name is then its fingerprint."""
    model = FirstLetters()
    description = Description("", "", "", "")
    monkeypatch.setattr(
        loading,
        "load",
        lambda name, device, links: Extractor(model, {"ner": 0.5}, str(name), description),
    )
    return model


def test_25000_hits_with_10050_on_one_day_all_arrive_once(server, fetch):
    server.limits_rate = True
    server.add(range(31_000_000, 31_010_050), created="2021/01/01")
    for year in range(2010, 2020):
        server.add(range(year * 10_000, year * 10_000 + 1495), created=f"{year}/03/04")
    fetch(*SEARCH, "--no-label")
    written = json.loads(OUT.read_text(), object_pairs_hook=list)
    assert len(server.papers) == 25_000
    assert Counter(pmid for pmid, _ in written) == Counter(server.asked())
    assert Counter(server.asked()) == Counter(server.papers.keys())
    assert server.refusals == 0
    assert not any("WebEnv" in form or "retstart" in form for form in server.requests["efetch"])


def test_real_records_arrive_as_their_files_read(server, fetch, shared):
    paths = sorted((shared / "pubmed").glob("efetch_*.xml"))
    for path in paths:
        server.add_file(path)
    fetch(*SEARCH, "--no-label")
    assert set(organisers.read_json(OUT)) == set(read(paths))
    counts = report()
    assert (counts["records"], counts["retracted"]) == (8, ["9500320"])
    assert counts["without_abstract"] == ["12091962"]


def test_bronze_is_labelled_by_the_packaged_model_and_is_a_training_tier(server, cli, shared):
    server.add_file(shared / "pubmed" / "efetch_gut_brain_38147649.xml", words=TOPIC)
    key = "0123456789abcdef0123456789abcdef0123"
    server.faults["esearch"].append(json_error(f"Rate limit exceeded for {key}", 429, key))
    result = cli("fetch-pubmed", "--eutils-url", server.url, env={"NCBI_API_KEY": key})

    assert tier_files(BRONZE.parent) == {"bronze_pubmed": BRONZE}
    (document,) = organisers.read_json(BRONZE)
    assert document.annotator == "distant"
    assert "microbiome" in {mention.label for mention in document.mentions}
    assert all(m.text == document.text(m.location)[m.start : m.end] for m in document.mentions)
    assert {r.subject for r in document.relations} <= set(document.mentions)
    assert set(report(BRONZE)["searches"]) == set(LABELS)
    assert report(BRONZE)["period"] == {"start": "2015-01-01", "end": "2025-01-01"}

    assert server.requests["efetch"][0]["api_key"] == key
    assert (result.stdout, key in result.stderr) == ("", False)
    assert not any(key.encode() in path.read_bytes() for path in BRONZE.parent.iterdir())


def test_the_gene_query_is_the_papers(shared):
    paper = (shared / "papers" / "graphwise-gutbrainie-2025.txt").read_text(encoding="utf-8")
    assert f"looks like this: {bronze.selection(['gene']).queries['gene']}\n" in paper


def test_bronze_keeps_to_its_dates_and_leaves_out_official_splits(server, fetch, model):
    official = [pmids[0] for pmids in official_splits().values()]
    server.add([1, 2, *official], words=TOPIC)
    server.add([3], words=TOPIC, published=("2014/12/31",))
    server.add([4], words=TOPIC, published=("2025/01/02",))
    fetch()
    assert sorted(saved(BRONZE)) == sorted(server.asked()) == ["1", "2"]
    assert set(report(BRONZE)["left_out"]) == set(official)
    fetch("--limit", 1)
    assert list(saved(BRONZE)) == ["2"]
    assert len(fetch("--query", TOPIC[0])) == len(server.papers)


def test_bronze_leaves_out_the_users_corpus_but_not_itself(server, fetch, model):
    server.add([1, 2, 3, 4], words=TOPIC)
    (corpus := Path("corpora/gutbrainie")).mkdir(parents=True)
    for pmid, name in enumerate(["dev.json", "articles_test.json", "train_silver_2025.json"], 1):
        (corpus / name).write_text(json.dumps({pmid: {"title": "T", "abstract": "A"}}))
    for _ in range(2):
        fetch("-o", corpus / BRONZE.name)
        assert list(saved(corpus / BRONZE.name)) == ["4"]


def test_a_part_of_bronze_or_one_without_labels_does_not_replace_the_whole(server, fetch, model):
    server.add([1], words=("genetics",))
    server.add([2], words=("Dietary Supplements",))
    server.add([3], words=("Beverages",))
    fetch()
    fetch("--category", "Gene", "--category", "dietary_supplement")
    fetch("--no-label")
    part = BRONZE.with_name("train_bronze_pubmed_dietary_supplement_gene.json")
    assert sorted(saved(part)) == ["1", "2"]
    assert all(saved(BRONZE)[pmid]["entities"] for pmid in "123")
    assert "entities" not in saved(BRONZE.with_name("articles_bronze_pubmed.json"))["1"]


def test_a_limit_is_shared_among_the_categories(server, fetch, model):
    server.add(range(10, 20), words=("Beverages",))
    server.add(range(20, 30), words=("genetics",))
    fetch("--limit", 4)
    assert sorted(saved(BRONZE)) == ["18", "19", "28", "29"]


def test_a_search_takes_one_date_and_prints_without_leaving_files(server, fetch):
    server.add([1], published=("2019/12/31",))
    server.add([2], published=("2020/01/01",))
    assert list(fetch("--query", "gut", "--no-label", "--from", "2020")) == ["2"]
    assert list(fetch("--query", "gut", "--no-label", "--to", "2019")) == ["1"]
    assert not list(Path().iterdir())


def test_a_terminal_gets_a_table_in_which_a_title_stays_text():
    title = "[red]Oral[/red] <i>L. reuteri</i>"
    _show([Document("7", title, year="2020", retracted=True)], stream := io.StringIO())
    assert "7 2020 RETRACTED [red]Oral[/red] L. reuteri" in " ".join(stream.getvalue().split())


def test_missing_pmids_are_named_and_asked_for_again_next_time(server, fetch, caplog):
    server.add([1, 3])
    Path("list.txt").write_text("3\n222\n1\n3\n")
    fetch("--pmids", "list.txt", "--no-label", "-o", OUT)
    assert (list(saved()), report()["missing"]) == (["3", "1"], ["222"])
    assert "no record: 222" in caplog.text
    server.add([222])
    fetch("--pmids", "list.txt", "--no-label", "-o", OUT)
    assert (list(saved()), report()["missing"]) == (["3", "222", "1"], [])


def test_getting_none_of_the_records_fails_and_keeps_the_old_file(fetch, caplog):
    OUT.write_text("old")
    Path("list.txt").write_text("11\n22\n")
    with pytest.raises(GutbrainError, match="none of the records"):
        fetch("--pmids", "list.txt", "--no-label", "-o", OUT)
    assert "no record: 11, 22" in caplog.text
    assert OUT.read_text() == "old"


def test_pubmeds_csv_is_a_list_of_pmids(server, fetch, shared):
    path = shared / "pubmed" / "pubmed_web_resaved.csv"
    pmids = [line.split(",")[0].strip('"') for line in path.read_text("utf-8").splitlines()[1:]]
    server.add(pmids)
    assert list(fetch("--pmids", path, "--no-label")) == pmids


def test_a_shortfall_is_written_down_and_fails_the_job(server, fetch):
    server.add([1, 2])
    inflated = "<Count>5</Count><IdList><Id>2</Id></IdList>"
    server.faults["esearch"].append(Reply(xml("eSearchResult", inflated)))
    with pytest.raises(GutbrainError, match=r"incomplete: .*3 of query"):
        fetch(*SEARCH, "--no-label")
    assert (sorted(saved()), report()["searches"]["query"]["shortfall"]) == (["1", "2"], 3)


def test_a_second_run_fetches_and_labels_only_what_is_new(server, fetch, model):
    server.add([1, 2])
    fetch(*SEARCH)
    first = saved()
    server.add([3])
    fetch(*SEARCH)
    assert server.asked() == model.seen == ["2", "1", "3"]
    assert saved() == first | {"3": first["1"]}
    assert [entity["text_span"] for entity in first["1"]["entities"]] == ["G"]
    assert (report()["records"], report()["fetched"]) == (3, 1)


def test_another_model_labels_again_without_fetching(server, fetch, model):
    server.add([1])
    fetch(*SEARCH)
    fetch(*SEARCH, "--model", "other")
    assert (server.asked(), model.seen, report()["model"]) == (["1"], ["1", "1"], "other")
    fetch(*SEARCH, "--no-label")
    assert not next(organisers.read_json(OUT)).annotator


def test_refresh_learns_of_retractions_corrections_and_removals(server, fetch, model, caplog):
    server.add([1, 2, 3])
    Path("list.txt").write_text("1\n2\n3\n")
    arguments = ("--pmids", "list.txt", "-o", OUT)
    fetch(*arguments)
    server.papers = {"1": Paper(article(1, more=RETRACTED)), "2": Paper(article(2, "Corrected."))}
    fetch(*arguments)
    assert [document.retracted for document in organisers.read_json(OUT)] == [False] * 3

    fetch(*arguments, "--refresh")
    retracted, corrected = organisers.read_json(OUT)
    assert (retracted.retracted, retracted.mentions[0].text) == (True, "G")
    assert (corrected.retracted, corrected.mentions[0].text) == (False, "C")
    assert model.seen == ["1", "2", "3", "2"]
    assert report()["missing"] == ["3"]
    assert "retracted: 1" in caplog.text


def test_the_next_run_finishes_a_refresh_that_failed(server, fetch):
    server.add(range(1, 251))
    fetch(*SEARCH, "--no-label")
    before = OUT.read_bytes()
    server.faults["efetch"] += [None, Reply(status=403)]
    with pytest.raises(GutbrainError, match="HTTP 403"):
        fetch(*SEARCH, "--no-label", "--refresh")
    assert OUT.read_bytes() == before
    fetch(*SEARCH, "--no-label")
    assert (report()["records"], report()["fetched"]) == (250, 50)


def test_labelling_resumes(server, fetch, model):
    server.add(range(1, 31))
    model.fails_on = "10"
    with pytest.raises(GutbrainError, match="the model broke"):
        fetch(*SEARCH)
    model.fails_on, model.seen = None, []
    fetch(*SEARCH)
    assert sorted(map(int, model.seen)) == list(range(1, 11))
    assert sum(bool(record["entities"]) for record in saved().values()) == 30


def test_a_killed_run_resumes(server, fetch):
    server.add(range(1, 451))
    server.faults["efetch"] += [None, eutils.never_answer]
    command = ["fetch-pubmed", "--eutils-url", server.url, *map(os.fspath, SEARCH), "--no-label"]
    with subprocess.Popen([sys.executable, "-m", "gutbrain", *command]) as process:
        stuck = server.silent.wait(120)
        process.kill()
    assert stuck
    assert not OUT.exists()
    fetch(*SEARCH, "--no-label")
    assert (len(saved()), report()["fetched"]) == (450, 250)


def test_a_store_of_another_version_or_a_damaged_one_is_refused(fetch):
    fetch(*SEARCH, "--no-label")
    with closing(sqlite3.connect("out.fetch.db")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(GutbrainError, match=r"out\.fetch\.db: format version 99"):
        fetch(*SEARCH, "--no-label")
    Path("out.fetch.db").write_text("not a database" * 100)
    with pytest.raises(GutbrainError, match=r"out\.fetch\.db: .* delete the file"):
        fetch(*SEARCH, "--no-label")


def test_no_network_is_one_clear_failure(cli, closed_url):
    result = cli("fetch-pubmed", "--no-label", "--eutils-url", closed_url, code=1)
    last = result.stderr.splitlines()[-1]
    assert last.startswith(f"gutbrain: cannot reach {closed_url}/")
    assert "check the network connection" in last
    assert not list(Path().rglob("*.json"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--query", "gut", "--category", "gene"], "only one of"),
        (["--query", ""], "query is empty"),
        (["--category", "virus"], "no category 'virus'; choose from anatomical location"),
        (["--from", "01/02/2024"], "not a date"),
        (["--to", "2023/02/30"], "not a date"),
        (["--from", "2026"], "2026-01-01 to 2025-01-01 is empty"),
        (["--pmids", "list.txt", "--to", "2020"], "not a list"),
        (["--pmids", "list.txt", "-o", "list.txt"], "also an input"),
        (["--model", "mine"], "uses no --model"),
        (["--corpus", "nowhere"], "not a folder"),
        (["-o", "."], "is a folder"),
        (["--eutils-url", "eutils"], "must be http"),
    ],
)
def test_a_wrong_call_sends_nothing(server, fetch, arguments, cause):
    Path("list.txt").write_text("1")
    with pytest.raises(UsageError, match=cause):
        fetch("--no-label", *arguments)
    assert not server.requests
