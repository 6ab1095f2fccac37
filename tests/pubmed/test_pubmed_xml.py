import gzip
import io
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.errors import GutbrainError
from gutbrain.formats import pubmed_xml
from gutbrain.formats.pubmed_xml import Deletion
from tests.pubmed.eutils import article, xml


def parse(text):
    data = text.encode() if isinstance(text, str) else text
    return list(pubmed_xml.read(io.BytesIO(data), "sample.xml"))


def abstract_of(markup):
    (document,) = parse(xml("PubmedArticleSet", article(1, abstract=markup)))
    return document.abstract


@pytest.fixture
def sample(shared):
    def read(name):
        data = (shared / "pubmed" / name).read_bytes()
        return parse(gzip.decompress(data) if name.endswith(".gz") else data)

    return read


def test_inline_tags_stay_and_entities_are_decoded():
    text = "Oral <i>L. reuteri</i> (10<sup>9</sup> CFU) helped, p&lt;0.05, age&gt;65."
    assert (
        abstract_of(text) == "Oral <i>L. reuteri</i> (10<sup>9</sup> CFU) helped, p<0.05, age>65."
    )


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "i", "b", "u", "sub", "sup"]),
            st.text("ab<>&'\"{}9β😀", min_size=1),
        ),
        min_size=1,
    )
)
def test_any_marked_up_text_comes_back_whole(pieces):
    def written(encode):
        return " ".join(f"<{t}>{encode(text)}</{t}>" if t else encode(text) for t, text in pieces)

    assert abstract_of(written(escape)) == written(str)


def test_sections_are_joined_by_a_space_without_labels_or_copyright():
    sections = (
        '<Abstract><AbstractText Label="AIM">One\n   two.</AbstractText><AbstractText Label="X"/>'
        '<AbstractText Label="">5&#xa0;mg <b><i>daily</i></b>.</AbstractText>'
        "<CopyrightInformation>© Us</CopyrightInformation></Abstract>"
    )
    (document,) = parse(article(1, abstract="", more=sections))
    assert document.abstract == "One two. 5\xa0mg <b><i>daily</i></b>."


def test_mathml_leaves_no_tags_or_indentation(sample):
    (document,) = sample("efetch_mathml_collective.xml")
    assert "inhaled 3He/129Xe\u2009MRI ventilation" in document.abstract
    assert not any(debris in document.abstract for debris in ("<", "\n", "  "))
    assert document.authors[-1] == "Canadian Respiratory Research Network"


def test_a_power_in_mathml_is_not_run_together():
    power = "<m:msup>\n <m:mn>10</m:mn>\n <m:mn>9</m:mn></m:msup>"
    math = (
        '<m:math xmlns:m="http://www.w3.org/1998/Math/MathML">'
        f"<m:semantics>{power}<m:annotation>10^{{9}}</m:annotation></m:semantics></m:math>"
    )
    assert abstract_of(f"Gave <DispFormula>{math}</DispFormula> CFU.") == "Gave 10^9 CFU."


def test_the_details_are_the_articles_own_and_not_its_references(sample):
    (document,) = sample("efetch_structured_inline.xml")
    assert (document.id, document.year, document.journal) == ("27797938", "2017", "Gut")
    assert document.doi == "10.1136/gutjnl-2016-312510"
    assert "<i>TERT</i>" in document.title
    assert document.authors[-1] == "Brian M Wolpin"
    assert "Telomerase" in document.mesh_terms
    assert "Observational Study" in document.publication_types
    assert not document.retracted


def test_records_that_lack_something_are_kept(sample):
    first, second = sample("efetch_two_one_without_abstract.xml")
    assert (first.id, first.abstract, second.id) == ("12091962", "", "9997")
    assert sample("efetch_medlinedate_151222.xml")[0].year == "1978"
    baseline = {record.id: record for record in sample("baseline_pubmed26n1334.xml.gz")}
    assert len(baseline) == 30
    assert baseline["41605226"].title  # It has only a vernacular one.


def test_a_book_chapter(sample):
    (book,) = sample("efetch_book_20301577.xml")
    assert (book.id, book.title) == ("20301577", "<i>CACNA1C</i>-Related Disorders")
    assert (book.journal, book.year, len(book.authors)) == ("GeneReviews®", "2006", 2)
    assert book.publication_types == ("Review",)
    assert "Timothy syndrome" in book.abstract


