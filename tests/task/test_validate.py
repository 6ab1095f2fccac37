import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.document import Document
from gutbrain.task import archive
from gutbrain.task.findings import check_predictions
from gutbrain.task.submission import write_meta
from gutbrain.task.subtasks import SUBTASKS
from gutbrain.task.validation import validate

IBS = {"start_idx": 0, "end_idx": 2, "location": "title", "text_span": "IBS", "label": "DDF"}
META = write_meta(["Us", "6.1", "a", "one", "two", "three", "four", "five"])


def run(name="Us_T61_a", records=None, meta=META):
    records = {"1": {"entities": [IBS]}} if records is None else records
    return {f"{name}/{name}.json": json.dumps(records).encode(), f"{name}/{name}.meta": meta}


def entities(*items):
    return run(records={"1": {"entities": list(items)}})


@pytest.fixture
def pack(tmp_path):
    def write(members, name="Us_GutBrainIE_2025.zip"):
        archive.write_members(tmp_path / name, members)
        return tmp_path / name

    return write


@pytest.mark.parametrize("edition", [2025, 2026])
def test_the_organisers_examples_pass_whole_and_in_every_part(shared, tmp_path, edition):
    path = shared / f"gutbrainie/clef{edition}/Organizers_GutBrainIE_{edition}.zip"
    with zipfile.ZipFile(path) as example:
        example.extractall(tmp_path)
    parts = [path, path.parent, tmp_path, *tmp_path.rglob("*")]
    assert len(parts) == 3 + 8 * 3
    assert [finding for part in parts for finding in validate(part)] == []


@pytest.mark.parametrize(
    ("members", "rule"),
    [
        ({}, "holds no run"),
        (run() | {"notes.txt": b""}, "only run folders"),
        (run() | {"Us_T61_a/notes.txt": b""}, "holds only a .json and a .meta"),
        (dict([run().popitem()]), "Us_T61_a.json is missing"),
        (run("Them_T61_a", meta=META.replace(b"Us", b"Them")), "one team"),
        (run("Us_T611_a"), "2025 has no task 'T611'"),
        (run("Us_T61_a-1", meta=META.replace(b" a\n", b" a-1\n")), "letters and digits"),
        (run("best"), "named TEAM_TASKID_RUN"),
        (run() | run("Us_T61_a_again"), "share the id a"),
        (run(meta=META.replace(b"- Training data used", b"")), "Training data used' is missing"),
        (run(meta=META.replace(b"five", b"")), "nothing stands under '- A link"),
        (run(meta=META.replace(b"6.1", b"6.2.1")), "the name says '6.1'"),
        (run(meta=META.decode().encode("utf-16")), "not UTF-8"),
        (run() | {"Us_T61_a/Us_T61_a.json": b"{"}, "not valid JSON"),
        (run(records={}), "a record for each PMID"),
        (run(records={"PMID1": {"entities": []}}), "must be digits"),
        (run(records={"1": []}), "must be an object"),
        (run(records={"1": {}}), "must have the list entities"),
        (run(records={"1": {"entities": [], "metadata": {}}}), "holds only entities"),
        (entities(IBS | {"uri": "u"}), "ner has no field 'uri'"),
        (entities(IBS | {"label": "disease"}), "label must be one of"),
        (entities(IBS | {"location": "body"}), "location must be one of"),
        (entities(IBS | {"end_idx": 3}), "inclusive"),
        (entities(IBS | {"start_idx": False}), "whole number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_rule_is_named_alone(pack, members, rule):
    [finding] = validate(pack(members))
    assert rule in finding.message
    assert not finding.is_warning


def test_every_broken_rule_is_named_at_once(cli, pack):
    wrong = [IBS | {"label": "disease"}] * 3 + [IBS | {"end_idx": 3}]
    path = pack(entities(*wrong) | {"notes.txt": b""}, "ours.zip")
    lines = cli("validate", path, code=1).stdout.splitlines()
    expected = ["TEAM_GutBrainIE_YEAR", "only run folders", "'disease'; and 2 more", "inclusive"]
    assert all(rule in line for rule, line in zip(expected, lines, strict=True))


def test_a_finding_is_one_line(pack):
    [finding] = validate(pack(run() | {"two\nlines": b""}))
    assert str(finding).startswith("two\\nlines: ")


def test_the_edition_decides_what_t621_holds(pack):
    meta = META.replace(b"6.1", b"6.2.1")
    members = run("Us_T621_a", {"1": {"mention_level_relations": []}}, meta)
    assert validate(pack(members, "Us_GutBrainIE_2026.zip")) == []
    assert "binary_tag_based_relations" in validate(pack(members))[0].message


def test_what_only_costs_score_is_a_warning(call, pack):
    result = call("validate", pack(entities(IBS, IBS)))
    assert "warning:" in result.stdout
    assert "is valid" in result.stdout


def test_articles_check_pmids_and_offsets(pack):
    articles = {"1": Document("1", "IBD in men"), "2": Document("2")}
    records = {"1": {"entities": [IBS]}, "3": {"entities": []}}
    text, unknown, absent = validate(pack(run(records=records)), articles=articles)
    assert "'IBS', but 'IBD' there" in text.message
    assert "do not have this PMID (PMID 3)" in unknown.message
    assert "PMID 2" in absent.message
    assert (text.is_warning, unknown.is_warning, absent.is_warning) == (False, False, True)


def test_a_cut_or_oversized_zip(pack, monkeypatch):
    path = pack(run())
    monkeypatch.setattr(archive, "MAX_BYTES", 10)
    assert "larger than the limit" in validate(path)[0].message
    path.write_bytes(path.read_bytes()[:-30])
    assert "not a readable zip" in validate(path)[0].message


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@given(st.sampled_from(list(SUBTASKS.values())), st.data())
def test_any_junk_in_an_item_is_an_error_and_no_crash(subtask, data):
    item = data.draw(values | st.fixed_dictionaries(dict.fromkeys(subtask.fields, values)))
    content = json.dumps({"1": {subtask.key: [item, item], "junk": item}}).encode()
    findings = list(check_predictions("file", content, None, None, None))
    assert len([finding for finding in findings if not finding.is_warning]) > 1
