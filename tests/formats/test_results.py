import csv
import io
import json
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from bioc import biocjson
from bioc import pubtator as their_pubtator

from gutbrain import Document, Extraction, Relation
from gutbrain.cli import terminal
from gutbrain.formats import bioc, jsonl, organisers, page, pubtator, table

ARTICLE = Document(
    "7",
    "=cmd() <script>🦠</script> <i>Blautia</i>",
    "Doubt & <b>major\ndepression in mice.\x1b[2J",
    authors=("A <B>", "C"),
    journal="+Gut",
    year="2020",
    doi='10.1/"x"',
    mesh_terms=("Aged, 80 and over", "Mice"),
    publication_types=("Review",),
    retracted=True,
)


def mention(location, text, label, score):
    start = ARTICLE.text(location).index(text)
    return ARTICLE.mention(location, start, start + len(text), label, score)


BLAUTIA = mention("title", "Blautia", "bacteria", 0.9)
DOUBT = mention("abstract", "Doubt", "DDF", 0.3)
DEPRESSION = mention("abstract", "major\ndepression", "DDF", 0.8)
MICE = mention("abstract", "mice", "animal", 0.7)
RELATIONS = (
    Relation(BLAUTIA, "influence", DEPRESSION, 0.6),
    Relation(DEPRESSION, "target", MICE, 0.2),
)
THRESHOLDS = {"ner": 0.5, "bt-re": 0.1, "tm-re": 0.4}
EMPTY = Document("8", "Nothing here")
RESULTS = [
    Extraction(
        replace(ARTICLE, mentions=(BLAUTIA, DOUBT, DEPRESSION, MICE), relations=RELATIONS),
        THRESHOLDS,
    ),
    Extraction(EMPTY, THRESHOLDS),
]


def written(module, subtask="all", results=RESULTS):
    stream = io.StringIO()
    module.write_results(results, subtask, stream)
    return stream.getvalue()


@pytest.mark.parametrize("module", [organisers, jsonl, table, bioc])
def test_results_read_back_with_text_and_metadata(module, load):
    assert load("results.txt", written(module)) == [ARTICLE, EMPTY]


def test_json_for_one_subtask_has_only_its_key_at_its_own_threshold():
    pairs = [("bacteria", "DDF"), ("DDF", "animal")]
    items = [{"subject_label": subject, "object_label": object_} for subject, object_ in pairs]
    assert json.loads(written(organisers, "bt-re")) == {
        "7": {"binary_tag_based_relations": items},
        "8": {"binary_tag_based_relations": []},
    }


def test_json_for_all_reads_back_as_an_annotated_file(save):
    document, _ = organisers.read_json(save("a.json", written(organisers)))
    assert document.mentions == tuple(replace(m, score=1) for m in (BLAUTIA, DEPRESSION, MICE))
    assert [relation.predicate for relation in document.relations] == ["influence"]


def test_no_results_still_make_valid_files():
    assert json.loads(written(organisers, results=[])) == {}
    assert biocjson.loads(written(bioc, results=[])).documents == []


def test_json_lines_keep_the_scores_below_the_thresholds():
    record = json.loads(written(jsonl).splitlines()[0])
    assert [entity["score"] for entity in record["entities"]] == [0.9, 0.8, 0.7]
    candidates = record["candidates"]
    assert [entity["score"] for entity in candidates["entities"]] == [0.9, 0.3, 0.8, 0.7]
    assert candidates["relations"][1] == {
        "subject": 2,
        "predicate": "target",
        "object": 3,
        "score": 0.2,
    }
    assert record["thresholds"] == THRESHOLDS


def test_the_bioc_package_reads_pubtator_with_true_offsets():
    document, _ = their_pubtator.loads(written(pubtator))
    text = f"{document.title} {document.abstract}"
    spans = {a.id: text[a.start : a.end] for a in document.annotations}
    assert list(spans.values()) == [a.text for a in document.annotations]
    assert list(spans.values()) == ["Blautia", "major depression", "mice"]
    (relation,) = document.relations
    assert (spans[relation.id1], relation.type, spans[relation.id2]) == (
        "Blautia",
        "influence",
        "major depression",
    )


def test_the_bioc_package_reads_bioc_with_true_offsets():
    document, _ = biocjson.loads(written(bioc)).documents
    spans = {
        annotation.id: passage.text[place.offset - passage.offset : place.end - passage.offset]
        for passage in document.passages
        for annotation in passage.annotations
        for place in annotation.locations
    }
    assert list(spans.values()) == [BLAUTIA.text, DEPRESSION.text, MICE.text]
    assert document.passages[1].offset == len(ARTICLE.title) + 1
    (relation,) = document.relations
    assert [spans[node.refid] for node in relation.nodes] == [BLAUTIA.text, DEPRESSION.text]


def test_csv_has_a_row_for_each_item_and_no_formula():
    rows = list(csv.DictReader(io.StringIO(written(table, "ner"))))
    assert [row["text_span"] for row in rows] == [BLAUTIA.text, DEPRESSION.text, MICE.text, ""]
    assert rows[0]["title"] == f"'{ARTICLE.title}"
    assert not any(cell.startswith(("=", "+")) for row in rows for cell in row.values())


def test_the_page_keeps_markup_as_text():
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(written(page))
    assert not {tag for tag, _ in tags} & {"script", "b", "link", "img"}
    assert "=cmd() <script>🦠</script> Blautia" in "".join(texts)
    assert {"influence", "Retracted"} <= set(texts) and "target" not in texts
    marked = [attributes["data-label"] for tag, attributes in tags if tag == "mark"]
    assert marked == ["bacteria", "DDF", "animal", "bacteria", "DDF"]
    assert ("a", {"href": "https://doi.org/10.1/%22x%22"}) in tags


def test_the_terminal_gets_no_control_characters():
    hostile = replace(RESULTS[0].document, id="\x1b[2J[bold]7")
    shown = written(terminal, results=[Extraction(hostile, THRESHOLDS), RESULTS[1]])
    assert "\x1b" not in shown and "[bold]7 RETRACTED" in shown
    assert "major depression" in shown and "No relations found" in shown


def test_json_lines_quote_a_relations_evidence():
    relations = (replace(RELATIONS[0], evidence=(("abstract", 0, 6),)), RELATIONS[1])
    document = replace(ARTICLE, mentions=(BLAUTIA, DEPRESSION, MICE), relations=relations)
    stream = io.StringIO()
    jsonl.write_results([Extraction(document, {"ner": 0, "tm-re": 0})], "all", stream)
    found = json.loads(stream.getvalue())["relations"]
    assert [relation.get("evidence") for relation in found] == [["Doubt"], None]