def test_a_retracted_paper_is_marked_and_a_retraction_notice_is_not(sample):
    assert sample("efetch_retracted_9500320.xml")[0].retracted
    baseline = sample("baseline_pubmed26n1334.xml.gz")
    notices = [record for record in baseline if "Retraction Notice" in record.publication_types]
    assert notices
    assert not any(record.retracted for record in notices)


def test_a_link_to_a_retraction_is_enough():
    link = '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"/>'
    record = article(1).replace("</Article>", f"</Article>{link}</CommentsCorrectionsList>")
    assert parse(record)[0].retracted


def test_an_update_file_ends_in_deletions(sample):
    records = sample("update_pubmed26n1335.xml.gz")
    assert [isinstance(record, Deletion) for record in records] == [False] * 30 + [True] * 6
    assert records[30] == Deletion("41456105")
    assert next(r for r in records[:30] if r.id == "41411010").abstract == ""  # OtherAbstract


def test_articles_books_and_deletions_mix_in_order():
    book = (
        "<PubmedBookArticle><BookDocument><PMID>2</PMID><Book><BookTitle>The Gut</BookTitle></Book>"
        "</BookDocument></PubmedBookArticle>"
    )
    deletion = "<DeleteCitation><PMID>4</PMID></DeleteCitation>"
    one, two, three, four = parse(
        xml("PubmedArticleSet", article(1) + book + article(3) + deletion)
    )
    assert (one.id, two.title, three.id, four) == ("1", "The Gut", "3", Deletion("4"))


def test_records_come_before_the_file_has_been_read():
    stream = io.BytesIO(xml("PubmedArticleSet", "".join(map(article, range(5000)))).encode())
    records = pubmed_xml.read(stream, "sample.xml")
    assert next(records).id == "0"
    assert stream.tell() < len(stream.getvalue()) / 4
    assert [record.id for record in records] == list(map(str, range(1, 5000)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("padding", [0, 300_000])
def test_an_entity_bomb_is_refused_before_it_is_used(encoding, padding):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE PubmedArticleSet [<!ENTITY e0 "ha">{entities}]>'
    bomb = f"{' ' * padding}{doctype}<PubmedArticleSet>{article(1, '&e9;')}</PubmedArticleSet>"
    with pytest.raises(GutbrainError, match=r"sample\.xml: refused: .* declares entities"):
        parse(bomb.encode(encoding))


def test_an_entity_cannot_read_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    with pytest.raises(GutbrainError, match="declares entities"):
        parse(f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>{article(1, "&e;")}')


def test_the_size_limit_is_on_a_record_and_not_on_the_file(monkeypatch):
    monkeypatch.setattr(pubmed_xml, "MAX_RECORD_BYTES", 2**20)
    many = "".join(article(pmid, abstract="a" * 2**18) for pmid in range(12))
    assert len(parse(xml("PubmedArticleSet", many))) == 12
    with pytest.raises(GutbrainError, match="over the limit of 1 MB"):
        abstract_of("a" * 2**21)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "cut off or malformed"),
        (xml("PubmedArticleSet", article(1) + article(2))[:-30], "cut off or malformed"),
        (xml("eFetchResult", "<ERROR>Timed out</ERROR>"), "an error from PubMed.*Timed out"),
        (xml("PubmedArticleSet", article("")), "with a PMID"),
        (xml("PubmedArticleSet", "<Other/>"), "<Other> is not an article"),
        ('<?xml version="1.0" encoding="klingon"?><a/>', "unknown encoding"),
        (article(1, "<i>" * 5000 + "</i>" * 5000), "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_file_and_the_cause(text, cause):
    with pytest.raises(GutbrainError, match=rf"^sample\.xml: .*{cause}"):
        parse(text)


@pytest.mark.parametrize(
    ("name", "root"), [("efetch_not_xml.html", "html"), ("esearch_ok.xml", "eSearchResult")]
)
def test_other_replies_of_ncbi_are_refused(sample, name, root):
    with pytest.raises(GutbrainError, match=f"root element is <{root}>"):
        sample(name)
