"""What the pages say, without a browser."""

import csv
import gzip
import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.document import Document
from gutbrain.graph import Filter, store
from gutbrain.graph.articles import with_marks
from gutbrain.graph.findings import read_findings
from gutbrain.graph.findings_counts import count_findings
from gutbrain.web import pasting
from tests.web.site import links, text

ABSTRACT = "Lactobacillus rhamnosus reduced anxiety in mice."
MEDLINE = f"PMID- 11\nTI  - First trial.\nAB  - {ABSTRACT}\n\nPMID- 12\nTI  - Second trial.\n"


def cells(answer):
    return sorted(map(html.unescape, re.findall(r'class="cell [^>]*label="([^"]*)"', answer.text)))


def table(answer):
    assert answer.headers["content-type"].startswith("text/csv")
    return list(csv.DictReader(answer.text.splitlines()))


def claim_page(client, graph, concept, **query):
    [claim] = graph.rows("claims", Filter(concept=concept))
    return client.get("/claim", params={"id": claim["claim"], **query})


def test_the_map_starts_with_human_studies_and_switches_to_others(client):
    assert cells(client.get("/")) == [
        "Blautia in Parkinson's disease: 1 no difference",
        "Dorea in Parkinson's disease: 2 increased, 1 decreased; conflict",
        "Prevotella in depression: 1 decreased",
    ]
    assert cells(client.get("/?host=mouse")) == ["Roseburia in Parkinson's disease: 1 decreased"]
    assert len(cells(client.get("/?host=any&site=any"))) == 4
    assert cells(client.get("/?rank=species")) == []
    restated = client.get("/?source=reviews&rank=species&site=any")
    assert cells(restated) == ["Akkermansia muciniphila in Parkinson's disease: 1 increased"]
    [download] = [link for link in links(restated) if ".csv" in link]
    assert [row["rank"] for row in table(client.get(download))] == ["species"]
    assert len(cells(client.get("/?taxon=Lachnospiraceae&rank="))) == 2
    assert "No finding matches" in text(client.get("/?kind=genetic"))


def test_the_map_counts_as_the_command_line_does(client, served):
    fields = ("taxon", "disorder", "up", "down", "unchanged", "mixed", "conflict")
    theirs = count_findings(read_findings(served.path), min_studies=1)
    ours = client.get("/api/map").json()["rows"]
    assert len(ours) == 4
    assert {tuple(r[f] for f in fields) for r in ours} == {
        tuple(r[f] for f in fields) for r in theirs
    }


def test_every_link_leads_somewhere_and_nothing_loads_from_outside(client):
    seen, waiting = set(), ["/", "/search?q=kefir", "/search?q=inulin", "/concept?id=yogurt"]
    while waiting:
        if (address := waiting.pop()) in seen or "pmid=3" in address:
            continue
        seen.add(address)
        answer = client.get(address)
        assert answer.status_code == 200, address
        if answer.headers["content-type"].startswith("text/html"):
            assert not re.search(r"<script>|<img src=x|(src|<link [^>]*href)=\"[^/]", answer.text)
            waiting += [target for target in links(answer) if target.startswith("/")]
    paths = {address.partition("?")[0] for address in seen}
    assert {"/claim", "/paper", "/papers", "/findings", "/api/years.csv", "/openapi.json"} < paths
    assert "/paper?pmid=own%2Fid%3F" in seen


def test_a_claim_shows_each_side_with_its_flags(client, served):
    answer = claim_page(client, served, "inulin")
    assert "1 paper for, 1 against and 2 unsure, 1 review among them." in text(answer)
    sections = dict(re.findall(r'class="side (\w+)">(.*?)</section>', answer.text, re.S))
    assert list(sections) == ["for", "against", "uncertain", "retracted"]
    for side, flag in {
        "against": "negated",
        "uncertain": "hedged",
        "retracted": "retracted",
    }.items():
        assert f">{flag}<" in sections[side] and f">{flag}<" not in sections["for"]
    assert "https://pubmed.ncbi.nlm.nih.gov/102/" in links(answer)
    assert "0 papers for, 1 against" in text(claim_page(client, served, "inulin", year_from=2020))
    assert not any("pubmed" in link for link in links(claim_page(client, served, "kefir")))


def test_of_repeated_words_the_mention_itself_is_marked():
    paper = Document("1", "PD differs from PD.", "Intro. PD, not PD, changed PD.")
    ends = {"subject": ("title", 16, 18), "object": ("abstract", 15, 17)}
    row = {"sentence": "PD differs from PD. … PD, not PD, changed PD."}
    for end, values in ends.items():
        row |= dict(zip((f"{end}_location", f"{end}_start", f"{end}_end"), values, strict=True))
    assert with_marks(row, paper)["marks"] == [(16, 18, "subject"), (30, 32, "object")]


def test_a_long_list_is_paged_and_its_csv_is_whole(client, served):
    answer, pmids = claim_page(client, served, "yogurt"), []
    assert "Sentences 1–15 of 40" in text(answer)
    while answer:
        pmids += re.findall(r'name="pmid" value="(\d+)"', answer.text)
        [download] = [link for link in links(answer) if ".csv" in link]
        assert len(table(client.get(download))) == 40
        following = re.search(r'rel="next" href="([^"]*)"', answer.text)
        answer = following and client.get(html.unescape(following[1]))
    assert pmids == [str(n) for n in range(300, 340)]


