import shlex

import pytest

from gutbrain import GutbrainError, read
from gutbrain.formats import organisers, read_pmids

#: The count of records, or the cause of the refusal.
EXPECTED = {
    "baseline_pubmed26n1334.xml.gz": 30,
    "efetch_book_20301577.xml": 1,
    "efetch_gut_brain_38147649.xml": 1,
    "efetch_mathml_collective.xml": 1,
    "efetch_medlinedate_151222.xml": 1,
    "efetch_not_xml.html": "not PubMed records",
    "efetch_retracted_9500320.xml": 1,
    "efetch_structured_inline.xml": 1,
    "efetch_two_one_without_abstract.xml": 2,
    "esearch_empty_phrase_not_found.xml": "eSearchResult",
    "esearch_error.xml": "Invalid db name",
    "esearch_history_over_cap.xml": "eSearchResult",
    "esearch_hits_with_phrase_not_found.xml": "eSearchResult",
    "esearch_ok.xml": "eSearchResult",
    "ncbi_disease.bioc.xml": 9,
    "ncbi_disease.pubtator.txt": 9,
    "pubmed-balloongui-set.nbib": 75,
    "pubmed_via_zotero.ris": 6,
    "pubmed_web_bom_crlf.csv": "no abstracts",
    "pubmed_web_resaved.csv": "no abstracts",
    "pubtator3_37026113.bioc.json": 1,
    "pubtator3_37026113.pubtator": 1,
    "update_pubmed26n1335.xml.gz": 30,
}


def texts(path):
    return [(document.id, document.title, document.abstract) for document in read(path)]


@pytest.mark.parametrize(("name", "expected"), EXPECTED.items())
def test_each_file_is_read_whole_or_refused(name, expected, shared):
    if isinstance(expected, int):
        assert len(texts(shared / "pubmed" / name)) == expected
    else:
        with pytest.raises(GutbrainError, match=expected):
            texts(shared / "pubmed" / name)


@pytest.mark.parametrize(
    "pair",
    [
        ("ncbi_disease.bioc.xml", "ncbi_disease.pubtator.txt"),
        ("pubtator3_37026113.bioc.json", "pubtator3_37026113.pubtator"),
    ],
)
def test_bioc_and_pubtator_agree(pair, shared):
    assert texts(shared / "pubmed" / pair[0]) == texts(shared / "pubmed" / pair[1])


def test_the_command_that_pubmeds_csv_suggests_accepts_it(shared):
    with pytest.raises(GutbrainError) as raised:
        texts(shared / "pubmed" / "pubmed_web_resaved.csv")
    path = shlex.split(str(raised.value).partition("gutbrain fetch-pubmed --pmids ")[2])[0]
    assert read_pmids(path)[:2] == ["35227408", "34847056"]


def test_a_real_update_file_deletes_an_earlier_record(shared, save):
    earlier = save("a.nbib", "PMID- 41456105\nTI  - Withdrawn\n\nPMID- 5\nTI  - Kept\n")
    ids = [d.id for d in read([earlier, shared / "pubmed" / "update_pubmed26n1335.xml.gz"])]
    assert len(ids) == 31 and ids[0] == "5" and "41456105" not in ids


@pytest.mark.parametrize("suffix", ["json", "csv", "txt"])
def test_the_organisers_three_formats_agree(suffix, corpus):
    articles = list(read(corpus / "TestData" / f"articles_test.{suffix}"))
    assert len(articles) == 40
    assert articles == list(organisers.read_json(corpus / "TestData" / "articles_test.json"))


def test_the_organisers_damaged_workbook_is_refused(shared):
    path = shared / "gutbrainie/release/Articles/csv_format/articles_train_gold.xlsx"
    with pytest.raises(GutbrainError, match="split in the wrong places"):
        texts(path)


def test_bad_spans_stop_training_but_not_reading(shared):
    path = shared / "gutbrainie" / "clef2026" / "baseline_predictions_dev.json"
    assert len(texts(path)) == 80
    with pytest.raises(GutbrainError, match=r"record \d+: the text_span"):
        list(organisers.read_json(path))
