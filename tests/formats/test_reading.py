import gzip
import io
import json
import sys

import pytest

from gutbrain import Document, GutbrainError, read
from gutbrain.formats import read_pmids, source
from gutbrain.formats.fields import MAX_CHARACTERS
from tests.formats.samples import ABSTRACT, PMID, TEXTS, TITLE, WORKBOOK, table, workbook

ARTICLE = Document(PMID, TITLE, ABSTRACT)


@pytest.mark.parametrize("name", TEXTS)
def test_each_format_gives_the_same_text_however_it_is_saved(name, load, monkeypatch):
    text = TEXTS[name]
    assert load(name, text) == [ARTICLE]
    assert load(name.upper(), "\ufeff" + text.replace("\n", "\r\n")) == [ARTICLE]
    assert load(f"{name}.gz", gzip.compress(text.encode())) == [ARTICLE]
    assert load("export.txt", text) == [ARTICLE]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert list(read("-")) == [ARTICLE]


def test_a_workbook_is_read_and_its_other_sheet_named(load, caplog):
    assert load("a.xlsx", WORKBOOK) == [ARTICLE]
    assert "skipped sheet" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "<i>L. reuteri</i> helped.",
        "[Gut flora in depression]. It differs.",
        "<script>alert(1)</script>",
        "We screened by journal, title, abstract, and year.\nThen, we read them.",
        "Title\nGut flora\n\nAbstract\nIt differs.",
        "  Indented, so offsets start before it.",
        "",
    ],
)
def test_prose_is_one_abstract(text, load):
    saved = text.replace("\n", "\r\n") + "\r\n"
    assert load("paper.txt", saved) == [Document("paper", abstract=text)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"1": {"title": "A"}, "2": {"ti', "not valid JSON, after 1 records"),
        ("a.json", "hello", "not valid JSON"),
        ("a.json", "", "empty"),
        ("a.json", '{"1": ' + "[" * 200, "nested"),
        ("a.txt", "My export\n1|t|A\n", "line 1"),
        ("a.json", '{"1": {"entities": []}}', "record '1' has no title or abstract"),
        ("a.json", '{"1": 5}', "record '1' is not an object"),
        ("a.json", '{"1": {"title": ["A"]}}', "title is not text"),
        ("a.json", '{"documents": [{"passages": 3}]}', "does not follow BioC"),
        ("a.json", '{"1": {"title": "café"}}'.encode("cp1252"), "not UTF-8"),
        ("a.jsonl", '{"title": "A"}\n{"title": \n', "line 2 is not valid JSON"),
        ("a.csv", "name,size\nx,1\n", "no column is headed title or abstract"),
        ("a.csv", "pmid,title\n1,Gut, brain\n", "row 2 has 3 cells under 2 headings"),
        ("a.csv", 'pmid,title\n1,"Gut\n2,Brain\n', "line 2: a quotation mark"),
        ("a.csv", "title,abstract,Abstract\nA,B,C\n", "two columns"),
        ("a.csv", "pmid,title\n3.65E+07,Gut\n", "rounded"),
        ("a.csv", "title\ncafé\n".encode("cp1252"), "not UTF-8"),
        ("a.txt", "café".encode("utf-16"), "UTF-16"),
        ("a.txt", "36532064\n37212075\n", "fetch-pubmed --pmids"),
        ("a.txt", "1. Gut. 2020.\n\nA title.\n\nPMID: 123\n", "fetch-pubmed --pmids"),
        ("a.bib", "@article{smith2020,\n title={Gut}}", "export RIS"),
        ("a.pdf", b"%PDF-1.7 ...", "PDF"),
        ("a.xlsx", WORKBOOK[:900], "damaged"),
        ("a.xlsx", workbook([["name"], ["x"]]), "no sheet"),
        ("a.nbib", "Some words.", "no record in that format"),
        ("a.nbib", "PMID- 1\nTI  - A\n\nTI  - B\n", "line 4"),
        ("a.ris", "TY  - JOUR\nTI  - A\nER  -\nTY  - JOUR\nTI  - B", "record 2 is cut off"),
        ("a.pubtator", "1|t|A\n1|a|Wrapped\nby hand\n", "line 3"),
        ("a.xml", "<collection><document>", "not well-formed"),
        ("a.xml", '<!DOCTYPE c [<!ENTITY a "b">]><collection>&a;</collection>', "entities"),
        ("a.xml.gz", gzip.compress(TEXTS["pubmed.xml"].encode())[:-20], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_in_one_line(name, content, cause, load):
    with pytest.raises(GutbrainError, match=cause) as raised:
        load(name, content)
    assert name in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "layout"),
    [("a.txt", "%s"), ("a.csv", "title,abstract\n,%s"), ("a.json", '{"1": {"abstract": "%s"}}')],
)
def test_text_is_whole_up_to_the_limit_and_refused_past_it(name, layout, load):
    assert len(load(name, layout % ("a" * MAX_CHARACTERS))[0].abstract) == MAX_CHARACTERS
    with pytest.raises(GutbrainError, match="2,000,000 characters"):
        load(name, layout % ("a" * (MAX_CHARACTERS + 1)))


def test_the_byte_limit_is_on_a_record_and_not_on_the_file(load, monkeypatch):
    monkeypatch.setattr(source, "MAX_RECORD_BYTES", 200_000)
    lines = "".join(json.dumps({"pmid": n, "title": "a" * 1000}) + "\n" for n in range(1, 501))
    assert len(load("a.jsonl", lines)) == 500
    with pytest.raises(GutbrainError, match="one record takes more"):
        load("a.jsonl.gz", gzip.compress(lines.replace("\n", "").encode()))


def test_a_folder_is_read_in_order_and_what_is_skipped_is_named(save, tmp_path, caplog):
    for name in ("b.txt", "a/z.txt", ".hidden.txt", "~$open.xlsx", "figure.png"):
        save(name, name)
    assert [document.id for document in read(tmp_path)] == ["z", "b"]
    assert "skipped: 1 (figure.png)" in caplog.text


def test_columns_are_found_under_other_databases_names(load):
    header = ["Article Title", "Source title", "PubMed ID", "Abstract Note", "DOI", "Year"]
    rows = [["A", "Gut", "123.0", "B", "https://doi.org/10.1/X", "2020.0"], ["C", "", "NA"]]
    rows.append(["D", "", "3.6532064E+07"])
    first, second, third = load("a.csv", table([header, *rows]))
    assert first == Document("123", "A", "B", journal="Gut", year="2020", doi="10.1/X")
    assert second.id.startswith("text-") and third.id == "36532064"


def test_the_organisers_csv_has_no_quoting(load):
    text = 'pmid|title|authors|journal|year|abstract\n1|"Gut"|A B|J|2020|P(a|b) fell.\n'
    (document,) = load("a.csv", text)
    assert (document.title, document.abstract) == ('"Gut"', "P(a|b) fell.")


def test_medline_keeps_its_metadata(load):
    text = (
        "PMID- 7\nDP  - 1998 Feb\nTI  - A\nLID - 10.1/x [doi]\nFAU - Cryan, John F\n"
        "PT  - Retracted Publication\nJT  - Gut\nMH  - *Brain-Gut \n      Axis/physiology\n"
    )
    assert load("a.txt", text) == [
        Document(
            "7",
            "A",
            authors=("John F Cryan",),
            journal="Gut",
            year="1998",
            doi="10.1/x",
            mesh_terms=("Brain-Gut Axis",),
            publication_types=("Retracted Publication",),
            retracted=True,
        )
    ]


def test_another_databases_accession_number_is_not_a_pmid(load):
    record = "TY  - JOUR\nTI  - A\nAN  - 12345678\nDB  - {}\nER  -\n"
    assert load("a.ris", record.format("PubMed"))[0].id == "12345678"
    assert load("a.ris", record.format("Embase"))[0].id.startswith("text-")


def test_a_bioc_full_text_loses_no_passage(load):
    passages = [{"infons": {"type": "front"}, "text": "T"}, {"text": "One."}]
    passages.append({"sentences": [{"text": "Two."}, {"text": "Three."}]})
    text = json.dumps({"documents": [{"id": "PMC1", "passages": passages}]})
    assert load("a.json", text) == [Document("PMC1", "T", "One. Two. Three.")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff# mine\r\n11\r\n\r\n22, 11\r\n"),
        ("a.txt", "PMID: 11\nhttps://pubmed.ncbi.nlm.nih.gov/22/\n"),
        ("a.txt", "1. Gut.\nPMID: 11 [Indexed for MEDLINE]\n\n2. Brain.\nPMID: 22\n"),
        ("a.csv", "11\n22\n"),
        ("a.csv", "Note;PubMed ID\nx;11\ny;\nz;22.0\n"),
        ("a.xlsx", workbook([["Year", "pmid"], [2020, 11], [2021, 22]])),
        ("a.xlsx", workbook([[11], [22]])),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_pmids_are_read_from_lists_and_tables(name, content, save):
    assert read_pmids(save(name, content)) == ["11", "22"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("11\nPMC22\n", "line 2: 'PMC22' is not a PMID"),
        ("title,year\nGut,2020\n", "no column is headed PMID"),
        ("36,532,064\n", "one PMID or three"),
        ("\n", "no PMID"),
    ],
)
def test_what_is_not_a_pmid_is_refused(content, cause, save):
    with pytest.raises(GutbrainError, match=cause):
        read_pmids(save("a.csv", content))
