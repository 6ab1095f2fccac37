import json
from pathlib import Path

import pytest

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.formats import predictions
from gutbrain.formats.organisers import read_json
from gutbrain.task.subtasks import SUBTASKS

IBS = {"start_idx": 0, "end_idx": 2, "location": "title", "text_span": "IBS", "label": "DDF"}
PAIR = {"subject_label": "DDF", "object_label": "human"}
TRIPLE = PAIR | {"predicate": "target", "subject_text_span": "IBS", "object_text_span": "men"}


@pytest.fixture
def report(call):
    return lambda *arguments: json.loads(call("evaluate", *arguments, "--json").stdout)


@pytest.mark.parametrize("edition", [2025, 2026])
def test_every_figure_of_the_organisers_scripts(report, shared, peers, dev, edition):
    gold = dev if edition == 2026 else shared / "gutbrainie/clef2025/dev.json"
    expected = json.loads((peers / "expected_scores.json").read_text())
    assert len(expected) == 9
    for file, figures in expected.items():
        name = Path(file).stem.split("_")[1]
        if edition == 2026 or not SUBTASKS[name].needs_links:
            found = report(peers / file, "--gold", gold)[name]
            assert {figure: round(found[figure], 4) for figure in figures} == figures, file


def test_the_gold_scores_one_on_all_seven_subtasks(report, dev):
    scores = {name: result["micro_f1"] for name, result in report(dev, "--gold", dev).items()}
    assert scores == dict.fromkeys(SUBTASKS, 1)


def test_derived_lists_are_the_documents_projections(dev, save):
    records = json.loads(dev.read_bytes())
    bare = {pmid: {key: r[key] for key in ("entities", "relations")} for pmid, r in records.items()}
    file, documents = predictions.read(save("bare.json", bare)), list(read_json(dev))
    for subtask in SUBTASKS.values():
        assert file.answers(subtask) == {d.id: list(subtask.project(d)) for d in documents}


def test_a_finer_list_gives_the_published_coarser_figure(report, peers, dev):
    found = report(peers / "gut-instincts_tm-re.json", "--gold", dev, "--subtask", "bt-re")
    assert round(found["bt-re"]["micro_f1"], 4) == 0.7347


def test_a_list_that_is_there_beats_a_derived_one(save):
    record = {
        "relations": [TRIPLE],
        "binary_tag_based_relations": [],
        "mention_level_relations": [],
    }
    file = predictions.read(save("all.json", {"1": record}))
    assert file.answers(SUBTASKS["bt-re"]) == file.answers(SUBTASKS["tm-re"]) == {"1": []}
    assert file.answers(SUBTASKS["tt-re"]) == {"1": [("DDF", "target", "human")]}


def test_what_the_gold_cannot_score_is_left_out_unless_asked_for(report, save):
    gold = save("gold.json", {"1": {"entities": [IBS]}})
    linked = save("linked.json", {"1": {"entities": [IBS | {"uri": "u"}]}})
    assert list(report(linked, "--gold", gold)) == ["ner"]
    with pytest.raises(GutbrainError, match=r"gold\.json: nothing for nerd"):
        report(linked, "--gold", gold, "--subtask", "nerd")
    with pytest.raises(UsageError, match="unknown subtask"):
        report(linked, "--gold", gold, "--subtask", "re")


def test_against_and_the_list_of_mistakes(cli, peers, dev, tmp_path):
    ours, theirs = peers / "gut-instincts_ner.json", peers / "baseline_ner.json"
    listed = tmp_path / "errors.jsonl"
    result = cli("evaluate", ours, "--gold", dev, "--against", theirs, "--errors", listed)
    ner = json.loads(result.stdout)["ner"]
    low, high = ner["against"]["interval"]
    assert 0 < low < ner["against"]["difference"] < high
    assert ner["against"]["difference"] == pytest.approx(0.8532 - 0.7901, abs=1e-4)
    assert ner["against"]["p_value"] < 0.01
    kinds = [json.loads(line)["kind"] for line in listed.read_text("utf-8").splitlines()]
    assert {kind: kinds.count(kind) for kind in ner["errors"]} == ner["errors"]


