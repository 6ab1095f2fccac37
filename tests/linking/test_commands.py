"""Links from the command line, with the packaged model on given entities."""

import csv
import io
import json
import zipfile

import pytest
from typer.testing import CliRunner

import gutbrain
from gutbrain.cli import app, terminal
from gutbrain.errors import UsageError
from gutbrain.files import resource
from gutbrain.formats import bioc, jsonl, page, pubtator, table
from gutbrain.formats.organisers import read_json
from gutbrain.task.thresholds import measure

TEXT = "Zorbitol reduced anxiety in mice."
NAME = '=Zorbitol "<b>"'


def call(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    entities = [
        {"start_idx": TEXT.index(text), "end_idx": TEXT.index(text) + len(text) - 1}
        | {"location": "abstract", "text_span": text, "label": label}
        for text, label in (("Zorbitol", "drug"), ("anxiety", "DDF"), ("mice", "animal"))
    ]
    (folder / "articles.json").write_text(json.dumps({"1": {"abstract": TEXT}}))
    (folder / "ner.json").write_text(json.dumps({"1": {"entities": entities}}))
    (folder / "terms.tsv").write_text(f"uri\tname\tsynonyms\nx:1\t{NAME}\tzorbitol\n")
    return folder


@pytest.fixture(scope="module")
def extractor(folder):
    return gutbrain.load(entities=folder / "ner.json", vocabularies=[folder / "terms.tsv"])


@pytest.fixture(scope="module")
def written(extractor):
    result = gutbrain.Extraction(extractor(TEXT).document, dict.fromkeys(extractor.thresholds, 0.0))

    def write(module, subtask):
        stream = io.StringIO()
        module.write_results([result], subtask, stream)
        return stream.getvalue()

    return write


def test_run_links_given_entities_to_a_vocabulary(folder):
    options = "--entities", folder / "ner.json", "--vocabulary", folder / "terms.tsv"
    answer = json.loads(call("run", folder / "articles.json", "--subtask", "nerd", *options))
    first, *others = (entity["uri"] for entity in answer["1"]["entities"])
    assert first == "x:1" and len(others) == 2 and all(uri.startswith("http") for uri in others)


def test_each_format_says_what_was_linked_and_why(written):
    link = {"concept": NAME, "link_score": 1.0, "link_reason": "vocabulary"}
    for subtask in ("nerd", "all"):
        assert link.items() <= json.loads(written(jsonl, subtask))["entities"][0].items()
    row = next(csv.DictReader(io.StringIO(written(table, "nerd"))))
    assert (row["uri"], row["concept"], row["link_reason"]) == ("x:1", f"'{NAME}", "vocabulary")
    rows = csv.DictReader(io.StringIO(written(table, "c-re")))
    assert ("x:1", f"'{NAME}") in {(row["subject_uri"], row["subject_concept"]) for row in rows}
    annotation = json.loads(written(bioc, "nerd"))["documents"][0]["passages"][1]["annotations"][0]
    assert (annotation["infons"]["identifier"], annotation["infons"]["concept"]) == ("x:1", NAME)
    assert "Zorbitol\tdrug\tx:1\n" in written(pubtator, "nerd")
    assert "=Zorbitol &quot;&lt;b&gt;&quot; (vocabulary, 1.00)" in written(page, "all")
    assert "vocabulary" in written(terminal, "nerd") and "=Zorbitol" in written(terminal, "c-re")


def test_the_fingerprint_and_subtasks_follow_the_links(folder, extractor):
    options = ({"links": False}, {}, {"edition": 2026})
    bare, *others = (gutbrain.load(entities=folder / "ner.json", **each) for each in options)
    assert len({each.fingerprint for each in (bare, extractor, *others)}) == 4
    assert extractor.thresholds.keys() - bare.thresholds.keys() == {"nerd", "c-re"}
    assert bare(TEXT).items("tm-re") == extractor(TEXT).items("tm-re")


@pytest.mark.parametrize(("options", "edition"), [((), 2026), (("--inventory", "2025"), 2025)])
def test_a_2026_submission_has_all_four_runs_in_one_inventory(tmp_path, index, options, edition):
    demo = json.loads(resource("corpora/demo.json").read_bytes())
    (tmp_path / "a.json").write_text(json.dumps(dict(enumerate(demo.values(), 1))))
    entry = "--team", "T", "--run", "r", "--edition", "2026", "-o", tmp_path
    with zipfile.ZipFile(call("submit", tmp_path / "a.json", *entry, *options).strip()) as archive:
        assert sum(name.endswith(".json") for name in archive.namelist()) == 4
        nerd = json.loads(archive.read("T_T612_r/T_T612_r.json"))
    uris = {entity["uri"] for record in nerd.values() for entity in record["entities"]}
    assert uris and uris <= {entry.uri for entry in index.entries if edition in entry.editions}


def test_it_meets_its_targets_on_dev(corpus):
    gold = list(read_json(corpus / "Annotations/Dev/json_format/dev.json"))
    extractor = gutbrain.load()
    scores = measure(extractor.thresholds, [result.document for result in extractor(gold)], gold)
    assert scores["nerd"].micro_f1 >= 0.725 and scores["c-re"].micro_f1 >= 0.38


def test_submit_does_not_ignore_a_vocabulary_given_with_predictions(folder, tmp_path):
    entry = "--team", "T", "--run", "r", "-o", tmp_path
    with pytest.raises(UsageError, match="need articles"):
        call("submit", folder / "ner.json", *entry, "--vocabulary", folder / "terms.tsv")


def test_a_page_for_reading_does_not_call_rats_mice(cli):
    def page(*options):
        return cli("run", "-", "--format", "html", *options, input="It helped rats.").stdout

    assert "Mus musculus" in page("--subtask", "nerd")
    assert "Mus musculus" not in page()
