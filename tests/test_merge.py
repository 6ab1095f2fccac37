import json
from itertools import combinations

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from gutbrain.cli.merge import merge as command
from gutbrain.ensemble.merge import merge
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.task.subtasks import SUBTASKS

NER = SUBTASKS["ner"]


def entity(start, end, label="DDF", location="title"):
    return (start, end, location, "x" * (end - start + 1), label)


@pytest.fixture
def merged(tmp_path):
    """Merge files with these records for PMID 1, and return the merged record."""
    app = typer.Typer()
    app.command()(command)

    def run(records, *options):
        paths = [tmp_path / f"{number}.json" for number in range(len(records))]
        for path, record in zip(paths, records, strict=True):
            path.write_text(json.dumps({"1": record}))
        output = tmp_path / "merged.json"
        arguments = [*map(str, paths), *options, "-o", str(output)]
        CliRunner().invoke(app, arguments, catch_exceptions=False)
        return json.loads(output.read_text())["1"]

    return run


def pairs(*objects):
    items = [{"subject_label": "DDF", "object_label": label} for label in objects]
    return {"binary_tag_based_relations": items}


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (["--how", "union"], ["DDF", "human", "animal"]),
        (["--how", "vote"], ["DDF", "human"]),
        (["--how", "vote", "--min-votes", "3"], ["DDF"]),
        (["--how", "intersection"], ["DDF"]),
    ],
)
def test_each_file_has_one_vote(merged, options, kept):
    files = [pairs("DDF", "human"), pairs("DDF", "human"), pairs("animal", "animal", "DDF")]
    assert merged(files, *options) == pairs(*kept)


def test_half_is_no_majority(merged):
    assert merged([pairs("DDF"), pairs("human")], "--how", "vote") == pairs()


@pytest.mark.parametrize(
    ("systems", "kept"),
    [
        ([[entity(0, 9)], [entity(0, 3)], [entity(0, 3)]], [entity(0, 3)]),
        ([[entity(0, 3)], [entity(3, 9)]], [entity(3, 9)]),
        ([[entity(0, 3, "gene")], [entity(0, 3, "DDF")]], [entity(0, 3, "gene")]),
        ([[entity(4, 6)], [entity(0, 3)]], [entity(0, 3), entity(4, 6)]),
    ],
    ids=["most votes", "longest", "earliest file", "neighbours"],
)
def test_the_rule_for_overlaps(systems, kept):
    assert merge(NER, [{"1": items} for items in systems], 1) == {"1": kept}


def test_an_abstract_that_a_file_lacks_is_kept():
    systems = [{"1": [entity(0, 3)]}, {"2": []}]
    assert merge(NER, systems, 1) == {"1": [entity(0, 3)], "2": []}
    assert merge(NER, systems, 2) == {"1": [], "2": []}


def characters(item):
    return {(item[2], offset) for offset in range(item[0], item[1] + 1)}


entities = st.builds(
    lambda start, width, location: entity(start, start + width, location=location),
    st.integers(0, 25),
    st.integers(0, 6),
    st.sampled_from(["title", "abstract"]),
)


@given(st.lists(st.lists(entities, max_size=8), min_size=2, max_size=4))
def test_a_union_has_no_overlap_and_drops_only_what_overlaps(systems):
    kept = merge(NER, [{"1": items} for items in systems], 1)["1"]
    assert not any(characters(a) & characters(b) for a, b in combinations(kept, 2))
    covered = set().union(*map(characters, kept))
    assert all(characters(item) & covered for items in systems for item in items)


@pytest.mark.parametrize("name", SUBTASKS)
def test_every_subtask(merged, name):
    subtask = SUBTASKS[name]
    values = {"idx": 0, "location": "title", "span": "x", "label": "DDF", "predicate": "is a"}
    item = {field: values.get(field.rpartition("_")[2], "uri") for field in subtask.fields}
    records = [{subtask.key: [item]}, {subtask.key: [item]}]
    assert merged(records, "--how", "intersection") == records[0]


def test_files_that_cannot_be_merged(merged, tmp_path):
    with pytest.raises(GutbrainError, match="share no subtask"):
        merged([pairs(), {"entities": []}], "--how", "union")
    with pytest.raises(UsageError, match="two or more"):
        merged([pairs()], "--how", "union")
    with pytest.raises(UsageError, match="at most 2"):
        merged([pairs(), pairs()], "--how", "vote", "--min-votes", "3")
    assert not (tmp_path / "merged.json").exists()