def test_a_terminal_gets_tables(call, peers, dev, monkeypatch):
    monkeypatch.setattr("gutbrain.cli.reports.wants_tables", lambda *_: True)
    ours, theirs = peers / "gut-instincts_tm-re.json", peers / "baseline_tm-re.json"
    shown = call("evaluate", ours, "--gold", dev, "--against", theirs).stdout
    for text in ("0.4996", "0.4844", "0.3895", "0.3531", "DDF | affect | DDF", "wrong boundary"):
        assert text in shown


@pytest.mark.parametrize("option", ["-o", "--errors"])
def test_an_input_is_never_overwritten(report, save, option):
    gold = save("gold.json", {"1": {"entities": [IBS]}})
    with pytest.raises(UsageError, match="also an input"):
        report(gold, "--gold", gold, option, gold)


def test_both_outputs_of_run_score_as_its_single_subtasks_do(call, report, save, dev, tmp_path):
    gold = save("gold.json", dict(list(json.loads(dev.read_bytes()).items())[:2]))
    for name, subtask in (("all.json", "all"), ("all.jsonl", "all"), ("bt.json", "bt-re")):
        call("run", gold, "--subtask", subtask, "-o", tmp_path / name)
    whole, lines, single = (
        report(tmp_path / name, "--gold", gold) for name in ("all.json", "all.jsonl", "bt.json")
    )
    assert whole == lines
    assert whole["ner"]["micro_f1"] > 0.3
    assert single == {"bt-re": whole["bt-re"]}


def test_standard_input(cli, save):
    gold = save("gold.json", {"1": {"entities": [IBS]}, "2": {"entities": [IBS]}})
    result = cli("evaluate", "-", "--gold", gold, input=json.dumps({"1": {"entities": [IBS]}}))
    assert json.loads(result.stdout)["ner"]["micro_recall"] == 0.5
    assert "lacks 1 of the gold's abstracts" in result.stderr


@pytest.mark.parametrize("pmids", [["1"], ["1", "2"]])
def test_json_lines_with_a_bom_and_blank_lines(tmp_path, pmids):
    lines = [json.dumps({"pmid": int(pmid), "entities": [IBS]}) for pmid in pmids]
    path = tmp_path / "run.jsonl"
    path.write_bytes("\r\n\r\n".join(["", *lines, ""]).encode("utf-8-sig"))
    answers = predictions.read(path).answers(SUBTASKS["ner"])
    assert answers == {pmid: [tuple(IBS.values())] for pmid in pmids}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b'{"1": {"entities": [', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        ("{}".encode("utf-16"), "save it as UTF-8"),
        (b"[]", "an object for each PMID"),
        (b'{"1": {"title": "x"}}', "no annotations"),
        (b'{"1": {"entities": []}, "1": {"entities": []}}', "'1' occurs twice"),
        (b'{"pmid": 1, "entities": []}\n{"pmid": 1}', "line 2: PMID 1 occurs twice"),
        (b'{"pmid": 1, "entities": []}\n{"pmid', "line 2: not valid JSON"),
        (b'{"1": {"entities": null}}', "entities must be a list"),
        (b'{"9": {"entities": []}}', "PMIDs are not in .*, such as 9"),
        (IBS | {"label": "ddf"}, "PMID 1, item 1 of entities: label must be one of .*'ddf'"),
        (IBS | {"start_idx": "0"}, "start_idx must be a whole number"),
        (IBS | {"text_span": ["IBS"]}, "text_span must be text"),
        ({"label": "DDF"}, "start_idx is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(report, save, content, cause):
    path = save("bad.json", {"1": {"entities": [content]}} if isinstance(content, dict) else "")
    if isinstance(content, bytes):
        path.write_bytes(content)
    with pytest.raises(GutbrainError, match=rf"bad\.json: .*{cause}"):
        report(path, "--gold", save("gold.json", {"1": {"entities": [IBS]}}))