def test_a_concept_has_its_claims_years_and_neighbours(client):
    answer = client.get("/concept?id=Dorea")
    assert "Papers by year: 2020: 3; 2022: 1;" in answer.text
    assert "Lachnospiraceae" in text(answer) and "change abundance · 3" in text(answer)
    assert "No claim matches" in text(client.get("/concept?id=Dorea&predicate=influence"))


def test_search_takes_synonyms_words_and_pmids(client):
    assert "Bacillota also Firmicutes" in text(client.get("/search?q=firmic"))
    assert "Did you mean Dorea" in text(client.get("/search?q=Dorrea"))
    assert "/paper?pmid=104" in links(client.get("/search?q=cured"))
    assert client.get("/search?q=PMID:+104").headers["location"].endswith("/paper?pmid=104")


def test_hypotheses_stand_apart_with_their_paths(client):
    said = text(answer := client.get("/hypotheses"))
    marks = re.findall(r'<mark class="(\w+)">(\w+)', answer.text)
    assert marks == [("subject", "Inulin"), ("object", "pain")]
    assert "No paper in this store states these" in said
    assert "through gut <script>" in said and "Yogurt eased pain." in said
    assert table(client.get("/api/hypotheses.csv"))[0]["status"] == "hypothesis"
    assert "There are none" in text(client.get("/hypotheses?concept=Dorea"))
    assert client.get("/api/claims?concept=inulin&concept=pain").json()["rows"] == []


def test_a_verdict_needs_no_script_and_its_claim_keeps_a_page(client, served):
    [row] = served.rows("evidence", Filter(concept="kefir"))
    form = {"pmid": row["pmid"], "piece": row["piece"], "verdict": "rejected"}
    page = str(claim_page(client, served, "kefir").url)
    assert (
        client.post("/verdicts", data=form, headers={"Referer": page}).headers["location"] == page
    )
    assert "No evidence counts" in text(client.get(page)) and "Undo" in text(client.get(page))
    assert "Kefir > influence > tremor" in text(client.get("/verdicts"))
    elsewhere = client.post("/verdicts", data=form, headers={"Referer": "http://other.test/"})
    assert elsewhere.headers["location"] == "/verdicts"


def test_a_read_only_store_offers_and_takes_no_verdict(client, served, monkeypatch):
    monkeypatch.setattr(store, "is_writable", lambda path: False)
    assert "Reject" not in text(client.get("/paper?pmid=101"))
    [row] = served.rows("evidence", Filter(limit=1))
    form = {"pmid": row["pmid"], "piece": row["piece"], "verdict": "rejected"}
    assert client.post("/verdicts", data=form).status_code == 403


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/concept?id=Dorrea", 404, "did you mean"),
        ("/claim?id=0", 404, "no claim 0"),
        ("/paper?pmid=9", 404, "no paper 9"),
        ("/paper?pmid=3.2E%2B07", 400, "rounded"),
        ("/?host=martian", 400, "choose from human"),
        ("/?offset=-1", 422, "offset"),
        ("/?hots=mouse", 422, "hots"),
        ("/docs", 404, "Not found"),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_why(client, address, status, said):
    answer = client.get(address)
    assert answer.status_code == status and said in answer.text and "<main" in answer.text


@given(
    st.sampled_from(["/", "/findings", "/search", "/papers", "/concept", "/hypotheses"]),
    st.dictionaries(
        st.sampled_from("q taxon disorder concept text offset limit columns verdict".split()),
        st.sampled_from(["Dorea", "MDD", "autism", "0", "99", "rejected"]) | st.text(max_size=4),
        max_size=2,
    ),
)
def test_no_address_makes_a_page_fail(session_client, path, query):
    query = query | {"id": "Dorea"} if path == "/concept" else query
    assert session_client.get(path, params=query).status_code < 500


def test_an_export_is_annotated_whether_dropped_or_pasted(client, served):
    before = served.counts()
    zipped = {"files": ("../my export.nbib.gz", gzip.compress(MEDLINE.encode()))}
    for given_as in ({"files": zipped}, {"data": {"text": MEDLINE}}):
        answer = client.post("/annotate", **given_as)
        assert "2 articles, 1 with no abstract" in text(answer) and "Second trial" in text(answer)
        assert ">anxiety</mark>" in answer.text and "Reject" not in text(answer)
    rows = table(client.post("/annotate", files=zipped, data={"table": "evidence"}))
    assert ("11", "anxiety") in {(row["pmid"], row["object"]) for row in rows}
    assert served.counts() == before


def test_what_cannot_be_annotated_is_refused_by_name(client, monkeypatch):
    monkeypatch.setattr(pasting, "MOST_ARTICLES", 1)
    for said, given_as in {
        'alert">paper.pdf: PDF is not read': {"files": {"files": ("paper.pdf", b"%PDF-1.7")}},
        "paste an abstract": {"data": {"text": " "}},
        "that is 2 articles": {"data": {"text": MEDLINE}},
    }.items():
        answer = client.post("/annotate", **given_as)
        assert answer.status_code == 400 and said in answer.text
