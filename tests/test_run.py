"""`gutbrain run` and `corpus convert`, with the packaged model."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import cache

import pytest
from typer.testing import CliRunner

import gutbrain
from gutbrain.cli import app
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.files import resource
from gutbrain.formats.organisers import read_json
from gutbrain.pipeline import loading
from gutbrain.task.subtasks import SUBTASKS
from tests.formats.samples import ABSTRACT, PMID, TEXTS, WORKBOOK

DEMO = resource("corpora/demo.json")
COMMAND = [sys.executable, "-m", "gutbrain", "run"]
load_once = cache(loading.load)


@pytest.fixture
def call(monkeypatch):
    """The command in this process, with one loading of the model for all tests."""
    monkeypatch.setattr(loading, "load", load_once)

    def invoke(*arguments, input=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke


@pytest.fixture
def many(tmp_path):
    path = tmp_path / "many.json"
    path.write_text(json.dumps({n: {"abstract": f"{ABSTRACT} Trial {n}."} for n in range(1, 151)}))
    return path


def test_with_no_input_it_runs_the_invented_demo(cli):
    result = cli("run", "--subtask", "tm-re", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "invented" in result.stderr
    records = json.loads(result.stdout)
    assert list(records) == ["demo-1", "demo-2", "demo-3"]
    assert all(list(record) == [SUBTASKS["tm-re"].key] for record in records.values())
    assert any(record[SUBTASKS["tm-re"].key] for record in records.values())
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "onnxruntime" in imported and not imported & {"pandas", "Bio", "torch", "openpyxl"}


def test_all_is_each_subtask_that_the_model_answers(call):
    together = json.loads(call("run", DEMO))
    for name in load_once().thresholds.keys() - {"ner", "nerd"}:
        key = SUBTASKS[name].key
        alone = json.loads(call("run", DEMO, "--subtask", name))
        assert alone == {pmid: {key: record[key]} for pmid, record in together.items()}


def test_a_subtask_that_the_model_lacks_is_refused_before_any_output(call, tmp_path, monkeypatch):
    entities_only = replace(load_once(), thresholds={"ner": 0.5, "nerd": 0.5})
    monkeypatch.setattr(loading, "load", lambda *_, **__: entities_only)
    with pytest.raises(UsageError, match="does not answer c-re"):
        call("run", "--subtask", "c-re", "-o", tmp_path / "out.jsonl")
    assert not list(tmp_path.iterdir())


def test_edge_inputs_work_and_each_span_is_its_slice(call, tmp_path):
    filler = "The results were recorded at each visit and then discussed. "
    texts = {
        "empty": "",
        "blank": " \n ",
        "none": "It is so.",
        "one": "Depression",
        "long": filler * 500 + "Depression was common in the patients.",
        "taxa": ", ".join(["Lactobacillus", "Bifidobacterium"] * 250) + " reduced anxiety.",
        "emoji": "🦠👩‍🔬 The gut microbiota 🧠 is linked to depression.",
        "tags": ABSTRACT,
    }
    source, output = tmp_path / "in.json", tmp_path / "out.json"
    source.write_text(json.dumps({name: {"abstract": text} for name, text in texts.items()}))
    call("run", source, "-o", output)
    found = {document.id: document.mentions for document in read_json(output)}
    assert list(found) == list(texts)
    assert all(texts[name][m.start : m.end] == m.text for name in texts for m in found[name])
    assert not found["empty"] + found["blank"] + found["none"] and len(found["one"]) <= 1
    assert found["long"][-1].start >= len(filler) * 500
    assert len(found["taxa"]) > 250 and found["emoji"] and found["tags"]


def test_every_format_gives_the_same_annotations(call, tmp_path):
    expected = json.loads(call("run", "-", input=TEXTS["organisers.json"]))
    assert expected[PMID]["entities"]
    saved = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in TEXTS.items()}
    for name, content in (saved | {"a.xlsx": WORKBOOK}).items():
        (tmp_path / name).write_bytes(content)
        assert json.loads(call("run", tmp_path / name)) == expected, name


def test_standard_input_and_output_are_utf8_in_any_locale(cli):
    result = cli("run", "-", input="α-synuclein 🦠", env={"PYTHONIOENCODING": "ascii"})
    (record,) = json.loads(result.stdout).values()
    assert record["metadata"]["abstract"] == "α-synuclein 🦠"


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.json", '{\n  "demo-1"'),
        ("a.jsonl", '{"gutbrain"'),
        ("a.CSV", "pmid,subtask"),
        ("a.pubtator", "demo-1|t|"),
        ("a.bioc.json", '{"source"'),
        ("a.html", "<!DOCTYPE html>"),
    ],
)
def test_the_format_follows_the_suffix(name, start, call, tmp_path):
    assert call("run", "-o", tmp_path / "new" / name) == ""
    assert (tmp_path / "new" / name).read_text("utf-8").startswith(start)


@pytest.mark.parametrize("content", [None, '{"1": {"title": "Gut"}, "2": {"tit'])
def test_a_missing_or_malformed_file_gives_one_line_and_no_output(content, cli, tmp_path):
    bad, output = tmp_path / "bad.json", tmp_path / "out" / "results.jsonl"
    if content:
        bad.write_text(content)
    result = cli("run", DEMO, bad, "-o", output, code=1)
    assert result.stderr.count("\n") == 1 and str(bad) in result.stderr
    assert result.stdout == "" and not output.parent.exists()


@pytest.mark.parametrize("command", [["run"], ["corpus", "convert"]])
def test_an_input_is_never_overwritten(command, call, many):
    before = many.read_bytes()
    link = many.with_name("link.json")
    link.symlink_to(many)
    for given, output in ((many, many), (many, link), (many.parent, many)):
        with pytest.raises(UsageError, match="also an input"):
            call(*command, given, "-o", output)
    assert many.read_bytes() == before


def test_a_closed_pipe_ends_the_run_quietly(many):
    with subprocess.Popen([*COMMAND, many], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"{\n"
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"150 articles\n", 0)


def test_a_terminal_gets_tables():
    ours, theirs = os.openpty()
    with subprocess.Popen([*COMMAND, "--subtask", "tm-re"], stdout=theirs) as run:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    assert run.returncode == 0 and b"predicate" in shown and b"{" not in shown


def test_a_killed_run_resumes_and_repeats_nothing(call, many, tmp_path, monkeypatch):
    output = tmp_path / "out.jsonl"
    with subprocess.Popen([*COMMAND, many, "-o", output]) as run:
        while run.poll() is None and not (output.exists() and b"\n" in output.read_bytes()):
            time.sleep(0.005)
        run.kill()
    whole = call("run", many, "--format", "jsonl").encode()
    done = output.read_bytes().count(b"\n")
    assert 0 < done < 150
    with output.open("ab") as file:
        file.write(whole[file.tell() :][:9])  # As if the kill had come in the middle of a line.

    model, seen = type(load_once().model), []
    annotate = model.annotate
    monkeypatch.setattr(model, "annotate", lambda self, d: seen.append(d.id) or annotate(self, d))
    call("run", many, "-o", output)
    assert output.read_bytes() == whole
    assert sorted(map(int, seen)) == list(range(done + 1, 151))


def test_resuming_redoes_a_changed_text(call, tmp_path):
    output = tmp_path / "out.jsonl"
    call("run", "-", "-o", output, input="pmid,title\n1,Old\n2,Same\n")
    call("run", "-", "-o", output, input="pmid,title\n1,New\n2,Same\n3,More\n")
    titles = [json.loads(line)["metadata"]["title"] for line in output.read_bytes().splitlines()]
    assert titles == ["Same", "New", "More"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"model":"', b'"model":"0', "another model"),
        (b'"subtask":"all"', b'"subtask":"ner"', "another subtask"),
        (b'"demo-2"', b'"other"', "not in this input"),
        (b"}\n", b"\n", "damaged"),
        (b'"gutbrain"', b'"mine"', "not a result"),
        (None, b"notes without a line end", "not a result"),
    ],
)
def test_resuming_leaves_any_other_file_alone(old, new, cause, call, tmp_path):
    output = tmp_path / "out.jsonl"
    call("run", "-o", output)
    before = output.read_bytes().replace(old, new) if old else new
    output.write_bytes(before)
    with pytest.raises(GutbrainError, match=cause):
        call("run", "-o", output)
    assert output.read_bytes() == before


@pytest.mark.parametrize("suffix", ["json", "csv", "txt", "jsonl"])
def test_convert_keeps_every_record_and_field(suffix, call, shared, tmp_path):
    names = ("pubmed-balloongui-set.nbib", "efetch_retracted_9500320.xml", "pubmed_via_zotero.ris")
    inputs = [shared / "pubmed" / name for name in names]
    call("corpus", "convert", *inputs, "-o", tmp_path / f"out.{suffix}")
    articles = list(gutbrain.read(tmp_path / f"out.{suffix}"))
    assert len(articles) == 82 and articles[75].retracted
    assert articles == list(gutbrain.read(inputs))


@pytest.mark.parametrize("suffix", ["csv", "txt"])
def test_convert_writes_the_organisers_files_as_they_do(suffix, call, corpus, tmp_path):
    theirs = corpus / "TestData" / f"articles_test.{suffix}"
    call("corpus", "convert", theirs.with_suffix(".json"), "-o", tmp_path / theirs.name)
    assert (tmp_path / theirs.name).read_bytes() == theirs.read_bytes()
