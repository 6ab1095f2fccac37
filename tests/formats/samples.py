"""One invented article, saved by hand in each format that is read."""

import csv
import io
import json
from xml.sax.saxutils import escape

import openpyxl

PMID = "99000001"
TITLE = '"Leaky" gut, α-synuclein and <i>Lactobacillus</i> in mice.'
ABSTRACT = (
    "Oral <i>L. reuteri</i> (10<sup>9</sup> CFU) helped, p<0.05, age>65. "
    'The gut microbiota is linked to depression; butyrate "eased" anxiety in mice.'
)


def table(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def pubmed_xml(*articles, deleted=()):
    """From (PMID, title, abstract) in XML markup."""
    records = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
        f"<ArticleTitle>{title}</ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText>"
        "</Abstract></Article></MedlineCitation></PubmedArticle>\n"
        for pmid, title, abstract in articles
    )
    records += "".join(f"<DeleteCitation><PMID>{p}</PMID></DeleteCitation>" for p in deleted)
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>\n{records}</PubmedArticleSet>\n'


def _markup(text):
    return text.replace("p<", "p&lt;").replace("age>", "age&gt;")


_ROWS = [["PMID", "Title", "Abstract"], [PMID, TITLE, ABSTRACT]]
_RECORD = {"pmid": PMID, "title": TITLE, "abstract": ABSTRACT}
_BIOC = {
    "id": PMID,
    "passages": [
        {"infons": {"type": "title"}, "offset": 0, "text": TITLE},
        {"infons": {"type": "abstract"}, "offset": len(TITLE) + 1, "text": ABSTRACT},
    ],
}
_PASSAGES = "".join(
    f'<passage><infon key="type">{p["infons"]["type"]}</infon><text>{escape(p["text"])}</text>'
    "</passage>\n"
    for p in _BIOC["passages"]
)
_WRAPPED = ABSTRACT.replace("is linked", "is \n      linked")

#: By file name.
TEXTS = {
    "organisers.json": json.dumps({PMID: {"title": TITLE, "abstract": ABSTRACT}}, indent=2),
    "annotated.json": json.dumps({PMID: {"metadata": _RECORD, "entities": [{"label": "?"}]}}),
    "array.json": json.dumps([_RECORD], indent=2),
    "single.json": json.dumps(_RECORD, indent=2),
    "lines.jsonl": json.dumps(_RECORD, ensure_ascii=False) + "\n\n",
    "organisers.csv": f"pmid|title|authors|journal|year|abstract\n{PMID}|{TITLE}||||{ABSTRACT}\n",
    "organisers.txt": f"{PMID}|t|{TITLE}\n{PMID}|w|\n{PMID}|y|\n{PMID}|a|{ABSTRACT}\n\n\n",
    "comma.csv": table(_ROWS),
    "semicolon.csv": table([["My search"], [], *_ROWS, ["", "", ""]], ";"),
    "quoted.tsv": table(_ROWS, "\t"),
    "bare.tsv": "".join("\t".join(row) + "\n" for row in _ROWS),
    "a.pubtator": f"{PMID}|t|{TITLE}\n{PMID}|a|{ABSTRACT}\n{PMID}\t1\t6\tLeaky\tDisease\t-\n",
    "a.nbib": f"\nPMID- {PMID}\nTI  - {TITLE}\nAB  - {_WRAPPED}\n",
    "a.ris": f"TY  - JOUR\nTI  - {TITLE}\nAB  - {_WRAPPED}\nAN  - {PMID}\nER  - \n",
    "pubmed.xml": pubmed_xml((PMID, TITLE, _markup(ABSTRACT))),
    "bioc.xml": f"<collection><document><id>{PMID}</id>\n{_PASSAGES}</document></collection>",
    "bioc.json": json.dumps({"source": "", "infons": {}, "documents": [_BIOC]}, indent=1),
    "pubtator3.json": json.dumps({"PubTator3": [_BIOC]}),
    "collections.json": json.dumps([{"documents": [_BIOC]}]),
}
WORKBOOK = workbook([["Screening"], [], _ROWS[0], [int(PMID), TITLE, ABSTRACT]], [["Notes"]])
