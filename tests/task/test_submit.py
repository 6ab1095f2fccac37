import json
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gutbrain
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.task.submission import HEADINGS, read_meta, write_meta
from gutbrain.task.validation import validate

IBS = {"start_idx": 0, "end_idx": 2, "location": "title", "text_span": "IBS", "label": "DDF"}
TRIPLE = {
    "subject_text_span": "IBS",
    "subject_label": "DDF",
    "predicate": "target",
    "object_text_span": "men",
    "object_label": "human",
}
ARTICLE = {"title": "Gut microbiota in depression", "abstract": "Butyrate eased anxiety in mice."}


@pytest.fixture
def submit(call, tmp_path):
    def run(*arguments, run="r1"):
        result = call("submit", *arguments, "--team", "Us", "--run", run, "-o", tmp_path / "out")
        return zipfile.Path(result.stdout.strip())

    return run


@pytest.fixture
def ready(save):
    return save("ner.json", {"1": {"entities": [IBS]}})


def runs(archive):
    return sorted(folder.name for folder in archive.iterdir())


def content(archive, run, suffix=".json"):
    text = (archive / run / f"{run}{suffix}").read_text(encoding="utf-8")
    return json.loads(text) if suffix == ".json" else read_meta(text)


@pytest.mark.parametrize(
    ("edition", "tasks"),
    [
        (2025, {"T61": "ner", "T621": "bt-re", "T622": "tt-re", "T623": "tm-re"}),
        (2026, {"T611": "ner", "T621": "m-re"}),
    ],
)
def test_from_articles_the_zip_holds_the_models_answers(submit, save, tmp_path, edition, tasks):
    archive = submit(save("articles.json", {"7": ARTICLE}), "--edition", edition, "--details", "Hi")
    extractor = gutbrain.load()
    result = extractor(gutbrain.Document("7", **ARTICLE))
    for task, subtask in tasks.items():
        [items] = content(archive, f"Us_{task}_r1")["7"].values()
        assert items == result.records(subtask)
    meta = content(archive, "Us_T621_r1", ".meta")
    assert meta["Task ID"] == "6.2.1"
    assert meta["Training data used"] == extractor.description.data
    assert meta["Relevant details of the run"] == "Hi"
    assert validate(tmp_path / f"out/Us_GutBrainIE_{edition}.zip") == []


def test_each_run_holds_only_its_own_key_and_fields(submit, save):
    record = {"entities": [IBS | {"uri": "u", "score": 0.9}], "relations": [TRIPLE], "metadata": {}}
    archive = submit(save("all.json", {"1": record}), "--edition", "2026", "--desc", "e5_small")
    assert runs(archive) == [f"Us_{task}_r1_e5_small" for task in ("T611", "T612", "T621")]
    assert [content(archive, run)["1"] for run in runs(archive)] == [
        {"entities": [IBS]},
        {"entities": [IBS | {"uri": "u"}]},
        {"mention_level_relations": [TRIPLE]},
    ]


def test_each_subtask_comes_from_the_file_that_is_about_it(submit, save, ready):
    linked = save("nerd.json", {"2": {"entities": [IBS | {"uri": "u"}]}})
    triples = save("tm.json", {"3": {"ternary_mention_based_relations": [TRIPLE]}})
    archive = submit(linked, ready, triples, "--edition", "2026")
    assert [list(content(archive, run)) for run in runs(archive)] == [["1"], ["2"], ["3"]]
    with pytest.raises(UsageError, match="both answer ner"):
        submit(ready, shutil.copy(ready, ready.with_name("copy.json")))


def test_a_new_run_joins_the_zip_and_never_replaces_another(submit, ready, tmp_path):
    first = content(submit(ready), "Us_T61_r1")
    archive = submit(ready, run="r2")
    assert runs(archive) == ["Us_T61_r1", "Us_T61_r2"]
    assert content(archive, "Us_T61_r1") == first
    [path] = (tmp_path / "out").iterdir()
    before = path.read_bytes()
    for arguments, run in [((), "r1"), ((), "R1"), (("--desc", "other"), "r1")]:
        with pytest.raises(GutbrainError, match="already holds Us_T61_r1"):
            submit(ready, *arguments, run=run)
    assert path.read_bytes() == before


def test_the_zip_depends_on_neither_the_time_nor_the_order(submit, ready, tmp_path):
    made = []
    for order in ("ab", "ba"):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        *_, archive = [submit(ready, run=run) for run in order]
        assert {member.date_time[0] for member in archive.root.infolist()} == {1980}
        made.append((tmp_path / "out/Us_GutBrainIE_2025.zip").read_bytes())
    assert made[0] == made[1]


def test_a_26th_run_is_refused(submit, ready, tmp_path):
    for number in range(25):
        submit(ready, run=str(number))
    with pytest.raises(GutbrainError, match="at most 25"):
        submit(ready)
    assert validate(tmp_path / "out") == []


def test_a_run_that_breaks_a_rule_is_not_written(submit, save, tmp_path):
    with pytest.raises(GutbrainError, match=r"was not written.*inclusive"):
        submit(save("exclusive.json", {"1": {"entities": [IBS | {"end_idx": 3}]}}))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Us_GutBrainIE_2025.zip", "not a readable zip"), (".Us_GutBrainIE_2025.zip.lock", "another")],
)
def test_a_damaged_zip_or_another_writer_is_left_alone(submit, ready, tmp_path, name, cause):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("theirs")
    with pytest.raises(GutbrainError, match=cause):
        submit(ready)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["theirs"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--team", "a_b", "--run", "r"], "no underscore"),
        (["--team", "../a", "--run", "r"], "must be a file name"),
        (["--team", "a", "--run", "r-1"], "letters and digits"),
        (["--team", "a", "--run", "r", "--desc", "a/b"], "description"),
        (["--team", "a", "--run", "r", "--subtask", "c-re"], "use --edition 2026"),
        (["--team", "a", "--run", "r", "--model", "m"], "--model runs on articles"),
    ],
)
def test_a_wrong_call(call, ready, tmp_path, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        call("submit", ready, *arguments, "-o", tmp_path)


def test_an_annotators_labels_are_not_submitted_by_accident(submit, save):
    record = {"metadata": ARTICLE | {"annotator": "expert_1"}, "entities": [], "relations": []}
    gold = save("dev.json", {"1": record})
    with pytest.raises(UsageError, match="--from articles"):
        submit(gold)
    assert content(submit(gold, "--from", "articles"), "Us_T61_r1")["1"]["entities"]


@given(st.lists(st.text(min_size=1) | st.just("- Team ID\n- Run ID"), min_size=8, max_size=8))
def test_no_answer_in_a_meta_file_reads_as_a_heading(answers):
    read = read_meta(write_meta(answers).decode())
    assert list(read) == list(HEADINGS)
    assert [text.split() for text in read.values()] == [text.split() for text in answers]
