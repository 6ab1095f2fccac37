"""The JSON API."""

import io
import subprocess
import sys
from pathlib import Path

import pytest

from gutbrain.graph import Filter
from gutbrain.graph.findings import read_findings
from gutbrain.web import api
from tests.web.test_pages import ABSTRACT, table


@pytest.mark.parametrize("kind", ["claims", "evidence"])
def test_rows_are_the_librarys_a_page_at_a_time_or_whole(client, served, kind):
    rows = served.rows(kind, Filter())
    page = client.get(f"/api/{kind}?limit=2&offset=1").json()
    assert page == {"rows": rows[1:3], "offset": 1, "limit": 2, "total": len(rows), "more": True}
    assert client.get(f"/api/{kind}?offset=999").json()["total"] == len(rows)
    served.export(exported := io.StringIO(newline=""), "csv", claims=kind == "claims")
    assert client.get(f"/api/{kind}.csv").text == exported.getvalue()


def test_filters_apply(client, served):
    def pmids(address):
        return sorted(row["pmid"] for row in client.get(f"/api/{address}").json()["rows"])

    assert pmids("evidence?concept=inulin&stance=against") == ["102", "105"]
    assert pmids("findings?taxon=Dorea&direction=decreased") == ["203", "204"]
    assert pmids("papers?concept=inulin&text=women") == ["105"]
    assert client.get("/api/findings").json()["rows"] == read_findings(served.path)
    [disputed] = client.get("/api/claims?stance=disputed&concept=inulin").json()["rows"]
    assert disputed["object"] == "constipation"


def test_search_puts_an_exact_name_before_commoner_ones(client):
    def found(q):
        return [
            row["name"].lower() for row in client.get("/api/search", params={"q": q}).json()["rows"]
        ]

    assert found("trem") == ["tremor attacks", "tremor"] == found("Tremor")[::-1]
    assert found("PD") == ["parkinson's disease"]
    assert found("mucin") == ["akkermansia muciniphila"] and found("%") == []


def test_csv_holds_no_formula_and_a_wrong_filter_is_no_download(client):
    assert table(client.get("/api/evidence.csv?concept=kefir"))[0]["title"] == "'=1"
    assert client.get("/api/evidence.csv?concept=nothing").status_code == 404


def test_annotation_gives_the_extractors_answer_whatever_the_batch(client, extractor):
    [alone] = client.post("/api/annotate", json={"text": ABSTRACT}).json()["documents"]
    result = extractor(ABSTRACT)
    spans = [ABSTRACT[entity["start"] : entity["end"]] for entity in alone["entities"]]
    assert spans == [mention.text for mention in result.entities] and "anxiety" in spans
    assert len(alone["relations"]) == len(result.relations) > 0
    batch = [
        {"abstract": ABSTRACT},
        {"id": 7, "title": "Anxiety"},
        {},
        {"id": "1", "abstract": ABSTRACT},
    ]
    documents = client.post("/api/annotate", json={"documents": batch}).json()["documents"]
    assert [document["id"] for document in documents] == ["1", "7", "3", "1"]
    assert documents[0] == documents[3] == alone


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (b"{}", "either text or documents"),
        (b'{"txet": "a"}', "txet"),
        (b'{"text": "\\ud800"}', "text"),
        (b'{"documents": [%s{}]}' % (b"{}," * api.MOST_DOCUMENTS), "at most 10000"),
        (b"\xff", "body"),
    ],
    ids=range(5),
)
def test_a_wrong_body_gets_one_line(client, body, said):
    answer = client.post(
        "/api/annotate", content=body, headers={"Content-Type": "application/json"}
    )
    assert answer.status_code in (400, 422) and said in answer.json()["detail"]


def test_a_verdict_is_given_listed_and_undone(client):
    [row] = client.get("/api/evidence?concept=kefir").json()["rows"]
    key = {"pmid": row["pmid"], "piece": row["piece"]}
    assert client.post("/api/verdicts", json=key | {"verdict": "rejected"}).status_code == 204
    assert table(client.get("/api/evidence.csv?concept=kefir")) == []
    assert client.get("/api/verdicts").json()["rows"][0]["piece"] == row["piece"]
    client.post("/api/verdicts", json=key | {"verdict": None})
    assert client.get("/api/paper", params={"pmid": row["pmid"]}).json()["relations"] == [row]


def test_schemathesis_finds_no_failure_and_no_answer_unlike_its_description(client, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{client.base_url}/openapi.json"),
        *(
            "--checks",
            checks,
            "--phases",
            "examples,fuzzing",
            "--max-examples",
            "15",
            "--seed",
            "1",
        ),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode == 0 and "Tested: 21" in result.stdout, result.stdout
