import json

from gutbrain import Document, read
from tests.formats.samples import pubmed_xml


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_duplicates_fill_each_others_gaps_and_are_counted(load, caplog):
    text = lines(
        {"doi": "10.1/X", "title": "A", "year": 2020},
        {"pmid": 2, "title": "Other"},
        {"pmid": 1, "doi": "10.1/x", "title": "A", "abstract": "B"},
        {"pmid": 1, "title": "A", "retracted": True},
    )
    merged = Document("1", "A", "B", year="2020", doi="10.1/X", retracted=True)
    assert load("a.jsonl", text) == [merged, Document("2", "Other")]
    assert "Duplicates merged: 2" in caplog.text and "different" not in caplog.text


def test_two_pmids_with_one_doi_are_two_articles(load):
    text = lines(*({"pmid": pmid, "doi": "10.1/x", "title": "A"} for pmid in (1, 2)))
    assert [document.id for document in load("a.jsonl", text)] == ["1", "2"]


def test_a_pmid_with_two_texts_is_named(load, caplog):
    (document,) = load("a.json", '{"7": {"title": "First"}, "7": {"title": "Second"}}')
    assert document.title == "First"
    assert "different texts, of which the first is kept: 1 (7)" in caplog.text


def test_one_doi_with_two_texts_is_one_article(load, caplog):
    (document,) = load("a.csv", "doi,title\n10.1/x,First\n10.1/X,Second\n")
    assert document.title == "First"
    assert "different texts" in caplog.text and "new id" not in caplog.text


def test_row_numbers_that_collide_lose_no_text(save, caplog):
    files = [save(f"{title}.csv", f"id,title\n1,{title}\n") for title in ("A", "B", "B")]
    documents = list(read(files))
    assert [document.title for document in documents] == ["A", "B"]
    assert documents[0].id == "1" and documents[1].id in caplog.text


def test_a_record_with_no_pmid_has_one_id_in_any_format_and_place(load):
    _, in_csv = load("a.csv", "title,abstract\nOther,Text\nA,B\n")
    (in_ris,) = load("a.ris", "TY  - JOUR\nTI  - A\nAB  - B\nER  -\n")
    assert in_csv.id == in_ris.id != _.id


def test_update_files_apply_in_order(save, caplog):
    baseline = save("1.xml", pubmed_xml((1, "Old", "A"), (2, "Gone", "B"), (3, "Kept", "C")))
    update = save("2.xml", pubmed_xml((1, "New", "A"), deleted=[2, 9]))
    assert [document.title for document in read(baseline.parent)] == ["New", "Kept"]
    assert "deleted: 1 (2)" in caplog.text
    assert [document.title for document in read([update, baseline])] == ["Old", "Gone", "Kept"]
