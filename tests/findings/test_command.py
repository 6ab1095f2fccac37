"""`gutbrain graph findings`, on a store of invented papers."""

import csv
import io
import json
from xml.etree import ElementTree

import pytest
from PIL import Image
from typer.testing import CliRunner

from gutbrain.cli import app
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.graph import build
from gutbrain.graph.findings import FindingFilter, read_findings
from gutbrain.graph.findings_counts import count_findings
from gutbrain.graph.findings_heat_map import heat_map
from tests.graph.papers import paper, save

PD = "Gut microbes in [Parkinson's disease|DDF]."


def study(results, title=PD, **metadata):
    return paper(f"We compared patients with healthy controls. {results}", title=title, **metadata)


PAPERS = {
    "1": study("Dorea was higher and Blautia was lower. Again, Dorea was higher in patients."),
    "2": study("Dorea was higher. Blautia was higher. Rothia correlated with severity."),
    "3": study("Dorea was lower. Firmicutes did not differ.", title=f"=1+1 {PD}"),
    "4": study("Dorea was higher.", title=f"A meta-analysis. {PD}"),
    "5": study("Dorea was lower. Alistipes was lower.", retracted=True),
    "6": study("Dorea was lower.", title="Gut microbes in [major depression|DDF]."),
    "7": paper("PD mice had more Dorea than control mice.", title=PD),
    "8": study("Oral Rothia was higher. Dorea longicatena was higher in stool."),
    "9": study("Sutterella was higher in PD. Later, Sutterella was lower in PD."),
}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("findings")
    build(save(folder / "papers.json", PAPERS), folder / "graph.db")
    return folder / "graph.db"


@pytest.fixture
def run(db):
    def invoke(*arguments):
        arguments = ["graph", "findings", *map(str, (db, *arguments))]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke


def test_json_has_every_finding(cli, db):
    rows = json.loads(cli("graph", "findings", db, "--json").stdout)
    assert {row["pmid"] for row in rows} == PAPERS.keys()
    assert {row["pmid"] for row in rows if row["retracted"]} == {"5"}
    expected = {
        "taxon": "Dorea",
        "disorder": "Parkinson's disease",
        "direction": "increased",
        "kind": "case-control",
        "host": "human",
        "site": "gut",
        "pmid": "1",
        "taxon_text": "Dorea",
    }
    assert expected.items() <= rows[0].items()
    assert rows[0]["sentence"].startswith("Dorea was higher and Blautia was lower.")


@pytest.mark.parametrize(
    ("options", "pmids"),
    [
        (["--disorder", "MDD"], "6"),
        (["--disorder", "major depressive disorder", "--disorder", "autism"], "6"),
        (["--disorder", "parkinson", "--host", "Mouse"], "7"),
        (["--taxon", "firmicutes"], "3"),
        (["--taxon", "Dorea", "--no-reviews"], "123567"),
        (["--taxon", "Dorea", "--descendants", "--rank", "species"], "8"),
        (["--site", "oral"], "8"),
        (["--kind", "correlation"], "2"),
        (["--limit", "1"], "1"),
        (["--disorder", "schizophrenia"], ""),
    ],
)
def test_filters(run, options, pmids):
    assert {row["pmid"] for row in json.loads(run(*options))} == set(pmids)


def test_each_primary_study_counts_once_and_a_retracted_one_never(db):
    chosen = FindingFilter(disorder="PD", host="human", site="gut")
    counts = {row["taxon"]: row for row in count_findings(read_findings(db, chosen))}
    dorea = counts["Dorea"]
    assert (dorea["pmids_up"], dorea["pmids_down"]) == (["1", "2"], ["3"])
    assert (dorea["studies"], dorea["reviews_up"], dorea["conflict"]) == (3, 1, True)
    assert (counts["Bacillota"]["unchanged"], counts["Bacillota"]["conflict"]) == (1, False)
    assert (counts["Sutterella"]["mixed"], counts["Sutterella"]["conflict"]) == (1, True)
    assert "Alistipes" not in counts


def test_hosts_and_disorders_are_counted_apart(run):
    rows = json.loads(run("--counts", "--taxon", "Dorea"))
    assert [(row["disorder"], row["host"], row["studies"]) for row in rows] == [
        ("Parkinson's disease", "human", 3),
        ("Parkinson's disease", "mouse", 1),
        ("depression", "human", 1),
    ]
    assert len(json.loads(run("--min-studies", 3))) == 1


def test_tables(run):
    lines = [" ".join(line.split()) for line in run("--format", "table").splitlines()]
    assert lines[0] == "Parkinson's disease, human, gut"
    assert "Dorea genus 2 1 0 0 1 up conflict" in lines
    assert "Alistipes decreased in Parkinson's" in run("--format", "table", "--evidence")
    assert "Rothia correlated with" in run("--format", "table", "--kind", "correlation")


def test_csv_keeps_formulas_as_text(run, tmp_path):
    run("--taxon", "Bacillota", "-o", tmp_path / "out.CSV")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "out.CSV").read_text("utf-8")))
    assert (row["direction"], row["title"][:5]) == ("unchanged", "'=1+1")
    counts = csv.DictReader(io.StringIO(run("--format", "csv", "--counts")))
    assert next(counts)["pmids_up"] == "1; 2"


def test_microbe_sets_hold_what_most_studies_agree_on(run):
    lines = (line.split("\t") for line in run("--format", "gmt").splitlines())
    assert {name: taxa for name, _, *taxa in lines} == {
        "Parkinson's_disease|human|gut|up": ["Dorea", "Dorea longicatena"],
        "Parkinson's_disease|human|oral|up": ["Rothia"],
        "Parkinson's_disease|mouse|gut|up": ["Dorea"],
        "depression|human|gut|down": ["Dorea"],
    }


def test_heat_maps(run, tmp_path):
    svg = ElementTree.fromstring(run("--format", "svg", "--limit", 2))
    texts = [element.text for element in svg.findall("{*}text")]
    assert {"Dorea", "Blautia", "+2 -1", "depression", "mouse"} <= set(texts)
    assert any(text.startswith("Shown: 2 of 6 taxa") for text in texts)

    run("--limit", 2, "-o", tmp_path / "map.png")
    with Image.open(tmp_path / "map.png") as image:
        for box in svg.findall("{*}rect[@x]"):
            colour = image.getpixel([2 * int(box.get(axis)) + 8 for axis in "xy"])
            assert f"#{bytes(colour).hex()}" == box.get("fill")


def test_a_name_stays_text_in_the_heat_map(db):
    count = count_findings(read_findings(db))[0] | {"taxon": "<script>&\x01"}
    svg = ElementTree.fromstring(heat_map([count]).svg())
    assert "<script>&" in [element.text for element in svg.findall("{*}text")]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        (["--host", "cow"], UsageError, "choose from human"),
        (["--taxon", "Doreaa"], GutbrainError, "did you mean 'Dorea'"),
        (["--format", "png"], UsageError, "needs a file"),
        (["--format", "gmt", "--evidence"], UsageError, "need counts"),
        (["--format", "csv", "--json"], UsageError, "either"),
        (["-o", "map.pdf"], UsageError, "end the name"),
        (["--format", "svg", "--kind", "genetic"], GutbrainError, "nothing to draw"),
    ],
)
def test_refusals(run, options, error, message):
    with pytest.raises(error, match=message):
        run(*options)


def test_the_store_is_never_overwritten(run, db):
    with pytest.raises(UsageError, match="also an input"):
        run("--format", "csv", "-o", db)
